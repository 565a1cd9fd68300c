"""Turning a map, whose orientation means nothing, to face the same way as a reference."""

import numpy as np

from eigenlens.arrays import Array


def best_turn(points: Array, reference: Array) -> Array:
    """The rotation or reflection T that brings centred `points @ T` nearest to `reference` (Schönemann
    1966).
    """
    left, _, right = np.linalg.svd((points - points.mean(axis=0)).T @ reference)
    return left @ right


def aligned(points: Array, reference: Array) -> Array:
    return (points - points.mean(axis=0)) @ best_turn(points, reference)
