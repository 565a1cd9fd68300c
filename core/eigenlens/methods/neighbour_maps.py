"""What t-SNE, SNE and UMAP share: their settings, and each row's Gaussian over its neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.errors import InputError
from eigenlens.methods.method import OnStep, Stage
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, Shape
from eigenlens.methods.stages import neighbourhood
from eigenlens.numerics.affinities import gaussian_affinities

LISTED_NEIGHBOURS = 15
MOST_ROWS_IN_3D = 20_000


def _perplexities(shape: Shape) -> range:
    """A row needs about three times its perplexity in neighbours."""
    most = min((shape.rows - 1) // 3, 100, 10**8 // shape.rows)
    return range(5, most + 1, 5) if most >= 30 else range(2 if most > 2 else 1, max(most, 1) + 1)


PERPLEXITY = Setting(
    "Perplexity",
    "About how many neighbours each row attends to. Low values show fine detail, high ones the broad layout.",
    default=lambda shape: min(30, _perplexities(shape)[-1]),
    kind=float,
    high=lambda shape: min(shape.rows - 2, 500, 10**8 // shape.rows),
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
class Attention:
    """Each row's neighbours and p(j | i), in the graph's numbering; `original` undoes that."""

    indices: Array
    probabilities: Array
    start: Array
    original: Array
    notes: tuple[str, ...]
    details: dict[str, Array]


def attention(X: Matrix, metric: str, perplexity: float, stage: Stage, on_step: OnStep) -> Attention:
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
    high = f"Perplexity {perplexity:g} is high for {n} rows: nearly every row is a neighbour."
    notes = near.notes + (high,) * (3 * perplexity > n - 1)
    return Attention(graph.indices[:, :k], found.probabilities, near.start, original, notes, details)


def graph_memory(shape: Shape, neighbours: float) -> float:
    return shape.rows * (40 * max(neighbours, 90) + 16 * min(shape.columns, 100))


def widths(result: Result) -> pd.DataFrame:
    return result.by_row(
        np.column_stack([result.details["widths"], result.details["entropies"]]), ["width", "entropy"]
    )
