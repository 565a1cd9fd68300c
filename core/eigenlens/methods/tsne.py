"""t-SNE (van der Maaten and Hinton 2008): a map that keeps each row near its nearest neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, Shape, setting
from eigenlens.methods.stages import neighbourhood
from eigenlens.numerics.affinities import gaussian_affinities, joint_probabilities
from eigenlens.numerics.embedding import embed

LISTED_NEIGHBOURS = 15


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


@dataclass(frozen=True)
class Parameters:
    perplexity: float = setting(PERPLEXITY)
    steps: int = setting(
        Setting(
            "Steps",
            "How long the map settles.",
            500,
            low=250,
            high=10_000,
            stops=lambda _: range(250, 3001, 250),
        )
    )
    exaggeration: float = setting(
        Setting(
            "Exaggeration",
            "How much harder neighbours pull in the first steps, which gathers the clusters.",
            default=12,
            kind=float,
            high=100,
            stops=lambda _: range(1, 33),
        )
    )
    metric: str = setting(METRIC)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    n = X.shape[0]
    k = min(n - 1, max(int(3 * params.perplexity), LISTED_NEIGHBOURS))
    near = neighbourhood(X, params.metric, k, stage, on_step)
    graph = near.graph
    original = np.argsort(graph.order)
    affinities = gaussian_affinities(graph.squared_distances[:, :k], params.perplexity)
    details = {
        "neighbours": graph.order.astype(np.int32)[graph.indices[original, :LISTED_NEIGHBOURS]],
        "probabilities": affinities.probabilities[original, :LISTED_NEIGHBOURS],
        "widths": affinities.widths[original] * near.unit,
        "entropies": affinities.entropies[original],
    }
    P = joint_probabilities(graph.indices[:, :k], affinities.probabilities)
    start, notes = near.start, near.notes
    del near, graph, affinities  # each is about as large as P

    def report(step: int, Y: Array) -> None:
        on_step(Step(f"Step {step} of {params.steps}", 0.2 + 0.8 * step / params.steps, lambda: Y[original]))

    Y, history = embed(
        P, start, steps=params.steps, exaggeration=params.exaggeration, seed=seed, on_step=report
    )
    if 3 * params.perplexity > n - 1:
        notes += (f"Perplexity {params.perplexity:g} is high for {n} rows: nearly every row is a neighbour.",)
    earlier, last = history[-3, 1], history[-1, 1]
    converged = earlier - last < 0.03 * max(last, 0.1)
    if not converged:
        notes += ("The map was still settling at the last step. More steps would change it.",)
    return Fit(
        scores=Y[original].astype(np.float64),
        axis_name="t-SNE ",
        history=history,
        objective_name="KL divergence",
        converged=bool(converged),
        notes=notes,
        details=details,
    )


def widths(result: Result) -> pd.DataFrame:
    return result.by_row(
        np.column_stack([result.details["widths"], result.details["entropies"]]), ["width", "entropy"]
    )


METHOD = Method(
    key="tsne",
    title="t-SNE",
    summary="A map that keeps each row near its nearest neighbours.",
    version=1,
    parameters=Parameters,
    fit=fit,
    cost=lambda shape, params: 0.1 + 4e-9 * shape.rows * params.steps * (params.perplexity + 30),
    tables={"widths": widths},
    fewest_rows=4,
)
