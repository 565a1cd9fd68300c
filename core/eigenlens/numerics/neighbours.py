"""Each row's nearest rows by Euclidean distance.

Rows are grouped into cells of a few hundred by k-means. A cell's rows are compared with the rows of the
most promising cells in one matrix product. Small data searches every cell, which is exact. Large data
searches as many as a seeded sample of exact searches shows to be needed.

The candidates never depend on k, so the first j of k neighbours are exactly the j neighbours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import blocks, kernel, map_blocks, stream_blocks

EXACT_ROWS = 12_000
CELL_ROWS = 256
FEWEST_CANDIDATES, MOST_CANDIDATES = 3_000, 80_000
WANTED_RECALL = 0.99
CHECKED_ROWS, CHECKED_NEIGHBOURS = 300, 30


@dataclass(frozen=True)
class Graph:
    """Nearest neighbours, with rows renumbered so that similar rows lie close together in memory."""

    order: Array
    """The original position of each renumbered row."""
    indices: Array
    """Rows x k, nearest first, in the new numbering. A row is not its own neighbour."""
    squared_distances: Array
    recall: float
    """The share of a sample's true neighbours that the search reached; 1 when it was exhaustive."""


def nearest_neighbours(X: Array, k: int, *, on_share: Callable[[float], None] = lambda share: None) -> Graph:
    """Find k neighbours of every row of a dense matrix. `on_share` hears how much of the search is done."""
    cells = _Cells(X)
    n = len(X)
    budget, recall = (n, 1.0) if n <= EXACT_ROWS else cells.calibrate()
    indices, distances = np.empty((n, k), np.int32), np.empty((n, k), np.float32)

    def search(part: slice) -> float:
        for cell in range(part.start, part.stop):
            first, last = cells.bounds[cell : cell + 2]
            candidates = cells.candidates(cell, budget)
            pool = _lifted(cells.X, candidates, cells.centres[cell])
            for piece in blocks(last - first, max(96, 500_000 // len(candidates))):
                rows = slice(first + piece.start, first + piece.stop)
                closeness = _probes(cells.X[rows], cells.centres[cell]) @ pool.T
                selves = np.arange(piece.start, piece.stop)  # a cell comes first among its own candidates
                indices[rows] = candidates[smallest(closeness, selves, k)]
                _measure(cells.X, rows.start, indices[rows], distances[rows])
        return last / n

    for share in stream_blocks(search, len(cells.centres), 1 if n <= EXACT_ROWS else 4):
        on_share(share)
    return Graph(cells.order, indices, distances, recall)


class _Cells:
    """The rows, sorted by k-means cell, and the cells, sorted so that similar ones are adjacent."""

    def __init__(self, X: Array) -> None:
        rng = np.random.default_rng(0)
        count = max(1, min(len(X) // CELL_ROWS, int(4 * len(X) ** 0.5)))
        sample = X[rng.permutation(len(X))[: 32 * count]]
        centres = sample[:count]
        for _ in range(5):
            centres, _cell = _means(sample, _nearest_centre(sample, centres))
        centres = centres[_chain(centres)]
        self.centres, cell = _means(X, _nearest_centre(X, centres))
        self.order = np.argsort(cell, kind="stable")
        self.X = X[self.order]
        self.sizes = np.bincount(cell)
        self.bounds = np.concatenate([[0], np.cumsum(self.sizes)])

    def ranking(self, cell: int) -> Array:
        """All cells, by how near their centres come to this cell's rows."""
        rows = self.X[self.bounds[cell] : self.bounds[cell + 1]][:CELL_ROWS] - self.centres[cell]
        others = self.centres - self.centres[cell]
        own = np.vecdot(rows, rows)[:, None] + np.float32(1e-20)
        ratios = own / np.maximum(own - 2 * rows @ others.T + np.vecdot(others, others), own / 2)
        for _ in range(3):
            ratios *= ratios
        votes = ratios.sum(axis=0)
        votes[cell] = np.inf
        return np.argsort(-votes, kind="stable")

    def candidates(self, cell: int, budget: int) -> Array:
        ranking = self.ranking(cell)
        chosen = ranking[: np.searchsorted(np.cumsum(self.sizes[ranking]), budget) + 1]
        sizes = self.sizes[chosen]
        return np.arange(sizes.sum()) + np.repeat(self.bounds[chosen] - np.cumsum(sizes) + sizes, sizes)

    def calibrate(self) -> tuple[int, float]:
        """How many candidates reach the wanted share of true neighbours, and the share reached."""
        n = len(self.X)
        checked = np.random.default_rng(0).choice(n, CHECKED_ROWS, replace=False)
        centre = self.centres.mean(axis=0)
        pool = _lifted(self.X, np.arange(n), centre)
        cell_of = np.repeat(np.arange(len(self.sizes)), self.sizes)

        def depths(part: slice) -> list[Array]:
            rows = checked[part]
            true = smallest(_probes(self.X[rows], centre) @ pool.T, rows, CHECKED_NEIGHBOURS)
            found = []
            for row, neighbours in zip(rows, true, strict=True):
                ranking = self.ranking(cell_of[row])
                before = np.empty_like(ranking)
                before[ranking] = np.cumsum(self.sizes[ranking]) - self.sizes[ranking]
                found.append(before[cell_of[neighbours]])
            return found

        needed = np.concatenate(map_blocks(depths, CHECKED_ROWS, 30), axis=None)
        budget = int(np.clip(np.quantile(needed, WANTED_RECALL) + 1, FEWEST_CANDIDATES, MOST_CANDIDATES))
        return budget, 1.0 if budget >= n else float(np.mean(needed < budget))


def _nearest_centre(X: Array, centres: Array) -> Array:
    origin = centres.mean(axis=0)
    pool = _lifted(centres, np.arange(len(centres)), origin)
    return np.concatenate(
        map_blocks(lambda rows: (_probes(X[rows], origin) @ pool.T).argmin(axis=1), len(X), 1024)
    )


def _means(X: Array, cell: Array) -> tuple[Array, Array]:
    """The mean of each cell that has rows, and the cells numbered again without the empty ones."""
    sizes = np.bincount(cell)
    cell, sizes = (np.cumsum(sizes > 0) - 1)[cell], sizes[sizes > 0]
    members = csr_array((np.ones(len(X), np.float32), (cell, np.arange(len(X)))))
    return (members @ X / sizes[:, None]).astype(np.float32), cell


def _chain(centres: Array) -> Array:
    """An order of the centres in which near ones tend to be adjacent: halve along the widest spread."""
    if len(centres) <= 2:
        return np.arange(len(centres))
    offsets = centres - centres.mean(axis=0)
    along = offsets @ offsets[np.vecdot(offsets, offsets).argmax()]
    halves = np.array_split(np.argsort(along, kind="stable"), 2)
    return np.concatenate([half[_chain(centres[half])] for half in halves])


def _probes(X: Array, origin: Array) -> Array:
    """Rows [x, 1]. Times the transpose of `_lifted` rows, they give |x - y|² less the constant |x|²."""
    probes = np.ones((len(X), X.shape[1] + 1), np.float32)
    np.subtract(X, origin, out=probes[:, :-1])
    return probes


@kernel
def _lifted(X: Array, rows: Array, origin: Array) -> Array:
    """Rows [-2y, |y|²], measured from an origin near the queries so that float32 does not cancel."""
    width = X.shape[1]
    out = np.empty((len(rows), width + 1), np.float32)
    for i in range(len(rows)):
        source, target = X[rows[i]], out[i]
        length = np.float32(0)
        for j in range(width):
            value = source[j] - origin[j]
            target[j] = np.float32(-2) * value
            length += value * value
        target[width] = length
    return out


@kernel
def _measure(X: Array, first: int, indices: Array, out: Array) -> None:
    for i in range(len(indices)):
        row = X[first + i]
        for j in range(indices.shape[1]):
            other = X[indices[i, j]]
            total = np.float32(0)
            for column in range(len(row)):
                total += (row[column] - other[column]) ** 2
            out[i, j] = total


@kernel
def smallest(values: Array, skipped: Array, k: int) -> Array:
    """For each row of float32 `values`, the columns of its k smallest in order, leaving out `skipped[row]`.

    Ties go to the earlier column. A row is folded into far fewer minima; the k-th of those bounds the
    answer, so only the folds under it are read again. All but that last pass runs on vector instructions.
    """
    width = values.shape[1]
    folds = min(width, 64 * max(k // 16 + 1, int((width * k) ** 0.5) // 64))
    out = np.empty((len(values), k), np.int32)
    minima = np.empty(folds, np.float32)
    bits = minima.view(np.int32)
    keys = np.empty(width + 1, np.int64)
    open_folds = np.empty(folds + 1, np.int64)
    for i in range(len(values)):
        row = values[i]
        row_bits = row.view(np.int32)
        for j in range(folds):
            minima[j] = row[j]
        for start in range(folds, width, folds):
            piece = row[start : start + folds]
            for j in range(len(piece)):
                minima[j] = min(minima[j], piece[j])
        for j in range(folds):
            bits[j] = _sortable(bits[j])
        bound = _bound(bits, k + 1)
        opened = 0
        for j in range(folds):
            open_folds[opened] = j
            opened += bits[j] <= bound
        count = 0
        for start in range(0, width, folds):
            for fold in open_folds[:opened]:
                column = start + fold
                if column < width:
                    key = _sortable(row_bits[column])
                    keys[count] = (np.int64(key) << 32) | column
                    count += (key <= bound) & (column != skipped[i])
        _place(keys[:count], out[i])
    return out


@kernel
def _sortable(bits: np.int32) -> np.int32:
    """The bits of a float32, changed so that they order as the float does."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _bound(values: Array, wanted: int) -> np.int32:
    """A value that at least `wanted` of `values` do not exceed, and not many more."""
    least = most = values[0]
    for j in range(len(values)):
        least, most = min(least, values[j]), max(most, values[j])
    low, high = np.int64(least) - 1, np.int64(most)
    while high - low > 1:
        middle = np.int32((low + high) >> 1)
        count = 0
        for j in range(len(values)):
            count += values[j] <= middle
        if count < wanted:
            low = np.int64(middle)
        else:
            high = np.int64(middle)
            if count <= wanted + 4:
                break
    return np.int32(high)


@kernel
def _place(keys: Array, out: Array) -> None:
    """Write the low halves of the smallest keys in order. Counting ranks is quicker than sorting so few."""
    limit = np.int64(0x7FFFFFFFFFFFFFFF)
    for i in range(len(keys)):
        key = keys[i]
        if key < limit:
            rank = 0
            for j in range(len(keys)):
                rank += keys[j] < key
            if rank < len(out):
                out[rank] = key & 0xFFFFFFFF
            else:
                limit = key  # keeps a crowd of equal distances linear
