"""Amounts that need another scale: rows of very different totals, and columns with a long tail."""

import numpy as np

from eigenlens.analysis.offers.evidence import MOST_NAMED, Evidence, named, rounded
from eigenlens.analysis.offers.offer import Offer
from eigenlens.arrays import Array, cells
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.units import ASSAY_COLUMNS, MANY_COLUMNS

UNEQUAL_TOTALS = 4  # between the rows at the 5th and the 95th percentile
ONE_DEPTH = 0.8  # the correlation of the totals of alternate columns, if depth and not one cell makes them
MOST_RATING = 10  # a sum of ratings is a score, which is not to be divided out

HEAVILY_SKEWED = 3  # an exponential distribution has 2
SKEWED = (
    1.5  # a heavily skewed column is still this without its largest hundredth, unlike one with a few slips
)
LONG_TAIL, VERY_LONG_TAIL, HUGE_TAIL = 3, 5, 12
"""The 99th percentile over the median, of the values above zero. Few rows cap the skewness, but not this."""
FEWEST_ROWS, FEWEST_LEVELS = 20, 15
MOST_LOGARITHM = 100  # values above it cannot be logarithms already
NEARLY_ALL = 0.75
LOUDEST, DROWNING = 0.01, 0.6  # this share of the columns holds that share of the variance


def differing_totals(evidence: Evidence) -> Offer | None:
    """For amounts in one unit, whose rows were sampled or measured to different depths."""
    measures, values = evidence.dataset.measures, evidence.values
    if evidence.rows_are_normalised or evidence.choices.log:
        return None
    if measures == "abundances" and not (cells(values) < 0).any():
        reason = "These are abundances, so only the ratios within a row mean anything."
        return Offer("totals", reason, "Take log-ratios", {"normalise": "clr"})
    if measures not in (None, "intensities") or len(evidence.names) < MANY_COLUMNS:
        return None
    if (evidence.sample < 0).any() or np.nanmax(evidence.sample, initial=0) <= MOST_RATING:
        return None
    if evidence.is_table and not evidence.share_a_unit:
        return None
    alternate = np.arange(len(evidence.names)) % 2
    sides = np.column_stack([alternate, 1 - alternate]).astype(values.dtype)
    gaps = ~np.isfinite(cells(values))
    halves = matrices.with_cells(values, np.where(gaps, 0, cells(values))) @ sides
    if gaps.any():  # they will be filled, so they count as the row's average
        halves /= 1 - matrices.with_cells(values, gaps.astype(values.dtype)) @ sides / sides.sum(axis=0)
    halves = halves[halves.sum(axis=1) > 0]
    if len(halves) < 3 or (cells(values) < 0).any():
        return None
    totals = halves.sum(axis=1)
    low, high = np.quantile(totals, [0.05, 0.95])
    one_depth = measures or np.corrcoef(np.log1p(halves.T))[0, 1] >= ONE_DEPTH
    if high < UNEQUAL_TOTALS * low or not one_depth:
        return None
    ratio = rounded(totals.max() / totals.min())
    reason = f"Row totals differ {ratio}-fold, which can hide what the rows are made of."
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
    if evidence.dataset.measures in ("intensities", "expression") and not choices.log_columns:
        return _unlogged(evidence)
    skewed, heavily, skewness = _skewed(evidence)
    skewed &= ~evidence.names.isin([*choices.log_columns, *choices.reverse_columns])
    if not (skewed & heavily).any():
        skewed[:] = False
    if skewed.mean() >= NEARLY_ALL and skewed.sum() > MOST_NAMED and not (evidence.sample < 0).any():
        count, median = f"{skewed.sum():,} of the {len(skewed):,}", np.median(skewness[skewed])
        reason = f"{count} columns are heavily skewed (median skewness {median:.1f})."
        return Offer("logs", reason, "Take logs", {"log": True})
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


def _unlogged(evidence: Evidence) -> Offer | None:
    """An instrument's intensities are analysed as logarithms, which some files hold already."""
    positive = evidence.sample[evidence.sample > 0]
    if not len(positive):
        return None
    low, high = np.quantile(positive, [0.01, 0.99])
    if high <= MOST_LOGARITHM:
        return None
    reason = (
        f"These intensities run from {rounded(low)} to {rounded(high)}, and are usually read as logarithms."
    )
    return Offer("logs", reason, "Take logs", {"log": True})


def _skewed(evidence: Evidence) -> tuple[Array, Array, Array]:
    """Masks of the columns whose tail log(1 + x) takes in, and of the worst of them; and every skewness.

    Only the worst are a reason to offer logarithms, but the milder ones should then get them too.
    """
    ordered, known = evidence.ordered, evidence.known
    skewness = _skewness(ordered)
    skewed = (skewness >= SKEWED) & (ordered[0] >= 0) & (known >= FEWEST_ROWS)
    skewed &= evidence.levels >= FEWEST_LEVELS
    ordered, known = ordered[:, skewed], known[skewed]
    last = np.floor(0.99 * (known - 1)).astype(int)
    body = _skewness(np.where(np.arange(len(ordered))[:, None] <= last, ordered, np.nan))
    middle = (np.count_nonzero(ordered == 0, axis=0) + known - 1) // 2
    each = np.arange(ordered.shape[1])
    tail = ordered[last, each] / ordered[middle, each]
    mended = np.abs(_skewness(np.log1p(ordered))) <= skewness[skewed] / 2
    heavily = np.zeros_like(skewed)
    needed = np.where(skewness[skewed] >= HEAVILY_SKEWED, VERY_LONG_TAIL, HUGE_TAIL)
    heavily[skewed] = (body >= SKEWED) & (tail >= needed)
    skewed[skewed] = mended & (tail >= LONG_TAIL)
    return skewed, heavily, skewness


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
