"""What t-SNE, SNE and UMAP share: their settings, and each row's Gaussian over its neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.errors import InputError
from eigenlens.methods.method import OnStep, Stage
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, Shape
from eigenlens.methods.stages import neighbourhood
from eigenlens.numerics.affinities import gaussian_affinities
from eigenlens.numerics.alignment import aligned
from eigenlens.numerics.neighbours import smallest
from eigenlens.numerics.parallel import blocks, map_blocks
from eigenlens.numerics.rows import centred, column_means, squared_lengths, unit_rows

LISTED_NEIGHBOURS = 15
MOST_ROWS_IN_3D = 20_000
UNITS = {
    "scores": "map coordinates, with no unit",
    "widths": "width: {prepared}, with rows of length 1 under the cosine; entropy: bits",
}
MOST_EDGES = 10**8  # rows x perplexity; three times as many neighbours then still have 32-bit positions


def _perplexities(shape: Shape) -> range:
    """A row needs about three times its perplexity in neighbours."""
    most = min((shape.rows - 1) // 3, 100, MOST_EDGES // shape.rows)
    return range(5, most + 1, 5) if most >= 30 else range(2 if most > 2 else 1, max(most, 1) + 1)


PERPLEXITY = Setting(
    "Perplexity",
    "About how many neighbours each row attends to. Low values show fine detail, high ones the broad layout.",
    default=lambda shape: min(30, _perplexities(shape)[-1]),
    kind=float,
    high=lambda shape: min(shape.rows - 2, 500, MOST_EDGES // shape.rows),
    stops=_perplexities,
    why_high=(
        "Perplexity {value} does not suit {rows} rows: it must stay well below their number, and at most 500"
    ),
)
METRIC = Setting(
    "Metric",
    "Euclidean compares rows by distance. Cosine compares their directions, "
    "which suits text and word vectors.",
    default=lambda shape: shape.metric,
    kind=str,
    choices={"euclidean": "Euclidean", "cosine": "cosine"},
)
DIMENSIONS = Setting(
    "Dimensions", "A third dimension gives crowded rows more room.", 2, choices={2: "2-D", 3: "3-D"}
)
STEPS = Setting(
    "Steps", "How long the map settles.", 500, low=250, high=10_000, stops=lambda _: range(250, 3001, 250)
)


def refuse_large_3d(shape: Shape, dimensions: int) -> None:
    if dimensions == 3 and shape.rows > MOST_ROWS_IN_3D:
        raise InputError(
            f"A 3-D map visits every pair of rows, so it takes at most {MOST_ROWS_IN_3D:,}, and there are "
            f"{shape.rows:,}. Use 2 dimensions, or keep fewer rows."
        )


@dataclass(frozen=True)
class NeighbourProbabilities:
    """Each row's neighbours and p(j | i), in the graph's numbering; `original` undoes that."""

    indices: Array
    probabilities: Array
    start: Array
    original: Array
    first_copies: Array
    notes: tuple[str, ...]
    details: dict[str, Array]


def neighbour_probabilities(
    X: Matrix, metric: str, perplexity: float, stage: Stage, on_step: OnStep
) -> NeighbourProbabilities:
    n = X.shape[0]
    k = min(n - 1, max(int(3 * perplexity), LISTED_NEIGHBOURS))
    near = neighbourhood(X, metric, k, stage, on_step)
    graph = near.graph
    original = np.argsort(graph.order)
    found = gaussian_affinities(graph.squared_distances[:, :k], perplexity)
    details = {
        "neighbours": graph.order.astype(np.int32)[graph.indices[original, :LISTED_NEIGHBOURS]],
        "probabilities": found.probabilities[original, :LISTED_NEIGHBOURS],
        "widths": found.widths[original] * near.unit,
        "entropies": found.entropies[original],
    }
    notes = near.notes
    if 3 * perplexity > n - 1:
        notes += (f"Perplexity {perplexity:g} is high for {n} rows: nearly every row is a neighbour.",)
    return NeighbourProbabilities(
        graph.indices[:, :k], found.probabilities, near.start, original, near.first_copies, notes, details
    )


def oriented_map(Y: Array, start: Array, original: Array, first_copies: Array) -> Array:
    """A map in the original numbering, turned to face like the PCA, with equal rows together."""
    return aligned(Y.astype(np.float64), start[:, : Y.shape[1]])[original][first_copies]


def nearest_fitted(
    result: Result, X: Matrix, k: int, own: Array | None = None, among: Array | None = None
) -> tuple[Array, Array]:
    """Each row's k nearest fitted rows, and their squared distances.

    `own` names a fitted row to skip for each. With `among`, only those fitted rows are searched.
    """
    fitted = result.prepared.values if among is None else result.prepared.values[among]
    if getattr(result.params, "metric", result.dataset.metric) == "cosine":
        fitted, X = unit_rows(fitted), unit_rows(X)
    mean = column_means(fitted)

    def moved(rows: Matrix) -> Matrix:
        return rows.astype(np.float64) if issparse(rows) else centred(rows, mean, np.float64)

    pool = moved(fitted)
    lengths = squared_lengths(pool)
    unit = _power_of_two(lengths.mean())

    def search(part: slice) -> tuple[Array, Array]:
        rows = moved(X[part])
        squares, sizes = dense((-2 * rows) @ pool.T), squared_lengths(rows)[:, None]
        squares += lengths
        squares += sizes
        if own is not None:
            squares[np.arange(len(squares)), own[part]] = np.inf
        nearest = smallest((squares / unit).astype(np.float32), np.full(len(squares), -1), k)
        found = np.take_along_axis(squares, nearest, axis=1)
        return nearest, np.where(found < 1e-11 * (sizes + lengths[nearest]), 0, found)

    indices, squares = zip(*map_blocks(search, X.shape[0], max(8, 4_000_000 // len(lengths))), strict=True)
    return np.vstack(indices), np.vstack(squares)


def _power_of_two(sizes: Array) -> Array:
    """Dividing by it brings values of these sizes within float32's range, and rounds nothing."""
    return np.ldexp(1.0, np.frexp(sizes)[1])


