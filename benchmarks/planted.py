"""Seeded problems whose answers are known, for measuring the advice. The tests run these too."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

import eigenlens as el
from eigenlens.analysis.clusters import k_means
from eigenlens.arrays import Array

SHAPES = ((150, 40), (400, 30), (300, 100), (1000, 60), (100, 400))
NOISE = (0.1, 0.25, 0.5, 0.8)
"""The noise's standard deviation, over the signal's."""

Cells = Callable[[Array, np.random.Generator], Array]
"""From a signal, in standard deviations of the noise: the cells that are recorded."""


def _gaussian(signal: Array, rng: np.random.Generator) -> Array:
    return signal + rng.standard_normal(signal.shape)


def _uniform(signal: Array, rng: np.random.Generator) -> Array:
    return signal + 12**0.5 * rng.random(signal.shape)


def _counts(signal: Array, rng: np.random.Generator) -> Array:
    """Poisson, with means from 0.3 to 5 where there is no signal. Twice its root has noise of about 1."""
    roots = np.sqrt(np.exp(rng.uniform(np.log(0.3), np.log(5), signal.shape[1])))
    return rng.poisson((roots + (signal - signal.min(axis=0)) / 2) ** 2).astype(float)


def _yes_no(signal: Array, rng: np.random.Generator) -> Array:
    """From 10% to 50% say yes where there is no signal."""
    return 1.0 * (_gaussian(signal, rng) > stats.norm.isf(rng.uniform(0.1, 0.5, signal.shape[1])))


def _ordinal(signal: Array, rng: np.random.Generator) -> Array:
    """From 1 to 5, with each item leaning its own way."""
    values = _gaussian(signal, rng)
    return np.round(3 + rng.uniform(-1, 1, signal.shape[1]) + 1.1 * values / values.std(axis=0)).clip(1, 5)


def _skewed(signal: Array, rng: np.random.Generator) -> Array:
    return signal + rng.lognormal(0, 1, signal.shape) / stats.lognorm(1).std()


def _heavy_tailed(signal: Array, rng: np.random.Generator) -> Array:
    return signal + rng.standard_t(3, signal.shape) / 3**0.5


def _with_gaps(signal: Array, rng: np.random.Generator) -> Array:
    gaps = rng.random(signal.shape) < 0.3
    gaps[gaps.all(axis=1), 0] = False
    return np.where(gaps, np.nan, _gaussian(signal, rng))


@dataclass(frozen=True)
class Kind:
    """A kind of table. Each problem takes one of the numbers of rows, and one of the numbers of columns."""

    cells: Cells
    rows: tuple[int, ...] = (100, 300, 600)
    columns: tuple[int, ...] = (8, 12, 20, 40)

    def shape(self, rng: np.random.Generator) -> tuple[int, int]:
        return int(rng.choice(self.rows)), int(rng.choice(self.columns))

    def table(self, signal: Array, rng: np.random.Generator) -> pd.DataFrame:
        return pd.DataFrame(self.cells(signal, rng)).add_prefix("x")


KINDS = {
    "Gaussian": Kind(_gaussian),
    "uniform": Kind(_uniform, columns=(3, 5, 10, 50)),
    "counts": Kind(_counts),
    "yes/no": Kind(_yes_no),
    "ordinal": Kind(_ordinal),
    "skewed": Kind(_skewed),
    "heavy-tailed": Kind(_heavy_tailed),
    "3 to 5 columns": Kind(_gaussian, columns=(3, 4, 5)),
    "30 rows": Kind(_gaussian, rows=(30,)),
    "30% gaps": Kind(_with_gaps),
}


def noise(kind: Kind, seed: int) -> pd.DataFrame:
    """Independent columns."""
    rng = np.random.default_rng([seed, 2])
    return kind.table(np.zeros(kind.shape(rng)), rng)


def factors(kind: Kind, seed: int) -> tuple[pd.DataFrame, int]:
    """1 to 4 factors. Each drives two or more columns at 1.5 to 2.5 times the noise, and the rest a bit."""
    rng = np.random.default_rng([seed, 5])
    rows, columns = kind.shape(rng)
    rank = int(rng.integers(1, min(max(columns // 4, 2 if columns > 3 else 1), rows // 10, 4) + 1))
    loadings = (np.arange(columns) % rank == np.arange(rank)[:, None]) * rng.uniform(1.5, 2.5, columns)
    loadings = loadings * rng.choice([-1, 1], columns) + 0.2 * rng.standard_normal(loadings.shape)
    return kind.table(rng.standard_normal((rows, rank)) @ loadings, rng), rank


def clusters(kind: Kind, seed: int) -> tuple[pd.DataFrame, Array]:
    """2 to 4 clusters of one size. Any two differ in half the columns, and lie 8 to 12 times the noise apart.

    In each such column they differ by at least 3, so that a yes or no can show it.
    """
    rng = np.random.default_rng([seed, 3])
    rows, columns = kind.shape(rng)
    count = int(rng.integers(2, min(rows // 10, 4) + 1))
    signs = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])[:count, np.arange(columns) % 3]
    step = max(rng.uniform(8, 12) / np.sqrt(2 * columns / 3), 3)
    groups = rng.permutation(rows) % count
    return kind.table(step / 2 * (signs * rng.choice([-1, 1], columns))[groups], rng), groups


def best_looking_clump(table: pd.DataFrame, seed: int) -> Array:
    """In a t-SNE map at a low or usual perplexity, of at least 10 rows."""
    from sklearn.metrics import silhouette_samples

    perplexity = min((5, 10, 30)[seed % 3], len(table) // 4)
    picture = el.fit(table, "tsne", perplexity=perplexity, steps=300).scores
    clumps = k_means(picture, min(2 + seed % 11, len(table) // 10))
    sizes = np.bincount(clumps)
    looks = np.bincount(clumps, silhouette_samples(picture, clumps)) / sizes
    return clumps == np.argmax(np.where(sizes >= 10, looks, -1))


def low_rank(seed: int, *, parts: bool) -> tuple[Array, int]:
    """Ranks 2 to 12. Components fall to half the first's strength; parts are sparse and non-negative."""
    rng = np.random.default_rng([seed, parts])
    (rows, columns), rank = SHAPES[seed % len(SHAPES)], 2 + seed % 11
    if parts:
        W, H = (
            rng.exponential(size=shape) * (rng.random(shape) < 0.4)
            for shape in ((rows, rank), (rank, columns))
        )
    else:
        W, H = (
            rng.standard_normal((rows, rank)) * np.linspace(1, 0.5, rank),
            rng.standard_normal((rank, columns)),
        )
    signal = W @ H
    spread = NOISE[seed % len(NOISE)] * (signal - signal.mean(axis=0)).std()
    noisy = signal + spread * rng.standard_normal(signal.shape)
    return (np.maximum(noisy, 0) if parts else noisy), rank


def overlapping_cluster(seed: int) -> tuple[Array, Array]:
    """One of 2 to 6 Gaussian clusters, whose centres lie only 6 to 9 standard deviations apart."""
    rng = np.random.default_rng([seed, 3])
    rows, columns, count = (200, 500, 1000)[seed % 3], (6, 10, 20, 50)[seed % 4], 2 + seed % 5
    groups = rng.integers(count, size=rows)
    centres = np.linalg.qr(rng.standard_normal((columns, count))).Q.T * rng.uniform(6, 9) / 2**0.5
    return centres[groups] + rng.standard_normal((rows, columns)), groups == 0
