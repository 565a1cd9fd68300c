import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score, silhouette_score

import eigenlens as el
from benchmarks import advice as benchmark
from benchmarks import planted
from eigenlens.analysis.null import structureless

SMALL = {name: planted.Kind(kind.cells, kind.rows[:1], kind.columns) for name, kind in planted.KINDS.items()}


def test_planted_clusters_of_every_kind_are_real_and_the_best_clumps_of_noise_are_not():
    clustered = [planted.clusters(kind, seed) for kind in SMALL.values() for seed in range(2)]
    assert sum(el.test_group(table, groups == 0).verdict == "real" for table, groups in clustered) >= 19
    noise = [(planted.noise(kind, seed), seed) for kind in SMALL.values() for seed in range(2)]
    verdicts = [
        el.test_group(table, planted.best_looking_clump(table, seed)).verdict for table, seed in noise
    ]
    assert verdicts.count("real") <= 1
    overlapping = [el.test_group(*planted.overlapping_cluster(seed)).verdict for seed in range(0, 30, 3)]
    assert overlapping.count("real") >= 9


@pytest.mark.parametrize("draw", ["binomial", "poisson"])
def test_no_clump_of_independent_yes_no_or_count_columns_is_real(draw):
    rng = np.random.default_rng(0)
    cells = rng.binomial(1, 0.25, (300, 8)) if draw == "binomial" else rng.poisson(0.6, (300, 8))
    table = pd.DataFrame(cells).add_prefix("x")
    clumps = [planted.best_looking_clump(table, seed) for seed in (2, 4, 9)]
    clumps += [table["x0"] > 0, (table["x0"] > 0) & (table["x1"] > 0)]
    assert {el.test_group(table, clump).verdict for clump in clumps} == {"not real"}


def test_the_null_keeps_levels_skew_and_correlation_but_fills_a_valley():
    rng = np.random.default_rng(0)
    skewed, split = rng.lognormal(size=600), rng.standard_normal(600) + 20 * (np.arange(600) % 2)
    X = np.column_stack([rng.random(600) < 0.2, skewed, skewed + rng.random(600), split])
    draw = next(structureless(X, rng))
    assert np.array_equal(np.sort(draw[:, 0]), np.sort(X[:, 0]))
    np.testing.assert_allclose(
        np.quantile(draw[:, 1], [0.1, 0.5, 0.9]), np.quantile(skewed, [0.1, 0.5, 0.9]), 0.1
    )
    assert np.corrcoef(draw[:, 1], draw[:, 2])[0, 1] > 0.9
    assert np.mean(np.abs(draw[:, 3] - 10) < 5) > 0.15


@pytest.fixture(scope="module")
def patients():
    """Few rows and many columns, in which a diagnosis is one source of variation among several."""
    rng = np.random.default_rng(0)
    ill = np.arange(38) < 11
    causes = np.column_stack([1.6 * ill, rng.standard_normal((38, 6))])
    table = pd.DataFrame(causes @ rng.standard_normal((7, 400)) + 2 * rng.standard_normal((38, 400)))
    return table.add_prefix("gene").assign(diagnosis=np.where(ill, "AML", np.resize(["B", "T"], 38)))


def test_a_label_gets_a_permutation_test_that_a_lasso_of_the_same_rows_does_not(patients):
    ill = patients["diagnosis"] == "AML"
    for rows in (ill, ~ill):
        found = el.test_group(patients, rows)
        assert found.verdict == "real" and found.p_value <= 0.01 and 'diagnosis is "AML"' in found.detail
    picked = el.test_group(patients, ill, known_beforehand=False)
    assert picked.verdict == "cannot tell" and picked.p_value is None
    unlabelled = patients.drop(columns="diagnosis")
    assert el.test_group(unlabelled, ill) == picked
    assert el.test_group(unlabelled, ill, known_beforehand=True).verdict == "real"


