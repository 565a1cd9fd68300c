"""Gives each column of a Table its role: id, feature, label, text, or set aside."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset, Measure
from eigenlens.data.reading import Reading
from eigenlens.data.tables import hints, names
from eigenlens.data.tables.answers import with_answers
from eigenlens.data.tables.columns import (
    find_id,
    find_prose,
    holds_dates,
    is_counter,
    is_whole,
    label_columns,
    row_ids,
)
from eigenlens.data.tables.dates import holds_date_numbers, iso_dates
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import Table, counted, is_number, listed, positions, text_column
from eigenlens.data.tables.units import with_bare_numbers
from eigenlens.errors import InputError

_LABEL = "label"
_MOST_CLASSES = 100
_DATES = "dates"
_JUDGED_SAMPLES = 20  # normalising leaves fractions in every sample, or all but one


def to_dataset(table: Table, reading: Reading) -> Dataset:
    """A table, or the text or vectors in one of its columns."""
    if not len(table.frame):
        raise InputError(f"{table.name} has no rows of data. Choose a table that has some.")
    if reading.recognise:
        table = with_bare_numbers(table, reading)
    table = with_numbers(with_answers(table, reading), reading)
    text = None if reading.text_column is None else table.column(reading.text_column)
    id_name = find_id(table, reading.id_column, besides=text)
    numbering = hints.leading_id(table, id_name) if reading.recognise and not _is_matrix(table) else None
    id_name = id_name or numbering
    ids, id_notes = row_ids(table, id_name)
    if numbering and numbering == id_name and not names.names_code(numbering) and not reading.id_column:
        id_notes.append(f'"{id_name}" looks like an id. If it is a measurement, turn Recognise off.')
    frame = table.frame if id_name is None else table.frame.drop(columns=id_name)

    numeric = is_number(frame)
    numbers = frame if numeric.all() else frame.loc[:, numeric]
    values, gaps, value_notes = _values(numbers)
    reasons = _reasons_for_numbers(numbers.columns.tolist(), values, gaps, table, reading)
    reasons |= {name: _LABEL for name in table.labels if name in numbers and name not in reasons}
    reasons |= {name: "no measurements" for name in table.aside if name in frame}
    if numbering in numbers:
        reasons[str(numbering)] = "ids"
    is_feature = ~numbers.columns.isin(list(reasons))
    if text is None and table.vectors is None and is_feature.sum() < 2:
        text = find_prose(frame.loc[:, ~numeric], fewest_words=6 if is_feature.any() else 4)
    features = numbers.columns[is_feature] if text is None and table.vectors is None else numbers.columns[:0]

    labels, label_notes = label_columns(frame.loc[:, ~frame.columns.isin([*features.tolist(), text])])
    reasons |= _reasons_for_text(labels.loc[:, ~is_number(labels)])
    ignored = tuple(name for name in labels.columns.tolist() if reasons.get(name, _LABEL) != _LABEL)
    dates: list[str] = []
    for name in ignored:
        if reasons[name] == _DATES and reading.recognise:
            column, doubts = iso_dates(labels[name], reading.day_first)
            if column is not None:
                labels[name] = column
                dates.append(name)
                label_notes += doubts
    notes = (*table.notes, *id_notes, *label_notes, *_explained(reasons))
    labels = labels.set_axis(ids)
    origin: dict[str, Any] = {"id_name": id_name, "encoding": table.encoding, "sheets": table.sheets}
    origin |= {"dates": tuple(dates), "turned": table.turned, "pivot": table.pivot}

    if text is not None:
        from eigenlens.data.readers.documents import text_dataset

        documents = text_column(frame[text]).fillna("").set_axis(ids)
        notes += (f'The documents are in the column "{text}".',)
        data = text_dataset(documents, labels, name=table.name, notes=notes)
        return replace(data, ignored=ignored, **origin)
    if table.vectors is not None:
        dimensions = positions(table.vectors.shape[1])
        return Dataset(
            table.vectors, ids, dimensions, labels, "vectors", notes, table.name, ignored=ignored, **origin
        )

    if features.empty:
        notes += (_without_features(table, labels.drop(columns=list(ignored)), reasons),)
    single = _all_float32(numbers.dtypes[is_feature])
    values = values if is_feature.all() else values.compress(is_feature, axis=1)
    values = np.ascontiguousarray(values, dtype=np.float32 if single else np.float64)
    notes += (*value_notes, *_missing_cells(gaps[is_feature], features))
    if reading.recognise and not _is_matrix(table):
        origin["likely_labels"] = hints.likely_labels(features, values)
        origin["possible_dates"] = hints.possible_dates(features, values)
    origin |= {"feature_annotations": _about(table, features), "answer_scales": table.answer_scales}
    origin["measures"] = _measures(table, values)
    return Dataset(values, ids, features, labels, "table", notes, table.name, ignored=ignored, **origin)


def _is_matrix(table: Table) -> bool:
    """In an instrument's matrix, neither the name of a gene nor a run of zeros gives it another role."""
    return table.samples_in_columns or table.measures not in (None, "ratings")


def _about(table: Table, features: pd.Index) -> pd.DataFrame | None:
    if table.about_columns is None:
        return None
    about = label_columns(table.about_columns.reindex(features).dropna(axis=1, how="all"))[0]
    return about if about.shape[1] else None


