import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.decomposition import KernelPCA

import eigenlens as el
from eigenlens.analysis.factorisations import sparsity
from eigenlens.data.examples import EXAMPLES
from eigenlens.methods import kpca

rng = np.random.default_rng(0)


def test_vq_codes_have_one_1_and_prototypes_are_their_rows_means():
    groups = np.repeat([0, 1, 2], [20, 50, 30])
    X = 8 * np.eye(3, 5)[groups] + rng.standard_normal((100, 5))
    result = el.fit(X, "vq", rank=3)
    assert result.scores.tolist() == np.eye(3)[np.array([2, 0, 1])[groups]].tolist()
    np.testing.assert_allclose(result.components, [X[groups == group].mean(axis=0) for group in (1, 2, 0)])
    np.testing.assert_allclose(
        result.reconstruct(), result.components[cdist(X, result.components).argmin(axis=1)]
    )


def test_vq_never_has_more_prototypes_than_distinct_rows():
    result = el.fit(np.repeat(np.eye(3), 5, axis=0), "vq", rank=8)
    assert result.rank == 3 and "lowered to 3" in result.notes[-1]


def test_ica_unmixes_planted_sources():
    time = np.linspace(0, 60, 3000)
    sources = np.column_stack([np.sin(2 * time), np.sign(np.sin(3.1 * time)), rng.laplace(size=3000)])
    X = sources @ rng.standard_normal((3, 8)) + 5
    result = el.fit(X, "ica", rank=3)
    agreement = np.abs(np.corrcoef(result.scores.T, sources.T)[:3, 3:])
    assert agreement[linear_sum_assignment(-agreement)].min() > 0.99
    np.testing.assert_allclose(np.cov(result.scores.T), np.eye(3), atol=1e-9)
    np.testing.assert_allclose(result.reconstruct(), X, atol=1e-9)
    assert (np.diff(result.shares) < 0).all() and result.shares.sum() == pytest.approx(1)


def test_on_faces_vq_gives_wholes_pca_signed_patterns_and_nmf_parts():
    faces = EXAMPLES["faces"].load()
    vq, pca, nmf = (el.fit(faces, method, rank=25) for method in ("vq", "pca", "nmf"))
    assert sparsity(vq.components) < 0.02 and sparsity(vq.scores) == 24 / 25
    assert (pca.components < 0).mean() > 0.4 and sparsity(pca.components) < 0.1
    assert sparsity(nmf.components) > 5 * sparsity(pca.components)


@pytest.mark.parametrize("kernel", ["rbf", "polynomial"])
def test_kernel_pca_matches_scikit_learn(kernel):
    X = rng.standard_normal((400, 4)) * [3, 2, 1, 1] + 7
    result = el.fit(X, "kpca", rank=3, kernel=kernel, degree=3)
    gamma = 1 / result.details["unit"].item() ** 2 / (2 if kernel == "rbf" else 1)
    theirs = KernelPCA(3, kernel="rbf" if kernel == "rbf" else "poly", gamma=gamma, degree=3).fit_transform(
        X - X.mean(axis=0)
    )
    np.testing.assert_allclose(
        result.scores, theirs * np.sign(np.sum(theirs * result.scores, axis=0)), atol=1e-7
    )


def parted_by_a_line(points, sides):
    angles = np.linspace(0, 2 * np.pi, 360)
    along = points @ [np.cos(angles), np.sin(angles)]
    return (along[sides == 0].max(axis=0) < along[sides == 1].min(axis=0)).any()


@pytest.mark.parametrize("rows", [400, 5000])
def test_kernel_pca_parts_two_rings_that_pca_cannot(rows):
    X, ring = make_circles(rows, factor=0.3, noise=0.04, random_state=0)
    result = el.fit(X, "kpca")
    assert parted_by_a_line(result.scores, ring)
    assert not parted_by_a_line(el.fit(X, "pca").scores, ring)
    assert any("1,000 of 5,000" in note for note in result.notes) == (rows == 5000)


def test_landmarks_come_close_to_the_exact_answer(monkeypatch):
    X = rng.standard_normal((1500, 3)) * [3, 1.5, 0.5]
    exact = el.fit(X, "kpca")
    monkeypatch.setattr(kpca, "EXACT_ROWS", 0)
    near = el.fit(X, "kpca")
    np.testing.assert_allclose(
        near.scores, exact.scores * np.sign(np.sum(near.scores * exact.scores, axis=0)), atol=0.01
    )
    np.testing.assert_allclose(near.transform(X[:5]), near.scores[:5], atol=1e-9)
