import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_wine
from sklearn.manifold import trustworthiness

import eigenlens as el
from eigenlens.analysis import measures as scores
from eigenlens.analysis.comparison import best_cells, which_method
from eigenlens.analysis.neighbours import nearest_rows


def nearest(X):
    return cdist(X, X).argsort(axis=1)[:, 1:11]


@pytest.mark.parametrize("method", ["pca", "nmf", "tsne"])
def test_each_measure_matches_its_definition(method):
    wine = load_wine(as_frame=True)
    result = el.fit(wine.data.assign(kind=wine.target.astype(str).radd("kind ")), method)
    X, Y, labels = (wine.data / wine.data.std()).to_numpy(), result.scores, wine.target.to_numpy()
    row = el.compare([result]).iloc[0]
    assert row["trustworthiness"] == pytest.approx(trustworthiness(X, Y, n_neighbors=10))
    assert row["neighbours_kept"] == pytest.approx(
        (nearest(X)[:, :, None] == nearest(Y)[:, None]).sum() / 1780
    )
    assert row["distance_correlation"] == pytest.approx(np.corrcoef(pdist(X), pdist(Y))[0, 1])
    assert row["label_agreement"] == pytest.approx((labels[nearest(Y)] == labels[:, None]).mean())
    if method == "tsne":
        assert np.isnan(row["reconstruction_error"])
    else:
        missed = ((wine.data - result.reconstruct()) / wine.data.std()) ** 2
        assert row["reconstruction_error"] == pytest.approx(missed.sum().sum() / (177 * 13))


def test_a_sample_of_queries_estimates_the_whole(monkeypatch):
    X = np.random.default_rng(0).standard_normal((4000, 6)) * [5, 4, 2, 1, 1, 1]
    result = el.fit(X[np.argsort(X[:, 0])], "pca")
    sampled = el.compare([result])
    monkeypatch.setattr(scores, "ALL_ROWS_UP_TO", 4000)
    pd.testing.assert_frame_equal(sampled, el.compare([result]), atol=0.01)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_rows_nearest_rows(form, metric):
    X = np.random.default_rng(1).standard_normal((200, 6)) + 2
    found = nearest_rows(form(X), 7, metric)
    true = cdist(X[[7]], X, metric)[0]
    assert found.rows.tolist() == true.argsort()[1:11].tolist()
    np.testing.assert_allclose(found.distances, true[found.rows])


def test_compare_refuses_what_it_cannot_score():
    with pytest.raises(el.InputError, match="list of results"):
        el.compare([])
    with pytest.raises(el.InputError, match="no column 'kind'"):
        el.compare([el.fit(np.eye(5), "pca")], label="kind")


def scored(**columns):
    usual = {
        "reconstruction_error": np.nan,
        "neighbours_kept": [0.3, 0.6],
        "distance_correlation": [0.9, 0.7],
    }
    return pd.DataFrame(usual | columns, ["A", "B"])


def test_best_needs_a_rival_that_it_beats_and_a_value_of_some_use():
    table = scored(
        reconstruction_error=[0.2, np.nan],
        held_out_error=[1.346, 2.0],
        trustworthiness=[0.9001, 0.9004],
        neighbours_kept=[0.0, 0.004],
    )
    best = best_cells(table)
    assert best.stack()[best.stack()].index.tolist() == [("A", "distance_correlation")]
    assert not best_cells(table[:1]).any(axis=None)
    assert which_method(table) == (
        "A keeps distances best (correlation 0.90), but rows that touch in it need not be alike: "
        "it keeps 0% of neighbours."
    )
    assert "rebuilds" not in which_method(scored(reconstruction_error=[1.08, 1.3]))
    tied = scored(neighbours_kept=0.5, distance_correlation=0.8)
    assert which_method(tied) == "No picture stands out at keeping neighbours or distances."


def test_agreement_with_one_label_or_a_random_one_is_never_best():
    wine = load_wine(as_frame=True).data.assign(coin=np.random.default_rng(0).choice(["x", "y"], 178))
    table = el.compare([el.fit(wine, method) for method in ("pca", "nmf")], label="coin")
    assert table["label_agreement"].nunique() == 2 and not best_cells(table)["label_agreement"].any()
    only = el.fit(wine, "pca", keep_labels={"coin": ["x"]})
    assert np.isnan(el.compare([only], label="coin")["label_agreement"].item())


def test_held_out_error_follows_the_reconstruction_error_as_sparsity_grows():
    rng = np.random.default_rng(0)
    X = rng.random((300, 4)) @ rng.random((4, 30)) ** 3 + 0.1 * rng.random((300, 30))
    table = el.compare([el.fit(X, "nmf", rank=4, sparsity=each) for each in (15, 30, 50)], held_out=True)
    assert table["reconstruction_error"].iloc[-1] > 1
    np.testing.assert_allclose(table["held_out_error"], table["reconstruction_error"], rtol=0.25)


@pytest.mark.parametrize("method", ["pca", "nmf", "svd", "ica", "fa"])
def test_held_out_error_turns_up_past_the_true_rank_while_training_error_falls(method):
    rng = np.random.default_rng(0)
    X = rng.random((400, 4)) @ rng.random((4, 30)) ** 3 + 0.1 * rng.random((400, 30))
    table = el.compare([el.fit(X, method, rank=rank) for rank in (2, 4, 18)], held_out=True)
    assert table["held_out_error"].argmin() == 1
    assert table["reconstruction_error"].is_monotonic_decreasing
    assert (table["held_out_error"] > 0.9 * table["reconstruction_error"]).all()
