"""Principal component analysis: the directions of largest variance, from the SVD of the centred data.

Variances divide by n - 1. Scores are not whitened. Each component has length 1, and its largest entry
is positive.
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
    rank: int = rank_setting("How many components to keep.", most=100_000)


def fit(
    X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage, matrix: str | None = None
) -> Fit:
    """With `matrix` "correlation" or "covariance", XᵀX is that matrix, and the scores are the loadings."""
    on_step(Step("Decomposing"))
    observed = matrix in (None, "distance")
    terms = leading_terms(X, params.rank, stage, centre=observed)
    rank, degrees = len(terms.axes), X.shape[0] - 1 if observed else 1
    scores, squares = project(X, terms.mean, terms.axes)
    return Fit(
        scores=scores,
        components=terms.axes,
        offset=terms.mean,
        axis_name="PC",
        shares=terms.singular_values[:rank] ** 2 / terms.column_squares.sum(),
        best_axes=(0, 1),
        notes=rank_cap_notes(params.rank, rank),
        details={
            "eigenvalues": terms.singular_values**2 / degrees,
            "column_variances": terms.column_squares / degrees,
            "row_squares": squares,
        },
    )


def transform(result: Result, X: Matrix) -> Array:
    assert result.offset is not None
    return project(X, result.offset, result.basis)[0]


def _variance(result: Result) -> pd.DataFrame:
    """Every computed component, not only the kept ones: the scree plot needs to see past the rank."""
    eigenvalues = result.details["eigenvalues"]
    shares = eigenvalues / result.details["column_variances"].sum()
    names = pd.Index([f"PC{number}" for number in range(1, len(shares) + 1)], name="component")
    return pd.DataFrame({"eigenvalue": eigenvalues, "share": shares, "cumulative": shares.cumsum()}, names)


def _loadings(result: Result) -> pd.DataFrame:
    return result.by_feature(result.basis.T * np.sqrt(result.details["eigenvalues"][: result.rank]))


def _correlations(result: Result) -> pd.DataFrame:
    deviations = np.sqrt(result.details["column_variances"])
    return _loadings(result) / np.where(deviations > 0, deviations, np.inf)[:, None]


def _row_cos2(result: Result) -> pd.DataFrame:
    squares = result.details["row_squares"]
    return result.by_row(result.scores**2 / np.where(squares > 0, squares, np.inf)[:, None])


def _distances(result: Result) -> pd.DataFrame:
    within = np.sqrt((result.scores**2 / result.details["eigenvalues"][: result.rank]).sum(axis=1))
    away = np.sqrt(np.maximum(result.details["row_squares"] - (result.scores**2).sum(axis=1), 0))
    return result.by_row(np.column_stack([away, within]), ["from subspace", "within subspace"])


METHOD = Method(
    key="pca",
    title="PCA",
    summary="The directions along which the rows differ most.",
    version=2,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=free_weights,
    advice="centred",
    cost=decomposition_cost,
    memory=decomposition_memory,
    seeded=False,
    takes=("matrix",),
    component_unit="weights of length 1, on columns in {prepared}",
    units={
        "scores": "{prepared}",
        "variance": "eigenvalue: the square of {prepared}; the rest: shares of 1",
        "loadings": "{prepared}",
        "eigenvectors": "weights of length 1, on columns in {prepared}",
        "correlations": "correlations",
        "contributions": "percent",
        "cos2": "shares of 1",
        "row_contributions": "percent",
        "row_cos2": "shares of 1",
        "distances": "from subspace: {prepared}; within subspace: standard deviations of the scores",
    },
    tables={
        "variance": _variance,
        "loadings": _loadings,
        "eigenvectors": lambda result: result.by_feature(result.basis.T),
        "correlations": _correlations,
        "contributions": lambda result: result.by_feature(100 * result.basis.T**2),
        "cos2": lambda result: _correlations(result) ** 2,
        "row_contributions": lambda result: result.by_row(
            100 * result.scores**2 / (result.scores**2).sum(axis=0)
        ),
        "row_cos2": _row_cos2,
        "distances": _distances,
    },
)
