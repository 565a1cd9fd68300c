import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import eigenlens as el
from benchmarks import advice as benchmark
from benchmarks import planted, real_tables
from eigenlens.analysis.rank.findings import MOST_READABLE
from eigenlens.methods.settings import MOST_RANK


def test_planted_ranks_are_found():
    problems = [planted.low_rank(seed, parts=False) for seed in range(22)]
    assert sum(el.suggest_rank(X, "pca").rank == rank for X, rank in problems) >= 20
    problems = [planted.low_rank(seed, parts=True) for seed in range(11)]
    assert sum(abs(el.suggest_rank(X, "nmf").rank - rank) <= 1 for X, rank in problems) >= 10


def test_noise_of_every_kind_gets_no_rank_and_factors_get_theirs():
    kinds = [planted.Kind(kind.cells, kind.rows[:1], kind.columns) for kind in planted.KINDS.values()]
    advised = [
        el.suggest_rank(planted.noise(kind, seed), method).rank
        for kind in kinds
        for seed, method in enumerate(("pca", "nmf"))
    ]
    assert np.count_nonzero(advised) <= 1
    problems = [planted.factors(kind, seed) for kind in kinds for seed in range(2)]
    advised = [el.suggest_rank(table).rank for table, _ in problems]
    assert all(advised) and np.sum(np.equal(advised, [rank for _, rank in problems])) >= 18


def test_parallel_analysis_of_bfi_gives_rs_six_factors_and_five_components_every_time():
    answers = real_tables.bfi().dropna()
    factors, again = (el.suggest_rank(answers, "fa") for _ in range(2))
    components = el.suggest_rank(answers, "pca", scale="standard")
    assert (factors.rank, factors.criteria["parallel analysis"]) == (6, 6)
    assert components.criteria["parallel analysis"] == 5
    assert "The criteria differ" in factors.sentence
    pd.testing.assert_frame_equal(factors.evidence, again.evidence)


@pytest.mark.parametrize("method", ["pca", "fa", "nmf"])
def test_bfi_with_its_gaps_is_read_as_five_or_six(method):
    assert el.suggest_rank(real_tables.bfi(), method).rank in (5, 6)


@pytest.mark.parametrize("method", ["pca", "nmf"])
def test_real_images_lead_with_few_components_and_name_the_many_that_predict(method):
    advice = el.suggest_rank(load_digits().data, method)
    assert 2 <= advice.rank <= MOST_READABLE < advice.predictive_rank
    assert advice.sentence.startswith(f"Read {advice.rank}:") and advice.mark == f"{advice.rank} advised"
    assert f"use {advice.predictive_rank}." in advice.sentence


def test_a_few_strong_topics_lead_over_many_faint_ones():
    rng = np.random.default_rng(0)
    faint = 0.08 * 0.93 ** np.arange(40) * rng.exponential(size=(600, 40))
    weights = np.hstack([np.eye(4)[rng.integers(4, size=600)], faint])
    counts = rng.poisson(900 * weights @ rng.dirichlet(np.full(120, 0.15), 44))
    advice = el.suggest_rank(counts, "nmf")
    assert 4 <= advice.rank <= 8 and advice.predictive_rank >= 12


def test_settings_change_the_advice_and_bad_ones_are_refused():
    rng = np.random.default_rng(0)
    counts = rng.poisson(200 * rng.dirichlet(np.full(3, 0.3), 150) @ rng.dirichlet(np.full(30, 0.3), 3))
    plain, poisson, sparse = (
        el.suggest_rank(counts, "nmf", **each) for each in ({}, {"loss": "kl"}, {"sparsity": 40})
    )
    assert plain.rank == poisson.rank == 3
    errors = [each.evidence.loc[3, "held-out error"] for each in (poisson, plain, sparse)]
    assert errors[0] != errors[1] and errors[2] > 2 * errors[1]
    for settings, message in [
        ({"loss": "huber"}, "loss is 'huber'"),
        ({"rank": 3}, "chooses the rank itself"),
        ({"loss": "kl", "sparsity": 10}, "squared error only"),
    ]:
        with pytest.raises(el.InputError, match=message):
            el.suggest_rank(counts, "nmf", **settings)


def test_polychoric_advice_rests_on_the_larger_polychoric_eigenvalues():
    answers, rank = planted.factors(planted.Kind(planted.KINDS["yes/no"].cells, (400,), (8,)), 1)
    answers = answers.mask(np.random.default_rng(0).random(answers.shape) < 0.1)
    pearson, polychoric = (
        el.suggest_rank(answers, "fa", correlation=each) for each in ("pearson", "polychoric")
    )
    assert polychoric.rank == rank
    assert polychoric.evidence.loc[1, "eigenvalue"] > 1.2 * pearson.evidence.loc[1, "eigenvalue"]
    with pytest.raises(el.InputError, match="different answers"):
        el.suggest_rank(planted.factors(planted.KINDS["30 rows"], 0)[0], "fa", correlation="polychoric")


