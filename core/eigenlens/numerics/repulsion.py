"""The repulsion between all points of a t-SNE map, with K(d) = 1 / (1 + d²).

Each routine fills `out` (2 x n) with Σⱼ K²(yᵢ - yⱼ) and yields the normaliser Z = Σᵢ≠ⱼ K.

Small maps, and those in three dimensions, sum every pair.

Large ones use a particle mesh (Essmann et al. 1995): points are spread on a
grid with cubic B-splines, one FFT convolution gives the potential Σⱼ K, and the force is -½ its gradient.
A map too wide for a fine grid gets a coarse one, which carries only the smooth part of K. The rest,

    K t⁴  with  t = max(c² - d², 0) / (1 + c²),

vanishes beyond the cutoff c and is summed over the pairs that lie within it.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import scipy.fft

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import blocks, kernel

Task = Callable[[], float]

EXACT_ROWS = 2500
TINY_SPAN = 0.03
FINE_SPACING = 0.5
CUTOFF_CELLS = 3.5  # keeps the forces within about 0.2% of the exact ones
ONE = np.float32(1)


def repulsion_tasks(Y: Array, far: Array, near: Array) -> list[Task]:
    """Independent tasks that leave the repulsion in `far + near`, and whose results sum to Z."""
    return (exact_tasks if Y.shape[1] <= EXACT_ROWS or len(Y) == 3 else grid_tasks)(Y, far, near)


def depth(Y: Array) -> Array | None:
    """A map's third axis. Given None, numba compiles a kernel without the branches that use it."""
    return Y[2] if len(Y) == 3 else None


def exact_tasks(Y: Array, far: Array, near: Array) -> list[Task]:
    """A pair pushes both its points, so each task needs an output of its own."""
    outs = [far, near] if Y.shape[1] > 1000 else [far]
    near[:] = 0
    return [partial(_all_pairs, Y, depth(Y), first, len(outs), out) for first, out in enumerate(outs)]


@kernel
def _all_pairs(Y: Array, z: Array | None, first: int, stride: int, out: Array) -> float:
    """Every `stride`-th point from `first` on, with each point before it."""
    x, y, out_x, out_y, out_z = Y[0], Y[1], out[0], out[1], out[-1]
    out.fill(0)
    normaliser = 0.0
    for i in range(first, len(x), stride):
        total = push_x = push_y = push_z = np.float32(0)
        here_x, here_y, here_z = x[i], y[i], Y[-1, i]
        for j in range(i):
            dx, dy = here_x - x[j], here_y - y[j]
            spread = ONE + dx * dx + dy * dy
            if z is not None:
                spread += (here_z - z[j]) ** 2
            K = ONE / spread
            total += K
            push_x += K * K * dx
            push_y += K * K * dy
            if z is not None:
                push_z += K * K * (here_z - z[j])
                out_z[j] -= K * K * (here_z - z[j])
            out_x[j] -= K * K * dx
            out_y[j] -= K * K * dy
        out_x[i] += push_x
        out_y[i] += push_y
        if z is not None:
            out_z[i] += push_z
        normaliser += 2 * float(total)
    return normaliser


def grid_tasks(Y: Array, far: Array, near: Array) -> list[Task]:
    n = Y.shape[1]
    low = Y.min(axis=1)
    extent = Y.max(axis=1) - low
    span = float(extent.max())
    if span < TINY_SPAN:
        near[:] = 0
        return [partial(_huddled, Y, far)]
    wanted = max(min(span / 32, FINE_SPACING / 4), span / max(n**0.5, 96))  # about one node a point
    # Few distinct values, so the kernel's spectrum is reused.
    spacing = 2 ** (math.ceil(4 * math.log2(wanted)) / 4)
    cutoff = CUTOFF_CELLS * spacing if spacing > FINE_SPACING else 0.0
    tasks: list[Task] = [partial(_mesh, Y, low, extent, spacing, cutoff, far)]
    if not cutoff:
        near[:] = 0
        return tasks
    across, down = (int(side / cutoff) + 3 for side in extent)
    order, sorted_Y, starts = _sort_into_cells(Y, low, cutoff, across, down)
    edges = np.searchsorted(starts, [rows.start for rows in blocks(n, 2500)] + [n])
    pairs = partial(_near_pairs, sorted_Y, order, starts, down, cutoff, near)
    return tasks + [partial(pairs, first, last) for first, last in pairwise(edges)]


def _huddled(Y: Array, out: Array) -> float:
    """In a tiny map K is 1 to three digits, and a float32 potential is too flat to take a slope from."""
    n = Y.shape[1]
    out[:] = n * (Y - Y.mean(axis=1, keepdims=True))
    return n * (n - 1.0)


def _mesh(Y: Array, low: Array, extent: Array, spacing: float, cutoff: float, out: Array) -> float:
    across, down = (int(side / spacing) + 5 for side in extent)
    padded = tuple(scipy.fft.next_fast_len(2 * side, real=True) for side in (across, down))
    spectrum, own = _spectrum(padded, spacing, cutoff)
    charges = np.zeros((across, down), np.float32)
    _spread(Y, low, spacing, charges)
    # One axis at a time, so the padding's rows are never transformed.
    waves = scipy.fft.fft(scipy.fft.rfft(charges, padded[1]), padded[0], axis=0, overwrite_x=True)
    waves *= spectrum
    potential = scipy.fft.irfft(scipy.fft.ifft(waves, axis=0, overwrite_x=True)[:across], padded[1])
    return _read_back(Y, low, spacing, potential, out) - Y.shape[1] * own


