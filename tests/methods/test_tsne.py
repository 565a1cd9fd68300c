import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

import eigenlens as el
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.numerics import repulsion

rng = np.random.default_rng(0)


@pytest.mark.parametrize("exact_rows", [10_000, 0])
def test_digits_are_trustworthy_with_exact_and_grid_forces(monkeypatch, exact_rows):
    monkeypatch.setattr(repulsion, "EXACT_ROWS", exact_rows)
    X = load_digits().data
    result = el.fit(X, "tsne")
    assert trustworthiness(X, result.scores, n_neighbors=10) >= 0.99
    assert result.converged


def test_reports_a_divergence_as_low_as_scikit_learns():
    X = load_digits().data[:500]
    theirs = TSNE(random_state=0).fit(X).kl_divergence_
    assert 0.85 * theirs < el.fit(X, "tsne").objective < 1.02 * theirs


def test_twenty_rows_adapt_the_default_and_refuse_an_explicit_thirty():
    X = rng.standard_normal((20, 4))
    assert el.fit(X, "tsne").params.perplexity == 6
    assert METHODS["tsne"].settings["perplexity"].stops(Shape(20, 4))[-1] == 6
    with pytest.raises(el.InputError, match=r"Perplexity 30 .* 20 rows.* Use 6 or less"):
        el.fit(X, "tsne", perplexity=30)


@pytest.mark.parametrize("rows", [4, 50, 400])
def test_noise_gives_a_spread_out_map(rows):
    Y = el.fit(rng.standard_normal((rows, 30)), "tsne").scores
    assert np.median(pdist(Y)) > 1
    assert rows == 4 or np.linalg.cond(Y) < 3


def test_cosine_ignores_the_length_of_rows():
    directions = np.repeat(np.eye(3, 8), 50, axis=0) + 0.1 * rng.standard_normal((150, 8))
    X = directions * np.exp(2 * rng.standard_normal((150, 1)))
    listed = el.fit(X, "tsne", metric="cosine").details["neighbours"]
    np.testing.assert_array_equal(listed[:, :5], cdist(X, X, "cosine").argsort(axis=1)[:, 1:6])


def test_listed_neighbours_follow_the_stated_gaussian_in_the_datas_units():
    X = 40 * rng.standard_normal((700, 5))
    result = el.fit(X, "tsne", perplexity=8)
    squares = np.take_along_axis(cdist(X, X, "sqeuclidean"), result.details["neighbours"], axis=1)
    odds = np.exp(-(squares - squares[:, :1]) / (2 * result.tables["widths"][["width"]].to_numpy() ** 2))
    listed = result.details["probabilities"]
    np.testing.assert_allclose(listed / listed[:, :1], odds, atol=1e-3)
    np.testing.assert_allclose(result.tables["widths"]["entropy"], 3, atol=1e-3)


def test_wide_data_is_reduced_first_and_says_so():
    X = np.repeat(rng.standard_normal((4, 900)), 60, axis=0) + rng.standard_normal((240, 900))
    result = el.fit(X, "tsne")
    assert "Reduced 900 columns to 100" in result.notes[0]
    nearest = cdist(result.scores, result.scores).argsort(axis=1)[:, 1]
    assert (nearest // 60 == np.arange(240) // 60).all()


def test_crowds_of_equal_rows_stay_finite_and_apart():
    Y = el.fit(np.repeat(np.eye(3), 1000, axis=0), "tsne").scores
    assert np.isfinite(Y).all()
    assert len(np.unique(Y, axis=0)) == 3
    assert (cdist(Y[::50], Y).argsort(axis=1)[:, 1] // 1000 == np.arange(60) // 20).all()


def test_the_seed_changes_the_map():
    X = rng.standard_normal((100, 5))
    assert not np.allclose(el.fit(X, "tsne").scores, el.fit(X, "tsne", seed=1).scores)
