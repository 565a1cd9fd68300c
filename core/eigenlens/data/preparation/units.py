"""Whether a table's columns share one unit, in which case standardising would flatten what they say.

The two mistakes are not alike. Standardised, columns of one unit give a duller picture. Left as they are,
columns of mixed units give a picture of the largest one alone. So each rule needs evidence, and a table
that meets none is standardised.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.preparation.rounding import tolerance
from eigenlens.data.tables.columns import is_whole

MANY_COLUMNS = 30  # fewer can be alike by chance, and lose little by being standardised
ASSAY_COLUMNS = 200  # so many amounts come from one instrument, not from as many separate questions
UNIT_STEP = 10  # between one column's spread and the next largest, such a jump marks another unit
ROUGHNESS = 0.2  # of neighbours' differences over their variance: a correlation of 0.9
DISPERSION = 0.7  # a count's variance is at least its mean, less chance; a rating's is far below
NEARLY_ALL = 0.9
CORRELATED_COLUMNS = 20  # enough to tell component scores by

_NUMBERED = re.compile(r"(?i)(pc|pca|comp\.|component|dim\.|harmony|emb|embedding|pixel|px)[\W_]*\d[\d_]*")
_STANDARDISED = "Standardised: divided each column by its standard deviation"


def shared_unit(sample: Array, names: pd.Index, uncorrelated: Callable[[], bool]) -> str | None:
    """The evidence that the columns share a unit, as the end of a sentence; None if there is none.

    `sample` holds some of the rows, with NaN for gaps. `uncorrelated` is asked about all the rows, and only
    if the sample looks like component scores.
    """
    if all(_NUMBERED.fullmatch(name) for name in names):
        return "they are named as the components, dimensions or pixels of one thing"
    means, offsets, spreads = _moments(sample)
    if not np.isfinite(spreads).all():  # too large to square, which is refused later
        return None
    if _centred_and_falling(means, spreads, len(sample)) and uncorrelated():
        return "they are centred, uncorrelated and fall in variance, as component scores do"

    varying = spreads > tolerance(sample.dtype) * np.abs(means)
    width = np.count_nonzero(varying)
    if width < MANY_COLUMNS:
        return None
    positive = not (sample < 0).any()
    totals = sample.sum(axis=1, dtype=float)
    if positive and np.ptp(totals) < 1e-3 * totals.mean():
        return "every row adds up to the same total, as shares do"
    upper = np.sort(spreads[varying])[width // 2 - 1 :]
    if (upper[1:] > UNIT_STEP * upper[:-1]).any():
        return None
    if upper[-1] <= np.sqrt(width) * upper[0] / 2:
        return "they are many, and none varies much more than the usual one"
    if np.sum(np.diff(offsets, axis=1) ** 2) < ROUGHNESS * np.sum(offsets**2):
        return "each follows closely on the one before, as in a spectrum or a series"
    if positive and width >= ASSAY_COLUMNS:
        return "there are hundreds of them and none is negative, as in an assay"
    if positive and _are_counts(sample[:, varying], means[varying], spreads[varying]):
        return "they all hold counts"
    return None


def _moments(sample: Array) -> tuple[Array, Array, Array]:
    """The columns' means, the cells' offsets from them with 0 for a gap, and the standard deviations."""
    means, counts = sample.mean(axis=0, dtype=float), np.full(sample.shape[1], len(sample))
    if np.isnan(means).any():
        counts = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0), 1)
        means = np.nansum(sample, axis=0, dtype=float) / counts
        sample = np.where(np.isnan(sample), means, sample)
    offsets = sample - means
    return means, offsets, np.sqrt(np.einsum("ij,ij->j", offsets, offsets) / counts)


def _centred_and_falling(means: Array, spreads: Array, rows: int) -> bool:
    chance = 4 / np.sqrt(rows)
    falling = spreads[0] > spreads[-1] and (spreads[1:] <= (1 + chance) * spreads[:-1]).all()
    return bool(len(means) > 2 and falling and (np.abs(means) <= chance * spreads).all())


def _are_counts(sample: Array, means: Array, spreads: Array) -> bool:
    if not is_whole(sample) or np.median(np.fmax.reduce(sample)) <= 1:  # mostly yes/no answers
        return False
    return bool(np.mean(spreads >= np.sqrt(DISPERSION * means)) >= NEARLY_ALL)


def is_diagonal(scatter: Array, rows: int) -> bool:
    """Whether the columns correlate far less than even independent ones would by chance."""
    scatter = scatter[:CORRELATED_COLUMNS, :CORRELATED_COLUMNS]
    roots = np.sqrt(np.diag(scatter))
    beside = np.abs(scatter - np.diag(np.diag(scatter)))
    return bool((beside <= 0.05 / np.sqrt(rows) * np.outer(roots, roots)).all())


def scaling_note(standardised: bool, automatic: bool, evidence: str | None) -> list[str]:
    """What was done, and by which rule."""
    if evidence:
        return [f"Not standardised, as the columns seem to share one unit: {evidence}."]
    if standardised and automatic:
        return [f"{_STANDARDISED}, as a table's columns may have different units."]
    return [f"{_STANDARDISED}."] if standardised else []
