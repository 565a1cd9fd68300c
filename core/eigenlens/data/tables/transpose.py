"""Turning a table whose samples are in its columns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.limits import check
from eigenlens.data.reading import Reading
from eigenlens.data.tables import names
from eigenlens.data.tables.columns import is_counter, row_ids
from eigenlens.data.tables.numbers import sample_cells, with_numbers
from eigenlens.data.tables.table import Table, is_number, listed, made_unique
from eigenlens.errors import InputError

_FEWEST_STEPS = 8  # fewer values can rise evenly by chance
_UNEVEN = 2  # the widest step of an axis, as a multiple of its narrowest


def transposed(table: Table, reading: Reading) -> tuple[Table, Reading]:
    """The turned table, and what is left of the reading. The id column gives the new column names.

    The cells are turned before they are read as numbers, so that a row of words becomes a label.
    """
    frame = table.frame
    check("columns", len(frame), f"{table.name}, transposed,")
    is_sample = holds_numbers(frame)
    axis = _axis(table) if reading.recognise else None
    if reading.recognise:
        is_sample &= ~frame.columns.isin([axis, *table.aside, *filter(names.names_feature_detail, frame)])
    id_name = None if reading.id_column is None else table.find(reading.id_column)
    if id_name is not None:
        reading = replace(reading, id_column=None)
    else:
        first = frame.columns[0]
        names_rows = not is_sample[0] or names.names_id(first)
        id_name = axis or table.row_names or (first if names_rows else None)
    is_sample &= ~frame.columns.isin([id_name, table.row_names if axis else None])
    if not is_sample.any():
        raise InputError(f"{table.name} has no column of numbers to become a row. Turn Transpose off.")

    features, notes = row_ids(table, id_name)
    details = [name for name in frame.columns[~is_sample] if name != id_name]
    if axis and table.row_names in details:  # it only counts the rows
        details.remove(table.row_names)
    if details:
        notes.append(f"These describe the features, and are not samples: {listed(details)}.")
    about = with_numbers(Table(frame[details], table.name), Reading(decimal=reading.decimal)).frame

    samples = frame.loc[:, is_sample]
    values = samples.to_numpy(na_value=np.nan) if is_number(samples).all() else samples.to_numpy(object)
    labels = pd.DataFrame(index=samples.columns) if table.about_columns is None else table.about_columns
    labels = labels.dropna(axis=1, how="all")
    *columns, row_names = made_unique([*features.tolist(), *labels.columns, "sample"])[0]
    columns, label_names = columns[: len(features)], columns[len(features) :]
    parts = [
        pd.DataFrame({row_names: samples.columns}),
        labels.reindex(samples.columns).set_axis(label_names, axis=1).reset_index(drop=True),
        pd.DataFrame(values.T, columns=columns, dtype=values.dtype, copy=False),
    ]
    turned = table.noting(
        "Transposed: the columns of the file are the samples.",
        *notes,
        frame=pd.concat(parts, axis=1),
        row_names=row_names,
        about_columns=about.set_axis(columns) if details else None,
        aside=(),
        labels=tuple(label_names),
        measures="spectra" if axis and names.names_spectral_axis(axis) else table.measures,
        turned=True,
    )
    return turned, replace(reading, id_column=reading.id_column or row_names)


def holds_numbers(frame: pd.DataFrame) -> Array:
    """Which columns hold numbers, typed or still as text."""
    numeric = is_number(frame)
    if not numeric.all():
        cells = sample_cells(frame.loc[:, ~numeric])
        numeric[~numeric] = cells.number.any(0) & (2 * cells.number.sum(0) >= cells.word.sum(0))
    return numeric


def _axis(table: Table) -> str | None:
    """A leading column of wavelengths or times, which names the features. A row counter may precede it."""
    leading = table.frame.iloc[:, :2]
    for name, column in zip(leading.columns, _as_numbers(leading).T, strict=True):
        if np.isnan(column).any():
            return None
        if name == table.row_names and is_counter(name, column, first=True):
            continue
        steps = np.diff(column) * np.sign(column[-1] - column[0])
        even = len(steps) >= _FEWEST_STEPS and 0 < steps.max() <= _UNEVEN * steps.min()
        return name if even or names.names_spectral_axis(name) else None
    return None


def _as_numbers(frame: pd.DataFrame) -> Array:
    frame = with_numbers(Table(frame, ""), Reading()).frame
    return frame.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
