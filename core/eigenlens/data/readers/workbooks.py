"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from typing import Any

from eigenlens.data.limits import check
from eigenlens.data.readers.extents import check_workbook
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.grid import from_rows
from eigenlens.data.tables.names import names_feature
from eigenlens.data.tables.table import Table, find_name, listed
from eigenlens.errors import InputError

SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})

_ABOUT_THE_DATA = re.compile(
    r"(?i)code ?book|dictionary|read ?me|legend|^(about|notes?|info|contents|variables|metadata)$"
)
_ABOUT_A_VARIABLE = re.compile(r"(?i)min(imum)?|max(imum)?|type|label|wording|coding|range|meaning")

Rows = list[list[Any]]


def read_workbook(file: File, reading: Reading) -> Table:
    """The chosen sheet, or the first that holds a table of numbers and is no codebook."""
    book = _opened(file)
    candidates = sheets = _sheets(book)
    if reading.sheet is not None:
        if (wanted := find_name(reading.sheet, sheets)) is None:
            raise InputError(
                f"{file.name} has no sheet {reading.sheet!r}. Choose one of {listed(sheets, 20)}."
            )
        candidates = [wanted]

    chosen, best = "", (False, False, -1)
    rows: Rows = []
    for name in candidates:
        sheet = book.get_sheet_by_name(name, load_merged_cells=reading.recognise)
        check("sheet_cells", sheet.height * sheet.width, file.name)
        cells = sheet.to_python()
        is_data = bool(cells) and not (reading.recognise and _is_codebook(name, cells))
        numeric = sum(sum(type(cell) in (int, float) for cell in row) > 1 for row in cells[:200]) > 1
        if (merit := (is_data, numeric, len(cells))) > best:
            chosen, best = name, merit
            rows = _with_merged(cells, sheet) if reading.recognise else cells
        if is_data and numeric:
            break
    others = [name for name in sheets if name != chosen]
    notes = [f'Read the sheet "{chosen}". The others are {listed(others)}.'] if others else []
    return from_rows(rows, file.name, reading).noting(*notes, sheets=(chosen, *others))


def sheet_names(file: File) -> list[str]:
    return _sheets(_opened(file))


def _opened(file: File) -> Any:
    from python_calamine import CalamineWorkbook

    data = io.BytesIO(file.read())
    if zipfile.is_zipfile(data):
        check_workbook(data, file.name)
    data.seek(0)
    return CalamineWorkbook.from_filelike(data)


def _sheets(book: Any) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(found, key=lambda each: each.visible != SheetVisibleEnum.Visible)]


def _is_codebook(name: str, rows: Rows) -> bool:
    """By its name, or by a header such as "variable, min, max"."""
    headers = [[str(cell) for cell in row[:20]] for row in rows[:10] if names_feature(str(row[0]))]
    describes = any(2 * len(list(filter(_ABOUT_A_VARIABLE.fullmatch, row))) >= len(row) for row in headers)
    return describes or bool(_ABOUT_THE_DATA.search(name))


def _with_merged(rows: Rows, sheet: Any) -> Rows:
    """Each cell of a merged range gets its value. A title that has its row to itself stays one cell."""
    for (top, left), (bottom, right) in (sheet.merged_cell_ranges or ()) if rows else ():
        top, bottom = top - sheet.start[0], bottom - sheet.start[0]
        left, right = left - sheet.start[1], min(right - sheet.start[1], len(rows[0]) - 1)
        if not (0 <= top < len(rows) and 0 <= left <= right):
            continue
        if right == left or sum(cell != "" for cell in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * (right + 1 - left)
    return rows
