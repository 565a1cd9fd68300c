"""Error on cells that the model never saw.

The components are fitted without some rows. Each of those rows then gets its code from most of its
columns, under the method's own constraint, and is scored on the rest. Too high a rank fits the noise in the
columns that it sees, and so predicts the others worse. 1 is the error of guessing the column means.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.errors import InputError
from eigenlens.methods.method import OnStep, no_stage
from eigenlens.methods.result import Result
from eigenlens.numerics.rows import column_means

Coder = Callable[[Array, Array], Array]
"""From rows and components: the rows' codes."""

TEST_SHARE, MOST_TEST_ROWS = 0.2, 1000


@dataclass(frozen=True)
class HeldOutError:
    error: float
    """NaN where it has no meaning."""
    sentence: str


def column_folds(count: int, rng: np.random.Generator) -> list[Array]:
    return np.array_split(rng.permutation(count), min(count, 10 if count <= 200 else 4))


def squared_errors(rows: Array, basis: Array, coder: Coder, folds: list[Array]) -> Array:
    """Each row's squared error over all its cells, a fold at a time."""
    errors = np.zeros(len(rows))
    for hidden in folds:
        codes = coder(np.delete(rows, hidden, axis=1), np.delete(basis, hidden, axis=1))
        errors += np.sum((rows[:, hidden] - codes @ basis[:, hidden]) ** 2, axis=1)
    return errors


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
    X, method, rng = result.prepared.values, result.method, np.random.default_rng(0)
    order = rng.permutation(X.shape[0])
    count = min(int(TEST_SHARE * len(order)), MOST_TEST_ROWS, 20_000_000 // X.shape[1])
    if method.coder is None or count < 2 or result.params.rank >= min(len(order) - count, X.shape[1]):
        return np.nan
    train: Matrix = X[np.sort(order[count:])]
    rows = dense(X[order[:count]]).astype(np.float64)
    fit = method.fit(train, result.params, seed=result.seed, on_step=on_step, stage=no_stage)
    assert fit.components is not None
    basis = fit.components if fit.spread is None else fit.components * fit.spread
    errors = squared_errors(
        rows - (0 if fit.offset is None else fit.offset), basis, method.coder, column_folds(X.shape[1], rng)
    )
    return float(errors.sum() / np.sum((rows - column_means(train)) ** 2))
