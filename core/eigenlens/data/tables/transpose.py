"""Turning a table whose samples are in its columns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.data.limits import check
from eigenlens.data.reading import Reading
from eigenlens.data.tables.columns import row_ids
from eigenlens.data.tables.names import names_id
from eigenlens.data.tables.numbers import sample_cells
from eigenlens.data.tables.table import Table, is_number, listed, made_unique
from eigenlens.errors import InputError


def transposed(table: Table, reading: Reading) -> tuple[Table, Reading]:
    """The turned table, and what is left of the reading. The id column gives the new column names.

    The cells are turned before they are read as numbers, so that a row of words becomes a label.
    """
    frame = table.frame
    check("columns", len(frame), f"{table.name}, transposed,")
    is_sample = is_number(frame)
    if not is_sample.all():
        cells = sample_cells(frame.loc[:, ~is_sample])
        is_sample[~is_sample] = cells.number.any(0) & (2 * cells.number.sum(0) >= cells.word.sum(0))
    id_name = None if reading.id_column is None else table.find(reading.id_column)
    if id_name is not None:
        reading = replace(reading, id_column=None)
    elif not is_sample[0] or frame.columns[0] == table.row_names or names_id(frame.columns[0]):
        id_name = frame.columns[0]
    is_sample &= frame.columns != id_name
    if not is_sample.any():
        raise InputError(f"{table.name} has no column of numbers to become a row. Turn transpose off.")

    features, notes = row_ids(table, id_name)
    if dropped := [name for name in frame.columns[~is_sample] if name != id_name]:
        notes.append(f"Left out, because they describe features once transposed: {listed(dropped)}.")
    samples = frame.loc[:, is_sample]
    values = samples.to_numpy(na_value=np.nan) if is_number(samples).all() else samples.to_numpy(object)
    *columns, row_names = made_unique([*features.tolist(), "sample"])[0]
    turned = pd.DataFrame(values.T, columns=columns, dtype=values.dtype)
    turned = pd.concat([pd.DataFrame({row_names: samples.columns}), turned], axis=1)
    note = "Transposed: the columns of the file are the samples."
    reading = replace(reading, id_column=reading.id_column or row_names)
    return table.noting(note, *notes, frame=turned, row_names=row_names), reading
