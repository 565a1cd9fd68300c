import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_wine
from sklearn.manifold import trustworthiness

import eigenlens as el
from eigenlens.analysis import measures as scores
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