@pytest.mark.parametrize("seed", range(3))
def test_few_columns(seed):
    rng = np.random.default_rng(seed)
    two = rng.standard_normal((100, 2)) @ rng.standard_normal((2, 4)) + 0.03 * rng.standard_normal((100, 4))
    assert el.suggest_rank(two, scale="standard").rank == 2
    one = np.outer(rng.random(60), 0.1 + rng.random(6))
    assert [el.suggest_rank(one, method).rank for method in ("pca", "svd", "nmf")] == [1, 1, 1]
    three_clusters = 30 * np.eye(3).repeat(12, axis=0) + rng.standard_normal((36, 3))
    assert [el.suggest_rank(three_clusters, method).rank for method in ("pca", "vq")] == [2, 3]


def test_clusters_that_leave_the_columns_uncorrelated_are_still_structure():
    corners = 12 * np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]])
    X = corners.repeat(30, axis=0) + np.random.default_rng(0).standard_normal((120, 3))
    components, factors = el.suggest_rank(X), el.suggest_rank(X, "fa")
    assert components.rank == 2 and "about 4 clusters" in components.sentence
    assert factors.rank == 0 and "about 4 clusters" in factors.sentence


@pytest.mark.parametrize("name", ["iris", "olive", "oils"])
def test_vq_advises_the_found_clusters_at_the_peak_of_its_chart(name):
    ((_, table, _),) = real_tables.from_r(tuple(each for each in real_tables.FROM_R if each[1] == name))
    advice, found = el.suggest_rank(table, "vq"), benchmark.clusters_in(table)
    assert advice.rank == found.count == advice.evidence["silhouette"].idxmax() > 0
    assert found.sentence in advice.sentence and "Every criterion" not in advice.sentence


def test_weak_evidence_is_called_weak_and_strong_evidence_is_not():
    rng = np.random.default_rng(3)
    noise, hidden = rng.standard_normal((150, 12)), rng.standard_normal((150, 1))
    given = [el.suggest_rank(noise + strength * hidden) for strength in (*np.linspace(0.18, 0.3, 7), 0.8)]
    assert any(advice.weak for advice in given) and not given[-1].weak
    assert all(advice.weak == ("is weak" in advice.sentence) for advice in given)


def test_a_close_call_is_shown_as_one():
    rng = np.random.default_rng(3)
    noise, hidden = rng.standard_normal((300, 12)), rng.standard_normal((300, 2))
    first, second = 0.5 * hidden[:, :1], hidden[:, 1:] * np.resize([1, -1], 12)
    said = [el.suggest_rank(noise + first + each * second).sentence for each in (0.15, 0.2, 0.25, 0.3, 0.6)]
    assert any("close call between 1 and 2" in each for each in said) and "close call" not in said[-1]


def test_the_evidence_holds_the_fits_own_eigenvalues():
    X = 30 * planted.low_rank(0, parts=False)[0]
    fitted = el.fit(X, "pca").tables["variance"]["eigenvalue"]
    np.testing.assert_allclose(el.suggest_rank(X).evidence.loc[1:10, "eigenvalue"], fitted[:10])


def test_smooth_data_in_which_every_eigenvalue_is_a_step_lead_with_few():
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((500, 40)) * 0.8 ** np.arange(40)) @ np.linalg.qr(
        rng.standard_normal((40, 40))
    ).Q
    advice = el.suggest_rank(X)
    assert advice.rank <= 6 and advice.predictive_rank > 12


def test_svd_counts_the_average_row_only_when_it_adds_a_direction():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 3)) @ rng.standard_normal((3, 40)) + 0.2 * rng.standard_normal((300, 40))
    assert [el.suggest_rank(each, "svd").rank for each in (X, X + 5)] == [3, 4]


def test_the_search_for_nmfs_rank_does_not_stop_while_the_error_still_falls():
    rng = np.random.default_rng(0)
    fading = (rng.exponential(size=(80, 30)) ** 2 * 0.9 ** np.arange(30)) @ rng.exponential(
        size=(30, 600)
    ) ** 2
    advice = el.suggest_rank(fading + rng.standard_normal(fading.shape), "nmf")
    assert 20 < advice.predictive_rank < advice.evidence.index.max()


@pytest.mark.parametrize("method", ["pca", "svd"])
def test_no_rank_is_advised_that_the_slider_cannot_hold(method):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1500, 115)) @ rng.standard_normal((115, 600)) + rng.normal(9, 1, (1500, 600))
    advice = el.suggest_rank(X, method)
    assert advice.rank == MOST_RANK and "No higher rank is advised" in advice.sentence


def test_a_correlation_matrix_gets_no_advice_that_needs_its_rows():
    matrix = planted.factors(planted.Kind(planted.KINDS["Gaussian"].cells, (200,), (14,)), 0)[0].corr()
    with pytest.raises(el.InputError, match="correlation matrix"):
        el.suggest_rank(matrix)
    assert el.test_group(matrix, matrix.index[:7]).verdict == "cannot tell"
    assert el.suggest_rank(matrix, "vq").rank == 0
    assert np.isnan(el.compare([el.fit(matrix, "pca")], held_out=True)["held_out_error"].item())
