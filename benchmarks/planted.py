"""How often the advice is right, on seeded problems whose answers are known. The tests run these too."""

from collections.abc import Iterator

import numpy as np

import eigenlens as el
from eigenlens.analysis.clusters import k_means
from eigenlens.arrays import Array

SHAPES = ((150, 40), (400, 30), (300, 100), (1000, 60), (100, 400))
NOISE = (0.1, 0.25, 0.5, 0.8)
"""The noise's standard deviation, over the signal's."""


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
    noisy = signal + NOISE[seed % len(NOISE)] * (signal - signal.mean(axis=0)).std() * rng.standard_normal(
        signal.shape
    )
    return (np.maximum(noisy, 0) if parts else noisy), rank


def noise(seed: int) -> Array:
    """Gaussian, uniform or skewed, with columns of different spreads."""
    rng = np.random.default_rng([seed, 2])
    shape = SHAPES[seed % len(SHAPES)]
    return (rng.standard_normal, rng.random, rng.standard_exponential)[seed % 3](shape) * rng.uniform(
        1, 2, shape[1]
    )


def rank_verdicts(seeds: range) -> Iterator[tuple[str, list[bool]]]:
    for method, slack in (("pca", 0), ("nmf", 1)):
        problems = [low_rank(seed, parts=method == "nmf") for seed in seeds]
        yield (
            f"{method}: planted rank within {slack}",
            [abs(el.suggest_rank(X, method).rank - rank) <= slack for X, rank in problems],
        )
        yield f"{method}: noise gets 0", [el.suggest_rank(noise(seed), method).rank == 0 for seed in seeds]


def _real(X: Array, chosen: Array) -> bool:
    return el.test_group(X, chosen, scale="none").verdict == "real"


def planted_cluster_passes(seed: int) -> bool:
    """One of 2 to 6 Gaussian clusters, whose centres lie 6 to 9 standard deviations apart."""
    rng = np.random.default_rng([seed, 3])
    rows, columns, count = (200, 500, 1000)[seed % 3], (6, 10, 20, 50)[seed % 4], 2 + seed % 5
    groups = rng.integers(count, size=rows)
    centres = np.linalg.qr(rng.standard_normal((columns, count))).Q.T * rng.uniform(6, 9) / 2**0.5
    return _real(centres[groups] + rng.standard_normal((rows, columns)), groups == 0)


def noise_clump_passes(seed: int) -> bool:
    """The best-looking clump in a low-perplexity t-SNE map of noise, which makes the most convincing ones."""
    from sklearn.metrics import silhouette_samples

    rng = np.random.default_rng([seed, 4])
    shape = (200, 500, 1000)[seed % 3], (2, 3, 5, 10, 50)[seed % 5]
    X = rng.random(shape) if seed % 2 else rng.standard_normal(shape) * rng.uniform(1, 3, shape[1])
    picture = el.fit(X, "tsne", perplexity=(5, 10, 30)[seed // 3 % 3]).scores
    clumps = k_means(picture, 2 + seed % 7)
    looks = np.bincount(clumps, silhouette_samples(picture, clumps)) / np.bincount(clumps)
    return _real(X, clumps == looks.argmax())


def report() -> None:
    """Seeds from 1000 on were not used in tuning."""
    seeds = range(1000, 1100)
    groups = (
        ("a planted cluster is called real", list(map(planted_cluster_passes, seeds))),
        ("a clump of noise is not", [not noise_clump_passes(seed) for seed in seeds]),
    )
    for name, verdicts in (*rank_verdicts(seeds), *groups):
        print(f"- {name}: {sum(verdicts)} of {len(verdicts)}", flush=True)
