"""Values that are no measurements: codes for a missing answer, and rows far from all the others."""

import numpy as np

from eigenlens.analysis.offers.evidence import Evidence, named, rounded
from eigenlens.analysis.offers.offer import Offer
from eigenlens.arrays import Array, dense
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.filling import is_code
from eigenlens.data.tables.table import counted, listed

_NINES = [float(10**digits - less) for digits in range(2, 10) for less in (1, 2, 3)]  # 99, 98, 97, 999, …
HIGH_CODES = (8.0, 9.0, 77.0, 88.0, 777.0, 888.0, 8888.0, 99.9, 99.99, 999.9, 999.99, 9999.9, *_NINES)
LOW_CODES = (-1.0, -2.0, -7.0, -999.25, *(-code for code in HIGH_CODES))
FEWEST_REPEATS = 3
GAP = 0.15  # of the other values' range, between them and a code that recurs
WIDE_GAP = 3  # for a code that does not
SPIKE = 3  # times as many cells as lie within a gap's width beside it: a tail thins out, and a code does not
MOST_CODED = 0.6  # of a column's cells
MOST_COLUMNS = 2000  # wider data come from an instrument, and some column ends at 99 by chance

FEWEST_ROWS, MOST_FAR_ROWS = 10, 3
APART = 8  # times further out than any other row
APART_FROM_A_TAIL = 200  # the most that is asked where the others have a long tail themselves


def missing_codes(evidence: Evidence) -> Offer | None:
    """Customary codes at an end of a column, apart from its other values."""
    if not evidence.is_table or len(evidence.names) > MOST_COLUMNS or evidence.dataset.measures == "counts":
        return None
    values = dense(evidence.values)
    suspects = is_code(np.fmax.reduce(values), HIGH_CODES) | is_code(np.fmin.reduce(values), LOW_CODES)
    found, cells = dict[str, list[float]](), 0
    for name, column in zip(evidence.names[suspects], values.T[suspects], strict=True):
        levels, counts = np.unique(column[np.isfinite(column)], return_counts=True)
        coded = _codes_at_end(levels, counts, HIGH_CODES, 1)
        coded |= _codes_at_end(levels[::-1], counts[::-1], LOW_CODES, -1)[::-1]
        if coded.any():
            found[name] = [float(f"{code:.9g}" if code % 1 == 0 else f"{code:.6g}") for code in levels[coded]]
            cells += int(counts[coded].sum())
    if not found:
        return None
    codes = sorted({code for some in found.values() for code in some})
    everywhere = np.count_nonzero(is_code(values, tuple(codes))) == cells
    spelled = " and ".join(f"{code:.15g}" for code in codes)
    looks = "looks like a missing code" if len(codes) == 1 else "look like missing codes"
    return Offer(
        "missing code",
        f"{spelled} {looks}: {counted(cells, 'cell')} of {named(list(found))}, apart from all other values.",
        "Read as missing",
        {"missing_codes": codes} if everywhere else {"column_codes": found},
        tuple(found),
    )


def _codes_at_end(levels: Array, counts: Array, customary: tuple[float, ...], sign: int) -> Array:
    """A mask of the last levels, if they are codes. `sign` is 1 if the levels rise, and -1 if they fall."""
    ordinary = np.flatnonzero(~is_code(levels, customary))
    for first in range(max(ordinary[-1] + 1, 2) if len(ordinary) else len(levels), len(levels)):
        if _stand_apart(sign * levels.astype(float), counts, first, below_zero=sign < 0):
            return np.arange(len(levels)) >= first
    return np.zeros(len(levels), bool)


def _stand_apart(levels: Array, counts: Array, first: int, *, below_zero: bool) -> bool:
    """Whether the rising levels from `first` on are codes. For low codes, all have had their sign changed."""
    rest, cells = levels[:first], counts[first:].sum()
    gap, span = levels[first] - rest[-1], rest[-1] - rest[0]
    if cells > MOST_CODED * counts.sum():
        return False
    if levels[-1] >= min(_NINES) and gap >= WIDE_GAP * span:
        return True
    if cells < FEWEST_REPEATS:
        return False
    step = np.median(np.diff(rest))
    if below_zero and rest[-1] <= 0:  # the only negative values; but -1, 0, 1 may be a scale
        return bool(gap > step and first > 2) or cells > SPIKE * counts[first - 1]
    if gap <= step or gap < GAP * span:
        return False
    is_scale = first == span + 1 and counts[:first].min() >= FEWEST_REPEATS  # every answer is in use
    beside = counts[:first][rest > rest[-1] - gap].sum()
    return bool(
        (is_scale and first > 2) or (levels[-1] > 9 and cells >= beside / SPIKE and gap > SPIKE * step)
    )


def far_rows(evidence: Evidence) -> Offer | None:
    """Up to three rows beyond a wide gap. Distances are from the medians, in each column's own spread."""
    rows = len(evidence.draft.rows)
    if not isinstance(evidence.values, np.ndarray) or rows < FEWEST_ROWS or evidence.rows_are_normalised:
        return None
    logged = evidence.names.isin(evidence.choices.log_columns) | evidence.choices.log

    def scaled(values: Array) -> Array:
        return np.where(logged, matrices.signed_log(values), values) if logged.any() else values

    centres = scaled(evidence.quantile(0.5))
    spreads = scaled(evidence.quantile(0.9)) - scaled(evidence.quantile(0.1))
    weights = np.where(spreads > 0, 1 / spreads, 0)
    distances = np.empty(rows)
    for part in matrices.blocks(*evidence.values.shape):
        offsets = (scaled(evidence.values[part]) - centres) * weights
        offsets[np.isnan(offsets)] = 0
        distances[part] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    order, usual = np.argsort(-distances), np.median(distances)
    for count in range(min(MOST_FAR_ROWS, rows // FEWEST_ROWS), 0, -1):
        nearest, rest = distances[order[count - 1]], distances[order[count]]
        if rest > 0 and nearest / rest >= np.clip(2 * rest / usual, APART, APART_FROM_A_TAIL):
            offsets = np.abs((scaled(evidence.values[order[0]]) - centres) * weights)
            column = evidence.names[np.nan_to_num(offsets).argmax()]
            return _exclusion(list(evidence.draft.row_ids[order[:count]]), nearest / rest, column)
    return None


def _exclusion(ids: list[str], ratio: float, column: str) -> Offer:
    subject = f"Row {named(ids)} is" if len(ids) == 1 else f"Rows {named(ids)} are"
    how_far = f"{rounded(ratio)} times" if np.isfinite(ratio) else "vastly"
    return Offer(
        "far rows",
        f"{subject} {how_far} further out than the rest, most of all in {listed([column])}.",
        "Exclude it" if len(ids) == 1 else "Exclude them",
        {"exclude_rows": ids},
        tuple(ids),
    )
