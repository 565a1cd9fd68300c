"""Measures that put every method on one scale. Each compares a picture with the prepared data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from eigenlens.arrays import Array, Matrix
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import kernel, map_blocks
from eigenlens.numerics.rows import (
    block_rows,
    centred,
    column_means,
    dense,
    project,
    squared_lengths,
    unit_rows,
)

NEIGHBOURS = 10
ALL_ROWS_UP_TO, SAMPLED_ROWS = 2000, 1000


@dataclass(frozen=True)
class Quality:
    reconstruction_error: float
    """NaN for a method without components."""
    trustworthiness: float
    neighbours_kept: float
    distance_correlation: float
    queries: Array
    """The rows that the measures were taken on."""
    map_neighbours: Array
    """Each query's nearest rows in the picture."""


def assess(result: Result, picture: Array) -> Quality:
    """Score a picture of a result, in the data set's own metric so that all its results compare."""
    X = result.prepared.values
    n = len(picture)
    k = min(NEIGHBOURS, (n - 1) // 2)
    queries = (
        np.arange(n)
        if n <= ALL_ROWS_UP_TO
        else np.sort(np.random.default_rng(0).choice(n, SAMPLED_ROWS, False))
    )
    if k == 0:
        return Quality(reconstruction_error(result), np.nan, np.nan, np.nan, queries, np.empty((n, 0), int))
    space = comparable(X, result.dataset.metric)
    neighbours = map_neighbours(picture, queries, k)
    ranks = true_ranks(space, queries, neighbours)
    worst = len(queries) * k * (2 * n - 3 * k - 1) / 2
    return Quality(
        reconstruction_error=reconstruction_error(result),
        trustworthiness=1 - np.maximum(ranks - k, 0).sum() / worst,
        neighbours_kept=float(np.mean(ranks <= k)),
        distance_correlation=_correlation(pair_distances(space[queries]), pdist(picture[queries])),
        queries=queries,
        map_neighbours=neighbours,
    )


def comparable(X: Matrix, metric: str) -> Matrix:
    """Rows whose Euclidean distances order as the metric does, and do not cancel in a matrix product."""
    X = unit_rows(X) if metric == "cosine" else X
    if isinstance(X, csr_array):
        return X
    return centred(X, column_means(X), np.float64 if X.size <= 1_000_000 else np.float32)


def nearest_rows(X: Matrix, row: int, metric: str) -> tuple[Array, Array]:
    """A row's nearest rows and their distances: Euclidean, or 1 less the cosine."""
    X = unit_rows(X) if metric == "cosine" else X
    squares = project(X, dense(X[[row]])[0].astype(np.float64), np.empty((0, X.shape[1])))[1]
    squares[row] = np.inf
    nearest = np.argsort(squares, kind="stable")[: min(NEIGHBOURS, len(squares) - 1)]
    return nearest, squares[nearest] / 2 if metric == "cosine" else np.sqrt(squares[nearest])


def map_neighbours(picture: Array, queries: Array, k: int) -> Array:
    found = cKDTree(picture, balanced_tree=False, compact_nodes=False).query(picture[queries], k + 1)[1]
    others_first = np.argsort(found == queries[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, others_first[:, :k], axis=1)


def true_ranks(space: Matrix, queries: Array, others: Array) -> Array:
    """Where each of `others` stands among its query's neighbours in the data; 1 is the nearest."""
    halves = (squared_lengths(space) / 2).astype(space.dtype)
    columns = csr_array(space.T) if isinstance(space, csr_array) else space.T

    def rank(part: slice) -> Array:
        return _count_nearer(dense(space[queries[part]] @ columns), halves, queries[part], others[part])

    return np.vstack(map_blocks(rank, len(queries), int(np.clip(8e6 // len(halves), 16, 250))))


@kernel
def _count_nearer(products: Array, halves: Array, queries: Array, others: Array) -> Array:
    ranks = np.ones(others.shape, np.int64)
    for i in range(len(others)):
        row = products[i]
        for j in range(len(row)):
            row[j] = halves[j] - row[j]
        row[queries[i]] = 1e37
        for start in range(0, len(row), 4096):
            piece = row[start : start + 4096]
            for slot in range(others.shape[1]):
                bound, nearer = row[others[i, slot]], np.int32(0)
                for j in range(len(piece)):
                    nearer = np.int32(nearer + np.int32(piece[j] < bound))
                ranks[i, slot] += nearer
    return ranks


def pair_distances(rows: Matrix) -> Array:
    """All distances between rows, in the order of `scipy.spatial.distance.pdist`."""
    products = dense(rows @ rows.T)
    lengths = np.diag(products)
    squares = lengths[:, None] + lengths - 2 * products
    return np.sqrt(np.maximum(squares[~np.tri(len(lengths), dtype=bool)], 0))


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


def reconstruction_error(result: Result) -> float:
    """|X - X̂|² over |X - mean|²: the share of the prepared data's variance that the model misses."""
    if result.components is None:
        return np.nan
    X, W, H = result.prepared.values, result.scores, result.components
    mean = column_means(X)
    offset = -mean if result.offset is None else result.offset - mean
    W, H = np.column_stack([W, np.ones(len(W))]), np.vstack([H, offset])
    if isinstance(X, csr_array):
        total = squared_lengths(X).sum() - X.shape[0] * mean @ mean
        overlap = np.sum(W * (X @ H.T - H @ mean))
        return float(max(total - 2 * overlap + np.sum((W.T @ W) * (H @ H.T)), 0) / total)

    def squares(rows: slice) -> Array:
        block = centred(X[rows], mean, np.float64)
        total = np.vdot(block, block)
        block -= W[rows] @ H
        return np.array([np.vdot(block, block), total])

    missed, total = np.sum(map_blocks(squares, len(X), max(block_rows(X) // 4, 16)), axis=0)
    return float(missed / total)


def label_agreement(quality: Quality, labels: pd.Series | None) -> float:
    """The share of a row's neighbours in the picture that have its label. Unlabelled rows do not count."""
    if labels is None:
        return np.nan
    codes = pd.factorize(labels)[0]
    own, around = codes[quality.queries, None], codes[quality.map_neighbours]
    known = (own >= 0) & (around >= 0)
    return float(np.mean((own == around)[known])) if known.any() else np.nan
