"""Measures for results with components: how sparse they are, and how well they rebuild a photo."""

import numpy as np

from eigenlens.arrays import Array
from eigenlens.methods.result import Result


def sparsity(rows: Array) -> float:
    """The share of entries under 1% of the largest in their row."""
    sizes = np.abs(rows)
    return float(np.mean(sizes <= 0.01 * sizes.max(axis=1, keepdims=True)))


def as_photo(values: Array, shape: tuple[int, ...]) -> Array:
    """A photo's matrix, whose colour planes lie side by side, as an image that a screen can show."""
    return np.clip(np.stack(np.hsplit(values, 3), axis=2) if len(shape) == 3 else values, 0, 1)


def photo_fidelity(result: Result) -> tuple[Array, Array, float, float]:
    """The photo, its reconstruction as shown, their PSNR in decibels, and their SSIM."""
    from skimage.metrics import peak_signal_noise_ratio, structural_similarity

    shape = result.dataset.photo_shape
    assert shape is not None
    original = as_photo(result.dataset.values, shape).astype(np.float32)
    rebuilt = as_photo(result.reconstruct(), shape).astype(np.float32)
    with np.errstate(divide="ignore"):
        psnr = peak_signal_noise_ratio(original, rebuilt, data_range=1)
    channels = 2 if len(shape) == 3 else None
    large = min(shape[:2]) >= 7  # SSIM's window
    ssim = structural_similarity(original, rebuilt, data_range=1, channel_axis=channels) if large else np.nan
    return original, rebuilt, float(psnr), float(ssim)
