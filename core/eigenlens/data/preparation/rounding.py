"""Columns that vary only by rounding, such as a sum of shares. Standardised, they would be pure noise."""

import numpy as np

from eigenlens.arrays import Array

_SINGLE = float(np.finfo(np.float32).eps)
_RESIDUE = 1e-12  # the most that is left when numbers of up to a thousand cancel in float64
_MOST_STEPS = 64


def tolerance(dtype: np.dtype) -> float:
    """The share of a value by which a short sum can miss it. Text files keep only 15 digits of a float64."""
    return 4 * _SINGLE if dtype == np.float32 else _MOST_STEPS * float(np.finfo(np.float64).eps)


def may_be_rounding(rows: Array) -> Array:
    """A quick test of every column on a few rows, which `is_rounding` then has to confirm."""
    low, high = rows.min(axis=0).astype(float), rows.max(axis=0).astype(float)
    return high - low <= np.maximum(8 * _SINGLE * np.abs(high), 2 * _RESIDUE)


def is_rounding(column: Array) -> bool:
    """Whether a column's values are one number, rounded in different ways."""
    levels = np.unique(column).astype(float)
    size, span = np.abs(levels).max(), np.ptp(levels)
    if span <= 2 * tolerance(column.dtype) * size:
        return span == 0 or bool((levels % 1).any()) or size > 2 / np.finfo(column.dtype).eps
    if size < _RESIDUE:  # a difference that should be zero: a few steps of one power of two
        steps = levels / 2.0 ** (np.floor(np.log2(size)) - np.log2(_MOST_STEPS))
        return bool(np.allclose(steps, np.round(steps), rtol=1e-12, atol=0))
    if span > 8 * _SINGLE * size or not (levels % 1).any():
        return False
    # Worked out in float32 and then widened: each value is another of a few neighbouring float32 numbers.
    return len(np.unique(levels.astype(np.float32))) == len(levels)
