"""Exploratory factor analysis: the columns' correlations explained by a few common factors.

`components` are the pattern loadings, on the scale of correlations whatever the columns' units. Factors
are ordered by the variance they explain, and signed so that their loadings sum above zero. Scores are
the regression estimates under the fitted model.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from eigenlens.arrays import Array, Matrix
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.methods.fa_correlations import WIDEST_MATRIX, given, observed
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, Shape, option, setting
from eigenlens.methods.stages import decomposition_cost
from eigenlens.numerics import rotation
from eigenlens.numerics.common_factors import (
    LEAST_UNIQUENESS,
    checks,
    degrees_of_freedom,
    extract,
    residual_size,
)
from eigenlens.numerics.rows import project
from eigenlens.numerics.weights import free_weights

SALIENT = 0.3  # the customary size from which a loading is read: a tenth of the item's variance
ROTATIONS = {"varimax": rotation.varimax, "promax": rotation.promax, "oblimin": rotation.oblimin}


def _most_factors(shape: Shape) -> int:
    return min(shape.columns - 1, shape.rows - 1, 200)


@dataclass(frozen=True)
class Parameters:
    rank: int = setting(
        Setting(
            "Factors",
            "How many common factors explain the correlations.",
            default=lambda shape: min(2, _most_factors(shape)),
            high=_most_factors,
            stops=lambda shape: range(1, min(_most_factors(shape), 30) + 1),
            opening=lambda shape: min(5, max(shape.columns // 4, 1), _most_factors(shape)),
            why_high="{value} factors are more than {rows} rows x {columns} columns allow",
        )
    )
    estimator: str = option(
        "Estimator",
        "Minimum residual assumes nothing about the distribution. Maximum likelihood assumes normal data.",
        {"minres": "minimum residual", "ml": "maximum likelihood"},
    )
    rotation: str = option(
        "Rotation",
        "Oblimin and promax let the factors correlate. Varimax keeps them apart.",
        {"oblimin": "oblimin", "promax": "promax", "varimax": "varimax", "none": "unrotated"},
    )
    correlation: str = option(
        "Correlations",
        "Polychoric correlations suit answers on a short ordered scale.",
        {"pearson": "Pearson", "polychoric": "polychoric"},
    )
    gaps: str = option(
        "Gaps",
        "Filled cells agree with the model that filled them, so counting them inflates loadings and alpha.",
        {"pairwise": "without filled cells", "filled": "with filled cells"},
        formerly="filled",
    )


def fit(
    X: Matrix,
    params: Parameters,
    *,
    seed: int,
    on_step: OnStep,
    stage: Stage,
    filled: csr_array | None = None,
    matrix: str | None = None,
) -> Fit:
    on_step(Step("Correlating"))
    if matrix:
        correlations = given(X, matrix, params.correlation)
    else:
        correlations = observed(X, filled if params.gaps == "pairwise" else None, params.correlation, stage)
    R, used, mean, deviations = correlations.R, correlations.used, correlations.mean, correlations.deviations
    if params.rank >= len(used):
        raise InputError(
            f"{params.rank} factors need more than {len(used)} columns that vary. Use fewer factors."
        )
    found = extract(
        R, params.rank, params.estimator, lambda step: on_step(Step(f"Step {step}", step / (step + 20)))
    )
    pattern, phi = _rotated(found.loadings, params.rotation)

    weighted = pattern / found.uniquenesses[:, None]
    weights = weighted @ np.linalg.inv(np.linalg.inv(phi) + pattern.T @ weighted)

    def widened(values: Array, fill: float = 0) -> Array:
        whole = np.full((len(mean), *values.shape[1:]), float(fill))
        whole[used] = values
        return whole

    details = {
        "weights": widened(weights / deviations[used, None]).T,
        "phi": phi,
        "uniquenesses": widened(found.uniquenesses, np.nan),
        "reliability": _reliabilities(R, pattern),
    }
    if correlations.smoothed and isinstance(R, np.ndarray):
        details |= {"checks": np.array([residual_size(R, found)]), "check_names": np.array(["RMSR"])}
    elif checked := isinstance(R, np.ndarray) and checks(R, correlations.rows, found):
        details |= {"kmo": widened(checked[1], np.nan), "checks": np.array(list(checked[0].values()))}
        details["check_names"] = np.array(list(checked[0]))
    return Fit(
        scores=project(X, mean, details["weights"])[0],
        components=widened(pattern).T,
        offset=mean,
        spread=deviations,
        axis_name="F",
        shares=np.diag(phi @ pattern.T @ pattern) / len(used),
        best_axes=(0, 1),
        converged=found.converged,
        notes=correlations.notes,
        details=details,
    )


def _rotated(loadings: Array, kind: str) -> tuple[Array, Array]:
    """The pattern and the factors' correlations, in order and signed.

    A factor with no loadings is dropped.
    """
    L = loadings[:, np.linalg.norm(loadings, axis=0) > 1e-4]
    if not L.shape[1]:
        raise InputError(
            "The columns are uncorrelated, so they have no common factor. Use PCA to look at them."
        )
    T = ROTATIONS[kind](L) if kind in ROTATIONS and L.shape[1] > 1 else np.eye(L.shape[1])
    explained = np.diag(np.linalg.inv(T.T @ T) @ (L @ T).T @ (L @ T))
    T = T[:, np.argsort(-explained, kind="stable")]
    T = T * np.where((L @ T).sum(axis=0) < 0, -1, 1)
    return L @ T, np.linalg.inv(T.T @ T)


def _reliabilities(R: Array | LinearOperator, pattern: Array) -> Array:
    """For each factor, how many items load mainly on it, and their standardised alpha with reversals."""
    sizes = np.abs(pattern)
    keys = np.sign(pattern) * (sizes == sizes.max(axis=1, keepdims=True)) * (sizes >= SALIENT)
    found = [(count := np.abs(key).sum(), _alpha(count, key @ (R @ key))) for key in keys.T]
    return np.array(found)


def _alpha(count: float, total: float) -> float:
    return count / (count - 1) * (1 - count / total) if count > 1 else np.nan


def transform(result: Result, X: Matrix) -> Array:
    assert result.offset is not None
    return project(X, result.offset, result.details["weights"])[0]


def _notes(result: Result) -> Iterator[str]:
    uniquenesses, asked = result.details["uniquenesses"], result.params.rank
    if (bounded := uniquenesses < 1.001 * LEAST_UNIQUENESS).any():
        yield (
            f"The communality of {listed(result.feature_names[bounded])} was held at {1 - LEAST_UNIQUENESS} "
            "(a Heywood case). There may be too many factors, or nearly repeated columns."
        )
    if degrees_of_freedom(np.isfinite(uniquenesses).sum(), asked) < 0:
        yield (
            f"{asked} factors have more parameters than there are correlations, "
            f"so other loadings fit as well."
        )
    if unused := np.isnan(uniquenesses).sum():
        yield f"{unused:,} columns that are constant or too rarely filled to correlate have no loadings."
    if result.rank < asked:
        yield f"Only {result.rank} of the {asked} factors have any loadings."
    if "checks" not in result.details:
        yield (
            "KMO and the fit statistics need more rows than columns, "
            "none of them redundant, and at most 1,500."
        )
    if not result.converged:
        yield "The estimate had not settled at the last step."


def _loadings(result: Result) -> pd.DataFrame:
    """Sorted by each column's main factor, then by the size of that loading."""
    sizes = np.abs(result.basis.T)
    return result.by_feature(result.basis.T).iloc[np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))]


