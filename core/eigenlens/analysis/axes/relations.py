"""Which annotations each axis follows."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.colouring import is_categorical
from eigenlens.methods.result import Result

MOST_ANNOTATIONS = 20


@dataclass(frozen=True, eq=False)
class Relations:
    table: pd.DataFrame
    """Annotations x axes: the share of the axis's variance explained, less what chance would explain."""
    sentence: str
    """Empty if no annotation could be measured."""


def relations(result: Result, columns: Sequence[str] | None = None) -> Relations:
    """`columns` names annotations or features; by default, every annotation that is not ignored."""
    dataset = result.dataset
    if columns is None:
        columns = [name for name in dataset.annotations if name not in dataset.ignored]
    shares = {}
    for name in columns[:MOST_ANNOTATIONS]:
        column = dataset.column(name)
        if column is None:
            continue
        explained = _adjusted_r_squared(result.scores, column.iloc[result.prepared.rows])
        if explained is not None:
            shares[name] = explained
    table = pd.DataFrame(shares, result.axis_keys).T
    return Relations(table, _sentence(table))


def _adjusted_r_squared(scores: Array, column: pd.Series) -> Array | None:
    """None for a column that does not vary, or that has nearly as many groups as rows."""
    known, categorical = column.notna().to_numpy(), is_categorical(column)
    count, parameters = known.sum(), column.nunique() - 1 if categorical else 1
    if column.nunique() < 2 or parameters >= count / 2:
        return None
    table = pd.DataFrame(scores[known] - scores[known].mean(axis=0))
    if categorical:
        raw = table.groupby(column[known].to_numpy()).transform("mean").var() / table.var()
    else:
        raw = table.corrwith(pd.Series(column[known].to_numpy(float))) ** 2
    adjusted = 1 - (1 - raw) * (count - 1) / (count - 1 - parameters)
    return adjusted.clip(lower=0).fillna(0).to_numpy()


def _sentence(table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    label, key = table.stack().idxmax()
    return (
        f"{label} accounts for {table.loc[label, key]:.0%} of the variance along {key}, "
        "the strongest tie of any label."
    )
