"""Data like the given data, but with no groups in it: what a group has to beat.

Each column keeps its own distribution, and the columns keep their correlations through a Gaussian copula.
Only a valley in a continuous column is filled in, since that would itself be a group. Helgeson, Vock and
Bair (2021) test clusters against such a unimodal reference.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import isotonic_regression

from eigenlens.arrays import Array

COMMON = 0.05
"""A value that this share of the rows hold, and at least 3, is a level such as "yes" or 0, and stays."""


def structureless(X: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Endless draws of the shape of X."""
    columns = np.array([_without_valleys(column) for column in np.sort(X.T)])
    mixing = np.linalg.qr(X - X.mean(axis=0), mode="r")
    while True:
        # Orthonormal weights give the sample's own correlations, and add no second helping of chance.
        weights = rng.standard_normal((len(X), len(mixing)))
        gaussian = np.linalg.qr(weights).Q @ mixing
        draw = np.empty_like(columns)
        np.put_along_axis(draw, np.argsort(gaussian.T), columns, axis=1)
        yield draw.T


def _without_valleys(ordered: Array) -> Array:
    """A sorted column, with each stretch between its common values made unimodal."""
    _, starts, counts = np.unique(ordered, return_index=True, return_counts=True)
    common = counts >= max(COMMON * len(ordered), 3)
    result = ordered.copy()
    for first, end in zip([0, *(starts + counts)[common]], [*starts[common], len(ordered)], strict=True):
        if end - first > 3:
            result[first:end] = _unimodal(ordered[first:end])
    return result


def _unimodal(ordered: Array) -> Array:
    """Grenander's estimate: the steps between sorted values shrink towards the mode, and grow after it."""
    steps, window = np.diff(ordered), max(len(ordered) // 4, 1)
    mode = int(np.argmin(ordered[window:] - ordered[:-window])) + window // 2
    before = isotonic_regression(steps[: mode + 1], increasing=False).x
    after = isotonic_regression(steps[mode + 1 :]).x if mode + 1 < len(steps) else []
    return ordered[0] + np.cumsum([0, *before, *after])
