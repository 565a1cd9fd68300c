"""The rows that advice and tests are judged on: a seeded sample, without copies and wild rows."""

from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.gaps import redrawn
from eigenlens.analysis.repeats import copies
from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.preparation import Prepared
from eigenlens.data.tables.table import counted, listed
from eigenlens.numerics.rows import project, unit_rows
from eigenlens.numerics.svd import principal_scores

WILD = 2
"""A row is wild at this many times the distance from the centre within which 99% of the rows lie."""
WIDEST_CLOUD, COMPONENTS = 300, 100
"""Wider data is judged on its leading principal components, as the maps are drawn from them."""


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Array
    """Positions among the prepared rows."""
    wild: Array
    """Positions of rows left out because one such row would outweigh all the others."""
    copies: int
    """How many rows were left out as copies."""

    def note(self, prepared: Prepared) -> str:
        parts = []
        if len(self.wild):
            names = listed(prepared.row_ids[np.sort(self.wild)], 3)
            parts.append(f"{counted(len(self.wild), 'row')} far from all the others ({names})")
        if self.copies:
            parts.append(counted(self.copies, "repeated row"))
        return f"Left out: {' and '.join(parts)}." if parts else ""


def screened(prepared: Prepared, rows: Array) -> Sample:
    """These rows, in the same order, less those that would mislead."""
    X = prepared.values[rows]
    copied = copies(X)
    rows, wild = rows[~copied], wild_rows(X[~copied] if copied.any() else X)
    return Sample(rows[~wild], rows[wild], int(copied.sum()))


def wild_rows(X: Matrix, factor: float = WILD) -> Array:
    centre = np.median(dense(X[:: X.shape[0] // 100 + 1]), axis=0).astype(np.float64)
    squares = project(X, centre, np.empty((0, X.shape[1])))[1]
    usual = np.sort(squares)[max(len(squares) - 2 - len(squares) // 100, 0)]
    return (squares > factor**2 * usual) & (usual > 0)


def gaps_in(prepared: Prepared, rows: Array) -> Array | None:
    """True for each filled cell of these rows, or None if they have none."""
    if prepared.filled is None or not prepared.filled[rows].nnz:
        return None
    return prepared.filled[rows].toarray()


def comparable_rows(prepared: Prepared, rows: Array, metric: str, rng: np.random.Generator) -> Matrix:
    """These rows in float64, with gaps redrawn, such that Euclidean distance stands for the metric."""
    X, gaps = prepared.values[rows].astype(np.float64), gaps_in(prepared, rows)
    if gaps is not None:
        X = redrawn(dense(X), gaps, rng)
    return unit_rows(X) if metric == "cosine" else X


def as_cloud(X: Matrix) -> Array:
    """Dense points of order 1 around the origin, in the data's own columns unless those are too many."""
    X = X / (np.abs(cells(X)).max(initial=0) or 1)
    points = dense(X) if X.shape[1] <= WIDEST_CLOUD else principal_scores(X, min(COMPONENTS, X.shape[0] - 1))
    points = points - np.median(points, axis=0)
    return points / (np.abs(points).max() or 1)
