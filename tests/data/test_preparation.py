import json
from dataclasses import asdict, fields, is_dataclass

import numpy as np
import pandas as pd
import prince
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_iris

from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.errors import InputError


def prepared(source, **choices):
    return prepare(load(source), Preparation(**choices))


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.gamma(2, size=(30, 4)) * [1, 10, 100, 3], columns=list("abcd"))
    frame["soil"] = ["clay", "sand", "sand"] * 10
    frame["site"] = random.choice(["east", "west", "hill"], 30)
    frame["batch"] = [1, 2] * 15
    return frame.set_axis([f"r{row}" for row in range(30)])


def test_equal_choices_are_equal_however_they_are_spelled():
    loose = Preparation(drop_columns=["b", "a"], keep_labels={"batch": [1.0]}, missing_codes=99)
    strict = Preparation(drop_columns=("a", "b"), keep_labels=(("batch", ("1",)),), missing_codes=(99.0,))
    assert hash(loose) == hash(strict)
    assert Preparation(**json.loads(json.dumps(asdict(loose)))) == strict


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("scale", "z"), ("missing", None), ("log", "yes"), ("top_columns", 1), ("top_columns", 2.5)],
        *[("max_share", 95), ("missing_codes", ["x"]), ("keep_labels", ["soil"]), ("drop_columns", [[1]])],
    ],
)
def test_a_bad_choice_is_named(name, value):
    with pytest.raises(InputError, match=name):
        Preparation(**{name: value})


def test_standardised_iris_has_the_textbook_eigenvalues_and_is_not_centred():
    values = prepared(load_iris(as_frame=True).data).values
    eigenvalues = np.linalg.eigvalsh(np.cov(values.T))
    assert (eigenvalues[-1], eigenvalues.sum()) == pytest.approx((2.918, 4), abs=5e-4)
    assert values.min() > 0


def test_offset_single_precision_gets_the_right_deviations():
    values = (np.random.default_rng(0).normal(size=(5000, 5)) * [5, 4, 3, 2, 1] + 10_000).astype(np.float32)
    result = prepared(values, scale="standard")
    assert result.values.dtype == np.float32
    np.testing.assert_allclose(result.recipe.divisors, values.astype(float).std(axis=0, ddof=1), rtol=1e-9)


def test_a_clean_array_is_not_copied_and_keeps_its_constant_columns():
    values = np.random.default_rng(0).random((20, 4), dtype=np.float32)
    values[:, 1] = 0.1
    assert np.shares_memory(prepared(values).values, values)
    np.testing.assert_array_equal(prepared(values, scale="standard").values[:, 1], values[:, 1])


def test_variation_in_the_last_row_alone_is_found():
    values = np.zeros((3000, 100))
    values[-1, :2] = 1
    assert prepared(values).values.shape == (3000, 100)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1.0, 2, 3]], "At least 2 rows"),
        ([[1.0, 0, 3]] * 4, "All 4 rows are equal"),
        ([[1.0], [2], [3]], "Only one column"),
        ([[1.0, 5], [2, 5], [0, 5]], "Only one column"),
        ([[1.0, 2], [3, -np.inf]], '1 infinite value, in "1"'),
        ([[np.nan, np.nan]] * 3, "no usable column"),
    ],
)
def test_degenerate_data_is_refused_with_its_cause(form, rows, cause):
    with pytest.raises(InputError, match=cause):
        prepared(form(rows))


def test_rows_are_filtered_and_a_column_that_becomes_constant_is_named(frame):
    frame.loc[frame.soil == "clay", "d"] = 0.1
    result = prepared(frame, keep_labels={"soil": ["clay"], "batch": [1]}, exclude_rows=["r6"], scale="none")
    assert result.rows.tolist() == [0, 12, 18, 24]
    np.testing.assert_array_equal(result.values, frame.loc[result.row_ids, ["a", "b", "c"]])
    assert all(
        any(part in note for note in result.notes) for part in ('request: "r6"', 'row: "d"', "15 rows")
    )


@pytest.mark.parametrize(
    "choices",
    [
        *[{"drop_columns": ["nope"]}, {"add_columns": ["nope"]}, {"exclude_rows": ["nope"]}],
        *[{"keep_labels": {"nope": ["clay"]}}, {"keep_labels": {"soil": ["nope"]}}],
    ],
)
def test_an_unknown_name_is_refused(frame, choices):
    with pytest.raises(InputError, match="nope"):
        prepared(frame, **choices)


def test_row_normalising_logs_and_most_variable_columns(frame):
    raw = frame[list("abcd")].to_numpy()
    totals = raw.sum(axis=1, keepdims=True)
    expected = [
        ({"normalise": "total"}, raw / totals),
        ({"normalise": "length"}, raw / np.linalg.norm(raw, axis=1, keepdims=True)),
        ({"log": True}, np.log1p(raw)),
        ({"log": True, "normalise": "total"}, np.log1p(raw / totals * np.median(totals))),
        ({"top_columns": 2}, raw[:, 1:3]),
    ]
    for choices, values in expected:
        np.testing.assert_allclose(prepared(frame, scale="none", **choices).values, values)


def test_proportional_rows_are_equal_once_normalised():
    with pytest.raises(InputError, match="rows are equal"):
        prepared(np.outer([1, 3, 7, 11], [0.1, 0.7, 0.3]), normalise="total")


