import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from scipy.stats import entropy

from eigenlens.numerics import neighbours
from eigenlens.numerics.affinities import gaussian_affinities, joint_probabilities


def in_original_numbering(graph):
    return graph.order[graph.indices][np.argsort(graph.order)]


def recall(found, X):
    true = cKDTree(X).query(X, found.shape[1] + 1)[1][:, 1:]
    return (found[:, :, None] == true[:, None, :]).sum() / true.size


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(2, 1500), st.integers(1, 120), st.sampled_from([2, 50, 10**6]), st.integers(0, 99))
def test_smallest_is_a_stable_sort(width, k, distinct, seed):
    rng = np.random.default_rng(seed)
    values = (rng.integers(distinct, size=(3, width)) - distinct / 2 + 0.25).astype(np.float32)
    skipped, k = rng.integers(width, size=3), min(k, width - 1)
    expected = [
        [j for j in np.argsort(row, kind="stable") if j != skip][:k]
        for row, skip in zip(values, skipped, strict=True)
    ]
    assert neighbours.smallest(values, skipped, k).tolist() == expected


def test_search_is_exact_even_for_a_cluster_far_from_the_rest():
    X = np.random.default_rng(0).standard_normal((1500, 6)).astype(np.float32)
    X[:700] += 3000
    graph = neighbours.nearest_neighbours(X, 10)
    assert recall(in_original_numbering(graph), X) > 0.999
    true = cKDTree(X).query(X[graph.order], 11)[0][:, 1:]
    np.testing.assert_allclose(np.sqrt(graph.squared_distances), true, rtol=1e-3)


@pytest.mark.parametrize("columns", [3, 12])
def test_large_data_reaches_the_recall_that_it_reports(columns):
    X = np.random.default_rng(1).standard_normal((13_000, columns)).astype(np.float32)
    wide, narrow = neighbours.nearest_neighbours(X, 30), neighbours.nearest_neighbours(X, 8)
    reached = recall(in_original_numbering(wide), X)
    assert reached > 0.98
    assert wide.recall == pytest.approx(reached, abs=0.01)
    np.testing.assert_array_equal(wide.indices[:, :8], narrow.indices)


def test_equal_rows_are_not_their_own_neighbours():
    graph = neighbours.nearest_neighbours(np.repeat(np.eye(2, dtype=np.float32), 400, axis=0), 20)
    assert not (graph.indices == np.arange(800)[:, None]).any()
    assert not graph.squared_distances.any()


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize("perplexity", [2, 12.5, 30])
def test_each_row_gets_the_gaussian_with_the_asked_perplexity(scale, perplexity):
    squares = (scale * np.sort(np.random.default_rng(2).gamma(3, size=(50, 90)))).astype(np.float32)
    found = gaussian_affinities(squares, perplexity)
    np.testing.assert_allclose(2 ** entropy(found.probabilities, base=2, axis=1), perplexity, rtol=1e-3)
    np.testing.assert_allclose(found.entropies, np.log2(perplexity), atol=1e-3)
    gaussian = np.exp(-(squares - squares[:, :1]) / (2 * found.widths[:, None] ** 2))
    np.testing.assert_allclose(found.probabilities, gaussian / gaussian.sum(axis=1, keepdims=True), atol=1e-5)


def test_joint_probabilities_are_symmetric_and_sum_to_one():
    graph = neighbours.nearest_neighbours(np.random.default_rng(3).random((80, 4), np.float32), 15)
    P = joint_probabilities(graph.indices, gaussian_affinities(graph.squared_distances, 5).probabilities)
    assert (P != P.T).nnz == 0
    assert P.sum() == pytest.approx(1)
