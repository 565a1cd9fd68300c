"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from typing import IO, Any

from eigenlens.data.limits import check
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.grid import from_rows
from eigenlens.data.tables.table import Table, find_name, listed
from eigenlens.errors import InputError


def read_workbook(file: File, reading: Reading) -> Table:
    """The chosen sheet, or the first that holds a table of numbers."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = io.BytesIO(file.read())
    if zipfile.is_zipfile(data):
        _check_archive(data, file.name)
    data.seek(0)
    book = CalamineWorkbook.from_filelike(data)
    found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets = [
        sheet.name for sheet in sorted(found, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    ]
    candidates = sheets
    if reading.sheet is not None:
        if (wanted := find_name(reading.sheet, sheets)) is None:
            raise InputError(
                f"{file.name} has no sheet {reading.sheet!r}. Choose one of {listed(sheets, 20)}."
            )
        candidates = [wanted]

    chosen = ""
    rows: list[list[Any]] = []
    for name in candidates:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check("sheet_cells", sheet.height * sheet.width, file.name)
        cells = sheet.to_python()
        numeric = sum(sum(type(cell) in (int, float) for cell in row) > 1 for row in cells[:200]) > 1
        if numeric or len(cells) > len(rows):
            chosen, rows = name, cells
        if numeric:
            break
    others = [name for name in sheets if name != chosen]
    notes = [f'Read the sheet "{chosen}". The others are {listed(others)}.'] if others else []
    return from_rows(rows, file.name, reading).noting(*notes, sheets=(chosen, *others))


def _check_archive(data: IO[bytes], name: str) -> None:
    """The parser holds a sheet as a full rectangle, so two far-apart cells can ask for all memory."""
    with zipfile.ZipFile(data) as archive:
        check("unpacked_bytes", sum(member.file_size for member in archive.infolist()), name)
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                with archive.open(member) as sheet:
                    check("sheet_cells", _extent(sheet), name)


def _extent(sheet: IO[bytes]) -> int:
    """Rows x columns, up to the last cell that has content."""
    rows = columns = 0
    overlap = b""
    while block := sheet.read(1 << 22):
        if cells := re.findall(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>', overlap + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            last = max(letters, key=lambda column: (len(column), column))
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))
        overlap = block[-200:]
    return rows * columns
