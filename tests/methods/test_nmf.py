import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import kl_div
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import NMF

import eigenlens as el

both_losses = pytest.mark.parametrize("loss", ["frobenius", "kl"])


def loss_of(X, model, loss):
    return kl_div(X, model).sum() if loss == "kl" else ((X - model) ** 2).sum()


def planted(rows=200, columns=40, rank=4):
    """Each part has rows and columns of its own, which makes the factorisation unique."""
    rng = np.random.default_rng(0)
    W, H = (rng.random((side, rank)) * (rng.random((side, rank)) < 0.5) for side in (rows, columns))
    W[:rank], H[:rank] = np.eye(rank), np.eye(rank)
    return W, H.T


@both_losses
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(200, 40), (30, 600), (4000, 600)])
def test_recovers_planted_factors(loss, form, shape):
    W, H = planted(*shape)
    result = el.fit(form(W @ H), "nmf", rank=4, loss=loss)
    cosines = result.components @ (H / np.linalg.norm(H, axis=1, keepdims=True)).T
    assert cosines[linear_sum_assignment(-cosines)].min() > 0.999
    assert np.linalg.norm(result.reconstruct() - W @ H) < 2e-3 * np.linalg.norm(W @ H)


@both_losses
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("data", "rank"), [("digits", 2), ("digits", 10), ("digits", 25), ("wine", 3), ("wine", 6)]
)
def test_ends_no_higher_than_scikit_learn(loss, data, rank):
    X = load_digits().data if data == "digits" else load_wine().data / load_wine().data.std(axis=0)
    peer = NMF(
        rank, random_state=0, **({"solver": "mu", "beta_loss": "kullback-leibler"} if loss == "kl" else {})
    )
    theirs = loss_of(X, peer.fit_transform(X) @ peer.components_ + 1e-12, loss)
    result = el.fit(X, "nmf", rank=rank, loss=loss)
    ours = loss_of(X, result.reconstruct(), loss)
    assert ours <= 1.001 * theirs
    assert result.objective == pytest.approx(ours, rel=1e-4)
    assert (np.diff(result.history[:, 1]) <= 0).all()


@both_losses
def test_components_are_normalised_ordered_and_give_training_rows_their_scores(loss):
    X = load_digits().data[:400]
    result = el.fit(X, "nmf", rank=8, loss=loss)
    assert result.converged and result.scores.min() >= 0 and result.components.min() >= 0
    np.testing.assert_allclose(np.linalg.norm(result.components, axis=1), 1)
    assert (np.diff(np.linalg.norm(result.scores, axis=0)) <= 0).all()
    np.testing.assert_allclose(result.transform(X), result.scores, atol=1e-4)


@both_losses
def test_negative_columns_are_shifted_and_nothing_is_clipped(loss):
    W, H = planted()
    X = W @ H
    X[:, :2] -= 5
    result = el.fit(X, "nmf", rank=4, loss=loss)
    assert "2 columns have negative values and were shifted" in result.notes[-1]
    np.testing.assert_allclose(result.reconstruct(), X, atol=0.01)


def test_a_new_row_below_the_shift_is_scored_or_refused_but_not_clipped():
    W, H = planted()
    X, low = W @ H, (W @ H)[[50]] - 0.3
    squared = el.fit(X, "nmf", rank=4)
    assert not np.allclose(squared.transform(low), squared.transform(np.maximum(low, 0)))
    with pytest.raises(el.InputError, match="below zero"):
        el.fit(X, "nmf", rank=4, loss="kl").transform(low)


def test_float32_far_from_zero_still_finds_the_small_differences():
    W, H = planted(3000, 100)
    result = el.fit((W @ H + 300).astype(np.float32), "nmf", rank=5)
    assert el.compare([result])["reconstruction_error"].item() < 0.01


@both_losses
def test_sparse_data_is_never_made_dense(loss):
    X = sparse.random_array((6000, 8000), density=0.001, rng=0, format="csr")
    el.fit(X[:50], "nmf", loss=loss)  # compiling is not what is measured
    tracemalloc.start()
    result = el.fit(X, "nmf", rank=3, loss=loss)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.1 * 6000 * 8000 * 8
    assert result.scores.any(axis=0).all()


def test_components_that_no_row_uses_are_named():
    result = el.fit(np.repeat(np.eye(2, 5), 10, axis=0), "nmf", rank=5)
    unused = [
        name for name, used in zip(result.axis_names, result.scores.any(axis=0), strict=True) if not used
    ]
    assert unused and ", ".join(unused) in " ".join(result.notes)
    np.testing.assert_allclose(result.reconstruct(), np.repeat(np.eye(2, 5), 10, axis=0), atol=1e-4)
