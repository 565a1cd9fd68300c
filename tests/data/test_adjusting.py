"""Removing the effect of a batch or covariate."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import eigenlens as el
from eigenlens.analysis.adjustment import before_and_after
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.methods.frozen import prepare_like

LIMMA = json.loads(Path(__file__).with_name("adjusted_by_limma.json").read_text())
TABLE = pd.DataFrame(LIMMA["table"])


def prepared(data=TABLE, **choices):
    return prepare(el.load(data), Preparation(**choices))


@pytest.mark.parametrize(
    ("call", "choices"),
    [
        ("batch", {"adjust_for": "batch", "drop_columns": "age"}),
        ("protected", {"adjust_for": "batch", "protect": "group", "drop_columns": "age"}),
        ("all", {"adjust_for": ["batch", "operator", "age"], "protect": "group"}),
    ],
)
def test_the_values_are_those_of_limmas_remove_batch_effect(call, choices):
    expected = np.array(LIMMA[call])
    np.testing.assert_allclose(prepared(scale="none", **choices).values, expected, atol=1e-9)
    standardised = prepared(scale="standard", **choices).values
    np.testing.assert_allclose(standardised, expected / expected.std(axis=0, ddof=1), atol=1e-8)


def test_sparse_data_is_adjusted_as_dense_data_is():
    dense = el.load(TABLE)
    sparse = el.Dataset(csr_array(dense.values), dense.row_ids, dense.feature_names, dense.annotations)
    found = prepared(sparse, adjust_for="batch")
    np.testing.assert_allclose(found.values, prepared(adjust_for="batch").values)
    np.testing.assert_allclose(found.recipe.apply(sparse), found.values)


def test_a_new_batch_is_left_as_it_is_with_a_note_and_a_missing_label_is_refused():
    model = prepared(adjust_for="batch", scale="none")
    new = TABLE.assign(batch=["x"] + ["new"] * 13)
    placed = prepare_like(model, "earlier", el.load(new), Preparation())
    np.testing.assert_allclose(placed.values[0], model.values[0])
    np.testing.assert_allclose(placed.values[1:], new[["age", "a", "b", "c"]][1:])
    assert 'Not adjusted for "batch": 13 rows' in " ".join(placed.notes)
    with pytest.raises(el.InputError, match='no column "batch"'):
        model.recipe.apply(el.load(TABLE.drop(columns="batch")))


def test_a_confounded_label_is_warned_of_and_a_balanced_one_is_not():
    same = TABLE.drop(columns="operator").assign(group=np.where(TABLE["batch"] == "z", "ill", "well"))
    assert "No adjustment can tell them apart" in prepared(same, adjust_for="batch").notes[-1]
    assert "confounded" not in " ".join(
        prepared(same.assign(group=["ill", "well"] * 7), adjust_for="batch").notes
    )
    two = same.assign(batch=np.where(same["batch"] == "z", "z", "x"))
    kept = prepared(two, adjust_for="batch", protect="group", scale="none")
    np.testing.assert_allclose(kept.values, two[["age", "a", "b", "c"]])


def test_a_column_that_is_all_batch_does_not_come_back_as_noise():
    found = prepared(
        TABLE.assign(dose=TABLE["batch"].map({"x": 0.1, "y": 0.7, "z": 1.3})), adjust_for="batch"
    )
    assert np.ptp(found.values[:, -1]) == 0 and 'Nothing is left of "dose"' in " ".join(found.notes)
    twice = pd.concat([TABLE.assign(own=list("abcdefghijklmn"))] * 2, ignore_index=True)
    with pytest.raises(el.InputError, match="Nothing varies"):
        prepared(twice, adjust_for="own")


def test_before_and_after_are_the_principal_components_without_and_with_the_adjustment():
    after = el.fit(TABLE, "pca", adjust_for="batch")
    found = before_and_after(after.prepared)
    np.testing.assert_allclose(found.before, el.fit(TABLE, "pca").scores, atol=1e-9)
    np.testing.assert_allclose(found.after, after.scores, atol=1e-9)
    assert "0% after it" in found.sentence
