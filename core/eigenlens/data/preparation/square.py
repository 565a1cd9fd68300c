"""Points that have just the products or distances in a correlation, covariance or distance matrix.

They are the rows of the matrix's symmetric square root, after double centring for distances
(Torgerson 1952). Every method and measure then sees the same geometry.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from eigenlens.arrays import Array

MatrixKind = Literal["correlation", "covariance", "distance"]

ROUNDING = 1e-3  # of the largest entry: what printing to a few digits can cause
MOST_NEGATIVE = 0.3  # of the eigenvalues' sizes; a table of flows or links has nearly half
_USES = {
    "correlation": "PCA and factor analysis use it as one; each point is a variable",
    "covariance": "PCA and factor analysis use it as one; each point is a variable",
    "distance": "The rows are placed at these distances, so PCA is classical scaling",
}


@dataclass(frozen=True, eq=False)
class Square:
    """The way from a row of the matrix to its point, and back."""

    kind: MatrixKind
    points: Array
    inverse: Array
    """The pseudo-inverse of `points`."""
    baseline: Array
    """For distances, each column's mean square. Otherwise, what each column was divided by."""

    def apply(self, rows: Array) -> Array:
        if self.kind == "distance":
            return (self.baseline - rows**2) / 2 @ self.inverse  # Gower 1968
        return rows / self.baseline @ self.inverse

    def invert(self, points: Array) -> Array:
        if self.kind == "distance":
            return cdist(np.atleast_2d(points), self.points).reshape(points.shape)
        return points @ self.points * self.baseline


def embed(kind: MatrixKind, matrix: Array, standardise: bool) -> tuple[Square, list[str]] | None:
    """The points and the notes on them. None if no points come near having these products or distances."""
    notes = [f"Read as a {kind} matrix, not as {len(matrix):,} observations. {_USES[kind]}."]
    if kind == "distance":
        baseline = np.mean(matrix**2, axis=0)
        products = (baseline + baseline[:, None] - baseline.mean() - matrix**2) / 2
    elif kind == "covariance" and standardise:
        baseline = np.sqrt(np.diag(matrix))
        products = matrix / np.outer(baseline, baseline)
        notes.append("Standardised: turned the covariances into correlations.")
    else:
        baseline, products = np.ones(len(matrix)), matrix
    values, vectors = np.linalg.eigh(products)
    negative = -values[values < 0].sum() / (np.abs(values).sum() or 1)
    if negative > MOST_NEGATIVE or values[-1] <= 0:
        return None
    if negative > ROUNDING:
        notes.append(f"No points fit it exactly: left out negative eigenvalues, {negative:.1%} of the total.")
    kept = values > len(values) * np.finfo(float).eps * values[-1]
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    return Square(kind, (vectors * roots) @ vectors.T, (vectors / roots) @ vectors.T, baseline), notes
