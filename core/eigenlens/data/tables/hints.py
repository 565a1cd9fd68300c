"""What the values of a column of numbers suggest, where its name proves nothing."""

import re

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.tables import names
from eigenlens.data.tables.columns import is_whole
from eigenlens.data.tables.dates import are_recent_days
from eigenlens.data.tables.table import Table

_FEWEST_ROWS = 10
_SMALLEST_ID, _SMALLEST_UNSORTED_ID = 1000, 50_000
_WIDEST_SERIES = 3  # last id over first: sorted sizes, such as populations, span more
_NEARLY_DISTINCT = 0.9
_CHANCE = 3.5  # standard errors of a correlation
_MOST_CLASSES, _MOST_UNNAMED_CLASSES = 10, 3
_SAMPLE_ROWS = 2000


def leading_id(table: Table, id_name: str | None) -> str | None:
    """The first column, if it holds whole numbers that tell the rows apart and measure nothing.

    Beside another id, `id_name`, it takes a name that hints at one.
    """
    frame = table.frame.iloc[:_SAMPLE_ROWS, :50].drop(columns=id_name or [], errors="ignore")
    if len(frame) < _FEWEST_ROWS or frame.shape[1] < 3 or frame.dtypes.iloc[0].kind not in "iuf":
        return None
    name, column = frame.columns[0], frame.iloc[:, 0].to_numpy(float, na_value=np.nan)
    column = column[np.isfinite(column)]
    distinct = len(np.unique(column)) / len(frame)
    if not is_whole(column) or distinct < _NEARLY_DISTINCT:
        return None
    if names.hints_id(name):
        return name if distinct == 1 else None
    if id_name or column.min() < _SMALLEST_ID or names.names_time(name):
        return None
    others = frame.iloc[:, 1:].select_dtypes("number")
    towers = np.median(column) > _SMALLEST_ID * others.abs().median().max()
    unnamed = _is_unnamed(name) and column.min() >= _SMALLEST_UNSORTED_ID and towers
    in_series = (np.diff(column) > 0).all() and column[-1] <= _WIDEST_SERIES * column[0]
    if not unnamed and not in_series:
        return None
    # A table that is sorted by a measurement has other columns that follow it.
    ranks = pd.concat([frame[name], others], axis=1).rank().corr().iloc[0, 1:]
    return None if ranks.abs().max() > min(0.6, _CHANCE / np.sqrt(len(column))) and not unnamed else name


def likely_labels(features: pd.Index, values: Array) -> tuple[str, ...]:
    """The first or last feature, if it has a few whole values and the others have many."""
    if len(features) < 3 or len(values) < _FEWEST_ROWS:
        return ()
    places = np.unique(np.linspace(0, len(features) - 1, 30).astype(int))
    sample = values[:: max(1, len(values) // _SAMPLE_ROWS), places]
    counts = pd.DataFrame(sample).nunique().to_numpy()
    for at in (-1, 0):
        name, others = features[places[at]], np.delete(counts, at)
        if not 2 <= counts[at] <= min(_MOST_CLASSES, np.median(others) / 2) or not is_whole(sample[:, at]):
            continue
        alone = at == -1 and counts[at] <= _MOST_UNNAMED_CLASSES and others.min() > _MOST_CLASSES
        if alone or _is_unnamed(name) or names.hints_class(name):
            return (name,)
    return ()


def possible_dates(features: pd.Index, values: Array) -> tuple[str, ...]:
    """Features that could be a spreadsheet's days of recent years, among others that could not."""
    places = np.flatnonzero(are_recent_days(np.fmin.reduce(values[:20]), np.fmax.reduce(values[:20])))
    if len(places) > len(features) / 2:
        return ()
    columns = values[:, places]
    fits = are_recent_days(np.fmin.reduce(columns), np.fmax.reduce(columns))
    found = [features[place] for place in places[fits] if is_whole(values[:, place])]
    return tuple(name for name in found if not names.names_rate(name))


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"(column |V|X)\d+", name))
