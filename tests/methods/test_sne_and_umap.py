import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import rel_entr
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

import eigenlens as el
from eigenlens.methods import sne
from eigenlens.numerics.gaussian_sne import divergence

DIGITS = load_digits().data[:500]


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_objective_and_its_gradient_match_the_definition(symmetric, dimensions):
    rng = np.random.default_rng(0)
    axis = None if symmetric else 1
    P = rng.random((70, 70)) * (rng.random((70, 70)) < 0.3) * (1 - np.eye(70))
    P = P + symmetric * P.T
    P /= P.sum(axis=axis, keepdims=True)
    Y = rng.standard_normal((70, dimensions))

    def defined(flat):
        points = flat.reshape(Y.shape)
        Q = np.exp(-cdist(points, points, "sqeuclidean")) * (1 - np.eye(70))
        return rel_entr(P, Q / Q.sum(axis=axis, keepdims=True)).sum()

    value, gradient = divergence(csr_array(P), Y, symmetric=symmetric)
    assert value == pytest.approx(defined(Y))
    np.testing.assert_allclose(gradient.ravel(), approx_fprime(Y.ravel(), defined, 1e-7), atol=1e-5)


@pytest.mark.parametrize("variant", ["original", "symmetric"])
def test_sne_maps_digits_better_than_pca_and_more_crowded_than_tsne(variant):
    results = [el.fit(DIGITS, "pca"), el.fit(DIGITS, "sne", variant=variant), el.fit(DIGITS, "tsne")]
    assert el.compare(results)["neighbours_kept"].is_monotonic_increasing
    assert results[1].converged and (np.diff(results[1].history[:, 1]) <= 0).all()


def test_sne_takes_a_stated_seeded_sample_from_the_whole_file(monkeypatch):
    monkeypatch.setattr(sne, "MOST_ROWS", 150)
    result = el.fit(DIGITS, "sne")
    rows = result.row_ids.astype(int)
    assert "150 of 500 rows" in result.notes[0] and len(result.scores) == 150 and rows.max() > 450
    assert el.compare([result])["trustworthiness"].item() == pytest.approx(
        trustworthiness(DIGITS[rows], result.scores, n_neighbors=10), abs=1e-3
    )


@pytest.mark.parametrize("method", ["tsne", "sne"])
def test_a_third_dimension_lowers_the_divergence(method):
    flat, solid = (el.fit(DIGITS, method, dimensions=count) for count in (2, 3))
    assert solid.scores.shape == (500, 3) and solid.objective < flat.objective


def test_three_dimensions_have_a_stated_limit():
    with pytest.raises(el.InputError, match="at most 20,000"):
        el.fit(np.random.default_rng(0).random((20_001, 3)), "tsne", dimensions=3)


def test_umap_on_our_graph_is_as_good_as_umap_learn_alone():
    from umap import UMAP

    theirs = UMAP(random_state=0, n_jobs=1).fit_transform(DIGITS)
    ours = el.fit(DIGITS, "umap").scores
    assert trustworthiness(DIGITS, ours) > trustworthiness(DIGITS, theirs) - 0.005


def test_umap_learn_is_imported_only_when_used():
    code = "import sys, eigenlens.api; print(*{'umap', 'sklearn'} & set(sys.modules), end='')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""
