"""What sets a group of rows apart from another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.svd import column_squares

SIDE_ROWS, SHOWN_COLUMNS, BINS = 4000, 8, 16


@dataclass(frozen=True, eq=False)
class Contrast:
    sentence: str
    columns: pd.DataFrame
    """The most telling ones: Cohen's d, and both sides' means in the data's own units."""
    histograms: Array
    """Columns x 2 x bins, each side as shares of itself."""
    means: Array
    """2 x all columns, in the data's own units."""
    labels: pd.DataFrame
    """Labels that are over-represented in the group."""

    def __repr__(self) -> str:
        return f"Contrast({self.sentence!r})"


def contrast(dataset: Dataset, prepared: Prepared, group: Array, others: Array) -> Contrast:
    """`group` and `others` are positions among the prepared rows. Large sides are sampled."""
    if not len(group):
        raise InputError("The group has no rows. Select some.")
    if not len(others):
        raise InputError("No other rows are left to compare with. Select fewer.")
    rng = np.random.default_rng(0)
    most = max(200, min(SIDE_ROWS, 4_000_000 * prepared.values.shape[0] // prepared.values.size))
    sides: list[Matrix] = [prepared.values[np.sort(rng.permutation(rows)[:most])] for rows in (group, others)]
    means = np.array([column_means(side) for side in sides])
    squares = [column_squares(side, mean) for side, mean in zip(sides, means, strict=True)]
    counts = np.array([len(group), len(others)])
    pooled = sum(
        each / side.shape[0] * count for each, side, count in zip(squares, sides, counts, strict=True)
    ) / max(counts.sum() - 2, 1)
    gaps = means[0] - means[1]
    effects = gaps / np.sqrt(np.maximum(pooled, 1e-4 * gaps**2 + 1e-300))
    # A rare sparse column can have a huge d by luck. What the group has much of matters more.
    telling = gaps if isinstance(prepared.values, csr_array) else np.abs(effects)
    top = np.argsort(-telling, kind="stable")[:SHOWN_COLUMNS]
    own = np.array([prepared.recipe.invert(mean[None])[0] for mean in means])
    columns = pd.DataFrame(
        {"effect": effects[top], "group": own[0, top], "others": own[1, top]}, prepared.feature_names[top]
    )
    histograms = [_histograms(*(dense(side[:, [column]]).ravel() for side in sides)) for column in top]
    labels = _over_represented(dataset, prepared.rows[group], prepared.rows[others])
    if dataset.has_named_vectors:
        what = f"The most typical of these are {listed(prepared.row_ids[_typical(prepared, group, gaps)])}."
    else:
        what = _telling_columns(dataset, columns)
    return Contrast(what + _commonest(labels), columns, np.array(histograms), own, labels)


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
                if share - rest > max(0.1, 2.5 * noise) and share * len(group) > 1.5:
                    found.append((f"{name} {label}", share, rest))
    table = pd.DataFrame(found, columns=["label", "group", "others"]).set_index("label")
    return table.iloc[np.argsort((table["others"] - table["group"]).to_numpy(), kind="stable")[:6]]


def _telling_columns(dataset: Dataset, columns: pd.DataFrame) -> str:
    effects = columns["effect"]
    clear = effects[effects.abs() >= 0.5].head(3)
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
