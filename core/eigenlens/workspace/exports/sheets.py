"""Tables as files for spreadsheets. Users' text never becomes a formula, and numbers stay numbers."""

import io
import re
from collections.abc import Mapping, Sequence

import pandas as pd

from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.errors import InputError
from eigenlens.methods.result import Result

SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_383


def labelled_tables(result: Result) -> dict[str, pd.DataFrame]:
    """Every table of a result. Those with a line for each row also get the rows' labels."""
    return {name: labelled(result, name) for name in result.tables}


def labelled(result: Result, name: str) -> pd.DataFrame:
    table, dataset = result.tables[name], result.dataset
    if table.index.name != (dataset.id_name or "row") or not table.index.equals(result.row_ids):
        return table
    labels = dataset.annotations.drop(columns=list(dataset.ignored)).iloc[result.prepared.rows]
    return pd.concat([table, labels.set_axis(table.index).convert_dtypes()], axis=1)  # code 1, not 1.0


def whole_rows(dataset: Dataset, rows: Array) -> pd.DataFrame:
    """These rows with their labels, and their features or text. Images have only their labels."""
    parts = [dataset.annotations.iloc[rows]]
    if dataset.documents is not None:
        parts.append(dataset.documents.iloc[rows].to_frame())
    elif not dataset.image_shape:
        parts.append(pd.DataFrame(dense(dataset.values[rows]), dataset.row_ids[rows], dataset.feature_names))
    return pd.concat(parts, axis=1).rename_axis(dataset.id_name or "row")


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


def as_workbook(results: Sequence[Result]) -> bytes:
    """A sheet for each table of each result, after one that lists them with the notes."""
    sheets: dict[str, pd.DataFrame] = {}
    for number, result in enumerate(results, start=1):
        sheets |= {
            f"{number} {result.method.key} {name}"[:31]: table
            for name, table in labelled_tables(result).items()
        }
    notes = [
        (number, result.title, note)
        for number, result in enumerate(results, 1)
        for note in result.notes or [""]
    ]
    return _workbook(
        {"notes": pd.DataFrame(notes, columns=["result", "method", "note"]).set_index("result"), **sheets}
    )


def _workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        for name, table in sheets.items():
            if len(table) > SHEET_ROWS or table.shape[1] > SHEET_COLUMNS:
                raise InputError(f"The table {name!r} is too large for a workbook. Export it as CSV.")
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\]", " ", name))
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
