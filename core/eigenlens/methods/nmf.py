"""Non-negative matrix factorisation (Lee and Seung 1999): each row as a sum of non-negative parts.

Components have length 1 and are ordered by weight, the length of their column of scores.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.limits import check
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, option, rank_setting, setting
from eigenlens.numerics.nmf import Loss, best_weights, factorise
from eigenlens.numerics.sparse_codes import emptying_penalty, penalised
from eigenlens.numerics.weights import least_squares_weights


@dataclass(frozen=True)
class Parameters:
    rank: int = rank_setting("How many parts the rows are built from.", most=500)
    loss: Loss = option(
        "Loss",
        "Squared error suits measurements. The Poisson (Kullback-Leibler) loss suits counts.",
        {"frobenius": "squared error", "kl": "Poisson loss"},
    )
    sparsity: int = setting(
        Setting(
            "Sparsity",
            "An L1 penalty that makes each row use fewer parts, "
            "in percent of the penalty that would empty a typical row.",
            default=0,
            low=0,
            high=90,
            stops=lambda _: range(0, 51, 5),
        )
    )


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    offset = np.minimum(dense(X.min(axis=0)), 0).astype(np.float64) if _lowest(X) < 0 else None
    if params.sparsity and params.loss == "kl":
        raise InputError(
            "The sparsity penalty works with the squared error only. Set it to 0, or change the loss."
        )

    def report(step: int) -> None:
        on_step(Step(f"Step {step}", step / (step + 30)))

    X = _shifted(X, offset)
    found = factorise(X, params.rank, params.loss, seed=seed, on_step=report)
    penalty = params.sparsity / 100 * emptying_penalty(X, found.H) if params.sparsity else 0.0
    if penalty:
        found = penalised(X, found, penalty, report)
    weights = np.vecdot(found.W.T, found.W.T) ** 0.5
    notes = []
    if offset is not None:
        count = np.count_nonzero(offset)
        which = (
            "1 column has negative values and was"
            if count == 1
            else f"{count:,} columns have negative values and were"
        )
        notes.append(f"{which} shifted to start at zero.")
    if dead := [f"NMF{number + 1}" for number in np.flatnonzero(weights == 0)]:
        notes.append(f"No row uses {', '.join(dead)}. A lower rank fits as well.")
    if not found.converged:
        notes.append("The loss was still falling at the last step.")
    return Fit(
        scores=found.W,
        components=found.H,
        offset=offset,
        axis_name="NMF",
        shares=weights / weights.sum(),
        share_of="weight",
        history=found.history,
        objective_name="Kullback-Leibler divergence"
        if params.loss == "kl"
        else "Squared error" + " + penalty" * bool(penalty),
        converged=found.converged,
        notes=tuple(notes),
        details={"penalty": np.array([penalty])},
    )


def transform(result: Result, X: Matrix) -> Array:
    X = _shifted(X, result.offset)
    if result.params.loss == "kl" and _lowest(X) < 0:
        raise InputError(
            "Some new values lie below zero and below every fitted value, "
            "which the Poisson loss cannot score. "
            "Fit with loss='frobenius', or with these rows included."
        )
    if penalty := result.details["penalty"].item():
        return least_squares_weights(X, result.basis, penalty=penalty)
    return best_weights(X, result.basis, result.params.loss)


def _lowest(X: Matrix) -> float:
    return float(cells(X).min(initial=0))


def _shifted(X: Matrix, offset: Array | None) -> Matrix:
    if offset is None:
        return X
    check("cells", X.shape[0] * X.shape[1], "Shifted to remove its negative values, the data")
    return dense(X) - offset.astype(X.dtype)


def _shares(result: Result) -> pd.DataFrame:
    sizes = np.bincount(result.scores.argmax(axis=1)[result.scores.any(axis=1)], minlength=result.rank)
    return pd.DataFrame(
        {"share": result.shares, "rows led": sizes}, pd.Index(result.axis_names, name="component")
    )


METHOD = Method(
    key="nmf",
    title="NMF",
    summary="Each row as a sum of non-negative parts.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=least_squares_weights,
    advice="parts",
    cost=lambda shape, params: (
        0.05
        + 3e-9 * shape.rows * min(shape.columns, 2000 if shape.sparse else shape.columns) * (params.rank + 10)
    ),
    tables={"components": lambda result: result.by_feature(result.basis.T), "shares": _shares},
)
