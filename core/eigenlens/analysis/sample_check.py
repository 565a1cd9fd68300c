"""Whether a sample of wide data has failed, by its values and its correlation with the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import TABLE, VECTORS, kind_of
from eigenlens.data.preparation import Preparation, matrices
from eigenlens.data.preparation.gaps import mark_codes
from eigenlens.data.preparation.selection import select
from eigenlens.data.preparation.units import MANY_COLUMNS
from eigenlens.data.tables.table import counted, listed

QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95}
MOST_SHOWN, MOST_COLUMNS, FEWEST_COLUMNS, MOST_CELLS = 100, 5000, 100, 10_000_000
FEWEST_JUDGED = 5
LONG_TAIL = 10  # the 99th percentile over the median of the values above zero, beyond which logs are shown
UNUSUAL = 5  # robust standard deviations from the other samples
UNLIKE = 2  # times the usual 1 - r
LOWER_CORRELATION = 0.02  # at least, since replicates can agree almost perfectly
SHIFTED = 0.5  # of the usual spread within a sample
MORE_GAPS = 0.2
_MAD_TO_SD = 1.4826


@dataclass(frozen=True, eq=False)
class SampleCheck:
    table: pd.DataFrame
    """For the samples shown: `QUANTILES`, "missing", "correlation" with the closest others, and "fault"."""
    correlations: pd.DataFrame
    failed: tuple[str, ...]
    """The ids of all that stand out, the least correlated first."""
    logged: bool
    sentence: str
    detail: str


def is_wide(dataset: Dataset) -> bool:
    """Whether a row has enough measurements to have a distribution of its own."""
    return kind_of(dataset) in (TABLE, VECTORS) and dataset.values.shape[1] >= MANY_COLUMNS


def check_samples(dataset: Dataset, choices: Preparation) -> SampleCheck:
    """Of the selected rows and columns, as they were read but for missing codes."""
    draft = select(dataset, choices)
    mark_codes(draft, choices)
    if len(draft.names) < 2:
        raise draft.refusal("At least 2 columns are needed to compare the samples.")
    values = _some_columns(draft.values)
    logged = _has_long_tail(values)
    if logged:
        values = np.log1p(values)
    gaps = np.isnan(values)
    names = dataset.row_names[draft.rows]
    table = pd.DataFrame(_quantiles(values), names, list(QUANTILES)).assign(missing=gaps.mean(axis=1))
    profiles = _profiles(values, gaps)
    table["correlation"] = _closest_correlations(profiles)
    table["fault"] = _faults(table)

    faulty = np.flatnonzero(table["fault"] != "")
    faulty = faulty[np.argsort(table["correlation"].to_numpy()[faulty], kind="stable")]
    worst = faulty[: MOST_SHOWN // 2]
    shown = np.union1d(_spaced(len(table), MOST_SHOWN), worst)
    correlations = pd.DataFrame(profiles[shown] @ profiles[shown].T, names[shown], names[shown])
    detail = "Of log(1 + x)" if logged else "In the data's own units"
    if values.shape[1] < len(draft.names):
        detail += f", over {values.shape[1]:,} of the {len(draft.names):,} columns"
    detail += ", before any normalising. Boxes hold the middle half of a sample's values, and whiskers 90%."
    if len(shown) < len(table):
        detail += f" All {len(table):,} samples were checked, and {len(shown)} are shown."
    failed = tuple(draft.row_ids[faulty])
    return SampleCheck(table.iloc[shown], correlations, failed, logged, _sentence(table, faulty), detail)


def _spaced(count: int, most: int) -> Array:
    return np.unique(np.linspace(0, count - 1, min(count, most)).astype(int))


def _some_columns(values: Matrix) -> Array:
    """Evenly spaced ones, or of sparse data the fullest; dense, with NaN for all that is not finite."""
    rows, width = values.shape
    most = int(np.clip(MOST_CELLS // rows, FEWEST_COLUMNS, MOST_COLUMNS))
    if isinstance(values, csr_array):
        filled = np.bincount(values.indices, minlength=width)
        most = min(most, max(int(np.sum(filled >= rows / 2)), FEWEST_COLUMNS))
        columns = np.sort(np.argsort(-filled, kind="stable")[:most])
    else:
        columns = _spaced(width, most)
    some = dense(matrices.take(values, columns, axis=1)).astype(float)
    some[np.isinf(some)] = np.nan
    return some


def _has_long_tail(values: Array) -> bool:
    some = values[_spaced(len(values), MOST_SHOWN)]
    if (values < 0).any() or not (some > 0).any():
        return False
    median, top = np.quantile(some[some > 0], [0.5, 0.99])
    return bool(top > LONG_TAIL * median)


def _quantiles(values: Array) -> Array:
    known = np.count_nonzero(~np.isnan(values), axis=1)
    places = np.rint(np.outer(np.maximum(known - 1, 0), list(QUANTILES.values()))).astype(int)
    return np.take_along_axis(np.sort(values, axis=1), places, axis=1)


def _profiles(values: Array, gaps: Array) -> Array:
    """Rows whose products are their correlations. A gap gets its column's mean."""
    means = np.nansum(values, axis=0) / np.maximum(np.count_nonzero(~gaps, axis=0), 1)
    profiles = np.where(gaps, means, values)
    profiles -= profiles.mean(axis=1, keepdims=True)
    return profiles / matrices.row_norms(profiles, 2)[:, None]


def _closest_correlations(profiles: Array) -> Array:
    """With the second closest of the others: a small group is no failure, but a lone pair may be."""
    others = _spaced(len(profiles), MOST_SHOWN)
    correlations = profiles @ profiles[others].T
    correlations[others, np.arange(len(others))] = -1
    return np.sort(correlations, axis=1)[:, -2 if len(others) > 2 else -1]


def _faults(table: pd.DataFrame) -> Array:
    """What is wrong with each sample, or ""."""
    if len(table) < FEWEST_JUDGED:
        return np.full(len(table), "")
    distance, level = 1 - table["correlation"], table["75%"]
    spread = (table["95%"] - table["5%"]).median() / 2
    tests = {
        "has far more gaps than the others": _beyond(table["missing"], MORE_GAPS),
        "correlates poorly with the others": _beyond(
            distance, max((UNLIKE - 1) * distance.median(), LOWER_CORRELATION)
        ),
        "has much lower values than the others": _beyond(-level, SHIFTED * spread),
        "has much higher values than the others": _beyond(level, SHIFTED * spread),
    }
    return np.select(list(tests.values()), list(tests), "")


def _beyond(figures: pd.Series, least: float) -> Array:
    """A mask of those above the median by an unusual amount, and by enough to matter."""
    offsets = figures - figures.median()
    return (offsets > max(UNUSUAL * _MAD_TO_SD * offsets.abs().median(), least)).to_numpy()


def _sentence(table: pd.DataFrame, faulty: Array) -> str:
    usual = table["correlation"].median()
    if len(table) < FEWEST_JUDGED:
        return f"With {len(table)} samples, none can be said to stand out."
    if not len(faulty):
        return f"No sample stands out. A sample typically correlates with its closest ones at {usual:.2f}."
    worst = table.iloc[faulty[0]]
    sentence = f"{listed([worst.name])} {worst['fault']}"
    if worst["fault"].startswith("correlates"):
        sentence += f": {worst['correlation']:.2f}, where {usual:.2f} is usual"
    if len(faulty) == 1:
        return f"{sentence}."
    return f"{counted(len(faulty), 'sample')} stand out: {listed(table.index[faulty], 5)}. {sentence}."
