"""How much of a numeric target the axes explain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.methods.result import Result

FOLDS = 5
FEWEST_VALUES = 2 * FOLDS


@dataclass(frozen=True, eq=False)
class TargetFit:
    r_squared: float
    """Of a linear fit on all the scores, in held-out rows."""
    table: pd.DataFrame
    """By axis key: its "correlation" with the target, and its "R² alone"."""
    sentence: str


def explained_target(result: Result, name: str) -> TargetFit:
    """Cross-validates a linear fit of the column `name` on the scores."""
    target = result.dataset.column(name)
    if target is None or not pd.api.types.is_numeric_dtype(target):
        raise InputError(f'There is no numeric column "{name}". Choose another target.')
    values = target.iloc[result.prepared.rows].to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(values)
    y, scores = values[known], result.scores[known]
    if len(y) < FEWEST_VALUES or not y.std():
        raise InputError(
            f'"{name}" needs at least {FEWEST_VALUES} known values that vary. Choose another target.'
        )
    correlations = pd.DataFrame(scores, columns=result.axis_keys).corrwith(pd.Series(y)).fillna(0)
    table = pd.DataFrame(
        {"correlation": correlations, "R² alone": [_validated(axis, y) for axis in scores.T]}
    )
    together = _validated(scores, y)
    sentence = (
        f"The {result.rank} axes explain {max(together, 0):.0%} of {name} in held-out rows "
        f"(R² {together:.2f}); {table['R² alone'].idxmax()} alone explains most."
    )
    return TargetFit(together, table, sentence)


def _validated(columns: Array, y: Array) -> float:
    design, missed = np.column_stack([np.ones(len(y)), columns]), 0.0
    for test in np.array_split(np.random.default_rng(0).permutation(len(y)), FOLDS):
        weights = np.linalg.lstsq(np.delete(design, test, axis=0), np.delete(y, test))[0]
        missed += np.sum((y[test] - design[test] @ weights) ** 2)
    return float(1 - missed / np.sum((y - y.mean()) ** 2))
