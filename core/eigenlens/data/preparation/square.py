"""A table that is already a correlation, covariance or distance matrix, and so holds no observations.

It is replaced by points that have just those products or distances: the matrix's symmetric square root,
after double centring for distances (Torgerson 1952). Every method and measure then sees the same geometry.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.preparation.lookup import numbers

MatrixKind = Literal["correlation", "covariance", "distance"]

MOST_ROWS = 5000  # the square root takes a full eigendecomposition
ASYMMETRY = 1e-3  # of the largest entry: what printing to a few digits can cause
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


def recognise(dataset: Dataset) -> tuple[MatrixKind, Array, pd.Index] | None:
    """The kind of matrix, its cells, and the column that stands for each row. One triangle is enough."""
    values, ids, kind = dataset.values, dataset.row_ids, kind_of(dataset)
    if not isinstance(values, np.ndarray) or kind.pixels or dataset.photo_shape:
        return None
    names, width = dataset.feature_names, values.shape[1]
    if not 3 <= len(ids) <= MOST_ROWS or not width <= len(ids) <= width + len(dataset.ignored):
        return None
    if not ids.equals(names) and ids.isin([*names, *dataset.ignored]).all():
        names, values = ids, np.column_stack([numbers(dataset, name) for name in ids])
    elif width != len(ids):
        return None
    slack = ASYMMETRY * np.fmax.reduce(np.abs(values[0]), initial=0)
    if (np.abs(values[0] - values[:, 0]) > slack).any():  # spares other square data the passes below
        return None
    whole = np.where(np.isnan(values), values.T, values).astype(float)
    if not np.isfinite(whole).all() or np.abs(whole - whole.T).max() > ASYMMETRY * np.abs(whole).max():
        return None
    found = _kind(whole, named=kind.named_columns)
    return (found, (whole + whole.T) / 2, names) if found else None


def _kind(matrix: Array, named: bool) -> MatrixKind | None:
    diagonal, beside = np.diag(matrix), matrix[~np.eye(len(matrix), dtype=bool)]
    if not diagonal.any():
        links = len(np.unique(beside)) < 3 or np.mean(beside > 0) < 0.8
        return None if links or beside.min() < 0 else "distance"
    if diagonal.min() <= 0 or not beside.any():
        return None
    if (np.abs(matrix) > (1 + ASYMMETRY) * np.sqrt(np.outer(diagonal, diagonal))).any():
        return None
    if np.abs(diagonal - 1).max() <= ASYMMETRY:
        return "correlation"
    return "covariance" if named else None  # a bare array may be any matrix to be decomposed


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
    if negative > ASYMMETRY:
        notes.append(f"No points fit it exactly: left out negative eigenvalues, {negative:.1%} of the total.")
    kept = values > len(values) * np.finfo(float).eps * values[-1]
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    return Square(kind, (vectors * roots) @ vectors.T, (vectors / roots) @ vectors.T, baseline), notes
