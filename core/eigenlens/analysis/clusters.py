"""Whether the rows fall into clusters, and into how many. VQ's advice is this same answer."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from eigenlens.analysis.null import structureless
from eigenlens.analysis.repeats import FEWEST_DISTINCT
from eigenlens.analysis.sample import as_cloud, comparable_rows, screened
from eigenlens.analysis.separation import (
    FEWEST_MEMBERS,
    neighbour_ties,
    normalised_cut,
    separation,
    squared_distances,
)
from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.methods.method import OnStep, Step
from eigenlens.numerics.rows import column_means, project, unit_rows
from eigenlens.numerics.svd import principal_scores

MOST_ROWS, COMPONENTS = 1000, 30
EVERY_COUNT = 12
COUNTS = (*range(2, EVERY_COUNT + 1), 15, 20, 25, 30, 40)
SPECK, SPECK_SHARE = 4, 0.01
"""Fewer rows than either are outliers, and no cluster."""
NULL_DRAWS = 3
LEAST_GAIN = 0.04
"""How far a silhouette must go from that of data without groups towards 1. Most noise stays under this."""
WEAK_GAIN, WEAK_MARGIN = 0.08, 1.0
"""Clusters that overlap are weak evidence if they gain this much, and one beats chance's clumps at all."""
CHANCE = "structureless data's silhouette"


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: Array
    """Each prepared row's cluster from 0, the largest first; all -1 if the data show none."""
    count: int
    sentence: str
    detail: str
    evidence: pd.DataFrame
    """By number of clusters: the silhouette, and that of data without groups."""
    weak: bool = False
    directions: int = 0
    """How many directions it takes to tell the clusters apart."""