def test_a_label_that_is_also_a_feature_is_not_known_beforehand():
    table = planted.noise(SMALL["Gaussian"], 0).assign(coin=np.resize(["heads", "tails"], 100))
    heads = table["coin"] == "heads"
    assert el.test_group(table, heads).verdict == "not real"
    assert el.test_group(table, heads, add_columns=["coin"]).p_value is None


def test_the_permutation_test_is_calibrated_and_says_when_groups_overlap():
    rng = np.random.default_rng(0)
    half = np.arange(60) < 30
    chances = [
        el.test_group(rng.exponential(size=(60, 5)), half, known_beforehand=True).p_value for _ in range(80)
    ]
    assert 0.4 < np.mean(chances) < 0.6 and np.mean(np.less(chances, 0.05)) <= 0.1
    half = np.arange(600) < 300
    slight, clear = (rng.standard_normal((600, 5)) + shift * half[:, None] for shift in (0.3, 3))
    said = [el.test_group(X, half, known_beforehand=True) for X in (slight, clear)]
    assert [(each.verdict, "overlap" in each.sentence) for each in said] == [("real", True), ("real", False)]


def test_too_few_rows_cannot_tell():
    X = np.random.default_rng(0).standard_normal((200, 4))
    for data, rows in ((X, range(3)), (X, range(8)), (X, range(200)), (X[:30], range(15))):
        found = el.test_group(data, rows)
        assert found.verdict == "cannot tell" and found.sentence.startswith("Too few rows")


def test_a_small_group_in_large_data_is_judged_among_its_neighbours():
    X = np.random.default_rng(0).standard_normal((20_000, 6))
    tail = X[:, 0] > 2.8
    assert el.test_group(X, tail).verdict == "not real"
    X[:40] += 5
    assert el.test_group(X, range(40)).verdict == "real"


def test_sparse_topics_are_real_and_found():
    rng, topics = np.random.default_rng(0), np.arange(150) % 3
    counts = csr_array(rng.poisson(60 * rng.dirichlet(np.full(500, 0.1), 3)[topics]).astype(float))
    assert el.test_group(counts, topics == 0).verdict == "real"
    assert adjusted_rand_score(benchmark.clusters_in(counts).labels, topics) == 1


def test_clusters_are_found_for_every_row_with_the_usual_silhouette():
    rng = np.random.default_rng(0)
    groups = rng.choice(5, 1300, p=[0.3, 0.25, 0.2, 0.15, 0.1])
    X = 9 * np.eye(5, 10)[groups] + rng.standard_normal((1300, 10))
    found = benchmark.clusters_in(X)
    assert found.labels.tolist() == groups.tolist() and not found.weak
    assert found.evidence.loc[5, "silhouette"] == pytest.approx(silhouette_score(X, groups), abs=0.01)


def test_a_groups_means_are_those_of_its_observed_cells_in_the_datas_own_units():
    rng, first = np.random.default_rng(0), np.arange(200) < 80
    table = pd.DataFrame(rng.lognormal(5, 1, (200, 4)) * np.where(first, 3, 1)[:, None], columns=list("abcd"))
    table = table.mask(rng.random(table.shape) < 0.2).assign(e=rng.random(200))
    coded = table.fillna({"a": 99, "b": 99})
    for keywords in ({}, {"log": True}, {"normalise": "total"}):
        found = el.describe_group(coded, first, missing_codes=[99], **keywords).columns
        np.testing.assert_allclose(found["group"], table[first].mean()[found.index])
        np.testing.assert_allclose(found["others"], table[~first].mean()[found.index])
    ours, theirs = table["c"][first].dropna(), table["c"][~first].dropna()
    pooled = (ours.var() * (len(ours) - 1) + theirs.var() * (len(theirs) - 1)) / (len(ours) + len(theirs) - 2)
    effect = el.describe_group(table, first).columns.loc["c", "effect"]
    assert effect == pytest.approx((ours.mean() - theirs.mean()) / pooled**0.5)
