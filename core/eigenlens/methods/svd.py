"""The singular value decomposition X = U S Vᵀ, cut to a rank: the best fit of that rank (Eckart and Young).

Nothing is centred. Scores are U S. Components are the rows of Vᵀ, each with its largest entry positive.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import rank_setting
from eigenlens.methods.stages import decomposition_cost, decomposition_memory, leading_terms, rank_cap_notes
from eigenlens.numerics.rows import project
from eigenlens.numerics.weights import free_weights


@dataclass(frozen=True)
class Parameters:
    rank: int = rank_setting("How many singular values to keep.", most=100_000, slider=100)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    on_step(Step("Decomposing"))
    terms = leading_terms(X, params.rank, stage, centre=False)
    rank, total = len(terms.axes), terms.column_squares.sum()
    return Fit(
        scores=project(X, terms.mean, terms.axes)[0],
        components=terms.axes,
        axis_name="SV",
        shares=terms.singular_values[:rank] ** 2 / total,
        share_of="squares",
        best_axes=(0, 1),
        notes=rank_cap_notes(params.rank, rank),
        details={"singular_values": terms.singular_values, "total": np.array([total])},
    )


def transform(result: Result, X: Matrix) -> Array:
    return project(X, np.zeros(X.shape[1]), result.basis)[0]


def singular_values(result: Result) -> pd.DataFrame:
    """Every computed value, with the relative error |X - X̂| / |X| and the storage if cut there."""
    values, (rows, columns) = result.details["singular_values"], result.prepared.values.shape
    ranks = pd.RangeIndex(1, len(values) + 1, name="rank")
    error = np.sqrt(np.maximum(1 - np.cumsum(values**2) / result.details["total"], 0))
    storage = ranks.to_numpy() * (rows + columns + 1) / (rows * columns)
    return pd.DataFrame({"singular value": values, "relative error": error, "storage": storage}, ranks)


METHOD = Method(
    key="svd",
    title="SVD",
    summary="The best approximation of each rank, without centring.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=free_weights,
    advice="uncentred",
    cost=decomposition_cost,
    memory=decomposition_memory,
    seeded=False,
    component_unit="weights of length 1, on columns in {prepared}",
    units={
        "scores": "{prepared}",
        "singular_values": "singular value: {prepared}; the rest: shares of 1",
        "left_vectors": "weights of length 1",
        "components": "weights of length 1, on columns in {prepared}",
    },
    tables={
        "singular_values": singular_values,
        "left_vectors": lambda result: result.by_row(
            result.scores / result.details["singular_values"][: result.rank]
        ),
        "components": lambda result: result.by_feature(result.basis.T),
    },
)
