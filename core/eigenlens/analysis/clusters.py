"""Whether the rows fall into clusters, and into how many."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.methods.method import OnStep, Stage, Step
from eigenlens.methods.stages import search_space
from eigenlens.numerics.parallel import library_threads
from eigenlens.numerics.svd import principal_scores


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: Array
    """Each prepared row's cluster from 0, the largest first; all -1 if the data show none."""
    count: int
    sentence: str


def gaussian_like(X: Array, rng: np.random.Generator) -> Array:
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
        gaussian_like(points, rng),
        rng.random(points.shape) * points.std(axis=0),
        principal_scores(rng.permuted(sample, axis=0), width),
    ]
    chance = np.max([silhouettes(cloud, 2) for cloud in nulls], axis=0)
    table = pd.DataFrame(
        {"silhouette": silhouettes(points, 4), "structureless data's silhouette": chance}, counts
    )
    clear = table["silhouette"][table["silhouette"] > 1.15 * chance + 0.02 + 0.3 / len(points) ** 0.5]
    return (int(clear.idxmax()) if len(clear) else 0), table


def found_clusters(dataset: Dataset, prepared: Prepared, stage: Stage, on_step: OnStep) -> Clusters:
    space = search_space(prepared.values, dataset.metric, stage)[0]
    count, _ = cluster_counts(space, np.random.default_rng(0), lambda: on_step(Step("Looking for clusters")))
    if not count:
        sentence = "The data show no more clusters than structureless data would."
        return Clusters(np.full(len(space), -1), 0, sentence)
    labels = k_means(space, count, 5)
    by_size = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    return Clusters(by_size, count, f"The data fall into about {count} clusters.")