@lru_cache(maxsize=4)
def _spectrum(shape: tuple[int, int], spacing: float, cutoff: float) -> tuple[Array, float]:
    """The smooth kernel's spectrum divided by that of spreading and reading, and the kernel's value at 0."""
    x, y = (
        np.float32(spacing) * np.minimum(np.arange(side), side - np.arange(side)).astype("f4")
        for side in shape
    )
    squares = x[:, None] ** 2 + y**2
    t = np.maximum(np.float32(cutoff**2) - squares, 0) / np.float32(1 + cutoff**2)
    smooth = (1 - np.square(t * t)) / (1 + squares)
    blur_x, blur_y = (((2 + np.cos(2 * np.pi * np.arange(side) / side)) / 3) ** 2 for side in shape)
    spectrum = scipy.fft.rfft2(smooth).real / blur_x[:, None] / blur_y[: shape[1] // 2 + 1]
    return spectrum.astype(np.float32), float(smooth[0, 0])


@kernel
def _splines(position: np.float32) -> tuple:
    """The first of the four nodes that a position touches, their weights, and the weights' slopes."""
    node = np.uint32(position)
    t = position - np.float32(node)
    s = ONE - t
    sixth, half, two_thirds = np.float32(1 / 6), np.float32(0.5), np.float32(2 / 3)
    weights = (
        sixth * s * s * s,
        two_thirds - t * t * (ONE - half * t),
        two_thirds - s * s * (ONE - half * s),
        sixth * t * t * t,
    )
    three_halves, two = np.float32(1.5), np.float32(2)
    slopes = (-half * s * s, t * (three_halves * t - two), s * (two - three_halves * s), half * t * t)
    return np.uint64(node), weights, slopes


@kernel
def _spread(Y: Array, low: Array, spacing: float, charges: Array) -> None:
    scale = np.float32(1 / spacing)
    for i in range(Y.shape[1]):
        row, along_x, _ = _splines((Y[0, i] - low[0]) * scale)
        column, along_y, _ = _splines((Y[1, i] - low[1]) * scale)
        for a in range(4):
            for b in range(4):
                charges[row + np.uint64(a), column + np.uint64(b)] += along_x[a] * along_y[b]


@kernel
def _read_back(Y: Array, low: Array, spacing: float, potential: Array, out: Array) -> float:
    scale = np.float32(1 / spacing)
    total = 0.0
    for i in range(Y.shape[1]):
        row, along_x, slope_x = _splines((Y[0, i] - low[0]) * scale)
        column, along_y, slope_y = _splines((Y[1, i] - low[1]) * scale)
        value = rise_x = rise_y = np.float32(0)
        for b in range(4):
            level = tilt = np.float32(0)
            for a in range(4):
                node = potential[row + np.uint64(a), column + np.uint64(b)]
                level += along_x[a] * node
                tilt += slope_x[a] * node
            value += along_y[b] * level
            rise_x += along_y[b] * tilt
            rise_y += slope_y[b] * level
        total += float(value)
        out[0, i], out[1, i] = np.float32(-0.5) * scale * rise_x, np.float32(-0.5) * scale * rise_y
    return total


@kernel
def _sort_into_cells(Y: Array, low: Array, side: float, across: int, down: int) -> tuple[Array, Array, Array]:
    """A counting sort into square cells, with an empty border so that every cell has eight neighbours."""
    n = Y.shape[1]
    scale = np.float32(1 / side)
    cells = np.empty(n, np.uint32)
    for i in range(n):
        row = min(int((Y[0, i] - low[0]) * scale) + 1, across - 2)
        cells[i] = row * down + min(int((Y[1, i] - low[1]) * scale) + 1, down - 2)
    starts = np.zeros(across * down + 1, np.int64)
    for i in range(n):
        starts[cells[i]] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    order, sorted_Y = np.empty(n, np.uint32), np.empty_like(Y)
    for i in range(n - 1, -1, -1):
        starts[cells[i]] -= 1
        place = starts[cells[i]]
        order[place], sorted_Y[0, place], sorted_Y[1, place] = i, Y[0, i], Y[1, i]
    return order, sorted_Y, starts


@kernel
def _near_pairs(
    Y: Array, order: Array, starts: Array, down: int, cutoff: float, out: Array, first: int, last: int
) -> float:
    reach, shrink = np.float32(cutoff**2), np.float32(1 / (1 + cutoff**2))
    own = (reach * shrink) ** 4
    x, y = np.empty(Y.shape[1] + 32, np.float32), np.empty(Y.shape[1] + 32, np.float32)
    normaliser = 0.0
    for cell in range(first, last):
        if starts[cell] == starts[cell + 1]:
            continue
        count = 0
        for middle in (cell - down, cell, cell + down):
            begin, end = starts[middle - 1], starts[middle + 2]
            for j in range(np.uint64(end - begin)):
                x[np.uint64(count) + j], y[np.uint64(count) + j] = (
                    Y[0, np.uint64(begin) + j],
                    Y[1, np.uint64(begin) + j],
                )
            count += end - begin
        while count % 32:  # distant dummies spare the vector loop its scalar tail
            x[count] = y[count] = np.float32(1e9)
            count += 1
        for i in range(starts[cell], starts[cell + 1]):
            here_x, here_y = Y[0, i], Y[1, i]
            total = push_x = push_y = np.float32(0)
            for j in range(count):
                dx, dy = here_x - x[j], here_y - y[j]
                square = dx * dx + dy * dy
                K = ONE / (ONE + square)
                t = max(reach - square, np.float32(0)) * shrink
                cubed = K * t * t * t
                total += cubed * t
                push = cubed * (K * t + np.float32(4) * shrink)
                push_x += push * dx
                push_y += push * dy
            out[0, order[i]], out[1, order[i]] = push_x, push_y
            normaliser += float(total - own)
    return normaliser
