"""Values that are no measurements: codes for a missing answer, and rows far from all the others."""

import numpy as np

from eigenlens.analysis.offers.evidence import Evidence, named, rounded
from eigenlens.analysis.offers.offer import Offer
from eigenlens.arrays import Array, dense
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.filling import is_code
from eigenlens.data.preparation.units import MANY_COLUMNS
from eigenlens.data.tables.table import counted, listed

_NINES = [float(10**digits - less) for digits in range(2, 10) for less in (1, 2, 3)]  # 99, 98, 97, 999, …
HIGH_CODES = (8.0, 9.0, 77.0, 88.0, 777.0, 888.0, 8888.0, 99.9, 99.99, 999.9, 999.99, 9999.9, *_NINES)
LOW_CODES = (-1.0, -2.0, -7.0, -999.25, *(-code for code in HIGH_CODES))
FEWEST_REPEATS, MANY_REPEATS = 3, 10
GAP, CLEAR_GAP, WIDE_GAP = 0.15, 0.5, 3
"""Of the other values' range, between them and a code that is in many cells, in a few, or in one."""
SPIKE = 3  # times the usual step between values, or times the cells at the value beside it
MOST_CODES = 8  # at one end of a column
MOST_CODED = 0.6  # of a column's cells
MOST_COLUMNS = 2000  # wider data come from an instrument, and some column ends at 99 by chance
_SAMPLED_STEPS = 1000

FEWEST_ROWS, MOST_FAR_ROWS = 10, 3
APART = 8  # times further out than any other row
APART_THROUGHOUT = (
    2  # enough in wide data, where distances agree closely, if most of its cells are that far out
)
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
    *others, last = (f"{code:.15g}" for code in codes)
    spelled = f"{', '.join(others)} and {last}" if others else last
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
    last = levels[-MOST_CODES - 1 :]
    ordinary = np.flatnonzero(~is_code(last, customary)) + len(levels) - len(last)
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
    step = np.median(np.diff(rest)[:: len(rest) // _SAMPLED_STEPS + 1])
    if below_zero and rest[-1] <= 0:  # the only negative values; but -1, 0, 1 may be a scale
        spike = first == len(levels) - 1 and cells > SPIKE * counts[first - 1]
        apart = spike or (gap > step and first > 2)
        return bool(gap > SPIKE * step or (apart and cells >= MANY_REPEATS))
    if gap <= step or gap < GAP * span:
        return False
    if abs(levels[-1]) <= 9:  # beside a scale whose every answer is in use; 8 is a code only along with 9
        in_use = first == span + 1 and counts[:first].min() >= FEWEST_REPEATS
        clear = gap >= SPIKE or cells >= MANY_REPEATS
        return bool(in_use and clear and levels[-1] == 9 and (below_zero or rest[0] in (0, 1)))
    return bool(gap > SPIKE * step and (cells >= MANY_REPEATS or gap >= CLEAR_GAP * span))


def far_rows(evidence: Evidence) -> Offer | None:
    """Up to three rows beyond a wide gap. Distances are from the medians, in each column's own spread."""
    rows = len(evidence.draft.rows)
    if not isinstance(evidence.values, np.ndarray) or rows < FEWEST_ROWS or evidence.rows_are_normalised:
        return None
    if not len(evidence.names):
        return None
    logged = evidence.names.isin(evidence.choices.log_columns) | evidence.choices.log

    def scaled(values: Array) -> Array:
        return np.where(logged, matrices.signed_log(values), values) if logged.any() else values

    centres = scaled(evidence.quantile(0.5))
    spreads = scaled(evidence.quantile(0.9)) - scaled(evidence.quantile(0.1))
    weights = np.where(spreads > 0, 1 / spreads, 0)

    def offsets(rows: slice | Array) -> Array:
        found = (scaled(evidence.values[rows]) - centres) * weights
        found[np.isnan(found)] = 0
        return found

    parts = map(offsets, matrices.blocks(*evidence.values.shape))
    distances = np.sqrt(np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts]))
    order, usual = np.argsort(-distances)[: MOST_FAR_ROWS + 1], np.median(distances)
    sizes = np.abs(offsets(order))
    typical, wide = np.median(sizes, axis=1), len(evidence.names) >= MANY_COLUMNS
    for count in range(min(MOST_FAR_ROWS, rows // FEWEST_ROWS), 0, -1):
        nearest, rest = distances[order[count - 1]], distances[order[count]]
        throughout = wide and typical[:count].min() > APART_THROUGHOUT * typical[count] > 0
        needed = np.clip(2 * rest / usual, APART_THROUGHOUT if throughout else APART, APART_FROM_A_TAIL)
        if rest > 0 and nearest / rest >= needed:
            where = "across its columns" if count == 1 else "across their columns"
            if not throughout:
                where = f"most of all in {listed([evidence.names[sizes[0].argmax()]])}"
            return _exclusion(list(evidence.draft.row_ids[order[:count]]), nearest / rest, where)
    return None


def _exclusion(ids: list[str], ratio: float, where: str) -> Offer:
    subject = f"Row {named(ids)} is" if len(ids) == 1 else f"Rows {named(ids)} are"
    how_far = f"{rounded(ratio)} times" if np.isfinite(ratio) else "vastly"
    return Offer(
        "far rows",
        f"{subject} {how_far} further out than the rest, {where}.",
        "Exclude it" if len(ids) == 1 else "Exclude them",
        {"exclude_rows": ids},
        tuple(ids),
    )
