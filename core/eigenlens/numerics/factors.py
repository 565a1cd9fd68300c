"""What the two NMF solvers share: the row blocks and the start."""

from functools import partial
from operator import matmul

import numpy as np
from scipy.sparse import issparse

from eigenlens.arrays import Array, Matrix
from eigenlens.numerics.parallel import blocks, run_all
from eigenlens.numerics.svd import signs


def row_blocks(X: Matrix) -> list[tuple[slice, Matrix]]:
    """X cut into a few lanes, each of which adds one rank x columns product to a step."""
    lanes = min(4 if issparse(X) else 16, max(1, X.size // (50_000 if issparse(X) else 400_000)))
    lanes += lanes % 2 if lanes > 1 else 0
    return [(rows, X[rows]) for rows in blocks(X.shape[0], -(-X.shape[0] // lanes))]


def svd_start(X: Matrix, rank: int) -> tuple[Array, Array, float]:
    """NNDSVD (Boutsidis and Gallopoulos 2008): the larger signed half of each singular pair.

    The pairs come from subspace iteration with a fixed seed. Also returns their sum of squares.
    """
    parts = [part for _, part in row_blocks(X)]
    basis = np.random.default_rng(0).standard_normal((X.shape[1], min(rank + 12, *X.shape))).astype(X.dtype)
    for _ in range(5):
        basis = _orthonormal(
            np.sum(run_all([partial(_there_and_back, part, basis) for part in parts]), axis=0)
        )
    scores = np.vstack(run_all([partial(matmul, part, basis) for part in parts]), dtype=np.float64)
    squares, turn = np.linalg.eigh(scores.T @ scores)
    turn = turn[:, ::-1][:, :rank]
    U, V = (scores @ turn).T, (basis @ turn).T
    flips = signs(V)[:, None]
    U, V = U * flips, V * flips
    halves = [(np.maximum(side * U, 0), np.maximum(side * V, 0)) for side in (1, -1)]
    plus, minus = (np.vecdot(u, u) * np.vecdot(v, v) for u, v in halves)
    U, V = (
        np.where((plus >= minus)[:, None], halves[0][0], halves[1][0]),
        np.where((plus >= minus)[:, None], halves[0][1], halves[1][1]),
    )
    return U.T, V, float(squares[-rank:].sum())


def _there_and_back(X: Matrix, basis: Array) -> Array:
    return ((X @ basis).T @ X).T


def _orthonormal(basis: Array) -> Array:
    """An orthonormal basis from the Gram matrix, quicker than QR when tall. Lost directions become zero."""
    exact = basis.astype(np.float64)
    squares, turn = np.linalg.eigh(exact.T @ exact)
    scales = np.where(squares > 1e-15 * squares[-1], 1 / np.sqrt(np.maximum(squares, 1e-300)), 0)
    return (exact @ (turn * scales)).astype(basis.dtype)
