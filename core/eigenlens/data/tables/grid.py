"""From the cells under a header to a Table, without the rows and columns that are only layout."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenlens.data.limits import check, check_shape
from eigenlens.data.reading import Reading
from eigenlens.data.tables.cells import scan_rows
from eigenlens.data.tables.layout import SAMPLE_ROWS, Layout, find_layout
from eigenlens.data.tables.numbers import scan_frame
from eigenlens.data.tables.table import Table, as_text, column_names, counted, is_number, listed

ROW_NAMES = "row names"

_CHECKED_COLUMNS = 12
_CLOSE, _ROUNDED = 0.002, 0.05  # shares of a total: for rounded terms, and at most for its own rounding
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|totale?|mean|average|合计|合計|итого)\W*")


def from_rows(rows: Sequence[Sequence[object]], name: str, reading: Reading) -> Table:
    """A table from rows of typed cells, as a spreadsheet holds them."""
    width = max(map(len, rows), default=0)
    check_shape(len(rows), width, name)
    check("sheet_cells", len(rows) * width, name)
    sample = rows[: max(12, min(SAMPLE_ROWS, 100_000 // max(width, 1)))]
    layout = find_layout([[as_text(cell) for cell in row] for row in sample], name, reading)
    body = (
        pd.DataFrame(list(rows[layout.start :]), dtype=object)
        .reindex(columns=range(width))
        .to_numpy(copy=True)
    )
    body[body == ""] = None
    return from_body(pd.DataFrame(body).infer_objects(), layout.header, layout, name, reading)


def from_body(
    body: pd.DataFrame, header: list[str] | None, layout: Layout, name: str, reading: Reading
) -> Table:
    """Name the columns of `body`, in which an empty cell is NaN."""
    given = (header or []) + [""] * (body.shape[1] - len(header or []))
    unseen = np.flatnonzero(layout.body.blank.all(0)).tolist()
    unnamed = [
        place for place in (*unseen, *range(layout.body.blank.shape[1], len(given))) if not given[place]
    ]
    if unnamed:
        empty = body.iloc[:, unnamed].isna().all()
        body = body.drop(columns=empty.index[empty])
        given = [given[place] for place in body.columns]
    row_names = None
    if header is not None and len(given) > 1 and not given[0]:
        given[0] = ROW_NAMES
        row_names = ROW_NAMES
    names, notes = column_names(given)
    about = pd.DataFrame(layout.about, dtype="str").reindex(body.columns).set_axis(names).replace("", np.nan)
    body = _without_blank_rows(body.set_axis(names, axis=1))
    body, repeats = _without_repeated_header(body, given)
    body, footer = _without_footer(body, check_totals=reading.recognise)
    table = Table(body.reset_index(drop=True), name, (*layout.notes, *notes, *repeats, *footer), row_names)
    return table.noting(about_columns=about) if layout.about else table


def _without_blank_rows(body: pd.DataFrame) -> pd.DataFrame:
    rows = np.arange(len(body))
    for place in np.argsort(~is_number(body), kind="stable"):  # nearly always settled by one column
        column = body.iloc[:, place]
        column = column if len(rows) == len(body) else column.iloc[rows]
        blank = (
            column.isna() if column.dtype.kind in "iuf" else column.astype("str").str.strip().fillna("") == ""
        )
        rows = rows[blank.to_numpy()]
        if not rows.size:
            return body
        if place > 20:
            rest = body.iloc[rows].to_numpy(object)
            rows = rows[[not any(map(as_text, row)) for row in rest]]
            break
    return body.drop(index=body.index[rows])


def _without_repeated_header(body: pd.DataFrame, header: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Files that were joined end to end have their header more than once."""
    if len(header) < 2 or body.dtypes.iloc[-1].kind in "iuf":
        return body, []
    suspects = body.index[(body.iloc[:, -2:].astype("str") == header[-2:]).all(axis=1)]
    first = int(header[0] == ROW_NAMES)
    repeats = [
        row for row in suspects if list(map(as_text, body.loc[row].tolist()))[first:] == header[first:]
    ]
    if not repeats:
        return body, []
    return body.drop(index=repeats), [f"Skipped {counted(len(repeats), 'row')} repeating the header."]


def _without_footer(body: pd.DataFrame, check_totals: bool) -> tuple[pd.DataFrame, list[str]]:
    """Drop the totals and remarks under the data."""
    count = min(len(body) - 1, 10)
    tail = [[as_text(cell) for cell in row] for row in body.iloc[len(body) - count :, :50].to_numpy(object)]
    words = scan_rows(tail).word
    skipped: list[str] = []
    for row, is_word in zip(tail[::-1], words[::-1], strict=True):
        first = next((cell for cell, word in zip(row, is_word, strict=True) if word), "")
        alone = is_word[0] and len(row) > 1 and not any(row[1:])
        remark = alone and bool(re.search(r"^[#*`(©]|:| .* ", first))
        total = _TOTAL.fullmatch(first) and (body.iloc[:, row.index(first)].astype("str") == first).sum() < 2
        if not (remark or total):
            break
        skipped.insert(0, first)
    notes = []
    while check_totals and skipped and _TOTAL.fullmatch(skipped[0]) and not _sums_up(body, len(skipped)):
        notes.append(f'The row with "{skipped.pop(0)}" was kept: it is not the sum or mean of those above.')
    if not skipped:
        return body, notes
    note = (
        f"Skipped {counted(len(skipped), 'row')} of totals or remarks under the table: {listed(skipped, 3)}."
    )
    return body.iloc[: -len(skipped)].infer_objects(), [*notes, note]


def _sums_up(body: pd.DataFrame, from_end: int) -> bool:
    """Whether half of this row's numbers are the sum or the mean of their column above it."""
    cells = scan_frame(body.iloc[: len(body) - from_end + 1, :_CHECKED_COLUMNS])
    fits = []
    for values in (cells.values(False), cells.values(True)):  # the decimal mark is not settled yet
        stated, above = values[-1], pd.DataFrame(values[:-1])
        decimals = np.array([len(as_text(number).partition(".")[2]) for number in stated])
        rounding = 0.5 * 10.0**-decimals
        slack = np.minimum(rounding, _ROUNDED * np.abs(stated)) + _CLOSE * np.abs(stated)
        fits.append((np.abs(stated - above.sum()) <= slack) | (np.abs(stated - above.mean()) <= slack))
    return bool(2 * np.any(fits, axis=0).sum() >= cells.number[-1].sum())