def transform(result: Result, X: Matrix) -> Array:
    """Each new row settles among its nearest fitted rows, on its own; a fitted row gets its own place.

    It starts at the neighbour that has most of the others around it, so it never lands between two groups.
    """
    neighbours, squares = nearest_fitted(result, X, min(LISTED_NEIGHBOURS, len(result.scores) - 1))
    in_range = (squares / _power_of_two(squares.max(axis=1, keepdims=True))).astype(np.float32)
    chances = gaussian_affinities(in_range, min(5, squares.shape[1] / 2)).probabilities
    spots, places = result.scores[neighbours], np.empty((len(neighbours), result.rank))
    for part in blocks(len(spots), 2000):
        near, weights = spots[part], chances[part]
        support = np.einsum(
            "nab,nb->na", 1 / (1 + np.sum((near[:, :, None] - near[:, None]) ** 2, axis=3)), weights
        )
        place = near[np.arange(len(near)), support.argmax(axis=1)]
        for _ in range(10):
            pulls = weights / (1 + np.sum((near - place[:, None]) ** 2, axis=2))
            place = np.einsum("nk,nkd->nd", pulls, near) / pulls.sum(axis=1, keepdims=True)
        places[part] = place
    return np.where(squares[:, :1] == 0, spots[:, 0], places)


def graph_memory(shape: Shape, neighbours: float) -> float:
    return shape.rows * (40 * max(neighbours, 90) + 16 * min(shape.columns, 100))


def widths(result: Result) -> pd.DataFrame:
    return result.by_row(
        np.column_stack([result.details["widths"], result.details["entropies"]]), ["width", "entropy"]
    )
