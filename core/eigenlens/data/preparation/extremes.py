"""Cells so far out that they can only be slips or fill values, such as 1e12 among tens, or 9.97e36.

Left alone, one such cell sets its column's mean and standard deviation, and the other rows vanish in its
rounding. It is moved to just beyond the others, so its row is still there, and still the outermost.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.matrices import take, with_cells
from eigenlens.data.tables.table import counted, listed

FAR = 1e5  # usual deviations from the median; beyond, float32 no longer tells the other rows apart
APART = 1e3  # times further than every other cell of its column: a heavy tail leaves no such gap
MOST_SHARE = 0.05  # more far cells than this are a group of their own
FILL_VALUE = 1e30  # unless they are this large, as the fill values of netCDF and of float32 rasters are
MARGIN = 0.5  # of the other cells' range
_CHANCE = 3  # usual deviations by which a mean may miss the median of a few rows anyway
_PROBED_ROWS, _PROBED_COLUMNS = 25, 100
_FEW_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Limits:
    """Bounds for each column; infinite where no cell was extreme. Sparse data has one pair for all."""

    low: Array
    high: Array

    def apply(self, values: Matrix) -> Matrix:
        stored = cells(values)
        clipped = np.clip(stored, self.low, self.high).astype(stored.dtype)
        return with_cells(values, np.where(np.isinf(stored), stored, clipped))  # infinity is refused later


@np.errstate(over="ignore", invalid="ignore")  # a fill value may be the largest float
def limit_extremes(draft: Draft, means: Array) -> Limits | None:
    """Moves the draft's extreme cells in, with a note that names them. `means` may be NaN."""
    values = draft.values
    if not cells(values).size:
        return None
    if isinstance(values, csr_array):
        found = _find(values.data[:, None], np.array([means.sum() * values.shape[0] / values.nnz]))
    else:
        found = _find(values, means)
    if found is None:
        return None
    limits, rows, columns = found
    if isinstance(values, csr_array):
        rows, columns = values.indptr.searchsorted(rows, side="right") - 1, values.indices[rows]
    draft.extreme_rows = np.unique(rows)
    ids, names = draft.row_ids[draft.extreme_rows], draft.names[np.unique(columns)]
    draft.notes.append(
        f"{'Row' if len(ids) == 1 else 'Rows'} {listed(ids)} had {counted(len(rows), 'extreme cell')}, over "
        f"{FAR:,.0f} times further out than usual, in {listed(names)}. Such a value is most likely a slip or "
        "a code, and was moved to just beyond the others. Exclude its row, or declare it missing."
    )
    draft.values = limits.apply(values)
    return limits


def columns_with_extremes(values: Array) -> Array:
    """Their positions."""
    found = _find(values, np.full(values.shape[1], np.nan))
    return np.empty(0, int) if found is None else np.unique(found[2])


def _suspects(values: Array, means: Array) -> Iterator[tuple[int, float, float]]:
    """The columns that have a far cell, each with its median and how far is far. Constant ones come last.

    Clean data should not pay a pass for this. So in all but small data, a column is looked at only if its
    mean is out of place, where one far cell would have put it.
    """
    rows, width = values.shape
    probe = values[np.random.default_rng(0).choice(rows, min(rows, _PROBED_ROWS), replace=False)]
    centres, usual, deviations = _middles(probe[:, :: -(-width // _PROBED_COLUMNS)])
    spreads = usual[usual > 0] if (usual > 0).any() else deviations[deviations > 0]
    typical = np.median(spreads) if len(spreads) else np.abs(np.nan_to_num(centres)).max()
    if values.size <= _FEW_CELLS:
        means = np.full(width, np.nan)

    def displaced(means: Array, centres: Array, reach: Array) -> Array:
        return ~(np.abs(means - centres) <= reach * max(1 / rows, _CHANCE / FAR))

    # Of two rows, at most one is likely to be the far one.
    columns = np.flatnonzero(
        displaced(means, probe[0], APART * typical) | displaced(means, probe[-1], APART * typical)
    )
    centres, usual, _ = _middles(probe[:, columns])
    reach = np.maximum(FAR * np.where(usual > 0, usual, typical), APART * typical)
    looked_at = np.flatnonzero(displaced(means[columns], centres, reach))
    columns, centres, usual, reach = (each[looked_at] for each in (columns, centres, usual, reach))
    chosen = take(values, columns, axis=1)
    far = np.flatnonzero(
        np.maximum(np.fmax.reduce(chosen) - centres, centres - np.fmin.reduce(chosen)) > reach
    )
    for place in far[np.argsort(usual[far] == 0, kind="stable")]:
        yield columns[place], centres[place], reach[place]


def _middles(probe: Array) -> tuple[Array, Array, Array]:
    """Each column's median, its median deviation from that, and all the deviations."""
    centres = _medians(probe)
    deviations = np.abs(probe - centres)
    return centres, _medians(deviations), deviations


def _find(values: Array, means: Array) -> tuple[Limits, Array, Array] | None:
    """The limits, and the row and the column of each extreme cell."""
    limits = Limits(np.full(len(means), -np.inf), np.full(len(means), np.inf))
    proven = np.zeros(len(values), bool)
    places = []
    for column, centre, reach in _suspects(values, means):
        distances = np.abs(values[:, column].astype(float) - centre)
        far, near = distances > reach, distances <= reach
        nearest, rest = distances[far].min(), values[near, column].astype(float)
        rare = far.sum() <= max(1, MOST_SHARE * len(values)) or nearest > FILL_VALUE
        if len(rest) < 4 or not rare or nearest < APART * distances[near].max():
            continue
        # A column that is otherwise constant may be a rare amount, so only other columns can convict it.
        if np.ptp(rest) == 0 and nearest <= FILL_VALUE and not proven[far].all():
            continue
        margin = MARGIN * np.ptp(rest)
        limits.low[column], limits.high[column] = rest.min() - margin, rest.max() + margin
        proven |= far
        places.append(np.column_stack([np.flatnonzero(far), np.full(far.sum(), column)]))
    if not places:
        return None
    rows, columns = np.vstack(places).T
    return limits, rows, columns


def _medians(values: Array) -> Array:
    """Each column's lower median, without its gaps; several times quicker than `np.nanmedian`."""
    ordered = np.sort(np.ascontiguousarray(values.T), axis=1)  # gaps go last
    middle = (np.count_nonzero(~np.isnan(ordered), axis=1) - 1) // 2
    return ordered[np.arange(len(ordered)), middle].astype(float)
