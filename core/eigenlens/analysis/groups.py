"""What sets a group of rows apart from another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.analysis.gaps import mean_filled
from eigenlens.analysis.sample import gaps_in
from eigenlens.arrays import Array, dense
from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.data.preparation.filling import mark_missing
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.svd import column_squares

SIDE_ROWS, SHOWN_COLUMNS, BINS = 4000, 8, 16
SIDE_CELLS = 4_000_000
LARGEST_EFFECT = 100
"""Stands for the infinite d of a column that is constant on both sides."""
MEDIUM_EFFECT = 0.5
"""Cohen's convention for a difference that the eye can see."""
LEAST_EXCESS, EXCESS_ERRORS = 0.1, 2.5
"""A label is over-represented by at least this share of the rows, and this many standard errors."""


@dataclass(frozen=True, eq=False)
class Contrast:
    sentence: str
    columns: pd.DataFrame
    """The most telling ones: Cohen's d, and both sides' means of observed cells, in the data's own units."""
    histograms: Array
    """Columns x 2 x bins, each side as shares of itself."""
    means: Array
    """2 x all columns, in the data's own units. A large side is sampled, except in the telling columns."""
    labels: pd.DataFrame
    """Labels that are over-represented in the group."""
    unit: str = ""
    """What the means are in, if not in the data's own units: for text, "TF-IDF weights"."""

    def __repr__(self) -> str:
        return f"Contrast({self.sentence!r})"