def test_categories_give_the_eigenvalues_of_mixed_data_analysis(frame):
    values = prepared(frame, add_columns=["soil", "site"]).values
    reference = prince.FAMD(n_components=5, engine="scipy").fit(frame.drop(columns="batch"))
    np.testing.assert_allclose(np.linalg.eigvalsh(np.cov(values.T))[::-1][:5], reference.eigenvalues_)
    assert values.min() == 0


def test_categories_alone_and_numeric_annotations_can_be_features(frame):
    labels = prepared(frame[["soil", "site"]], add_columns=["soil", "site"])
    assert labels.feature_names.tolist() == ["site=east", "site=hill", "site=west", "soil=clay", "soil=sand"]
    np.testing.assert_array_equal(
        prepared(frame, add_columns=["batch"], scale="none").values[:, -1], frame.batch
    )


def test_categories_that_would_pass_the_limit_are_refused(frame, monkeypatch):
    data = load(frame)
    monkeypatch.setenv("EIGENLENS_MAX_CELLS", "130")
    with pytest.raises(InputError, match="site"):
        prepare(data, Preparation(add_columns=["site"]))


STEPS = [
    {},
    {"scale": "standard", "log": True},
    {"normalise": "total", "log": True, "top_columns": 3, "scale": "standard"},
    {"normalise": "length", "drop_columns": ["2"], "exclude_rows": ["4"]},
    {"missing_codes": [3], "missing": "median"},
    {"missing_codes": [3], "missing": "drop"},
]


@pytest.mark.parametrize("choices", STEPS)
def test_sparse_data_stays_sparse_and_equals_dense(choices):
    values = np.random.default_rng(0).poisson([0.3, 0.5, 1, 2, 0.2, 4], (40, 6)).astype(float)
    matrix = csr_array(values)
    result = prepared(matrix, **choices)
    assert result.values.has_sorted_indices
    np.testing.assert_allclose(result.values.toarray(), prepared(values, **choices).values)
    np.testing.assert_array_equal(matrix.toarray(), values)


@pytest.mark.parametrize("choices", STEPS)
def test_the_recipe_repeats_the_fit_in_a_batch_and_row_by_row(choices):
    random = np.random.default_rng(1)
    values = np.round(random.random((40, 2)) @ random.random((2, 6)) * 20)
    values[random.random(values.shape) < 0.05] = np.nan
    result = prepared(values, **choices)
    np.testing.assert_array_equal(result.recipe.apply(load(values))[result.rows], result.values)
    alone = np.vstack([result.recipe.apply(load(values[[row]])) for row in result.rows])
    np.testing.assert_array_equal(alone, result.values)


def test_three_mixed_rows_project_two():
    rows = pd.DataFrame({"x": [1.5, 1.5, 4.0], "y": [2.5, 3.5, 9.0], "type": ["u", "u", "v"]})
    result = prepared(rows, add_columns=["type"])
    new = load(rows.iloc[:2, ::-1])
    assert "x" in new.annotations
    np.testing.assert_array_equal(result.recipe.apply(new), result.values[:2])


def test_unseen_and_missing_labels_and_cells_give_numbers(frame):
    result = prepared(frame, add_columns=["soil"], scale="none")
    new = frame.iloc[:3].assign(soil=["peat", None, "clay"], a=[np.nan, 1, 2])
    restored = result.recipe.invert(result.recipe.apply(load(new)))
    np.testing.assert_allclose(restored[:, -2:], [[0, 0], [1 / 3, 2 / 3], [1, 0]])
    assert restored[0, 0] == pytest.approx(frame.a.mean())


def test_new_rows_match_by_name_or_else_by_position(frame):
    result = prepared(frame, drop_columns=["b"])
    np.testing.assert_array_equal(result.recipe.apply(load(frame[list("abcd")].to_numpy())), result.values)
    with pytest.raises(InputError, match='no column "c"'):
        result.recipe.apply(load(frame.rename(columns={"c": "e"})))
    with pytest.raises(InputError, match="5 columns"):
        result.recipe.apply(load(np.ones((2, 5))))
    with pytest.raises(InputError, match="infinite"):
        result.recipe.apply(load(np.full((1, 4), np.inf)))


@pytest.mark.parametrize("normalise", ["none", "total", "length"])
def test_invert_returns_to_the_units_of_the_data(frame, normalise):
    frame["a"] -= 2
    result = prepared(frame, log=True, normalise=normalise)
    rows = np.array([7, 2])
    np.testing.assert_allclose(result.recipe.invert(result.values[rows], rows), frame.iloc[rows, :4])


def test_a_preparation_can_be_stored_without_pickle(frame):
    def plain(value):
        if is_dataclass(value):
            return all(plain(getattr(value, field.name)) for field in fields(value))
        if isinstance(value, tuple):
            return all(map(plain, value))
        if isinstance(value, np.ndarray):
            return not value.dtype.hasobject
        return value is None or isinstance(value, str | int | float | pd.Index | csr_array)

    frame["b"] = frame.a.mask(frame.index == "r3") * 2
    result = prepared(frame, add_columns=["soil"], normalise="total")
    assert result.recipe.filler.model
    assert plain(result)
    assert plain(prepared(pd.DataFrame({"text": ["red hens lay brown eggs", "grey geese lay white eggs"]})))
