"""NMF under the Poisson loss, the Kullback-Leibler divergence Σ X log(X / WH) - X + WH.

The multiplicative updates of Lee and Seung 1999, with momentum on the factors' logarithms.
WH is only ever formed for a few rows at a time, and for sparse X only at its stored cells.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells
from eigenlens.numerics.factors import row_blocks
from eigenlens.numerics.parallel import blocks, kernel, run_all

READ_EVERY = 4
FLOOR = 1e-12  # a zero could never grow again
PIECE_CELLS = 50_000


class Poisson:
    """Iterating yields the lowest loss so far, every few steps. X should be of order 1."""

    window = 2

    def __init__(self, X: Matrix, W: Array, H: Array) -> None:
        self.lanes = [_Lane(part, rows, W[rows]) for rows, part in row_blocks(X)]
        self.H = np.maximum(H, FLOOR, dtype=X.dtype, order="C")
        self.total = float(X.sum(dtype=np.float64))

    @property
    def W(self) -> Array:
        return np.vstack([lane.weights for lane in self.lanes])

    def stake(self, loss: float) -> float:
        return min(loss, self.total / 2)

    def loss_at(self, W: Array, H: Array) -> float:
        weights, parts = (np.maximum(each, FLOOR, dtype=self.H.dtype, order="C") for each in (W, H))
        columns = np.ascontiguousarray(parts.T)

        def surprise(lane: _Lane) -> float:
            return sum(
                _surprise(X, _ratios(X, weights[lane.rows][rows], parts, columns)) for rows, X in lane.pieces
            )

        surprises = run_all([partial(surprise, lane) for lane in self.lanes])
        return max(sum(surprises) - self.total + float(W.sum(axis=0) @ H.sum(axis=1)), 0.0)

    def __iter__(self) -> Iterator[float | None]:
        H = before = self.H
        lowest, run = np.inf, 0
        for step in count():
            reach, measured = min(run / (run + 3), 0.9), step % READ_EVERY == 0
            ahead = _extrapolated(H, before, reach)
            shared = (ahead, np.ascontiguousarray(ahead.T), ahead.sum(axis=1), reach, measured)
            products, surprises = zip(
                *run_all([partial(lane.step, *shared) for lane in self.lanes]), strict=True
            )
            totals = self.W.sum(axis=0, dtype=np.float64)
            before, H = H, np.maximum(ahead * sum(products) / totals.astype(H.dtype)[:, None], FLOOR)
            run += 1
            if not measured:
                yield None
                continue
            loss = sum(surprises) - self.total + float(totals @ ahead.sum(axis=1, dtype=np.float64))
            if loss < lowest:
                self.H, lowest = H, loss
            else:
                run = 0
            yield lowest


def _extrapolated(now: Array, before: Array, reach: float) -> Array:
    return np.maximum(now * (now / before) ** reach, FLOOR)


class _Lane:
    """Some rows of X with their weights."""

    def __init__(self, X: Matrix, rows: slice, W: Array) -> None:
        self.rows = rows
        size = X.shape[0] if isinstance(X, csr_array) else max(32, PIECE_CELLS // X.shape[1])
        self.pieces = [(rows, X[rows]) for rows in blocks(X.shape[0], size)]
        self.weights = self.before = np.maximum(W, FLOOR, dtype=X.dtype, order="C")

    def step(
        self, H: Array, columns: Array, totals: Array, reach: float, measured: bool
    ) -> tuple[Array, float]:
        """Update the weights. Returns Wᵀ(X / WH) and, if asked, Σ X log(X / WH)."""
        self.before, self.weights = self.weights, _extrapolated(self.weights, self.before, reach)
        product, surprise = np.zeros_like(H), 0.0
        for rows, X in self.pieces:
            W = self.weights[rows]
            np.maximum(W * (_ratios(X, W, H, columns) @ columns) / totals, FLOOR, out=W)
            ratios = _ratios(X, W, H, columns)
            product += W.T @ ratios
            if measured:
                surprise += _surprise(X, ratios)
        return product, surprise


def _ratios(X: Matrix, W: Array, H: Array, columns: Array) -> Matrix:
    if isinstance(X, csr_array):
        return csr_array(
            (_stored_ratios(X.indptr, X.indices, X.data, W, columns), X.indices, X.indptr), X.shape
        )
    model = W @ H
    return np.divide(X, model, out=model)


@kernel
def _stored_ratios(starts: Array, indices: Array, data: Array, W: Array, columns: Array) -> Array:
    ratios = np.empty_like(data)
    for i in range(len(W)):
        for cell in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            model, j = data.dtype.type(0), np.uint64(indices[cell])
            for k in range(W.shape[1]):
                model += W[i, k] * columns[j, k]
            ratios[cell] = data[cell] / model
    return ratios


def _surprise(X: Matrix, ratios: Matrix) -> float:
    return float(np.vecdot(cells(X), np.log(cells(ratios) + 1e-30)).sum(dtype=np.float64))
