"""Operations that treat dense and CSR matrices alike, change no input, and copy only when they must."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense

_BLOCK_CELLS = 1 << 17  # a block and its temporaries stay in the processor's cache
_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 25_000, 20, 500


def blocks(length: int, width: int) -> Iterator[slice]:
    """Slices that cover `length` rows of `width` cells."""
    step = max(1, _BLOCK_CELLS // max(1, width))
    return (slice(start, start + step) for start in range(0, length, step))


def sample_rows(rows: int, width: int) -> Array:
    """The positions of a seeded sample that is enough to judge the columns by, in order."""
    size = int(np.clip(_SAMPLED_CELLS // max(width, 1), _FEWEST_SAMPLED, _MOST_SAMPLED))
    if size >= rows:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


def with_cells(matrix: Matrix, stored: Array) -> Matrix:
    if isinstance(matrix, csr_array):
        return csr_array((stored, matrix.indices, matrix.indptr), shape=matrix.shape)
    return stored


def canonical(matrix: Matrix) -> Matrix:
    """C-ordered, or CSR with sorted indices and no repeated entries."""
    if not isinstance(matrix, csr_array):
        return np.ascontiguousarray(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def take(matrix: Matrix, positions: Array, axis: int) -> Matrix:
    """Rows (axis 0) or columns (axis 1)."""
    if np.array_equal(positions, np.arange(matrix.shape[axis])):
        return matrix
    if isinstance(matrix, csr_array):
        return canonical(matrix[:, positions] if axis else matrix[positions])
    return matrix.take(positions, axis=axis)


def beside(matrix: Matrix, others: list[Any]) -> Matrix:
    """`matrix` with more columns on its right, in its own format and precision."""
    if not others:
        return matrix
    if isinstance(matrix, csr_array):
        return canonical(sparse.hstack([matrix, *map(csr_array, others)], format="csr", dtype=matrix.dtype))
    return np.hstack([matrix, *map(dense, others)], dtype=matrix.dtype)


def divide_columns(matrix: Matrix, divisors: Array) -> Matrix:
    divisors = divisors.astype(matrix.dtype)
    spread = divisors[matrix.indices] if isinstance(matrix, csr_array) else divisors
    return with_cells(matrix, cells(matrix) / spread)


def divide_rows(matrix: Matrix, divisors: Array) -> Matrix:
    divisors = divisors.astype(matrix.dtype)
    spread = divisors.repeat(np.diff(matrix.indptr)) if isinstance(matrix, csr_array) else divisors[:, None]
    return with_cells(matrix, cells(matrix) / spread)


def row_norms(matrix: Matrix, order: int) -> Array:
    """Each row's sum of magnitudes (order 1) or length (order 2); 1 for a row of zeros."""
    if isinstance(matrix, csr_array):
        norms = (abs(matrix.astype(float)) ** order).sum(axis=1) ** (1 / order)
    else:
        parts = (matrix[rows].astype(float) for rows in blocks(*matrix.shape))
        norms = np.concatenate([np.linalg.norm(part, order, axis=1) for part in parts])
    return np.where(norms > 0, norms, 1.0)


def signed_log(values: Array) -> Array:
    """log(1 + x), mirrored for negative x: zeros stay zeros, and any value has an answer."""
    result = np.abs(values)
    return np.copysign(np.log1p(result, out=result), values, out=result)


def signed_exp(values: Array) -> Array:
    """The inverse of `signed_log`."""
    return np.copysign(np.expm1(np.abs(values)), values)


def column_means(matrix: Matrix) -> Array:
    """In one pass. Not finite for a column that holds NaN or infinity, which makes this the test for them."""
    rows, width = matrix.shape
    if isinstance(matrix, csr_array):
        return np.bincount(matrix.indices, matrix.data, width) / rows
    # Short sums in the data's precision, added in double precision: fast, and right for offset float32.
    # A BLAS product would be no faster, and far slower when its threads have to wait for a core.
    step = 1024
    sums = np.zeros(width)
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, rows, step):
            sums += np.einsum("ij->j", matrix[start : start + step])
        if (overflowed := np.isinf(sums)).any():
            sums[overflowed] = matrix[:, overflowed].sum(axis=0, dtype=float)
    return sums / rows


def column_deviations(matrix: Matrix, means: Array) -> Array:
    """Standard deviations (n - 1) by the corrected two-pass formula, so `means` need only be close."""
    rows, width = matrix.shape
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(matrix, csr_array):
            zeros = rows - np.bincount(matrix.indices, minlength=width)
            offsets = matrix.data - means[matrix.indices]
            sums = np.bincount(matrix.indices, offsets, width) - zeros * means
            squares = np.bincount(matrix.indices, offsets**2, width) + zeros * means**2
        else:
            sums, squares = np.zeros(width), np.zeros(width)
            for part in blocks(rows, width):
                offsets = matrix[part] - means
                sums += np.einsum("ij->j", offsets)
                squares += np.einsum("ij,ij->j", offsets, offsets)
        return np.sqrt(np.maximum(squares - sums**2 / rows, 0) / (rows - 1))


def varying_columns(matrix: Matrix, *, enough: int, tolerance: float = 0.0) -> Array:
    """A mask of columns that differ from their first cell by more than `tolerance` of it.

    The search may stop once it has found `enough` of them.
    """
    rows, width = matrix.shape
    first = dense(matrix[:1])[0]
    slack = tolerance * np.abs(first)
    varying = np.zeros(width, bool)
    if isinstance(matrix, csr_array):
        varying[matrix.indices[np.abs(matrix.data - first[matrix.indices]) > slack[matrix.indices]]] = True
        return varying | ((first != 0) & (np.bincount(matrix.indices, minlength=width) < rows))
    for part in blocks(rows, width):
        rest = np.flatnonzero(~varying)
        if width - len(rest) >= enough:
            break
        varying[rest] = (np.abs(matrix[part, rest] - first[rest]) > slack[rest]).any(axis=0)
    return varying


def gaps_of(matrix: Matrix) -> csr_array:
    """True where a cell is NaN."""
    rows, width = matrix.shape
    found = np.flatnonzero(np.isnan(cells(matrix)))
    if isinstance(matrix, csr_array):
        columns, starts = matrix.indices[found], matrix.indptr
    else:
        columns, starts = found % width, np.arange(rows + 1) * width
    return csr_array((np.ones(len(found), bool), columns, found.searchsorted(starts)), matrix.shape)


def count_cells(matrix: Matrix, test: np.ufunc) -> tuple[Array, Array]:
    """How many stored cells of each row, and of each column, pass `test`."""
    rows, width = matrix.shape
    if isinstance(matrix, csr_array):
        found = np.flatnonzero(test(matrix.data))
        return np.diff(found.searchsorted(matrix.indptr)), np.bincount(matrix.indices[found], minlength=width)
    by_row, by_column = np.zeros(rows, int), np.zeros(width, int)
    for part in blocks(rows, width):
        passed = test(matrix[part])
        by_row[part] = passed.sum(axis=1)
        by_column += passed.sum(axis=0)
    return by_row, by_column