def found_clusters(dataset: Dataset, prepared: Prepared, on_step: OnStep, seed: int = 0) -> Clusters:
    """K-means at the best silhouette that beats data without groups, if one of its clusters does too."""
    rng, total = np.random.default_rng(seed), len(prepared.rows)
    if prepared.matrix in ("correlation", "covariance"):
        sentence = (
            f"The rows of a {prepared.matrix} matrix are no observations, so clusters cannot be tested."
        )
        return Clusters(np.full(total, -1), 0, sentence, "", pd.DataFrame())
    sample = screened(prepared, rng.permutation(total)[:MOST_ROWS])
    rows, note = comparable_rows(prepared, sample.rows, dataset.metric, rng), sample.note(prepared)
    points, nobody = as_cloud(rows), np.full(total, -1)
    counts = [count for count in COUNTS if count <= len(points) // FEWEST_MEMBERS]
    if not counts or not points.any():
        return Clusters(
            nobody, 0, "There are too few rows that differ to look for clusters.", note, pd.DataFrame()
        )

    def tick() -> None:
        on_step(Step("Looking for clusters"))

    partitions, evidence = _silhouettes(points, counts, rng, tick)
    gains = _gains(evidence["silhouette"], evidence[CHANCE])
    none = Clusters(
        nobody, 0, "The data show no more clusters than structureless data would.", note, evidence
    )
    if not (gains >= LEAST_GAIN).any():
        return none
    count = int(evidence["silhouette"][gains >= max(LEAST_GAIN, gains.max() / 2)].idxmax())
    inside = _most_separate(points, partitions[count], rng)
    if inside is None:
        return none
    found = separation(points, inside, rng, tick)
    weak = bool(found.cut >= found.bound())
    if weak and (gains[count] < WEAK_GAIN or found.cut >= found.bound(WEAK_MARGIN)):
        return none
    labels = _all_rows(prepared, dataset.metric, rows, sample.rows, partitions[count])
    sentence = f"The data fall into about {count} clusters."
    if weak:
        sentence = f"There is weak evidence of about {count} clusters: they overlap, and none stands apart."
    if count > EVERY_COUNT:
        sentence += " With so many, the number is only rough."
    detail = f"{_why(evidence, count)} {note}".strip()
    return Clusters(labels, count, sentence, detail, evidence, weak, _directions(points, partitions[count]))


def k_means(X: Array, count: int, starts: int = 3) -> Array:
    from sklearn.cluster import KMeans

    # On so few rows, more threads only wait for one another: many times longer, if the cores are busy.
    with _libraries().limit(limits=1, user_api="openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # fewer distinct rows than clusters
        return KMeans(count, n_init=starts, random_state=0).fit_predict(X)


@cache
def _libraries() -> ThreadpoolController:
    """Knows those that are loaded at its first call."""
    return ThreadpoolController()


def _silhouettes(
    points: Array, counts: list[int], rng: np.random.Generator, tick: Callable[[], None]
) -> tuple[dict[int, Array], pd.DataFrame]:
    def partitioned(cloud: Array, counts: list[int], starts: int) -> tuple[dict[int, Array], pd.Series]:
        tick()
        cloud = cloud if cloud.shape[1] <= COMPONENTS else principal_scores(cloud, COMPONENTS)
        distances = _distances(cloud)
        found: dict[int, Array] = {}
        widths = pd.Series(0.0, counts)
        for asked in counts:
            labels = _without_specks(distances, k_means(cloud, asked, starts))
            count, width = int(labels.max()) + 1, _silhouette(distances, labels)
            if count in counts and width > widths[count]:
                found[count], widths[count] = labels, width
        return found, widths.where(widths > 0)

    partitions, own = partitioned(points, counts, 4)
    draws = []
    for draw in islice(structureless(points, rng), NULL_DRAWS):
        draws.append(partitioned(draw, counts, 2)[1])
        chance = pd.DataFrame(draws).mean().interpolate(limit_direction="both").fillna(own)
        counts = own.index[_gains(own, chance) >= LEAST_GAIN / 2].tolist()  # the others need no second look
        if not counts:
            break
    return partitions, pd.DataFrame({"silhouette": own, CHANCE: chance}).dropna()


def _distances(cloud: Array) -> Array:
    """Equal rows count as a usual step apart, or each pile of equal answers would be a perfect cluster."""
    distances = np.sqrt(squared_distances(cloud))
    equal = distances < 1e-6 * distances.max()
    distinct = equal.argmax(axis=1) == np.arange(len(cloud))
    if FEWEST_DISTINCT <= distinct.sum() < len(cloud):
        distances[equal] = np.quantile(np.where(equal, np.inf, distances)[distinct].min(axis=1), 0.25)
    np.fill_diagonal(distances, 0)
    return distances


def _without_specks(distances: Array, labels: Array) -> Array:
    """K-means spends centres on a few outlying rows. Those rows join the nearest cluster instead."""
    members = np.eye(labels.max() + 1)[labels]
    kept = members.sum(axis=0) >= max(SPECK, SPECK_SHARE * len(labels))
    nearest = np.argmin(distances @ members[:, kept] / members[:, kept].sum(axis=0), axis=1)
    return np.where(kept[labels], np.cumsum(kept)[labels] - 1, nearest)


def _silhouette(distances: Array, labels: Array) -> float:
    """Rousseeuw 1987; 0 for a single cluster."""
    members = np.eye(labels.max() + 1)[labels]
    sizes, own = members.sum(axis=0), members > 0
    if len(sizes) < 2:
        return 0.0
    totals = distances @ members
    within = totals[own] / (sizes[labels] - 1)
    between = np.where(own, np.inf, totals / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-300)
    return float(np.mean(widths))


def _gains(own: pd.Series, chance: pd.Series) -> pd.Series:
    return (own - chance) / (1 + LEAST_GAIN - chance)


def _most_separate(points: Array, labels: Array, rng: np.random.Generator) -> Array | None:
    """The cluster with the least cut, of those that are large enough to test."""
    sizes = np.bincount(labels)
    testable = np.flatnonzero((sizes >= FEWEST_MEMBERS) & (len(labels) - sizes >= FEWEST_MEMBERS))
    if not len(testable):
        return None
    ties = neighbour_ties(points, int(np.minimum(sizes, len(labels) - sizes)[testable].min()), rng)
    return labels == min(testable, key=lambda label: normalised_cut(ties, labels == label))


def _all_rows(prepared: Prepared, metric: str, rows: Matrix, positions: Array, labels: Array) -> Array:
    """Rows outside the sample join the nearest centre. Clusters are numbered by falling size."""
    X = unit_rows(prepared.values) if metric == "cosine" else prepared.values
    mean = column_means(rows)
    centres = np.array([column_means(rows[labels == label]) for label in np.unique(labels)]) - mean
    unit = np.abs(centres).max()
    along = dense(project(X, mean, centres / unit)[0])
    nearest = np.argmin(np.vecdot(centres / unit, centres) - 2 * along, axis=1)
    nearest[positions] = np.unique(labels, return_inverse=True)[1]
    return np.argsort(np.argsort(-np.bincount(nearest), kind="stable"))[nearest]


def _directions(points: Array, labels: Array) -> int:
    """Those along which the centres differ more than the rows of a cluster do."""
    centres = pd.DataFrame(points).groupby(labels).transform("mean").to_numpy()
    _, between, axes = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
    within = np.linalg.norm((points - centres) @ axes.T, axis=0)
    return max(int(np.sum(between > within + 1e-9 * between[0])), 1)


def _why(evidence: pd.DataFrame, count: int) -> str:
    own, chance = evidence.loc[count]
    text = f"The silhouette at {count} is {own:.2f}, against {chance:.2f} in data without groups."
    if (peak := evidence["silhouette"].idxmax()) != count:
        text += f" It is higher at {peak}, but there such data do nearly as well."
    return text
