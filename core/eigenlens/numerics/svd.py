"""The leading singular values and right singular vectors of a matrix, by the route that suits its shape.

| Shape | Route |
| --- | --- |
| small | SVD in float64 |
| one side short | eigenvectors of the smaller Gram matrix, centred block by block before the product |
| the same, ill-conditioned | QR block by block in float64, then the SVD of R |
| sparse, or both sides long | Lanczos iteration to convergence, centring implicitly |
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array, issparse
from scipy.sparse.linalg import LinearOperator, eigsh

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.numerics.parallel import blocks, map_blocks, stream_blocks
from eigenlens.numerics.rows import centred, column_means, project

SMALL_WORK = 3e7  # rows x columns x the shorter of them; the SVD then takes some 20 ms
LONGEST_GRAM = 5000
LONGEST_SPARSE_GRAM = 3000
BLOCK = 2048


@dataclass(frozen=True)
class Decomposition:
    """X - mean = U diag(singular_values) axes, cut to the leading terms that rounding has left intact."""

    mean: Array
    singular_values: Array
    axes: Array
    """Orthonormal rows, each with its largest entry positive."""
    column_squares: Array
    """Each column's sum of squares about `mean`."""
    blurred: bool
    """Terms were cut that the careful route might still resolve."""


def decompose(X: Matrix, count: int, *, centre: bool, careful: bool = False) -> Decomposition:
    """Up to `count` leading terms. `careful` avoids Gram matrices, which square the condition number."""
    short = min(X.shape)
    count = min(count, short)
    mean = column_means(X) if centre else np.zeros(X.shape[1])
    precision = float(np.finfo(np.float64 if issparse(X) else X.dtype).eps)
    careful = careful or X.shape[0] * X.shape[1] * short <= SMALL_WORK
    if _iterative(X) and count < short // 2:
        values, axes, squares = _by_lanczos(X, mean, count)
        floor, careful = 1e-7 * values[0], True
    elif careful:
        values, axes, squares = _by_qr(X, mean)
        floor = max(X.shape) * np.finfo(np.float64).eps * values[0]
    else:
        values, axes, squares = _by_gram(X, mean, count)
        floor = (1e-2 if precision > 1e-10 else 1e-4) * values[0]
    # Storing a value rounds it by eps times its size, offset included; nothing below that is structure.
    sizes = np.sqrt(squares + X.shape[0] * mean**2)
    floor = np.maximum(floor, np.finfo(X.dtype).eps * np.sqrt(axes[:count] ** 2 @ sizes**2))
    kept = int(np.cumprod(values[:count] > floor).sum())
    axes = axes[:kept]
    return Decomposition(
        mean, values[:kept], axes * signs(axes)[:, None], squares, kept < count and not careful
    )


def terms_to_keep(X: Matrix, rank: int) -> int:
    """How many terms to compute for this rank, so that one decomposition serves many ranks."""
    tiers = (12, 50, 100) if _iterative(X) else (100,)
    return next((tier for tier in tiers if tier >= rank), rank if _iterative(X) else min(X.shape))


def _iterative(X: Matrix) -> bool:
    return min(X.shape) > (LONGEST_SPARSE_GRAM if issparse(X) else LONGEST_GRAM)


def signs(axes: Array) -> Array:
    """The sign that makes each row's largest entry positive; among near ties, the first decides."""
    sizes = np.abs(axes)
    deciding = np.argmax(sizes >= (1 - 1e-4) * sizes.max(axis=1, keepdims=True), axis=1)
    return np.where(axes[np.arange(len(axes)), deciding] < 0, -1.0, 1.0)


