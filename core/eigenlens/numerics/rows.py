"""Block-wise arithmetic on a dense or CSR matrix that never copies the whole of it."""

import numpy as np
from scipy.sparse import csr_array, issparse

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.numerics.parallel import kernel, map_blocks

BLOCK_CELLS = 250_000  # a float32 block of this size stays in a core's own cache


def block_rows(X: Matrix) -> int:
    return max(1, BLOCK_CELLS * X.shape[0] // max(X.size, 1))


def column_means(X: Matrix) -> Array:
    """Means summed in float64, which a float32 column far from zero needs."""
    if isinstance(X, csr_array):
        return np.bincount(X.indices, X.data, X.shape[1]) / X.shape[0]
    return np.sum(map_blocks(lambda rows: _column_sums(X[rows]), len(X), 8 * block_rows(X)), axis=0) / len(X)


@kernel
def _column_sums(X: Array) -> Array:
    sums = np.zeros(X.shape[1])
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            sums[j] += X[i, j]
    return sums


def centred(block: Array, mean: Array, dtype: np.dtype | type) -> Array:
    """`block - mean`, subtracted in float64 and then stored as `dtype`."""
    out: Array = np.empty(block.shape, dtype)
    _subtract(block, mean, out)
    return out


@kernel
def _subtract(X: Array, mean: Array, out: Array) -> None:
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            out[i, j] = X[i, j] - mean[j]


def squared_lengths(X: Matrix) -> Array:
    if isinstance(X, csr_array):
        return X.astype(np.float64).power(2).sum(axis=1)
    return np.vecdot(X, X)


def project(X: Matrix, mean: Array, axes: Array) -> tuple[Array, Array]:
    """Each row's coordinates on `axes` (k x columns) about `mean`, and its squared distance from `mean`."""
    if issparse(X):
        return X @ axes.T - axes @ mean, np.maximum(squared_lengths(X) - 2 * (X @ mean) + mean @ mean, 0)
    dtype = X.dtype if X.size > 8 * BLOCK_CELLS else np.float64
    directions = np.ascontiguousarray(axes.T, dtype)
    scores, lengths = np.empty((len(X), len(axes))), np.empty(len(X))

    def fill(rows: slice) -> None:
        block = centred(X[rows], mean, dtype)
        scores[rows], lengths[rows] = block @ directions, squared_lengths(block)

    map_blocks(fill, len(X), max(block_rows(X) // 2, 32))
    return scores, lengths


def unit_rows(X: Matrix) -> Matrix:
    """Rows scaled to length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(X))
    factors = (1 / np.where(lengths > 0, lengths, 1)).astype(X.dtype)[:, None]
    return csr_array(X.multiply(factors)) if isinstance(X, csr_array) else X * factors


def pair_distances(rows: Matrix) -> Array:
    """All distances between rows, in the order of `scipy.spatial.distance.pdist`."""
    rows = (
        rows.astype(np.float64)
        if isinstance(rows, csr_array)
        else centred(rows, column_means(rows), np.float64)
    )
    products = dense(rows @ rows.T)
    lengths = np.diag(products)
    squares = lengths[:, None] + lengths - 2 * products
    return np.sqrt(np.maximum(squares[~np.tri(len(lengths), dtype=bool)], 0))
