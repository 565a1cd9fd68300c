"""Tables as files for spreadsheets. Users' text never becomes a formula, and numbers stay numbers."""

import pandas as pd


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