def _measures(table: Table, values: Array) -> Measure | None:
    """A program's layout outlives its counts, when someone has normalised them."""
    if table.samples_in_columns and not table.turned:
        return None
    first = values[:_JUDGED_SAMPLES]
    if table.measures == "counts" and ((first < 0).any() or not is_whole(first)):
        return "expression"
    return table.measures


def _all_float32(dtypes: pd.Series) -> bool:
    return set(dtypes.tolist()) == {np.dtype(np.float32)}


def _values(numbers: pd.DataFrame) -> tuple[Array, Array, list[str]]:
    """A copy as floats in which infinity is missing, and the number of missing cells in each column."""
    values = np.empty(numbers.shape, np.float32 if _all_float32(numbers.dtypes) else np.float64)
    step = max(4096, 400_000 // max(numbers.shape[1], 1))  # pandas stores columns; turn them in the cache

    def fill(start: int, part: pd.DataFrame) -> bool:
        rows = values[start : start + step]
        rows[:] = part.to_numpy(values.dtype, na_value=np.nan)
        return bool(np.isfinite(rows).all())

    starts = range(0, len(values), step)
    parts = [numbers.iloc[start : start + step] for start in starts] if len(starts) > 1 else [numbers]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        finite = list(pool.map(fill, starts, parts))
    if all(finite):
        return values, np.zeros(values.shape[1], int), []
    infinite, notes = np.isinf(values), []
    if count := np.count_nonzero(infinite):
        values[infinite] = np.nan
        where = listed(numbers.columns[infinite.any(0)])
        notes.append(f"Infinite values were read as missing: {counted(int(count), 'cell')} in {where}.")
    return values, np.isnan(values).sum(0), notes


def _reasons_for_numbers(
    columns: list[str], values: Array, gaps: Array, table: Table, reading: Reading
) -> dict[str, str]:
    """Why some columns of numbers are no features. Pixels keep their blank border."""
    rows, keep_blank = len(values), bool(reading.image_shape)
    sparse = gaps > rows / 2
    if sparse.sum() > max(len(columns) / 2, 2):  # ratings and the like, where gaps are the rule
        sparse = rows - gaps < min(rows, 2)
    constant = ~_varies(values[:100]) & (rows > 1)
    constant[constant] = ~_varies(values.compress(constant, axis=1))
    with np.errstate(over="ignore"):
        counts_up = values[-1] - values[0] == rows - 1

    reasons = {}
    for place, name in enumerate(columns):
        column = values[:, place]
        if sparse[place] and not keep_blank:
            reasons[name] = "mostly empty"
        elif _is_matrix(table):
            continue
        elif constant[place] and not keep_blank:
            reasons[name] = "constant"
        elif counts_up[place] and is_counter(name, column, first=name == table.frame.columns[0]):
            reasons[name] = "row counters"
        elif names.names_class(name) and is_whole(column) and _few_classes(column):
            reasons[name] = _LABEL
        elif name == table.row_names or (names.names_code(name) and is_whole(column)):
            reasons[name] = _LABEL if _few_classes(column) else "ids"
        elif names.names_year(name) and is_whole(column) and np.nanmin(column, initial=1000) >= 1000:
            reasons[name] = _LABEL
        elif _names_date(name, reading) and holds_date_numbers(column):
            reasons[name] = _DATES
    return reasons


def _names_date(name: str, reading: Reading) -> bool:
    if not reading.recognise:
        return names.names_date(name)
    return names.names_event(name) or (names.names_date(name) and not names.names_rate(name))


def _varies(values: Array) -> Array:
    return np.fmin.reduce(values) < np.fmax.reduce(values)


def _few_classes(column: Array) -> bool:
    return len(pd.unique(column)) <= min(_MOST_CLASSES, max(3, len(column) // 2))


def _reasons_for_text(labels: pd.DataFrame) -> dict[str, str]:
    reasons = {}
    for name, column in labels.items():
        filled = column.dropna()
        if len(filled) < len(column) / 10:
            reasons[str(name)] = "mostly empty"
        elif len(filled) == len(column) > 1 and (filled == filled.iloc[0]).all():
            reasons[str(name)] = "constant"
        elif holds_dates(filled):
            reasons[str(name)] = _DATES
    return reasons


def _explained(reasons: dict[str, str]) -> list[str]:
    groups = defaultdict(list)
    for name, reason in reasons.items():
        groups[reason].append(name)
    leads = {_LABEL: "Read as labels, though they hold numbers", _DATES: "Read as dates, not as features"}
    return [f"{leads.get(why, f'Set aside as {why}')}: {listed(columns)}." for why, columns in groups.items()]


def _missing_cells(gaps: Array, features: pd.Index) -> list[str]:
    if not gaps.any():
        return []
    return [f"{counted(int(gaps.sum()), 'missing cell')}, in {listed(features[gaps > 0])}."]


def _without_features(table: Table, labels: pd.DataFrame, reasons: dict[str, str]) -> str:
    """A note if the categories can serve as features; otherwise the refusal."""
    if (labels.nunique() <= len(labels) / 2).sum() >= 2:
        return "No column holds measurements. Bring in the categorical columns as features."
    if "constant" in reasons.values():
        cause = "Every row has the same numbers, so there is nothing to compare."
    else:
        cause = f"Its columns are {listed(table.frame.columns)}."
    raise InputError(
        " ".join(
            [f"{table.name} has no usable column of numbers.", cause, *table.notes, *_explained(reasons)]
        )
        + " Use a table with numbers that vary, or choose a text column."
    )
