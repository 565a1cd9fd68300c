"""Error on cells that the model never saw.

The components are fitted without some rows. Each of those rows then gets its code from most of its
columns, under the method's own constraint, loss and penalty, and is scored on the rest. Too high a rank fits
the noise in the columns that it sees, and so predicts the others worse. 1 is the error of the column means.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.sample import gaps_in
from eigenlens.arrays import Array, dense
from eigenlens.errors import InputError
from eigenlens.methods.method import OnStep, no_stage
from eigenlens.methods.result import Result
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.weights import least_squares_weights, poisson_weights

Coder = Callable[[Array, Array], Array]
"""From rows and components: the rows' codes."""

TEST_SHARE, MOST_TEST_ROWS, MOST_TEST_CELLS = 0.2, 1000, 20_000_000
REFILLS = 5


@dataclass(frozen=True)
class HeldOutError:
    error: float
    """NaN where it has no meaning."""
    sentence: str


def column_folds(count: int, rng: np.random.Generator) -> list[Array]:
    return np.array_split(rng.permutation(count), min(count, 10 if count <= 200 else 4))


def part_coder(loss: str, penalty: float) -> Coder:
    """NMF's own. The penalty was set for whole parts, of length 1, so it shrinks with the share in view."""

    def coder(rows: Array, basis: Array) -> Array:
        if loss == "kl":
            return poisson_weights(np.maximum(rows, 0), np.ascontiguousarray(basis))
        if not penalty:
            return least_squares_weights(rows, basis)
        in_view = np.vecdot(basis, basis).clip(min=1e-3)
        return least_squares_weights(rows, basis / in_view[:, None], penalty=penalty) / in_view

    return coder


def squared_errors(rows: Array, basis: Array, coder: Coder, folds: list[Array], gaps: Array | None) -> Array:
    """Each row's squared error over its observed cells, a fold at a time."""
    errors = np.zeros(len(rows))
    for hidden in folds:
        seen, seen_basis = np.delete(rows, hidden, axis=1), np.delete(basis, hidden, axis=1)
        if gaps is not None:
            seen = _refilled(seen, np.delete(gaps, hidden, axis=1), seen_basis, coder)
        missed = (rows[:, hidden] - coder(seen, seen_basis) @ basis[:, hidden]) ** 2
        errors += np.sum(missed, axis=1, where=True if gaps is None else ~gaps[:, hidden])
    return errors


def _refilled(seen: Array, gaps: Array, basis: Array, coder: Coder) -> Array:
    """A filled cell was made from the hidden ones too, and would give them away. So it is guessed afresh."""
    guesses = seen.mean(axis=0)
    for _ in range(REFILLS):
        guesses = coder(np.where(gaps, guesses, seen), basis) @ basis
    return np.where(gaps, guesses, seen)


def held_out_error(result: Result, on_step: OnStep = lambda step: None) -> HeldOutError:
    """Fits the result's method again, without a seeded fifth of the rows."""
    try:
        error = _error(result, on_step)
    except InputError:  # the rows that are left do not allow these settings
        error = np.nan
    if np.isnan(error):
        return HeldOutError(error, "")
    if error >= 1:
        return HeldOutError(error, "It predicts unseen cells no better than the column means do.")
    return HeldOutError(error, f"It misses {error:.0%} of the variance in cells that it never saw.")


def _error(result: Result, on_step: OnStep) -> float:
    prepared, method, params, rng = result.prepared, result.method, result.params, np.random.default_rng(0)
    total, columns = prepared.values.shape
    order, count = (
        rng.permutation(total),
        min(int(TEST_SHARE * total), MOST_TEST_ROWS, MOST_TEST_CELLS // columns),
    )
    if method.coder is None or prepared.matrix or count < 2 or params.rank >= min(total - count, columns):
        return np.nan
    train = prepared.take(np.sort(order[count:]))
    fit = method.run(result.dataset, train, params, seed=result.seed, on_step=on_step, stage=no_stage)
    assert fit.components is not None
    basis = fit.components if fit.spread is None else fit.components * fit.spread
    coder = method.coder
    if method.advice == "parts":
        coder = part_coder(params.loss, fit.details["penalty"].item())
    rows, gaps = dense(prepared.values[order[:count]]).astype(np.float64), gaps_in(prepared, order[:count])
    shifted = rows if fit.offset is None else rows - fit.offset
    errors = squared_errors(shifted, basis, coder, column_folds(columns, rng), gaps)
    baseline = np.sum((rows - column_means(train.values)) ** 2, where=True if gaps is None else ~gaps)
    return float(errors.sum() / baseline) if baseline else np.nan
