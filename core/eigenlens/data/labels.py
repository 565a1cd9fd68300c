"""Which annotation to colour by."""

from collections.abc import Collection

import pandas as pd

from eigenlens.data.tables.names import names_class

_DISTINCT_COLOURS = 12
_MOST_GROUPS = 100
_MOSTLY_DISTINCT = 0.7  # with more values than this share of its rows, a column names rows, not groups
_NEARLY_CONSTANT = 0.95  # with this share of rows in one group, the picture would have one colour


def default_label(annotations: pd.DataFrame, ignored: Collection[str] = ()) -> str | None:
    """The column that best divides the rows into a few groups, or None if none does."""
    skipped, rows = set(ignored), len(annotations)
    merits = {}
    for name in annotations.columns.tolist():
        if name in skipped:
            continue
        column = annotations[name]
        counts = column.value_counts()
        groups, filled = len(counts), counts.sum()
        if not 2 <= groups <= min(_MOST_GROUPS, _MOSTLY_DISTINCT * filled):
            continue
        numeric = column.dtype.kind in "iuf"
        if numeric and (counts.index.to_numpy() % 1).any():
            continue
        informative = filled >= rows / 2 and counts.iloc[0] <= _NEARLY_CONSTANT * filled
        merits[name] = (informative, names_class(name), -max(groups, _DISTINCT_COLOURS), not numeric)
    return max(merits, key=merits.__getitem__, default=None)
