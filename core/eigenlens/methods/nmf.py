"""Non-negative matrix factorisation (Lee and Seung 1999): each row as a sum of non-negative parts.

Components have length 1 and are ordered by weight, the length of their column of scores.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.limits import check
from eigenlens.data.preparation.matrices import with_cells
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, Shape, option, rank_setting, setting
from eigenlens.numerics.nmf import Loss, best_weights, factorise
from eigenlens.numerics.sparse_codes import distinct, emptying_penalty, penalised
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
    origin: str = setting(
        Setting(
            "Measure from",
            "Parts are added up from here. Zero suits amounts. Where zero means nothing, as in a table of "
            "mixed units, it would make each column's offset its loudest signal.",
            default=lambda shape: "minimum" if _ignores_offsets(shape) else "zero",
            kind=str,
            choices={"zero": "zero", "minimum": "each column's minimum"},
            in_title=False,
            formerly="zero",
        )
    )
    parts: str = setting(
        Setting(
            "Prefer",
            "Many sets of parts fit a table about equally. Distinct ones point at its groups, for a slightly "
            "larger error. Applies to the squared error with no sparsity.",
            default=lambda shape: "distinct" if shape.standardised and not shape.sparse else "closest",
            kind=str,
            choices={"closest": "the closest fit", "distinct": "distinct parts"},
            in_title=False,
            formerly="closest",
        )
    )
    start: str = option(
        "Start",
        "Seed 0 starts from the SVD, and any other seed at random, so parts that stay are not chance. "
        "If every seed starts from the SVD, the seed seldom changes anything.",
        {"seed": "started by the seed", "svd": "started from the SVD"},
        formerly="svd",
    )


def _ignores_offsets(shape: Shape) -> bool:
    return not shape.sparse and (shape.standardised or shape.far_from_zero)


def origin_of(X: Matrix, origin: str) -> Array | None:
    """What is taken from each column. From "zero", only those with negative values move; None if none do."""
    if origin == "zero" and _lowest(X) >= 0:
        return None
    lowest = X.min(axis=0)
    lowest = (lowest if isinstance(lowest, np.ndarray) else lowest.toarray()).astype(np.float64)
    offset = lowest if origin == "minimum" else np.minimum(lowest, 0)
    return offset if offset.any() else None


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    if params.sparsity and params.loss == "kl":
        raise InputError(
            "The sparsity penalty works with the squared error only. Set it to 0, or change the loss."
        )

    def report(step: int) -> None:
        on_step(Step(f"Step {step}", step / (step + 30)))

    offset = origin_of(X, params.origin)
    X, notes = _shifted(X, offset), _origin_notes(params.origin, offset)
    at_random = params.start == "seed" and seed != 0
    sharpened = params.parts == "distinct" and params.loss != "kl" and not params.sparsity and params.rank > 1
    found = factorise(
        X, params.rank, params.loss, seed=seed, at_random=at_random, rough=sharpened, on_step=report
    )
    penalty = params.sparsity / 100 * emptying_penalty(X, found.H) if params.sparsity else 0.0
    objective = "Kullback-Leibler divergence" if params.loss == "kl" else "Squared error"
    if penalty:
        found, objective = penalised(X, found, penalty, report), "Squared error + penalty"
    elif sharpened:
        found, objective = distinct(X, found, report), "Squared error (+ penalty, until the last step)"
        notes.append("Of the sets of parts that fit about equally, chose one whose rows lean on few parts.")
    weights = np.vecdot(found.W.T, found.W.T) ** 0.5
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
        objective_name=objective,
        converged=found.converged,
        notes=tuple(notes),
        details={"penalty": np.array([penalty])},
    )


def _origin_notes(origin: str, offset: Array | None) -> list[str]:
    if origin == "minimum":
        return ["Measured each column from its minimum, so that its offset from zero plays no part."]
    if offset is None:
        return []
    if (count := np.count_nonzero(offset)) == 1:
        return ["1 column has negative values and was shifted to start at zero."]
    return [f"{count:,} columns have negative values and were shifted to start at zero."]


def transform(result: Result, X: Matrix) -> Array:
    X = _shifted(X, result.offset)
    if result.params.loss == "kl" and result.params.origin == "minimum":
        # Any new sample has a few cells under the fitted minimum. They hold none of any part.
        X = with_cells(X, np.maximum(cells(X), 0))
    if result.params.loss == "kl" and _lowest(X) < 0:
        raise InputError(
            "Some new values lie below zero and below every fitted value, "
            "which the Poisson loss cannot score. "
            "Fit with the squared error, or with these rows included."
        )
    if penalty := result.details["penalty"].item():
        return least_squares_weights(X, result.basis, penalty=penalty)
    return best_weights(X, result.basis, result.params.loss)


def _lowest(X: Matrix) -> float:
    return float(cells(X).min(initial=0))


def _shifted(X: Matrix, offset: Array | None) -> Matrix:
    if offset is None:
        return X
    check("cells", X.shape[0] * X.shape[1], "Shifted to start at zero, the data")
    return dense(X) - offset.astype(X.dtype)


def _notes(result: Result) -> list[str]:
    if result.params.loss == "kl" and result.prepared.recipe.log:
        return [
            "The Poisson loss is meant for counts, and these are their logarithms. "
            "Use the squared error, or leave the counts raw."
        ]
    return []


def _shares(result: Result) -> pd.DataFrame:
    sizes = np.bincount(result.scores.argmax(axis=1)[result.scores.any(axis=1)], minlength=result.rank)
    return pd.DataFrame(
        {"share": result.shares, "rows led": sizes}, pd.Index(result.axis_names, name="component")
    )


METHOD = Method(
    key="nmf",
    title="NMF",
    summary="Each row as a sum of non-negative parts.",
    version=2,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    notes=_notes,
    coder=least_squares_weights,
    advice="parts",
    component_unit="weights of length 1, on columns in {prepared}",
    units={
        "scores": "{prepared}",
        "components": "weights of length 1, on columns in {prepared}",
        "shares": "shares of 1, and rows",
    },
    cost=lambda shape, params: (
        0.05
        + 3e-9 * shape.rows * min(shape.columns, 2000 if shape.sparse else shape.columns) * (params.rank + 10)
    ),
    tables={"components": lambda result: result.by_feature(result.basis.T), "shares": _shares},
)
