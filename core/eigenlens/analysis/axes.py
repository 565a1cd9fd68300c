"""What a result's axes stand for: their names, ties to annotations and to a target, and lineage."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from eigenlens.arrays import Array
from eigenlens.data.colouring import is_categorical
from eigenlens.errors import InputError
from eigenlens.methods.result import Result


def suggested_names(result: Result) -> list[str]:
    """Each component's two strongest features, against the strongest at its other pole if that counts."""
    (names, patterns), found = result.patterns, []
    if patterns.min() >= 0:  # parts overlap in the features that all rows have: name each by what is its own
        patterns = patterns**2 / np.maximum(patterns.sum(axis=0), 1e-300)
    for weights in patterns:
        order = np.argsort(-weights, kind="stable")
        strong = 0.5 * np.abs(weights).max()
        high, low = (
            [names[at] for at in pole if abs(weights[at]) > strong and weights[at] * sign > 0]
            for pole, sign in ((order[:2], 1), (order[::-1][:2], -1))
        )
        found.append(
            " vs ".join(", ".join(pole) for pole in (high, low[:1]) if pole)
            if high
            else "low " + ", ".join(low)
        )
    return found


def relations(result: Result, annotations: pd.DataFrame) -> pd.DataFrame:
    """Annotations x axes: the share of the axis's variance explained, less what chance would explain."""
    shares = {}
    for name, column in annotations.iloc[result.prepared.rows].items():
        known = column.notna().to_numpy()
        scores = pd.DataFrame(
            result.scores[known] - result.scores[known].mean(axis=0) if known.any() else None
        )
        used = column.nunique() - 1 if is_categorical(column) else 1
        if not 1 <= used < known.sum() / 2 or column.nunique() < 2:
            continue
        if is_categorical(column):
            raw = scores.groupby(column[known].to_numpy()).transform("mean").var() / scores.var()
        else:
            raw = scores.corrwith(pd.Series(column[known].to_numpy(float))) ** 2
        shares[name] = (
            (1 - (1 - raw) * (known.sum() - 1) / (known.sum() - 1 - used)).clip(lower=0).fillna(0).to_numpy()
        )
    return pd.DataFrame(shares, result.axis_keys).T


def group_means(scores: Array, codes: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Groups x axes: the mean score, in standard deviations from that of all rows, and its 95% margin."""
    table = pd.DataFrame(scores, dtype=np.float64)
    groups = ((table - table.mean()) / table.std()).groupby(codes)
    return groups.mean(), groups.sem().mul(stdtrit(groups.size() - 1, 0.975), axis=0)


def explained_target(result: Result, target: pd.Series) -> tuple[float, pd.DataFrame]:
    """The five-fold cross-validated R² of a linear fit on the scores; each axis's correlation and R²."""
    values = target.iloc[result.prepared.rows].to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(values)
    y, scores = values[known], result.scores[known]
    if len(y) < 10 or not y.std():
        raise InputError(f'"{target.name}" needs at least 10 known values that vary. Choose another target.')
    folds = np.array_split(np.random.default_rng(0).permutation(len(y)), 5)

    def validated(columns: Array) -> float:
        design, missed = np.column_stack([np.ones(len(y)), columns]), 0.0
        for test in folds:
            weights = np.linalg.lstsq(np.delete(design, test, axis=0), np.delete(y, test))[0]
            missed += np.sum((y[test] - design[test] @ weights) ** 2)
        return 1 - missed / np.sum((y - y.mean()) ** 2)

    correlations = pd.DataFrame(scores, columns=result.axis_keys).corrwith(pd.Series(y)).fillna(0)
    return validated(scores), pd.DataFrame(
        {"correlation": correlations, "R² alone": [validated(axis) for axis in scores.T]}
    )


def lineage(results: Sequence[Result]) -> pd.DataFrame:
    """How each component draws on those of the rank below: the share of its rows' weight that they held."""
    flows = []
    for lower, higher in pairwise(results):
        held = lower.scores / np.maximum(lower.scores.sum(axis=1, keepdims=True), 1e-300)
        likeness = (lower.basis @ higher.basis.T) ** 8  # rows mix parts; this keeps a part to its true heirs
        weights = (held.T @ higher.scores) * likeness
        weights *= higher.shares / np.maximum(weights.sum(axis=0), 1e-300)
        flows += [
            (lower.rank, parent, child, weights[parent, child])
            for parent, child in np.argwhere(weights > 0.1 * weights.sum(axis=0))
        ]
    return pd.DataFrame(flows, columns=["rank", "parent", "child", "weight"])
