import numpy as np
import pytest
from scipy import sparse

from eigenlens.numerics import svd


def spectrum_matrix(rows, columns, decay=0.8, seed=0):
    rng = np.random.default_rng(seed)
    short = min(rows, columns)
    U, V = (np.linalg.qr(rng.standard_normal((side, short))).Q for side in (rows, columns))
    return (U * decay ** np.arange(short)) @ V.T + rng.standard_normal(columns)


@pytest.mark.parametrize("route", ["qr", "gram", "lanczos"])
@pytest.mark.parametrize("shape", [(3000, 40), (40, 3000)])
@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("as_sparse", [True, False])
def test_every_route_agrees_with_lapack(monkeypatch, route, shape, centre, as_sparse):
    X = sparse.random_array(shape, density=0.2, rng=1).toarray() * np.linspace(1, 3, shape[1])
    if route != "qr":
        monkeypatch.setattr(svd, "SMALL_WORK", 0)
    if route == "lanczos":
        monkeypatch.setattr(svd, "LONGEST_GRAM", 10)
        monkeypatch.setattr(svd, "LONGEST_SPARSE_GRAM", 10)
    found = svd.decompose(sparse.csr_array(X) if as_sparse else X, 5, centre=centre)

    centred = X - centre * X.mean(axis=0)
    _, values, axes = np.linalg.svd(centred, full_matrices=False)
    axes = axes[:5] * np.sign(axes[np.arange(5), np.abs(axes[:5]).argmax(axis=1)])[:, None]
    np.testing.assert_allclose(found.singular_values, values[:5], rtol=1e-9)
    np.testing.assert_allclose(found.axes, axes, atol=1e-6)
    np.testing.assert_allclose(found.column_squares, (centred**2).sum(axis=0), rtol=1e-9, atol=1e-12)


def test_the_gram_route_admits_what_it_cannot_resolve(monkeypatch):
    monkeypatch.setattr(svd, "SMALL_WORK", 0)
    X = spectrum_matrix(500, 12, decay=0.15)
    truth = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    quick, careful = (svd.decompose(X, 12, centre=True, careful=careful) for careful in (False, True))
    assert quick.blurred and len(quick.axes) < 12
    np.testing.assert_allclose(quick.singular_values, truth[: len(quick.axes)], rtol=1e-6)
    np.testing.assert_allclose(careful.singular_values, truth, rtol=1e-5)


def test_near_ties_take_their_sign_from_the_first_column():
    axes = np.array([[-0.70710678, 0.70710679], [0.70710678, -0.70710679]])
    assert svd.signs(axes).tolist() == [-1, 1]
