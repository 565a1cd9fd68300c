"""NMF under the Frobenius loss |X - WH|².

Hierarchical alternating least squares (Cichocki and Phan 2009), with several sweeps for each product
(Gillis and Glineur 2012) and extrapolation with restarts (Ang and Gillis 2019). Each block of rows
updates its weights and adds its share to H's equations while it is still in the processor's cache.
"""

from collections.abc import Iterator
from functools import partial
from operator import matmul

import numpy as np

from eigenlens.arrays import Array, Matrix
from eigenlens.numerics.factors import row_blocks
from eigenlens.numerics.parallel import kernel, map_blocks, run_all

SWEEPS = 5


class Hals:
    """Iterating yields the lowest loss so far; `W` and `H` are the latest weights and the best components."""

    window = 6
    """How many readings of the loss the stopping rule looks back."""

    def __init__(self, X: Matrix, W: Array, H: Array, total: float) -> None:
        self.lanes = [_Lane(part, W[rows]) for rows, part in row_blocks(X)]
        self.H, self.total = np.ascontiguousarray(H, X.dtype), total

    @property
    def W(self) -> Array:
        return np.hstack([lane.weights for lane in self.lanes]).T

    def stake(self, loss: float) -> float:
        """What a gain is measured against. Text leaves most of its loss whatever the factors."""
        return min(loss, self.total - loss)

    def loss_at(self, W: Array, H: Array) -> float:
        columns = np.ascontiguousarray(H.T, self.H.dtype)
        products = np.vstack(run_all([partial(matmul, lane.X, columns) for lane in self.lanes]))
        return max(self.total - 2 * np.vdot(W, products) + np.vdot(W.T @ W, H @ H.T), 0.0)

    def __iter__(self) -> Iterator[float]:
        H, ahead = self.H, self.H.copy()
        reach, cap, last, lowest, restart = 0.5, 1.0, np.inf, np.inf, True
        while True:
            columns = np.ascontiguousarray(ahead.T)
            shared = (columns, ahead @ columns, 0.0 if restart else reach)
            products, grams = zip(*run_all([partial(lane.step, *shared) for lane in self.lanes]), strict=True)
            gram = np.sum(grams, axis=0)
            new = ahead
            update = partial(_update, new, products, gram.astype(new.dtype))
            overlap = sum(map_blocks(update, new.shape[1], 4096))
            exact = new.astype(np.float64)
            loss = self.total - 2 * overlap + float(np.sum(gram * (exact @ exact.T)))
            restart = loss > last
            if restart:
                ahead, cap, reach = new.copy(), reach, reach / 1.5
            else:
                ahead = np.maximum(new + new.dtype.type(reach) * (new - H), 0)
                reach, cap = min(cap, 1.05 * reach), min(1.0, 1.01 * cap)
            H, last = new, loss
            if loss < lowest:
                self.H, lowest = new, loss
            yield lowest


def _update(H: Array, products: tuple[Array, ...], gram: Array, part: slice) -> float:
    """Improve these columns of H in place, and return their share of ⟨WᵀX, H⟩."""
    targets = np.ascontiguousarray(sum(product[:, part] for product in products))
    piece = np.ascontiguousarray(H[:, part])
    _sweep(piece, targets, gram, SWEEPS)
    H[:, part] = piece
    return float(np.einsum("ij,ij->", targets, piece, dtype=np.float64))


class _Lane:
    """Some rows of X with their weights, which are held as rank x rows."""

    def __init__(self, X: Matrix, W: Array) -> None:
        self.X = X
        self.weights = np.array(W.T, X.dtype, order="C")

    def step(self, columns: Array, gram: Array, reach: float) -> tuple[Array, Array]:
        before = self.weights
        self.weights = before.copy()
        _sweep(self.weights, np.ascontiguousarray((self.X @ columns).T), gram, SWEEPS)
        ahead = np.maximum(self.weights + before.dtype.type(reach) * (self.weights - before), 0)
        exact = ahead.astype(np.float64)
        return ahead @ self.X, exact @ exact.T


@kernel
def _sweep(F: Array, targets: Array, gram: Array, sweeps: int) -> None:
    """Coordinate descent on each column f of F toward the minimum of ½fᵀ gram f - targetsᵀf with f >= 0."""
    rank, width = F.shape
    zero = F.dtype.type(0)
    padded = (rank + 7) // 8 * 8
    G = np.zeros((rank, padded), F.dtype)
    for k in range(rank):  # loops, here and below, compile seconds sooner than slice assignments
        for other in range(rank):
            G[k, other] = gram[k, other]
    tile, residual = np.zeros((padded, 128), F.dtype), np.zeros(128, F.dtype)
    for first in range(0, width, 128):
        count = min(128, width - first)
        for k in range(rank):
            for j in range(count):
                tile[k, j] = F[k, np.uint64(first + j)]
        for _ in range(sweeps):
            for k in range(rank):
                if G[k, k] <= 0:
                    continue
                for j in range(count):
                    residual[j] = targets[k, np.uint64(first + j)]
                for o in range(0, padded, 8):  # eight components a pass: the loop is bound by its stores
                    a, b, c, d = G[k, o], G[k, o + 1], G[k, o + 2], G[k, o + 3]
                    e, f, g, h = G[k, o + 4], G[k, o + 5], G[k, o + 6], G[k, o + 7]
                    for j in range(128):
                        residual[j] -= (
                            a * tile[o, j] + b * tile[o + 1, j] + c * tile[o + 2, j] + d * tile[o + 3, j]
                        ) + (
                            e * tile[o + 4, j] + f * tile[o + 5, j] + g * tile[o + 6, j] + h * tile[o + 7, j]
                        )
                step = F.dtype.type(1) / G[k, k]
                for j in range(count):
                    tile[k, j] = max(tile[k, j] + step * residual[j], zero)
        for k in range(rank):
            for j in range(count):
                F[k, np.uint64(first + j)] = tile[k, j]
