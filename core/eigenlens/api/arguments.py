"""Checks what callers pass, and turns it into what the analyses take."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, Prepared, prepare
from eigenlens.data.preparation.lookup import label_text
from eigenlens.data.reading import Reading
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.methods.result import Result

READING_KEYWORDS = {"annotations", *(each.name for each in fields(Reading))}
PREPARING_KEYWORDS = {each.name for each in fields(Preparation)}


def method_settings(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that belong neither to reading nor to preparing."""
    return {name: keywords[name] for name in keywords if name not in READING_KEYWORDS | PREPARING_KEYWORDS}


def refuse_settings(function: str, keywords: Mapping[str, Any]) -> None:
    if unknown := list(method_settings(keywords)):
        raise InputError(
            f"{function} has no keyword {unknown[0]!r}. It takes those of loading and preparing."
        )


def load_and_prepare(data: Any, keywords: Mapping[str, Any]) -> tuple[Dataset, Prepared]:
    dataset = load(data, **{name: keywords[name] for name in keywords if name in READING_KEYWORDS})
    preparation = Preparation(**{name: keywords[name] for name in keywords if name in PREPARING_KEYWORDS})
    return dataset, prepare(dataset, preparation)


def chosen_rows(name: str, rows: Any, dataset: Dataset, prepared: Prepared) -> Array:
    """A boolean for each prepared row, from row ids or from a boolean for each row of the data set."""
    items = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        chosen = _from_booleans(name, rows if isinstance(rows, pd.Series) else items, dataset)
    else:
        ids = pd.Index([label_text(item) for item in items])
        if len(unknown := ids[~ids.isin(dataset.row_ids)]):
            raise InputError(
                f"{name} has ids that the data do not: {listed(unknown, 3)}. "
                f"Use row ids, such as {listed(dataset.row_ids[:2])}."
            )
        chosen = dataset.row_ids.isin(ids)
    if not chosen[prepared.rows].any():
        raise InputError(f"{name} holds none of the rows that are analysed. Give the ids of some.")
    return chosen[prepared.rows]


def _from_booleans(name: str, flags: Any, dataset: Dataset) -> Array:
    if len(flags) != len(dataset.row_ids):
        raise InputError(
            f"{name} has {len(flags):,} booleans for {len(dataset.row_ids):,} rows. "
            "Give one for each row, or give row ids."
        )
    if isinstance(flags, pd.Series):
        by_id = flags.set_axis(flags.index.map(label_text))
        if dataset.row_ids.isin(by_id.index).all():
            return by_id[dataset.row_ids].to_numpy(bool)
    return np.asarray(flags, bool)


def checked_result(function: str, result: Any) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"{function} takes a result. Make one with eigenlens.fit.")
    return result


def checked_label(label: str | None, dataset: Dataset) -> str | None:
    """By default, the annotation that the dashboard would colour by."""
    if label is None:
        return default_label(dataset.annotations, dataset.ignored)
    if dataset.column(label) is None:
        raise InputError(
            f"There is no column {label!r}. The labels are: {', '.join(dataset.annotations) or 'none'}."
        )
    return label


def checked_axes(axes: Any, result: Result) -> tuple[int, ...] | None:
    if axes is None:
        return None
    positions = tuple(axes) if isinstance(axes, Iterable) else ()
    if not positions or not all(isinstance(at, Integral) and 0 <= int(at) < result.rank for at in positions):
        raise InputError(
            f"axes is {axes!r} for {result.title}. Use None, or positions from 0 to {result.rank - 1}."
        )
    return tuple(int(at) for at in positions)