def _communalities(result: Result) -> pd.DataFrame:
    unique = result.details["uniquenesses"]
    columns = {"communality": 1 - unique, "uniqueness": unique, "KMO": result.details.get("kmo", np.nan)}
    return pd.DataFrame(columns, result.feature_names.rename("feature"))


def _by_factor(result: Result, values: Array, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.DataFrame(values, pd.Index(result.axis_names, name="factor"), columns or result.axis_names)


def _fit_statistics(result: Result) -> pd.DataFrame:
    names = pd.Index(result.details.get("check_names", ["KMO"]), name="statistic")
    return pd.DataFrame({"value": result.details.get("checks", np.nan)}, names)


METHOD = Method(
    key="fa",
    title="Factor analysis",
    summary="The few common factors behind the columns' correlations.",
    version=2,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=free_weights,
    advice="factors",
    cost=lambda shape, params: 0.05 + decomposition_cost(shape, params) + 5e-4 * shape.columns,
    memory=lambda shape, params: (
        16 * shape.rows * shape.columns if shape.columns > WIDEST_MATRIX and not shape.sparse else 0
    ),
    notes=_notes,
    seeded=False,
    fewest_rows=3,
    takes=("filled", "matrix"),
    component_unit="standard deviations of the column, for one of the factor",
    units={
        "scores": "standard deviations of the factor",
        "loadings": "standard deviations of the column, for one of the factor",
        "communalities": "shares of 1",
        "factor_correlations": "correlations",
        "score_correlations": "correlations",
        "reliability": "items, and alpha, which has no unit",
        "fit": "statistics, with no unit",
    },
    tables={
        "loadings": _loadings,
        "communalities": _communalities,
        "factor_correlations": lambda result: _by_factor(result, result.details["phi"]),
        "score_correlations": lambda result: _by_factor(result, np.atleast_2d(np.corrcoef(result.scores.T))),
        "reliability": lambda result: _by_factor(result, result.details["reliability"], ["items", "alpha"]),
        "fit": _fit_statistics,
    },
)