class _Tall:
    """X - mean, or its transpose, handed out in dense blocks of rows."""

    def __init__(self, X: Matrix, mean: Array, flipped: bool) -> None:
        self.X, self.mean, self.flipped = X, mean, flipped
        self.height, self.width = X.shape[::-1] if flipped else X.shape

    def block(self, part: slice, dtype: np.dtype | type) -> Array:
        if self.flipped:
            return centred(dense(self.X[:, part]), self.mean[part], dtype).T
        return centred(dense(self.X[part]), self.mean, dtype)

    def gram(self) -> Array:
        def product(part: slice) -> Array:
            block = self.block(part, self.X.dtype)
            return block.T @ block

        gram = np.zeros((self.width, self.width))
        for piece in stream_blocks(product, self.height, BLOCK):
            gram += piece
        return gram

    def axes(self, vectors: Array, dtype: np.dtype | type) -> tuple[Array, Array]:
        """From the left singular vectors of a wide matrix: its right ones, and its column squares."""
        left = np.ascontiguousarray(vectors.T, dtype)

        def piece(part: slice) -> tuple[Array, Array]:
            block = self.block(part, dtype)
            return block @ left, np.einsum("ij,ij->i", block, block)

        products, squares = zip(*map_blocks(piece, self.height, BLOCK // 4), strict=True)
        return _unit(np.concatenate(products, dtype=np.float64).T), np.concatenate(squares, dtype=np.float64)


def scatter(X: Matrix, mean: Array) -> Array:
    """(X - mean)ᵀ(X - mean)."""
    return _Tall(X, mean, flipped=False).gram()


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(np.float64).tiny)


def _by_gram(X: Matrix, mean: Array, count: int) -> tuple[Array, Array, Array]:
    if isinstance(X, csr_array):
        return _by_sparse_gram(X, mean, count)
    tall = _Tall(X, mean, flipped=X.shape[1] > X.shape[0])
    gram = tall.gram()
    values, vectors = leading_eigenpairs(gram, count)
    return (values, *tall.axes(vectors, X.dtype)) if tall.flipped else (values, vectors, np.diag(gram).copy())


def _by_sparse_gram(X: csr_array, mean: Array, count: int) -> tuple[Array, Array, Array]:
    """Centres after the product, in float64: a mostly empty column has no large offset to cancel."""
    X = X.astype(np.float64)
    if X.shape[0] >= X.shape[1]:
        values, axes = leading_eigenpairs((X.T @ X).toarray() - X.shape[0] * np.outer(mean, mean), count)
    else:
        along = X @ mean
        columns = csr_array(X.T)
        gram = np.vstack(map_blocks(lambda rows: (X[rows] @ columns).toarray(), X.shape[0], 256))
        values, left = leading_eigenpairs(gram - along - along[:, None] + mean @ mean, count)
        axes = _unit(left @ X - np.outer(left.sum(axis=1), mean))
    return values, axes, column_squares(X, mean)


def leading_eigenpairs(gram: Array, count: int) -> tuple[Array, Array]:
    """Square roots of the largest eigenvalues, falling, and their eigenvectors as rows."""
    subset = (len(gram) - count, len(gram) - 1) if 4 * count < len(gram) else None
    values, vectors = scipy.linalg.eigh(
        gram, subset_by_index=subset, driver="evr" if subset else "evd", check_finite=False
    )
    return np.sqrt(np.maximum(values[::-1][:count], 0)), vectors.T[::-1][:count]


def _by_qr(X: Matrix, mean: Array) -> tuple[Array, Array, Array]:
    tall = _Tall(X, mean, flipped=X.shape[1] > X.shape[0])
    R = np.empty((0, tall.width))
    for part in blocks(tall.height, max(4 * tall.width, BLOCK)):
        R = np.asarray(np.linalg.qr(np.vstack([R, tall.block(part, np.float64)]), mode="r"))
    _, values, vectors = np.linalg.svd(R)
    if not tall.flipped:
        return values, vectors, (R**2).sum(axis=0)
    axes, squares = tall.axes(vectors, np.float64)
    return values, np.linalg.qr(axes.T).Q.T, squares  # rounding tilts small terms toward large ones


def _by_lanczos(X: Matrix, mean: Array, count: int) -> tuple[Array, Array, Array]:
    def gram_times(vector: Array) -> Array:
        if isinstance(X, csr_array):
            scores = X @ vector - mean @ vector
            return scores @ X - scores.sum() * mean

        def piece(rows: slice) -> Array:
            block = centred(X[rows], mean, np.float64)
            return (block @ vector) @ block

        return sum(stream_blocks(piece, len(X), 32), np.zeros(len(vector)))

    columns = X.shape[1]
    operator = LinearOperator((columns, columns), gram_times, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(columns)
    values, vectors = eigsh(operator, count, v0=start, tol=1e-10)
    return np.sqrt(np.maximum(values[::-1], 0)), vectors.T[::-1], column_squares(X, mean)


def column_squares(X: Matrix, mean: Array) -> Array:
    if isinstance(X, csr_array):
        stored = np.bincount(X.indices, (X.data - mean[X.indices]) ** 2, len(mean))
        return stored + (X.shape[0] - np.bincount(X.indices, minlength=len(mean))) * mean**2
    pieces = stream_blocks(lambda rows: ((X[rows] - mean) ** 2).sum(axis=0), len(X), 64)
    return sum(pieces, np.zeros(len(mean)))


def principal_scores(X: Matrix, count: int) -> Array:
    """The rows' coordinates on the first `count` principal axes; zeros where the data has fewer."""
    found = decompose(X, count, centre=True)
    scores = np.zeros((X.shape[0], count))
    scores[:, : len(found.axes)] = project(X, found.mean, found.axes)[0]
    return scores
