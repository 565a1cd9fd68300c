"""Tables as files for spreadsheets. Users' text never becomes a formula, and numbers stay numbers."""

import io
import re
from collections.abc import Mapping

import pandas as pd

from eigenlens.errors import InputError

SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_383
LONGEST_SHEET_NAME = 31
BOM = "\ufeff".encode()
"""Starts a CSV for Excel, which otherwise misreads every letter beyond ASCII."""


def as_csv(table: pd.DataFrame) -> bytes:
    safe = table.reset_index(allow_duplicates=True)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, _as_text(safe.iloc[:, position]))
    safe.columns = pd.Index(_as_text(safe.columns.to_series()))
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _as_text(cells: pd.Series) -> pd.Series:
    """A leading apostrophe stops a spreadsheet from running a cell. Plain numbers need none."""
    cells = cells.astype("str")
    risky = cells.str.match(r"\s*[=+\-@]|[\t\r]") & ~cells.str.fullmatch(r"-\d+(\.\d+)?")
    return cells.mask(risky, "'" + cells)


def as_workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        for name, table in sheets.items():
            if len(table) > SHEET_ROWS or table.shape[1] > SHEET_COLUMNS:
                raise InputError(f"The table {name!r} is too large for a workbook. Export it as CSV.")
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\]", " ", name)[:LONGEST_SHEET_NAME])
            # Never a formula or link.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 1)
            flat = table.reset_index(allow_duplicates=True)
            sheet.write_row(0, 0, [str(column) for column in flat.columns])
            for line, cells in enumerate(
                flat.astype(object).where(flat.notna(), None).to_numpy().tolist(), start=1
            ):
                sheet.write_row(line, 0, cells)
    return file.getvalue()
