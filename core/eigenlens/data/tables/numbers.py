"""Turns columns of text that hold numbers into numbers, and says what that took."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.arrays import Array
from eigenlens.data.reading import Reading
from eigenlens.data.tables.cells import Cells, scan
from eigenlens.data.tables.names import names_id
from eigenlens.data.tables.table import Table, as_text, counted, listed

_BATCH_CELLS = 1_000_000
_NOTES = {
    "comma": "Read with a decimal comma: {}.",
    "unit": "Percent and currency signs were dropped, and the numbers kept as written, in {}.",
    "codes": "Read as codes, because of their leading zeros: {}.",
    "mixed": "Read as labels, because they mix numbers with many words: {}.",
}


def with_numbers(table: Table, reading: Reading) -> Table:
    """The table with each column of numbers as numbers. Other columns stay as they are."""
    frame = table.frame
    kept = {table.find(name) for name in (reading.id_column, reading.text_column) if name is not None}
    names = [
        name
        for name, dtype in zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
        if _may_hold_numbers(dtype) and name not in kept
    ]
    if not names:
        return table
    sample = sample_cells(frame[names])
    names = [names[place] for place in np.flatnonzero(sample.number.any(0) | ~sample.word.any(0))]
    mark = reading.decimal or table.decimal or sample.decimal()

    found: dict[str, list[str]] = defaultdict(list)
    blocks, strays = [], 0
    step = max(1, _BATCH_CELLS // max(len(frame), 1))
    for start in range(0, len(names), step):
        text = frame[names[start : start + step]]
        cells = scan_frame(text)
        numeric = _numeric_columns(text, cells, found)
        text, cells = text.loc[:, numeric], cells[:, numeric]
        comma = _decimal_commas(text, cells, mark, table, reading, found)
        blocks.append(pd.DataFrame(cells.values(comma), columns=text.columns, index=frame.index))
        found["unit"] += text.columns[cells.with_unit.any(0)].tolist()
        found["stray columns"] += text.columns[cells.word.any(0)].tolist()
        found["strays"] += [as_text(text.iat[row, place]) for row, place in np.argwhere(cells.word)[:20]]
        strays += int(cells.word.sum())

    found["codes"] = [name for name in found["codes"] if name != table.row_names]
    notes = [note.format(listed(found[key])) for key, note in _NOTES.items() if found[key]] + found["doubt"][
        :1
    ]
    if strays:
        notes.append(
            f"Words in columns of numbers were read as missing: {counted(strays, 'cell')} "
            f"({listed(list(dict.fromkeys(found['strays']))[:5])}) in {listed(found['stray columns'])}."
        )
    if converted := [name for block in blocks for name in block.columns.tolist()]:
        frame = pd.concat([frame.drop(columns=converted), *blocks], axis=1)[frame.columns]
    return table.noting(*notes, frame=frame)


def _may_hold_numbers(dtype: Any) -> bool:
    return dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype)


def sample_cells(frame: pd.DataFrame) -> Cells:
    """Evenly spaced rows, enough to tell what the columns hold."""
    count = max(20, min(300, 100_000 // max(frame.shape[1], 1)))
    return scan_frame(frame, step=max(1, len(frame) // count))


def scan_frame(frame: pd.DataFrame, step: int = 1) -> Cells:
    """Scan all columns in one go. Cells that already are numbers stay exactly those numbers."""
    rows = len(range(0, len(frame), step))
    typed = np.full((rows, frame.shape[1]), np.nan)
    chunks = [pa.array([], pa.large_string())]
    for place, (_, column) in enumerate(frame.items()):
        part = column.array[::step]
        if not isinstance(part.dtype, pd.StringDtype):
            part = list(part)
            known = [
                isinstance(cell, int | float | np.number | Decimal) and not isinstance(cell, bool)
                for cell in part
            ]
            typed[:, place] = [
                cell if is_known else np.nan for cell, is_known in zip(part, known, strict=True)
            ]
            part = ["" if is_known else as_text(cell) for cell, is_known in zip(part, known, strict=True)]
        text = pa.array(part, pa.large_string())
        chunks += text.chunks if isinstance(text, pa.ChunkedArray) else [text]
    cells = scan(pa.concat_arrays(chunks), np.arange(typed.size).reshape(typed.shape[::-1]).T)
    exact = ~np.isnan(typed)
    cells.point[exact] = cells.comma[exact] = typed[exact]
    cells.blank[exact] = cells.missing[exact] = False
    return cells


def _numeric_columns(text: pd.DataFrame, cells: Cells, found: dict[str, list[str]]) -> Array:
    numbers, words = cells.number.sum(0), cells.word.sum(0)
    numeric = (words <= np.maximum(1, (numbers + words) // 5)) & (numbers >= np.maximum(words, 1))
    for place in np.flatnonzero(~numeric & (numbers > words)):  # one phrase, such as "not measured"
        numeric[place] = text.iloc[cells.word[:, place], place].nunique() == 1
    values = cells.values()
    whole = ~(values > np.floor(values)).any(0)
    is_id = whole & np.array([names_id(name) for name in text.columns.tolist()], dtype=bool)
    codes = whole & cells.padded.any(0)
    found["codes"] += text.columns[numeric & codes & ~is_id].tolist()
    found["mixed"] += text.columns[~numeric & ~is_id & (2 * numbers >= words) & (numbers > 0)].tolist()
    return numeric & ~codes & ~is_id


def _decimal_commas(
    text: pd.DataFrame,
    cells: Cells,
    mark: str | None,
    table: Table,
    reading: Reading,
    found: dict[str, list[str]],
) -> Array:
    """For each column, whether a comma is its decimal mark: by its own cells, else by the table's."""
    points, commas = cells.votes()
    mark = mark or cells.decimal()
    comma = np.where((points == commas) | bool(reading.decimal), mark == ",", commas > points)
    if mark is None:
        for place in np.flatnonzero((points == commas) & cells.ambiguous.any(0)):
            row = cells.ambiguous[:, place].argmax()
            written = as_text(text.iat[row, place])
            comma[place] = "," in written and table.separator == ";"
            if "," in written or table.separator != ",":
                readings = cells.point[row, place], cells.comma[row, place]
                found["doubt"].append(
                    f'"{written}" in "{text.columns[place]}" is ambiguous: it was read as '
                    f"{readings[int(comma[place])]:.12g}, and so were the cells like it. If it means "
                    f"{readings[not comma[place]]:.12g}, "
                    f'set the decimal mark to "{"." if comma[place] else ","}".'
                )
    if table.decimal != ",":  # else the reader has said so
        found["comma"] += text.columns[comma & ((commas > 0) | cells.ambiguous.any(0))].tolist()
    return comma
