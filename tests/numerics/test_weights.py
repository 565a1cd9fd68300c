import numpy as np
import pytest
from scipy.optimize import minimize, nnls
from scipy.special import kl_div

from eigenlens.numerics.weights import least_squares_weights, poisson_weights

rng = np.random.default_rng(0)
H = rng.random((6, 25)) ** 3


@pytest.mark.parametrize("offset", [0, 100])
def test_least_squares_weights_match_scipy(offset):
    X = rng.standard_normal((40, 25)) + 1 + offset
    np.testing.assert_allclose(
        least_squares_weights(X, H + offset), [nnls((H + offset).T, x)[0] for x in X], atol=1e-5
    )


def test_repeated_and_dead_components_still_give_the_best_fit():
    X, twice = rng.random((20, 25)), np.vstack([H, H[:2], np.zeros(25)])
    np.testing.assert_allclose(
        least_squares_weights(X, twice) @ twice, least_squares_weights(X, H) @ H, atol=1e-8
    )


@pytest.mark.parametrize("rate", [0.1, 5])
def test_poisson_weights_are_as_good_as_a_general_optimiser(rate):
    X = rng.poisson(rate, (15, 25)).astype(float)
    for x, w in zip(X, poisson_weights(X, H), strict=True):
        best = minimize(
            lambda w, x=x: kl_div(x, w @ H).sum(), np.ones(6), bounds=[(1e-12, None)] * 6, tol=1e-13
        )
        assert w.min() >= 0
        assert kl_div(x, w @ H).sum() <= best.fun + 1e-7
