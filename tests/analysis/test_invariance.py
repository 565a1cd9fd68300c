"""Offsets, units, orders, repeats, wild rows, rounding and gaps change only what they should."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import eigenlens as el
from benchmarks import advice as benchmark
from eigenlens.analysis.factorability import factorability

ROWS = 60
IDS = pd.Index([f"r{row}" for row in range(ROWS)])
GROUPS = pd.Series(np.arange(ROWS) % 3, IDS)
FIRST = IDS[GROUPS == 0]


def table(values):
    return pd.DataFrame(values, IDS, list("abcdefgh"))


rng = np.random.default_rng(0)
NOISE = table(rng.standard_normal((ROWS, 8)))
CLUSTERED = (
    NOISE + np.array([[9, 6, 5, 0, 0, 0, 0, 0], [0, 0, 0, 7, 7, 7, 0, 0], [0, 0, 0, 0, 0, 0, 7, 7]])[GROUPS]
)
CLUSTERED.loc["r4", "a"] += 7

EXACT = {
    "offset": lambda data: data + 1e6 * np.arange(8),
    "large unit": lambda data: data * 1e20,
    "small unit": lambda data: data * 1e-20,
    "row order": lambda data: data.sample(frac=1, random_state=0),
    "column order": lambda data: data[data.columns[::-1]],
    "rounding column": lambda data: data.assign(total=1 + np.resize([0, 2e-16, -2e-16], ROWS)),
}
CHANGES = EXACT | {
    "repeated rows": lambda data: pd.concat(
        [data, data.rename("again {}".format), data.rename("and {}".format)]
    ),
    "wild row": lambda data: pd.concat([data, table(np.full((ROWS, 8), 40.0))[:1].set_axis(["wild"])]),
    "huge row": lambda data: pd.concat([data, table(np.full((ROWS, 8), 1e12))[:1].set_axis(["wild"])]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_verdicts_on_clusters(change):
    data = CHANGES[change](CLUSTERED)
    assert [el.suggest_rank(data, method).rank for method in ("pca", "fa")] == [2, 2]
    assert (
        el.suggest_rank(data, "nmf", origin="minimum").rank
        == el.suggest_rank(CLUSTERED, "nmf", origin="minimum").rank
    )
    labels = pd.Series(benchmark.clusters_in(data).labels, data.index)
    assert adjusted_rand_score(labels[IDS], GROUPS) == 1
    rows = data.index[labels == labels[FIRST[0]]]
    assert {el.test_group(data, rows, known_beforehand=known).verdict for known in (True, False)} == {"real"}


@pytest.mark.parametrize("change", CHANGES)
def test_verdicts_on_noise(change):
    data = CHANGES[change](NOISE)
    assert el.suggest_rank(data).rank == 0
    source = data.index.str.split().str[-1]
    assert el.test_group(data, source.isin(IDS[NOISE["a"] > 0.3])).verdict == "not real"
    assert el.test_group(data, source.isin(FIRST), known_beforehand=True).verdict == "not real"


def numbers(data):
    result = el.fit(data, "pca", scale="standard")
    explained = el.explain_axes(result, target="a")
    return {
        "measures": el.compare([result]).iloc[0],
        "reliability": el.reliability(result).shares,
        "odd rows": el.odd_rows(result)["times the usual"],
        "effects": el.describe_group(data, FIRST).columns["effect"],
        "target": explained.target.table["correlation"].abs(),
        "KMO": pd.Series([float(factorability(el.fit(data, "fa")).statistics[0].value)]),
    }


@pytest.mark.parametrize("change", EXACT)
def test_numbers_stay_exactly(change):
    before, after = numbers(CLUSTERED), numbers(EXACT[change](CLUSTERED))
    for name, values in before.items():
        pd.testing.assert_series_equal(after[name].sort_index(), values.sort_index(), rtol=1e-6, obj=name)


@pytest.mark.parametrize("change", ["repeated rows", "wild row", "huge row"])
def test_the_odd_row_keeps_its_place_and_cause(change):
    data = CHANGES[change](CLUSTERED)
    odd = el.odd_rows(el.fit(data, "tsne", scale="none", steps=250)).drop("wild", errors="ignore")
    assert odd.index[0].endswith("r4") and odd["because of"].iloc[0] == "a high"


@pytest.mark.parametrize("change", ["offset", "large unit", "small unit", "rounding column"])
def test_held_out_error_stays(change):
    before, after = (
        el.compare([el.fit(data, "pca", scale="standard")], held_out=True)["held_out_error"].item()
        for data in (CLUSTERED, EXACT[change](CLUSTERED))
    )
    assert after == pytest.approx(before, rel=1e-6)


@pytest.mark.parametrize("missing", ["model", "median"])
def test_rows_that_share_their_gaps_are_no_group_and_add_no_factor(missing):
    rng, skipped = np.random.default_rng(0), np.arange(300) < 100
    X = rng.standard_normal((300, 1)) + rng.standard_normal((300, 10))
    X[skipped, 2:] = np.nan
    assert el.suggest_rank(X, missing=missing).rank == el.suggest_rank(X, "fa", missing=missing).rank == 1
    assert el.suggest_rank(X, "vq", missing=missing).rank == 0
    for known in (True, False):
        assert el.test_group(X, skipped, known_beforehand=known, missing=missing).verdict == "not real"
    shares = el.reliability(el.fit(X, "tsne", missing=missing, steps=250)).shares.to_numpy()
    assert shares[skipped].mean() < shares[~skipped].mean()


def test_gaps_do_not_flatter_the_held_out_error():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((600, 2)) @ rng.standard_normal((2, 12)) + rng.standard_normal((600, 12))
    whole, holed = (
        el.compare([el.fit(data, "pca")], held_out=True)["held_out_error"].item()
        for data in (X, np.where(rng.random(X.shape) < 0.3, np.nan, X))
    )
    assert whole <= holed < 1.4 * whole