def contrast(dataset: Dataset, prepared: Prepared, group: Array, others: Array) -> Contrast:
    """`group` and `others` are positions among the prepared rows. Large sides are sampled."""
    if not len(group):
        raise InputError("The group has no rows. Select some.")
    if not len(others):
        raise InputError("No other rows are left to compare with. Select fewer.")
    rng = np.random.default_rng(0)
    most = max(200, min(SIDE_ROWS, SIDE_CELLS * prepared.values.shape[0] // prepared.values.size))
    sides = [prepared.take(np.sort(rng.permutation(rows)[:most])) for rows in (group, others)]
    gaps, effects = _effects(sides, np.array([len(group), len(others)]))
    # A rare sparse column can have a huge d by luck. What the group has much of matters more.
    telling = gaps if isinstance(prepared.values, csr_array) else np.abs(effects)
    top = np.argsort(-telling, kind="stable")[:SHOWN_COLUMNS]
    own = np.vstack([side.own_means(np.ones((len(side.rows), 1))) for side in sides])
    unit = prepared.recipe.own_unit if dataset.documents is not None else ""
    for column in top:
        if not unit and (values := _as_recorded(dataset, prepared, column)) is not None:
            own[:, column] = [values.iloc[rows].mean() for rows in (group, others)]
    columns = pd.DataFrame(
        {"effect": effects[top], "group": own[0, top], "others": own[1, top]}, prepared.feature_names[top]
    )
    histograms = [_histograms(*(_observed(side, column) for side in sides)) for column in top]
    labels = _over_represented(dataset, prepared.rows[group], prepared.rows[others])
    if dataset.has_named_vectors:
        what = f"The most typical of these are {listed(prepared.row_ids[_typical(prepared, group, gaps)])}."
    else:
        what = _telling_columns(dataset, columns)
    return Contrast(what + _commonest(labels), columns, np.array(histograms), own, labels, unit)


def _effects(sides: list[Prepared], sizes: Array) -> tuple[Array, Array]:
    """The difference in each column's mean, and Cohen's d. Both are 0 where a side has only filled cells."""
    means, variances, shares = (np.array(each) for each in zip(*map(_moments, sides), strict=True))
    counts = shares * sizes[:, None]
    pooled = np.sum(variances * counts, axis=0) / np.maximum(counts.sum(axis=0) - 2, 1)
    gaps = np.where(shares.all(axis=0), means[0] - means[1], 0)
    return gaps, gaps / np.sqrt(np.maximum(pooled, (gaps / LARGEST_EFFECT) ** 2 + 1e-300))


def _moments(side: Prepared) -> tuple[Array, Array, Array]:
    """Each column's mean and variance without its filled cells, and the share of cells that leaves."""
    X, gaps = side.values, gaps_in(side, np.arange(len(side.rows)))
    if gaps is not None:
        X = mean_filled(dense(X), gaps)
    mean, shares = column_means(X), np.ones(X.shape[1]) if gaps is None else 1 - gaps.mean(axis=0)
    return mean, column_squares(X, mean) / np.maximum(shares * X.shape[0], 1), shares


def _observed(side: Prepared, column: int) -> Array:
    values = dense(side.values[:, [column]]).ravel()
    if side.filled is None or (gaps := side.filled[:, [column]].toarray().ravel()).all():
        return values
    return values[~gaps]


def _as_recorded(dataset: Dataset, prepared: Prepared, column: int) -> pd.Series | None:
    """A column as it was read, with NaN for gaps and missing codes. None for one that preparing made."""
    values = dataset.column(prepared.feature_names[column])
    if values is None or not pd.api.types.is_numeric_dtype(values):
        return None
    recorded = values.to_numpy(np.result_type(np.float32, values.to_numpy().dtype))[prepared.rows]
    return pd.Series(mark_missing(recorded, prepared.recipe.missing_codes), dtype=np.float64)


def _typical(prepared: Prepared, group: Array, direction: Array) -> Array:
    """The five rows of the group that lie furthest in its direction from the others."""
    along = (prepared.values @ direction.astype(prepared.values.dtype))[group]
    return group[np.argsort(-along, kind="stable")[:5]]


def _histograms(first: Array, second: Array) -> Array:
    ends = np.concatenate([np.percentile(side, [1, 99]) for side in (first, second)])
    return np.array(
        [
            np.histogram(side.clip(ends.min(), ends.max()), BINS, (ends.min(), ends.max()))[0] / len(side)
            for side in (first, second)
        ]
    )


def _over_represented(dataset: Dataset, group: Array, others: Array) -> pd.DataFrame:
    found = []
    for name in dataset.annotations.columns.difference(list(dataset.ignored), sort=False)[:30]:
        if is_categorical(column := dataset.annotations[name]):
            inside, outside = (column.iloc[rows].value_counts() / len(rows) for rows in (group, others))
            for label, share in inside.head(5).items():
                rest = outside.get(label, 0.0)
                both = (share * len(group) + rest * len(others)) / (len(group) + len(others))
                noise = np.sqrt(both * (1 - both) * (1 / len(group) + 1 / len(others)))
                if share - rest > max(LEAST_EXCESS, EXCESS_ERRORS * noise) and round(share * len(group)) >= 2:
                    found.append((f"{name} {label}", share, rest))
    table = pd.DataFrame(found, columns=["label", "group", "others"]).set_index("label")
    return table.iloc[np.argsort((table["others"] - table["group"]).to_numpy(), kind="stable")[:6]]


def _telling_columns(dataset: Dataset, columns: pd.DataFrame) -> str:
    effects = columns["effect"]
    clear = effects[effects.abs() >= MEDIUM_EFFECT].head(3)
    if dataset.kind == "text":
        return f"These documents use {listed(columns.index[:5])} more than the others."
    if clear.empty:
        return "No single column sets these rows apart: every difference is under half a standard deviation."
    if dataset.kind == "images":
        most = effects.abs().max()
        return f"These images differ from the others by up to {most:.1f} standard deviations in a pixel."
    sides = [
        f"{word} in {listed(some.index)}"
        for word, some in (("higher", clear[clear > 0]), ("lower", clear[clear < 0]))
        if len(some)
    ]
    return f"These rows are {' and '.join(sides)}."


def _commonest(labels: pd.DataFrame) -> str:
    if labels.empty:
        return ""
    ours, theirs = labels.iloc[0]
    return f" {ours:.0%} are {labels.index[0]}, against {theirs:.0%} of the others."
