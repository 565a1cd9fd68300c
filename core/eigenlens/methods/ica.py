"""Independent component analysis (FastICA, Hyvärinen 1999): the least Gaussian directions in PCA's subspace.

Scores have variance 1. Components are the patterns that they mix in with, ordered by the variance they
carry, each with its largest entry positive.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.methods import pca
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import rank_setting
from eigenlens.methods.stages import decomposition_cost, decomposition_memory
from eigenlens.numerics.rows import project
from eigenlens.numerics.svd import signs
from eigenlens.numerics.weights import free_weights

MOST_STEPS = 200


@dataclass(frozen=True)
class Parameters:
    rank: int = rank_setting("How many sources to unmix.", most=500)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    principal = pca.fit(X, pca.Parameters(params.rank), seed=seed, on_step=on_step, stage=stage)
    assert principal.components is not None
    deviations = principal.scores.std(axis=0, ddof=1)
    white = principal.scores / deviations
    on_step(Step("Unmixing"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # noted below
        model = FastICA(whiten=False, max_iter=MOST_STEPS, random_state=seed).fit(white.astype(X.dtype))
    left, _, right = np.linalg.svd(model.components_.astype(np.float64))
    rotation = left @ right  # orthogonal to the last digit, whatever precision the search ran in
    patterns = (rotation * deviations) @ principal.components
    variances = np.vecdot(patterns, patterns)
    order = np.argsort(-variances, kind="stable")
    flips = signs(patterns)[order, None]
    rotation = rotation[order] * flips
    converged = model.n_iter_ < MOST_STEPS
    unsettled = (
        "The unmixing did not settle. "
        "Sources that are nearly Gaussian cannot be told apart: try a lower rank."
    )
    return Fit(
        scores=white @ rotation.T,
        components=patterns[order] * flips,
        offset=principal.offset,
        axis_name="IC",
        shares=variances[order] / principal.details["column_variances"].sum(),
        best_axes=(0, 1),
        converged=converged,
        notes=principal.notes if converged else (*principal.notes, unsettled),
        details={"unmixing": (rotation / deviations) @ principal.components},
    )


def transform(result: Result, X: Matrix) -> Array:
    assert result.offset is not None
    return project(X, result.offset, result.details["unmixing"])[0]


def _sources(result: Result) -> pd.DataFrame:
    facts = {
        "share": result.shares,
        "excess kurtosis": (result.scores**4).mean(axis=0) / result.scores.var(axis=0) ** 2 - 3,
    }
    return pd.DataFrame(facts, pd.Index(result.axis_names, name="component"))


METHOD = Method(
    key="ica",
    title="ICA",
    summary="Sources that vary independently of each other, unmixed.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=free_weights,
    advice="centred",
    units={
        "scores": "standard deviations of the source",
        "components": "{prepared}, for one standard deviation of the source",
        "unmixing": "weights on columns in {prepared}",
        "sources": "shares of 1, and kurtosis, which has no unit",
    },
    cost=lambda shape, params: 0.2 + decomposition_cost(shape, params) + 1e-6 * shape.rows * params.rank,
    memory=decomposition_memory,
    tables={
        "components": lambda result: result.by_feature(result.basis.T),
        "unmixing": lambda result: result.by_feature(result.details["unmixing"].T),
        "sources": _sources,
    },
)
