"""Undoing what the filling of missing cells adds.

A filled cell holds a best guess. Guesses lie closer together than true values, so rows with the same gaps
look like a cluster, and a model's guesses look like that model's structure.
"""

import numpy as np

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import blocks

DONORS, NEAREST_DONORS = 1000, 30
TAKING_CHANCE = 0.25
"""Donors are asked from the nearest on, and each gives its value with this chance."""


def observed_means(X: Array, gaps: Array | None) -> Array:
    """Each column's mean without its filled cells, or with them if it has no others."""
    if gaps is None:
        return X.mean(axis=0, dtype=np.float64)
    return X.mean(axis=0, dtype=np.float64, where=~gaps | gaps.all(axis=0))


def mean_filled(X: Array, gaps: Array | None) -> Array:
    """With each column's mean in its gaps, which ties no column to another."""
    return X if gaps is None else np.where(gaps, observed_means(X, gaps), X)


def redrawn(X: Array, gaps: Array, rng: np.random.Generator) -> Array:
    """With a true value in each gap, from one of the rows that are nearest in the cells that both have.

    This is a random hot deck (Andridge and Little 2010). It keeps both a column's spread and true clusters.
    """
    centre, result = np.median(X[:: len(X) // DONORS + 1], axis=0), X.copy()
    pool = rng.permutation(len(X))[:DONORS]
    theirs = X[pool].astype(np.float64) - centre
    # A donor's own gap counts as a cell of the usual size, or rows with many gaps would be near to all.
    sizes = np.where(gaps[pool], np.quantile(theirs**2, 0.75, axis=0), theirs**2)
    theirs[gaps[pool]] = 0
    holed = np.flatnonzero(gaps.any(axis=1))
    for part in blocks(len(holed), max(1, min(2000, 200_000 // X.shape[1]))):
        rows = holed[part]
        ours = np.where(gaps[rows], 0, X[rows] - centre).astype(np.float64)
        remoteness = ~gaps[rows] @ sizes.T - 2 * ours @ theirs.T
        nearest = pool[np.argsort(remoteness, axis=1)[:, :NEAREST_DONORS]]
        row, column = np.nonzero(gaps[rows])
        offered = ~gaps[nearest[row], column[:, None]]
        turn = np.minimum(rng.geometric(TAKING_CHANCE, len(row)), offered.sum(axis=1))
        donors = nearest[row, np.argmax(offered.cumsum(axis=1) >= turn[:, None], axis=1)]
        for at in np.flatnonzero(turn == 0):  # the gaps go together: no near row has this cell either
            if len(anyone := pool[~gaps[pool, column[at]]]):
                donors[at] = rng.choice(anyone)
        result[rows[row], column] = X[donors, column]
    return result
