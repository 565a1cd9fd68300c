"""Whether rows fall into groups, and whether one chosen group is more than a clump of noise.

Both compare with structureless data: a single Gaussian cloud of the same size and shape.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.methods import tsne
from eigenlens.methods.method import OnStep, Step, no_stage
from eigenlens.methods.settings import Shape
from eigenlens.numerics.neighbours import nearest_neighbours
from eigenlens.numerics.parallel import library_threads
from eigenlens.numerics.svd import principal_scores

CONTEXT_ROWS, SMALLEST_GROUP, NEIGHBOURS = 1200, 10, 10
NULL_MAPS = 4
MARGIN = 0.6
"""A real group leaks at most this share of what the best clump of structureless data leaks."""


def _gaussian_like(X: Array, rng: np.random.Generator) -> Array:
    return (
        rng.standard_normal((len(X), min(X.shape)))
        * np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
        / len(X) ** 0.5
    )


def k_means(X: Array, count: int, starts: int = 3) -> Array:
    from sklearn.cluster import KMeans

    with library_threads(), warnings.catch_warnings(action="ignore"):  # fewer distinct rows than clusters
        return KMeans(count, n_init=starts, random_state=0).fit_predict(X)


def cluster_counts(X: Matrix, rng: np.random.Generator, tick: Callable[[], None]) -> tuple[int, pd.DataFrame]:
    """The k with the best silhouette, if it clearly beats structureless data's; else 0."""
    from sklearn.metrics import pairwise_distances, silhouette_score

    sample, width = dense(X[rng.permutation(X.shape[0])[:1000]]), min(30, *X.shape)
    points = principal_scores(sample, width)
    counts = [count for count in (*range(2, 13), 15, 20, 25, 30, 40) if count <= max(len(points) // 5, 2)]

    def silhouettes(cloud: Array, starts: int) -> list[float]:
        distances, found = pairwise_distances(cloud), []
        for count in counts:
            tick()
            labels = k_means(cloud, count, starts)
            found.append(silhouette_score(distances, labels, metric="precomputed") if labels.any() else 0.0)
        return found

    # Uniform and skewed noise split more neatly than a Gaussian cloud, so they must be beaten as well.
    nulls = [
        _gaussian_like(points, rng),
        rng.random(points.shape) * points.std(axis=0),
        principal_scores(rng.permuted(sample, axis=0), width),
    ]
    chance = np.max([silhouettes(cloud, 2) for cloud in nulls], axis=0)
    table = pd.DataFrame(
        {"silhouette": silhouettes(points, 4), "structureless data's silhouette": chance}, counts
    )
    clear = table["silhouette"][table["silhouette"] > 1.15 * chance + 0.02 + 0.3 / len(points) ** 0.5]
    return (int(clear.idxmax()) if len(clear) else 0), table


def found_clusters(space: Array, on_step: OnStep) -> Array:
    """Each row's cluster from 0, the largest first; all -1 if the data show none."""
    count, _ = cluster_counts(space, np.random.default_rng(0), lambda: on_step(Step("Looking for clusters")))
    if not count:
        return np.full(len(space), -1)
    labels = k_means(space, count, 5)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


@dataclass(frozen=True)
class Separateness:
    leak: float
    """The share of neighbour ties that cross the group's edge, over the share that chance would give."""
    chance: Array
    """The least leak that a lasso of this size finds in each map of structureless data."""

    @property
    def real(self) -> bool:
        return bool(self.leak < MARGIN * self.chance.min())


def _leak(neighbours: Array, inside: Array) -> float:
    return float(np.mean(inside[neighbours] != inside[:, None]) / (2 * inside.mean() * (1 - inside.mean())))


def _neighbours(X: Array, k: int) -> Array:
    graph = nearest_neighbours(X.astype(np.float32), k)
    return graph.order[graph.indices][np.argsort(graph.order)]


def separateness(space: Array, chosen: Array, on_step: OnStep) -> Separateness:
    """How cleanly the chosen rows part from the rest, beside the best that lassos find in noise."""
    rng = np.random.default_rng(0)
    chosen = chosen if chosen.mean() <= 0.5 else ~chosen
    # Thin large data, but keep a small group large enough to judge, together with the rows around it.
    thinned = rng.permutation(len(space))[: max(CONTEXT_ROWS, int(60 / chosen.mean()))]
    reach = np.linalg.norm(space[thinned] - space[chosen].mean(axis=0), axis=1)
    rows = thinned[np.argsort(np.where(chosen[thinned], -1, reach), kind="stable")[:CONTEXT_ROWS]]
    X, inside = space[rows], chosen[rows]
    size, k = int(inside.sum()), min(NEIGHBOURS, int(inside.sum()) // 2)
    params = tsne.METHOD.resolve({"steps": 300}, Shape(*X.shape))
    chance = []
    for seed in range(NULL_MAPS):
        on_step(Step("Lassoing structureless data", seed / NULL_MAPS))
        cloud = _gaussian_like(X, rng)
        ties, leaks = _neighbours(cloud, k), []
        for picture in (
            tsne.fit(cloud, params, seed=seed, on_step=lambda step: None, stage=no_stage).scores,
            cloud[:, :2],
        ):
            for members in cKDTree(picture).query(picture[rng.permutation(len(X))[:60]], size)[1]:
                leaks.append(_leak(ties, np.isin(np.arange(len(X)), members)))
        chance.append(min(leaks))
    return Separateness(_leak(_neighbours(X, k), inside), np.array(chance))


def cohesion(picture: Array, chosen: Array) -> float:
    """The share of the chosen rows' nearest in a picture that are chosen too, above what chance gives."""
    members = np.flatnonzero(chosen)
    members = members[:: len(members) // 2000 + 1]
    near = cKDTree(picture).query(picture[members], min(NEIGHBOURS, chosen.sum() // 2) + 1)[1][:, 1:]
    return float((chosen[near].mean() - chosen.mean()) / (1 - chosen.mean()))
