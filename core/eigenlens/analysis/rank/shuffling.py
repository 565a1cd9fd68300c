"""Eigenvalues beside those of the same data with each column shuffled on its own (Horn 1965)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.gaps import observed_means
from eigenlens.analysis.rank.findings import Problem
from eigenlens.arrays import Array
from eigenlens.numerics.common_factors import extract
from eigenlens.numerics.correlations import smoothed
from eigenlens.numerics.parallel import map_blocks
from eigenlens.numerics.polychoric import polychoric

Spectrum = Callable[[Array, Array | None], Array]
"""From centred columns with 0 in their gaps, and the number of rows that each pair shares: eigenvalues."""

FEWEST_SHUFFLES, MOST_SHUFFLES = 8, 100
OPERATIONS = 1e9
"""What the shuffles may cost together. Large data needs few, since its shuffles hardly differ."""
SHUFFLE_OVERHEAD = 100
"""Shuffling a cell costs about as much as this many multiplications."""


@dataclass(frozen=True, eq=False)
class Shuffles:
    observed: Array
    shuffled: Array
    """Shuffles x eigenvalues."""

    def threshold(self, margin: float) -> Array:
        """This many standard deviations above the shuffles' mean."""
        return self.shuffled.mean(axis=0) + margin * self.shuffled.std(axis=0, ddof=1)

    def rank(self, margin: float, granted: int = 0) -> int:
        """How many eigenvalues in a row pass the threshold, after the first `granted`."""
        passing = self.observed > self.threshold(margin) + 1e-6 * self.observed[0]
        return granted + int(np.cumprod(passing[granted:]).sum())

    def surprise(self) -> float:
        """In standard deviations: how far the first eigenvalue, or the spread of all, lies above chance."""
        both = np.vstack([self.observed, self.shuffled])
        measures = np.column_stack([both[:, 0], np.linalg.norm(both, axis=1)])
        own, chance = measures[0], measures[1:]
        # Chance has a long upper tail where the columns are few. Its logarithm has none.
        floor = np.minimum(own, chance.min(axis=0)) - np.ptp(chance, axis=0) / 8 - 1e-9
        own, chance = np.log(own - floor), np.log(chance - floor)
        return float(np.max((own - chance.mean(axis=0)) / np.maximum(chance.std(axis=0, ddof=1), 1e-9)))


def eigenvalues(Z: Array, pairs: Array | None) -> Array:
    """Of the covariances, each over the rows that have both cells."""
    if pairs is None:
        gram = Z.T @ Z if len(Z) >= Z.shape[1] else Z @ Z.T
        return np.maximum(np.linalg.eigvalsh(gram.astype(np.float64))[::-1], 0) / (len(Z) - 1)
    return np.maximum(np.linalg.eigvalsh(_covariances(Z, pairs))[::-1], 0)


def common_eigenvalues(Z: Array, pairs: Array | None) -> Array:
    """Of the correlations, with one factor's communalities on the diagonal."""
    C = _covariances(Z, pairs)
    return _common(C / np.sqrt(np.outer(np.diag(C), np.diag(C))))


def polychoric_eigenvalues(Z: Array, pairs: Array | None) -> Array:
    """Likewise of the polychoric correlations, for columns with few levels."""
    codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in Z.T])
    return _common(smoothed(polychoric(codes if pairs is None else _without_gaps(codes, Z == 0)))[0])


def _without_gaps(codes: Array, gaps: Array) -> Array:
    """A gap's 0 is no level: it becomes -1, and the levels above it move down."""
    gap_codes = np.where(gaps.any(axis=0), np.max(codes * gaps, axis=0), codes.max() + 1)
    return np.where(gaps, -1, codes - (codes > gap_codes))


def _common(R: Array) -> Array:
    return np.linalg.eigvalsh(R - np.diag(extract(R, 1, "minres", lambda step: None).uniquenesses))[::-1]


def _covariances(Z: Array, pairs: Array | None) -> Array:
    if pairs is None:
        return (Z.T @ Z).astype(np.float64) / (len(Z) - 1)
    # Two columns that share only a few rows would get a wild covariance: it is drawn towards 0.
    return (Z.T @ Z).astype(np.float64) / np.maximum(pairs - 1, len(Z) / 10)


def centred_observed(problem: Problem) -> Array:
    """With 0 in each gap."""
    Z = problem.values - observed_means(problem.values, problem.gaps)
    return Z if problem.gaps is None else np.where(problem.gaps, 0, Z)


def shuffles(Z: Array, problem: Problem, spectrum: Spectrum, most: int = MOST_SHUFFLES) -> Shuffles:
    """The gaps stay where they are, so that their pattern is no evidence."""
    gaps, columns, pairs = problem.gaps, np.ascontiguousarray(Z.T, np.float32), None
    if gaps is not None and len(Z) >= Z.shape[1]:
        pairs = (~gaps).T.astype(np.float32) @ ~gaps
    count = int(np.clip(OPERATIONS // (Z.size * (min(Z.shape) + SHUFFLE_OVERHEAD)), FEWEST_SHUFFLES, most))
    streams = problem.rng.spawn(count)

    def shuffled(which: slice) -> Array:
        problem.tick()
        rng = streams[which.start]
        if gaps is None:
            return spectrum(rng.permuted(columns, axis=1).T, None)
        order = rng.permuted(np.broadcast_to(np.arange(len(Z)), columns.shape), axis=1)
        mixed = np.zeros_like(columns)
        mixed[~gaps.T] = np.take_along_axis(columns, order, 1)[~np.take_along_axis(gaps.T, order, 1)]
        return spectrum(mixed.T, pairs)

    return Shuffles(spectrum(Z, pairs), np.array(map_blocks(shuffled, count, 1)))
