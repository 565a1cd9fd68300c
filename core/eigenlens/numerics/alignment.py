"""Turning a map, whose orientation means nothing, to face the same way as a reference."""

import numpy as np

from eigenlens.arrays import Array


def aligned(points: Array, reference: Array) -> Array:
    """The points, centred, and rotated or reflected to lie nearest to `reference` (Schönemann 1966)."""
    centred = points - points.mean(axis=0)
    left, _, right = np.linalg.svd(centred.T @ reference)
    return centred @ left @ right
