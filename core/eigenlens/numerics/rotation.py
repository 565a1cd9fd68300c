"""Rotations of factor loadings (variables x factors) toward simple structure.

Each returns T such that `loadings @ T` is the rotated pattern. The factors' correlations are inv(TᵀT).
"""

import numpy as np

from eigenlens.arrays import Array

MOST_STEPS = 5000


def varimax(loadings: Array) -> Array:
    """Kaiser 1958, with his normalisation: orthogonal, with the largest variance of squared loadings."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    A = loadings / np.where(lengths > 0, lengths, 1)
    T = np.eye(A.shape[1])
    for _ in range(MOST_STEPS):
        L = A @ T
        squares = L * L
        left, _, right = np.linalg.svd(A.T @ (L * (squares - squares.mean(axis=0))))
        T, before = left @ right, T
        if np.abs(T - before).max() < 1e-7:
            break
    return T


def promax(loadings: Array) -> Array:
    """Hendrickson and White 1964: the oblique fit to the fourth power of the varimax loadings."""
    turn = varimax(loadings)
    L = loadings @ turn
    U = np.linalg.lstsq(L, L * np.abs(L) ** 3)[0]
    return turn @ U * np.sqrt(np.diag(np.linalg.inv(U.T @ U)))


def oblimin(loadings: Array) -> Array:
    """Direct oblimin with γ = 0 and no normalisation, by gradient projection (Jennrich 2002) from varimax."""
    A = loadings / np.linalg.norm(loadings) * 3  # the best rotation does not depend on the overall size

    def criterion(axes: Array) -> tuple[float, Array]:
        inverse = np.linalg.inv(axes)
        L = A @ inverse.T
        others = (L * L).sum(axis=1, keepdims=True) - L * L
        slope = -(L.T @ (L * others) @ inverse).T
        return float(np.sum(L * L * others)) / 4, slope - axes * (axes * slope).sum(axis=0)

    axes, step = varimax(loadings), 1.0
    value, slope = criterion(axes)
    for _ in range(MOST_STEPS):
        size = np.sum(slope * slope)
        if size < 1e-12 * value**2 + 1e-24:
            break
        step *= 2
        for _halving in range(30):
            trial = axes - step * slope
            trial /= np.linalg.norm(trial, axis=0)
            lower, next_slope = criterion(trial)
            if value - lower > 0.5 * step * size:
                break
            step /= 2
        else:
            break
        axes, value, slope = trial, lower, next_slope
    return np.linalg.inv(axes).T
