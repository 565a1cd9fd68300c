"""Measures that put every method on one scale. Each compares a picture with the prepared data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import kernel, map_blocks, run_all, stream_blocks
from eigenlens.numerics.rows import (
    block_rows,
    centred,
    column_means,
    pair_distances,
    squared_lengths,
    unit_rows,
)

NEIGHBOURS = 10
ALL_ROWS_UP_TO = 2000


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
    pairs: Array
    """For a Shepard diagram: some pairs' distances in the data and in the picture."""

    @property
    def sentence(self) -> str:
        """Empty where there are too few rows to measure."""
        if not np.isfinite(self.neighbours_kept):
            return ""
        kept = f"This picture keeps {self.neighbours_kept:.0%} of each row's nearest neighbours"
        if not np.isfinite(self.distance_correlation):
            return f"{kept}."
        return f"{kept}, and its distances correlate {self.distance_correlation:.2f} with the true ones."


def assess(pictured: Sequence[tuple[Result, Array]]) -> list[Quality]:
    """Score pictures of results, in each data set's own metric so that all its results compare.

    Results of the same prepared values share one pass over them.
    """
    first = pictured[0][0]
    if not all(_same_data(first, result) for result, _ in pictured[1:]):
        return [quality for each in pictured for quality in assess([each])]
    X = first.prepared.values
    n = X.shape[0]
    k = min(NEIGHBOURS, (n - 1) // 2)
    queries = np.sort(np.random.default_rng(0).choice(n, query_count(X), replace=False))
    errors = [reconstruction_error(result) for result, _ in pictured]
    if k == 0:
        return [
            Quality(error, np.nan, np.nan, np.nan, queries, np.empty((n, 0), int), np.empty((0, 2)))
            for error in errors
        ]
    space = unit_rows(X) if first.dataset.metric == "cosine" else X
    drawn = run_all([partial(map_neighbours, picture, queries, k) for _, picture in pictured])
    ranks = np.hsplit(true_ranks(space, queries, np.hstack(drawn)), len(drawn))
    distances = pair_distances(space[queries])
    drawn_apart = [pdist(picture[queries]) for _, picture in pictured]
    some = np.random.default_rng(0).choice(len(distances), min(len(distances), 2000), replace=False)
    worst = len(queries) * k * (2 * n - 3 * k - 1) / 2
    return [
        Quality(
            reconstruction_error=error,
            trustworthiness=1 - np.maximum(places - k, 0).sum() / worst,
            neighbours_kept=float(np.mean(places <= k)),
            distance_correlation=_correlation(distances, apart),
            queries=queries,
            map_neighbours=neighbours,
            pairs=np.column_stack([distances[some], apart[some]]),
        )
        for apart, error, places, neighbours in zip(drawn_apart, errors, ranks, drawn, strict=True)
    ]


def query_count(X: Matrix) -> int:
    """Every row of small data; else a sample, whose standard error is about 0.01 at most."""
    return X.shape[0] if X.shape[0] <= ALL_ROWS_UP_TO else 1000 if X.size <= 20_000_000 else 500


def _same_data(first: Result, second: Result) -> bool:
    A, B = first.prepared.values, second.prepared.values
    if (type(A), A.shape, A.dtype, first.dataset.metric) != (
        type(B),
        B.shape,
        B.dtype,
        second.dataset.metric,
    ):
        return False
    if isinstance(A, csr_array):
        return (A != B).nnz == 0
    return A.__array_interface__ == B.__array_interface__ or np.array_equal(A, B)


def map_neighbours(picture: Array, queries: Array, k: int) -> Array:
    found = cKDTree(picture, balanced_tree=False, compact_nodes=False).query(picture[queries], k + 1)[1]
    others_first = np.argsort(found == queries[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, others_first[:, :k], axis=1)


def true_ranks(space: Matrix, queries: Array, others: Array) -> Array:
    """Where each of `others` stands among its query's neighbours in the data; 1 is the nearest.

    Rows compare by ½|x|² - q·x, measured from a median, which one huge row cannot drag away from the
    others. Rows that tie within rounding share a rank.
    """
    some = dense(space[queries[:: len(queries) // 100 + 1]])
    origin = np.median(some, axis=0).astype(np.float64)
    dtype = space.dtype if space.size > 1_000_000 and _squares_safely(space) else np.dtype(np.float64)

    def rows(which: slice | Array) -> Matrix:
        return (
            space[which].astype(dtype)
            if isinstance(space, csr_array)
            else centred(space[which], origin, dtype)
        )

    probes = rows(queries)

    def bound(slot: int) -> Array:
        other = rows(others[:, slot])
        halves, products = squared_lengths(other) / 2, (other * probes).sum(axis=1)
        return halves - products - 32 * np.finfo(dtype).eps * (halves + np.abs(products))

    bounds = np.column_stack(run_all([partial(bound, slot) for slot in range(others.shape[1])])).astype(dtype)

    def count(part: slice) -> Array:
        block = rows(part)
        halves = (squared_lengths(block) / 2).astype(dtype)
        return _count_nearer(
            np.ascontiguousarray(dense(probes @ block.T)),
            halves,
            queries - part.start,
            bounds,
            np.finfo(dtype).max,
        )

    return sum(stream_blocks(count, space.shape[0], 2048), np.ones(others.shape, np.int64))


def _squares_safely(X: Matrix) -> bool:
    """Whether sums of squares stay well inside the range of X's own type."""
    values = cells(X)
    return bool(max(values.max(initial=0), -values.min(initial=0)) < np.finfo(X.dtype).max ** 0.4)


@kernel
def _count_nearer(products: Array, halves: Array, selves: Array, bounds: Array, never: float) -> Array:
    counts = np.empty(bounds.shape, np.int32)
    for i in range(len(bounds)):
        row = products[i]
        for j in range(len(row)):
            row[j] = halves[j] - row[j]
        if 0 <= selves[i] < len(row):
            row[selves[i]] = never
        for slot in range(bounds.shape[1]):
            bound, nearer = bounds[i, slot], np.int32(0)
            for j in range(len(row)):
                nearer = np.int32(nearer + np.int32(row[j] < bound))
            counts[i, slot] = nearer
    return counts


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


def reconstruction_error(result: Result) -> float:
    """|X - X̂|² over |X - mean|²: the share of the prepared data's variance that the model misses."""
    if result.components is None:
        return np.nan
    X, W, H = result.prepared.values, result.scores, result.model_basis
    mean = column_means(X)
    offset = -mean if result.offset is None else result.offset - mean
    W, H = np.column_stack([W, np.ones(len(W))]), np.vstack([H, offset])
    if isinstance(X, csr_array):
        total = squared_lengths(X).sum() - X.shape[0] * mean @ mean
        overlap = np.sum(W * (X @ H.T - H @ mean))
        return float(max(total - 2 * overlap + np.sum((W.T @ W) * (H @ H.T)), 0) / total)

    H = H.astype(X.dtype)

    def squares(rows: slice) -> Array:
        block = centred(X[rows], mean, X.dtype)
        total = squared_lengths(block).sum(dtype=np.float64)
        block -= W[rows].astype(X.dtype) @ H
        return np.array([squared_lengths(block).sum(dtype=np.float64), total])

    missed, total = np.sum(map_blocks(squares, len(X), max(block_rows(X) // 2, 16)), axis=0)
    return float(missed / total)


def label_agreement(quality: Quality, labels: pd.Series | None) -> float:
    """The share of a row's neighbours in the picture that have its label. Unlabelled rows do not count.

    NaN with a single label, with which every picture would agree.
    """
    if labels is None or labels.nunique() < 2:
        return np.nan
    codes = pd.factorize(labels)[0]
    own, around = codes[quality.queries, None], codes[quality.map_neighbours]
    known = (own >= 0) & (around >= 0)
    return float(np.mean((own == around)[known])) if known.any() else np.nan
