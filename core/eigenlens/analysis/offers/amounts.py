"""Amounts that need another scale: rows of very different totals, and columns with a long tail."""

import numpy as np

from eigenlens.analysis.offers.evidence import Evidence, named, rounded
from eigenlens.analysis.offers.offer import Offer
from eigenlens.arrays import Array, cells
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.units import ASSAY_COLUMNS, MANY_COLUMNS

UNEQUAL_TOTALS = 4  # between the rows at the 5th and the 95th percentile
ONE_DEPTH = 0.8  # the correlation of the totals of alternate columns, if depth and not one cell makes them
MOST_RATING = 10  # a sum of ratings is a score, which is not to be divided out

SKEWED = 2.5  # an exponential distribution has 2
STILL_SKEWED = 1.5  # without the largest hundredth, so that it is a tail and not a few slips
LONG_TAIL = 4  # the 99th percentile over the median, of the values above zero
FEWEST_ROWS, FEWEST_LEVELS = 20, 15
NEARLY_ALL = 0.75
LOUDEST, DROWNING = 0.01, 0.6  # this share of the columns holds that share of the variance


def differing_totals(evidence: Evidence) -> Offer | None:
    """For amounts in one unit, whose rows were sampled or measured to different depths."""
    measures, values = evidence.dataset.measures, evidence.values
    if evidence.rows_are_normalised or measures not in (None, "abundances", "intensities"):
        return None
    if len(evidence.names) < (2 if measures == "abundances" else MANY_COLUMNS):
        return None
    if (evidence.sample < 0).any() or np.nanmax(evidence.sample, initial=0) <= MOST_RATING:
        return None
    if evidence.choices.log or (evidence.is_table and not evidence.share_a_unit):
        return None
    known = matrices.with_cells(values, np.nan_to_num(cells(values), posinf=0))
    alternate = np.arange(len(evidence.names)) % 2
    halves = known @ np.column_stack([alternate, 1 - alternate]).astype(known.dtype)
    halves = halves[halves.sum(axis=1) > 0]
    if len(halves) < 3 or cells(known).min() < 0:
        return None
    totals = halves.sum(axis=1)
    low, high = np.quantile(totals, [0.05, 0.95])
    one_depth = measures or np.corrcoef(np.log1p(halves.T))[0, 1] >= ONE_DEPTH
    if high < UNEQUAL_TOTALS * low or not one_depth:
        return None
    reason = f"Row totals differ {rounded(totals.max() / totals.min())}-fold, which can hide what rows are made of."
    if measures == "abundances":
        return Offer("totals", reason, "Take log-ratios", {"normalise": "clr"})
    if _are_counts(evidence):
        return Offer("totals", reason, "Prepare as counts", {"counts": "normalise"})
    return Offer("totals", reason, "Equalise the totals", {"normalise": "total"})


def _are_counts(evidence: Evidence) -> bool:
    """Whole numbers in many columns, some of them zero."""
    wide = len(evidence.names) >= ASSAY_COLUMNS and evidence.dataset.measures is None
    return bool(wide and evidence.whole.all() and (evidence.sample == 0).any())


def skewed_columns(evidence: Evidence) -> Offer | None:
    """Logarithms of some columns of mixed units. Columns of one unit get them all together, or not at all."""
    choices = evidence.choices
    if choices.log or choices.normalise in ("clr", "snv") or not evidence.is_table:
        return None
    if evidence.dataset.measures in ("genotypes", "ratings", "spectra"):
        return None
    skewed, skewness = _skewed(evidence)
    skewed &= ~evidence.names.isin([*choices.log_columns, *choices.reverse_columns])
    if skewed.mean() >= NEARLY_ALL and skewed.sum() > 3 and not (evidence.sample[:, ~skewed] < 0).any():
        reason = f"{skewed.sum():,} of the {len(skewed):,} columns are heavily skewed"
        return Offer(
            "logs",
            f"{reason} (median skewness {np.median(skewness[skewed]):.1f}).",
            "Take logs",
            {"log": True},
        )
    if evidence.share_a_unit:
        return None if choices.log_columns else _drowned(evidence)
    if not skewed.any():
        return None
    names = list(evidence.names[skewed][np.argsort(-skewness[skewed], kind="stable")])
    worst = skewness[skewed].max()
    if len(names) == 1:
        reason, action = f"{named(names)} is heavily skewed (skewness {worst:.1f}).", "Take its log"
    else:
        reason, action = f"{named(names)} are heavily skewed (skewness up to {worst:.1f}).", "Take their logs"
    return Offer("logs", reason, action, {"log_columns": names}, tuple(names))


def _skewed(evidence: Evidence) -> tuple[Array, Array]:
    """A mask of the columns with a long upper tail that log(1 + x) takes in, and every column's skewness."""
    ordered, known = evidence.ordered, evidence.known
    skewness = _skewness(ordered)
    skewed = (skewness >= SKEWED) & (ordered[0] >= 0) & (known >= FEWEST_ROWS)
    skewed &= evidence.levels >= FEWEST_LEVELS
    ordered, known = ordered[:, skewed], known[skewed]
    last = np.floor(0.99 * (known - 1)).astype(int)
    body = np.where(np.arange(len(ordered))[:, None] <= last, ordered, np.nan)
    middle = (np.count_nonzero(ordered == 0, axis=0) + known - 1) // 2
    each = np.arange(ordered.shape[1])
    long_tail = ordered[last, each] >= LONG_TAIL * ordered[middle, each]
    mended = np.abs(_skewness(np.log1p(ordered))) <= skewness[skewed] / 2
    skewed[skewed] = long_tail & mended & (_skewness(body) >= STILL_SKEWED)
    return skewed, skewness


def _offsets(columns: Array) -> tuple[Array, Array]:
    """From each column's mean, with 0 for a gap; and how many cells each column has."""
    counts = np.count_nonzero(~np.isnan(columns), axis=0)
    return np.nan_to_num(columns - np.nansum(columns, axis=0) / counts), counts


def _skewness(columns: Array) -> Array:
    offsets, counts = _offsets(columns)
    squares = offsets * offsets
    return np.sqrt(counts) * np.sum(squares * offsets, axis=0) / np.sum(squares, axis=0) ** 1.5


def _drowned(evidence: Evidence) -> Offer | None:
    """An assay whose few most abundant features are all that an unscaled picture shows."""
    if (
        len(evidence.names) < ASSAY_COLUMNS
        or (evidence.sample < 0).any()
        or evidence.choices.scale == "standard"
    ):
        return None
    if evidence.rows_are_normalised or np.nanmax(evidence.sample, initial=0) <= MOST_RATING:
        return None
    variances = np.sort(np.sum(_offsets(evidence.sample)[0] ** 2, axis=0))
    loudest = int(np.ceil(LOUDEST * len(variances)))
    share = variances[-loudest:].sum() / variances.sum()
    if not share >= DROWNING:
        return None
    reason = f"The {loudest:,} largest of {len(variances):,} columns hold {share:.0%} of the variance."
    if _are_counts(evidence):
        return Offer("logs", reason, "Prepare as counts", {"counts": "normalise"})
    return Offer("logs", reason, "Take logs", {"log": True})
