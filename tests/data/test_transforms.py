"""Logarithms, log-ratios, normal variates, reversed items and counts: right, frozen, and undone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import gmean, zscore

import eigenlens as el
from eigenlens.arrays import dense
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.data.preparation.applicable import applicable
from eigenlens.methods.frozen import prepare_like
from eigenlens.workspace.storage import archive

CHOICES = [
    {"log_columns": ["b", "d"]},
    {"normalise": "clr"},
    {"normalise": "snv", "scale": "standard"},
    {"reverse_columns": ["a"], "normalise": "total"},
    {"counts": "normalise", "top_columns": 3},
    {"adjust_for": ["batch"], "protect": ["group"], "add_columns": ["group"]},
    {
        "adjust_for": ["batch", "e"],
        "log_columns": ["b"],
        "reverse_columns": ["a"],
        "column_codes": {"c": [-9]},
    },
]


def table(rows=40):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(2, 1, (rows, 5)), columns=list("abcde"))
    return frame.assign(batch=np.resize(list("xyz"), rows), group=np.resize(["ill", "well"], rows))


def prepared(data, **choices):
    return prepare(el.load(data), Preparation(**choices))


def counts(rows, genes, depth, seed=0):
    """Two groups that differ in a tenth of the genes, sequenced to very different depths."""
    rng = np.random.default_rng(seed)
    groups = np.arange(rows) % 2
    rates = rng.lognormal(0, 1.5, genes) * np.exp(rng.normal(size=(2, genes)) * (rng.random(genes) < 0.1))
    depths = depth * rng.lognormal(0, 0.7, (rows, 1))
    return rng.poisson(depths * (rates / rates.sum(axis=1, keepdims=True))[groups]).astype(float), groups


@pytest.mark.parametrize("choices", CHOICES, ids=str)
def test_a_preparation_is_frozen_undone_and_stored(choices, tmp_path):
    frame, dataset = table(), el.load(table())
    fitted = prepare(dataset, Preparation(**choices))
    archive.write(fitted, tmp_path / "kept", scratch=tmp_path)
    model = archive.read(tmp_path / "kept")
    numeric = [name for name in model.feature_names if name in frame]
    few = frame.iloc[[7, 3, 20]]
    np.testing.assert_allclose(model.recipe.apply(el.load(few)), fitted.values[[7, 3, 20]])
    placed = prepare_like(model, "earlier", el.load(few), Preparation(exclude_rows=[el.load(few).row_ids[0]]))
    for each, rows in ((model, frame), (placed, few[1:]), (model.take(np.array([5, 9])), frame.iloc[[5, 9]])):
        restored = each.recipe.invert(each.values, np.arange(len(rows)))
        np.testing.assert_allclose(restored[:, : len(numeric)], rows[numeric])
    means = model.own_means(np.ones((40, 1)))[0, : len(numeric)]
    np.testing.assert_allclose(means, frame[numeric].mean())
    assert model.recipe.unit != prepare(dataset).recipe.unit


def test_only_the_chosen_columns_get_logarithms_dense_or_sparse():
    frame = table().iloc[:, :5]
    expected = frame.assign(b=np.log1p(frame["b"]))
    np.testing.assert_allclose(prepared(frame, log_columns="b", scale="none").values, expected)
    sparse = prepare(replace(el.load(frame), values=csr_array(frame)), Preparation("none", log_columns="b"))
    np.testing.assert_allclose(sparse.values.toarray(), expected)
    assert el.fit(frame, "pca", log_columns=["b"]).own_components is None


def test_log_ratios_and_normal_variates_follow_their_definitions():
    X = table().iloc[:, :5].to_numpy()
    named = pd.DataFrame(X, columns=list("abcde"))
    np.testing.assert_allclose(prepared(named, normalise="clr").values, np.log(X / gmean(X, axis=1)[:, None]))
    np.testing.assert_allclose(prepared(named, normalise="snv", log=True).values, zscore(X, axis=1, ddof=1))
    scattered = X * np.arange(1, 41)[:, None]
    np.testing.assert_allclose(
        prepared(scattered, normalise="clr").values, prepared(X, normalise="clr").values
    )


def test_a_zero_part_stands_below_the_smallest_and_a_negative_one_is_refused():
    parts = np.array([[0, 2, 8], [4, 4, 2], [2, 6, 3.0]])
    found = prepared(csr_array(parts), normalise="clr")
    np.testing.assert_allclose(found.values[0], np.log([1.3, 2, 8] / gmean([1.3, 2, 8])))
    assert "Zeros count as 1.3" in " ".join(found.notes)
    with pytest.raises(el.InputError, match="some values are negative"):
        prepared(parts - 1, normalise="clr")


def test_an_item_is_reversed_on_the_scale_of_its_fellows():
    items = pd.DataFrame(
        {"a": [2, 3, 5, 5, 99], "b": [1, 5, 3, 2, 2], "c": [5, 1, 1, 4, 3], "age": [0, 9, 50, 7, 8]}
    )
    found = prepared(items, reverse_columns=["a"], missing_codes=[99], missing="drop", scale="none")
    assert found.values[:, 0].tolist() == [4, 3, 1, 1]
    assert 'Reversed "a" on a scale from 1 to 5.' in found.notes


def test_a_columns_own_code_is_a_value_in_the_others():
    frame = pd.DataFrame({"answer": [1, 2, 9, 3], "years": [9, 12, 9, 16]})
    found = prepared(frame, column_codes={"answer": [9]}, missing="median", scale="none")
    assert found.values.tolist() == [[1, 9], [2, 12], [2, 9], [3, 16]]
    assert found.recipe.apply(el.load(frame)).tolist() == found.values.tolist()


@pytest.mark.parametrize(("rows", "depth", "form"), [(12, 1e6, np.asarray), (150, 1500, csr_array)])
def test_known_counts_get_their_usual_preparation_in_which_pca_and_nmf_find_the_groups(rows, depth, form):
    X, groups = counts(rows, 2500, depth)
    data = replace(el.load(form(X)), measures="counts")
    pca, nmf = el.fit(data, "pca"), el.fit(data, "nmf")
    assert pca.prepared.values.shape == (rows, 2000) and type(pca.prepared.values) is type(form(X))
    assert "These are counts" in " ".join(pca.notes)
    assert np.abs(np.corrcoef(pca.scores.T, groups)[-1, :-1]).max() > 0.9
    assert abs(np.corrcoef(nmf.scores.argmax(axis=1), groups)[0, 1]) > 0.9
    assert "meant for counts" in " ".join(el.fit(data, "nmf", loss="kl", top_columns=20).notes)
    assert np.array_equal(dense(prepared(data, counts="raw").values), X)
    assert np.array_equal(dense(prepared(data, log=True).values), np.log1p(X))


def test_size_factors_are_not_moved_by_two_huge_genes():
    base = np.random.default_rng(0).integers(10, 1000, 200)
    X = np.outer([1, 2, 4], base).astype(float)
    X[0, :2] *= 1000
    np.testing.assert_allclose(prepared(X, counts="normalise").recipe.normaliser.sizes, [0.5, 1, 2])


@pytest.mark.parametrize(
    "keyword", ["log_columns", "reverse_columns", "adjust_for", "protect", "column_codes"]
)
def test_an_absent_column_is_refused_by_fit_and_waits_in_a_project(keyword):
    def naming(*columns):
        return Preparation(**{keyword: dict.fromkeys(columns, 9) if keyword == "column_codes" else columns})

    dataset = el.load(table())
    with pytest.raises(el.InputError, match='no column "gone"') as refusal:
        prepare(dataset, naming("a", "gone"))
    assert keyword not in str(refusal.value) or keyword == "protect"
    kept, (note,) = applicable(naming("a", "gone"), dataset)
    assert kept == naming("a") and '"gone"' in note
