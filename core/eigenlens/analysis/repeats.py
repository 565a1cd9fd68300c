"""Rows that repeat one another exactly."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix

FEWEST_DISTINCT = 10
"""With fewer distinct rows, how often each occurs is all that there is to know."""
NEAR_REPEATS = 0.02
"""If this share of the distinct rows agree with another in most columns, then repeats come naturally."""


def first_occurrences(X: Matrix) -> Array:
    """For each row, the position of the first row that is equal to it."""
    if isinstance(X, csr_array):
        spans = [slice(*ends) for ends in pairwise(X.indptr)]
        keys = [hash((X.indices[span].tobytes(), X.data[span].tobytes())) for span in spans]
    else:
        keys = [hash((row + 0.0).tobytes()) for row in X]  # adding zero turns -0.0 into 0.0
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse]


def copies(X: Matrix) -> Array:
    """True for each row that repeats an earlier one, unless rows repeat naturally, as yes/no answers do.

    A copy is no new evidence: counted again, it makes a coincidence look like structure.
    """
    repeated = _repeated(X)
    if not repeated.any() or np.sum(~repeated) < FEWEST_DISTINCT:
        return np.zeros_like(repeated)
    most_columns = np.flatnonzero(np.arange(X.shape[1]) % 4)
    if _repeated(X[~repeated][:, most_columns]).mean() >= NEAR_REPEATS:
        return np.zeros_like(repeated)
    return repeated


def _repeated(X: Matrix) -> Array:
    return first_occurrences(X) != np.arange(X.shape[0])
