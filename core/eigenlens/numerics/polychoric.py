"""Polychoric correlations by Olsson's two steps (1979): ordered answers as cuts of normal variables."""

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from eigenlens.arrays import Array

MOST_LEVELS = 12


def ordinal_codes(column: Array) -> Array | None:
    """Each answer's level from 0, or None if the column is no short scale.

    A filled cell lies between the levels. It gets -1, and counts as missing.
    """
    values, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(values) > MOST_LEVELS:
        real = counts >= max(3, len(column) // 500)
        if not 2 <= real.sum() <= MOST_LEVELS or counts[real].sum() < len(column) / 2:
            return None
        codes = np.where(real, np.cumsum(real) - 1, -1)[codes]
    return codes


def polychoric(codes: Array) -> Array:
    """The correlations of columns of `ordinal_codes`, pair by pair, so perhaps not positive definite."""
    columns, levels = codes.shape[1], codes.max() + 1
    answers = (codes[:, :, None] == np.arange(levels)).reshape(len(codes), -1).astype(np.float32)
    first, second = np.triu_indices(columns, 1)
    tables = (answers.T @ answers).reshape(columns, levels, columns, levels)[first, :, second]
    margins = answers.sum(axis=0, dtype=np.float64).reshape(columns, levels).cumsum(axis=1)
    cuts = np.clip(ndtri(np.column_stack([np.zeros(columns), margins / margins[:, -1:]])), -8, 8)
    cuts[cuts == 0] = 1e-10  # Owen's formula divides by them

    def likelihood(rho: Array) -> Array:
        below = _normal_cdf(cuts[first, :, None], cuts[second, None, :], rho[:, None, None])
        return np.sum(
            tables * np.log(np.maximum(np.diff(np.diff(below, axis=1), axis=2), 1e-15)), axis=(1, 2)
        )

    low, high = np.full(len(first), -0.995), np.full(len(first), 0.995)
    for _ in range(20):  # bisection on the slope, for all pairs at once
        middle = (low + high) / 2
        rising = likelihood(middle + 1e-5) > likelihood(middle - 1e-5)
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    R = np.eye(columns)
    R[first, second] = R[second, first] = np.where(tables.any(axis=(1, 2)), (low + high) / 2, 0)
    return R


def _normal_cdf(h: Array, k: Array, rho: Array) -> Array:
    """P(X < h, Y < k) for standard normals with correlation rho (Owen 1956)."""
    root = np.sqrt(1 - rho**2)
    wedges = owens_t(h, (k - rho * h) / (h * root)) + owens_t(k, (h - rho * k) / (k * root))
    return (ndtr(h) + ndtr(k)) / 2 - wedges - (h * k < 0) / 2
