import numpy as np
import pandas as pd
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import eigenlens as el
from eigenlens.analysis.outliers import outliers
from eigenlens.analysis.placement import placement


@pytest.fixture
def two_kinds():
    """They differ most in m7 and m10."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(50 + rng.standard_normal((200, 12)), columns=[f"m{at}" for at in range(1, 13)])
    table.loc[100:, ["m7", "m10"]] += 30
    return table


def test_a_maps_odd_row_is_compared_with_its_neighbours_not_with_the_mean(two_kinds):
    two_kinds.loc[150, ["m1", "m2"]] += 8
    odd = el.odd_rows(el.fit(two_kinds, "tsne", scale="none", steps=250))
    assert odd.index[0] == "150" and set(odd["because of"].iloc[0].split(", ")) == {"m1 high", "m2 high"}


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_odd_rows_do_not_hide_one_another(two_kinds, method):
    two_kinds.loc[10:12, "m3"] = 999
    odd = el.odd_rows(el.fit(two_kinds, method, scale="standard")).head(3)
    assert set(odd.index) == {"10", "11", "12"} and set(odd["because of"]) == {"m3 high"}


def test_an_odd_row_stays_odd_however_often_it_is_repeated(two_kinds):
    two_kinds.loc[:19] = np.tile(two_kinds.loc[0].mask(two_kinds.columns == "m3", 70), (20, 1))
    assert outliers(el.fit(two_kinds, "tsne", scale="none", steps=250)).selected.tolist() == list(range(20))


@pytest.mark.parametrize("method", ["tsne", "pca", "vq"])
def test_repeats_make_no_ordinary_row_odd(method):
    answers = np.random.default_rng(0).binomial(1, 0.2, (300, 8))
    found = outliers(el.fit(answers, method))
    assert 1 <= found.table["times the usual"].iloc[0] < 3 and "No row reaches 3 times" in found.sentence


@pytest.mark.parametrize("extremes", ["limit", "keep"])
@pytest.mark.parametrize("huge", [1e12, -3.4e38])
def test_one_huge_row_is_named_and_leaves_the_measures_right(two_kinds, huge, extremes):
    two_kinds.loc[5] = huge
    result = el.fit(two_kinds, "pca", extremes=extremes)
    assert el.odd_rows(result).index[0] == "5"
    result = el.fit(two_kinds, "tsne", extremes=extremes, steps=250)
    odd = el.odd_rows(result)
    assert odd.index[0] == "5" and 1 < odd["times the usual"].iloc[1] < 3

    true, drawn = (
        cdist(X, X) + np.diag(np.full(200, np.inf)) for X in (result.prepared.values, result.scores)
    )
    ranks = np.take_along_axis(rankdata(true, "min", axis=1), drawn.argsort(axis=1)[:, :10], axis=1)
    expected = 1 - np.maximum(ranks - 10, 0).sum() / (200 * 10 * (2 * 200 - 31) / 2)
    assert el.compare([result])["trustworthiness"].item() == pytest.approx(expected, abs=0.006)


def test_a_filled_cell_is_never_the_cause(two_kinds):
    two_kinds.loc[150, ["m1", "m7"]] = [62, np.nan]
    odd = el.odd_rows(el.fit(two_kinds, "tsne", scale="none", missing="median", steps=250))
    assert odd.loc["150", "because of"] == "m1 high"


def test_a_large_map_finds_the_same_odd_rows_as_a_search_of_every_pair():
    X = np.random.default_rng(0).standard_t(5, (5000, 6))
    gaps = cKDTree(X).query(X, [6])[0][:, 0]
    odd = el.odd_rows(el.fit(X, "tsne", steps=250, perplexity=5))
    np.testing.assert_allclose(gaps[odd["position"]], np.sort(gaps)[:-51:-1])


def test_new_rows_under_vq_are_drawn_where_equal_fitted_rows_are(two_kinds):
    result = el.fit(two_kinds, "vq", rank=3)
    np.testing.assert_allclose(placement(result, result.dataset).picture, result.picture(), atol=1e-8)
