import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from scipy.special import rel_entr

from eigenlens.numerics.embedding import Objective
from eigenlens.numerics.repulsion import exact_tasks, grid_tasks


def divergence(P, Y):
    K = squareform(1 / (1 + pdist(Y.T, "sqeuclidean")))
    return rel_entr(P, K / K.sum()).sum()


@pytest.mark.parametrize("axes", [2, 3])
def test_divergence_and_gradient_match_the_definition_and_its_finite_differences(axes):
    rng = np.random.default_rng(0)
    P = squareform(rng.random(435) * (rng.random(435) < 0.3))
    P /= P.sum()
    Y = (3 * rng.standard_normal((axes, 30))).astype(np.float32)
    objective = Objective(csr_array(P.astype(np.float32)), axes)
    assert objective.evaluate(Y, divergence=True) == pytest.approx(divergence(P, Y), rel=1e-5)
    slopes = approx_fprime(Y.ravel().astype(float), lambda flat: divergence(P, flat.reshape(axes, -1)), 1e-7)
    gradient = 4 * (objective.pull - (objective.far + objective.near) / objective.normaliser)
    np.testing.assert_allclose(gradient.ravel(), slopes, atol=1e-6)


@pytest.mark.parametrize("spread", [1e-4, 0.3, 4, 40, 400])
@pytest.mark.parametrize("flatness", [1, 0.01])
def test_grid_forces_match_the_exact_ones(spread, flatness):
    rng = np.random.default_rng(1)
    centres = rng.standard_normal((2, 8))
    Y = spread * (centres[:, rng.integers(8, size=4000)] + 0.15 * rng.standard_normal((2, 4000)))
    Y = np.ascontiguousarray(Y * [[1], [flatness]], np.float32)
    far, near = np.full((2, 2, 4000), np.nan, np.float32)
    normaliser = sum(task() for task in exact_tasks(Y, far, near))
    exact = far + near
    far[:] = near[:] = np.nan
    assert sum(task() for task in grid_tasks(Y, far, near)) == pytest.approx(normaliser, rel=2e-3)
    assert np.linalg.norm(far + near - exact) < 0.01 * np.linalg.norm(exact)
