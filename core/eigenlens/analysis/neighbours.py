"""Which rows are nearest in the data itself."""

from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.measures import NEIGHBOURS
from eigenlens.arrays import Array, Matrix, dense
from eigenlens.methods.method import OnStep, Stage
from eigenlens.methods.stages import neighbourhood
from eigenlens.numerics.rows import project, unit_rows


@dataclass(frozen=True, eq=False)
class NearestRows:
    rows: Array
    """Positions among the prepared rows, the nearest first."""
    distances: Array
    """Euclidean, or 1 less the cosine."""
    sentence: str


@dataclass(frozen=True, eq=False)
class TrueNeighbours:
    rows: Array
    """Rows x neighbours, as int32 positions, the nearest first."""


def nearest_rows(X: Matrix, row: int, metric: str) -> NearestRows:
    X = unit_rows(X) if metric == "cosine" else X
    squares = project(X, dense(X[[row]])[0].astype(np.float64), np.empty((0, X.shape[1])))[1]
    squares[row] = np.inf
    nearest = np.argsort(squares, kind="stable")[: min(NEIGHBOURS, len(squares) - 1)]
    distances = squares[nearest] / 2 if metric == "cosine" else np.sqrt(squares[nearest])
    return NearestRows(nearest, distances, f"Its nearest rows in the data, by {metric} distance.")


def true_neighbours(X: Matrix, metric: str, stage: Stage, on_step: OnStep) -> TrueNeighbours:
    k = min(NEIGHBOURS, X.shape[0] - 1)
    graph = neighbourhood(X, metric, k, stage, on_step).graph
    return TrueNeighbours(graph.order.astype(np.int32)[graph.indices[np.argsort(graph.order), :k]])
