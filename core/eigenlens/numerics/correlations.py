"""Correlations of columns with gaps, and making a matrix of them one that some data could have."""

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.numerics.parallel import stream_blocks

FEWEST_PAIRS = 3  # two rows always correlate perfectly
LEAST_EIGENVALUE = 1e-6
BLOCK = 2048


def pairwise(X: Matrix, gaps: csr_array, mean: Array, scale: Array) -> Array:
    """Pearson's correlations, each over the rows with a gap in neither column; 0 where those are too few.

    `mean` and `scale` need only be near the columns' own.
    """

    def sums(rows: slice) -> Array:
        seen = 1.0 - dense(gaps[rows])
        Z = (dense(X[rows]) - mean) / scale * seen
        return np.stack([seen.T @ seen, Z.T @ seen, (Z * Z).T @ seen, Z.T @ Z])

    counts, totals, squares, products = sum(stream_blocks(sums, X.shape[0], BLOCK), np.zeros((4, 1, 1)))
    means = totals / np.maximum(counts, 1)
    spreads = squares - totals * means
    usable = (counts >= FEWEST_PAIRS) & (spreads > 1e-10 * squares)
    usable &= usable.T
    R = np.where(usable, products - totals * means.T, 0) / np.sqrt(np.where(usable, spreads * spreads.T, 1))
    np.fill_diagonal(R, 1)
    return R


def smoothed(R: Array) -> tuple[Array, float]:
    """R with its negative eigenvalues raised to just above zero, and the lowest one that it had."""
    values, vectors = np.linalg.eigh(R)
    R = (vectors * np.maximum(values, LEAST_EIGENVALUE)) @ vectors.T
    return R / np.sqrt(np.outer(np.diag(R), np.diag(R))), float(values[0])
