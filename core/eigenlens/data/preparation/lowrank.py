"""A low-rank model of a matrix with gaps, its rank chosen on cells that were held out.

Fitted by regularised iterative PCA (Josse and Husson 2012), and kept as probabilistic PCA
(Tipping and Bishop 1999), whose conditional mean completes any row by itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from eigenlens.arrays import Array

_RANKS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20)
_HELD_OUT = 10  # one cell in this many
_ENOUGH_HELD_OUT = 1000
_LEAST_HELD_OUT = 8
_LEAST_GAIN = 0.005
# Standard errors by which a rank must win. Leaving the medians takes more: every rank gets a try at it.
_ERRORS_FOR_ANY, _ERRORS_FOR_MORE = 2.5, 1.0
_MOST_FOLDS = 10
_MOST_SWEEPS = 30


@dataclass(frozen=True, eq=False)
class LowRank:
    """row = centre + spread * (loadings @ z + e), with z ~ N(0, I) and e ~ N(0, noise I)."""

    centre: Array
    spread: Array
    loadings: Array
    noise: float

    @property
    def rank(self) -> int:
        return self.loadings.shape[1]

    def predict(self, rows: Array) -> Array:
        """The expected value of every cell, given the cells of its row that are not NaN."""
        # Stacks of one small product a row: a row's answer cannot depend on its neighbours.
        seen = self.loadings.T * ~np.isnan(rows)[:, None, :]
        standard = np.nan_to_num((rows - self.centre) / self.spread)[:, :, None]
        factors = np.linalg.solve(seen @ self.loadings + self.noise * np.eye(self.rank), seen @ standard)
        return self.centre + self.spread * (self.loadings @ factors)[:, :, 0]


def fit_low_rank(values: Array, medians: Array) -> LowRank | None:
    """The model of `values` (NaN for gaps), or None if no rank predicts clearly better than `medians`."""
    gaps = np.isnan(values)
    offsets = np.where(gaps, 0.0, values - medians)
    counts = np.maximum((~gaps).sum(axis=0), 1)
    spread = np.sqrt(np.maximum((offsets**2).sum(axis=0) / counts - (offsets.sum(axis=0) / counts) ** 2, 0))
    if not np.isfinite(spread).all():  # too large to square, which is refused later
        return None
    spread[spread == 0] = 1.0
    standard = offsets / spread
    with threadpool_limits(1):  # many thin products, which threads only slow down
        steps = _choose_steps(standard, gaps)
        if steps == 0:
            return None
        _, model = next(islice(_fits(standard, gaps), steps - 1, None))
    return LowRank(medians + spread * model.centre, spread, model.loadings, model.noise)


def _choose_steps(standard: Array, gaps: Array) -> int:
    """How far up the ladder of ranks to go. `standard` has median zero, so zero is the guess to beat."""
    fold = np.random.default_rng(0).permutation(gaps.size).reshape(gaps.shape) % _HELD_OUT
    folds = min(_MOST_FOLDS, 1 + _ENOUGH_HELD_OUT * _HELD_OUT // gaps.size)
    held = [(fold == number) & ~gaps for number in range(folds)]
    truth = np.concatenate([standard[mask] for mask in held])
    if len(truth) < _LEAST_HELD_OUT:
        return 0
    best, least = 0, np.abs(truth)
    for step, fits in enumerate(zip(*(_fits(standard, gaps | mask) for mask in held), strict=False), 1):
        guesses = np.concatenate([filled[mask] for (filled, _), mask in zip(fits, held, strict=True)])
        errors = np.abs(guesses - truth)
        gains = least - errors
        chance = (_ERRORS_FOR_MORE if best else _ERRORS_FOR_ANY) * gains.std() / np.sqrt(len(gains))
        if gains.mean() > max(chance, _LEAST_GAIN * least.mean()):
            best, least = step, errors
        elif step - best >= 3:
            break
    return best


def _fits(standard: Array, gaps: Array) -> Iterator[tuple[Array, LowRank]]:
    """The completed matrix and its model at each rank that the data can bear, each started from the last."""
    rows, width = standard.shape
    filled = np.where(gaps, 0.0, standard)
    holes = np.flatnonzero(gaps)
    random = np.random.default_rng(0)
    axes = np.empty((0, width))
    for rank in _RANKS:
        freedom = gaps.size - len(holes) - width - rank * (rows + width - rank - 1)
        if rank >= min(rows - 1, width) or freedom <= 0:
            return
        axes = np.vstack([axes, random.standard_normal((rank - len(axes), width))])
        for sweep in range(_MOST_SWEEPS):
            centre = filled.mean(axis=0)
            centred = filled - centre
            basis, _ = np.linalg.qr(centred @ axes.T)  # one step of subspace iteration a sweep
            turn, singular, axes = np.linalg.svd(basis.T @ centred, full_matrices=False)
            noise = max((np.vdot(centred, centred) - singular @ singular) / freedom, 1e-9)
            signal = np.maximum(singular**2 - noise * max(rows, width), 0)
            shrunk = signal / np.maximum(singular, 1e-30)
            guesses = ((basis @ turn * shrunk) @ axes + centre).flat[holes]
            change = np.sum((guesses - filled.flat[holes]) ** 2)
            filled.flat[holes] = guesses
            if sweep >= 3 and change <= 1e-3 * noise * len(holes):
                break
        loadings = axes.T * np.sqrt(signal / rows)
        yield filled, LowRank(centre, np.ones(width), loadings, float(noise * max(1, width / rows)))
