from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.errors import InputError


def planted(rows, columns, rank, noise, seed=0):
    random = np.random.default_rng(seed)
    truth = random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))
    truth += noise * random.normal(size=truth.shape) + 50
    gaps = random.random(truth.shape) < 0.1
    return truth, np.where(gaps & ~gaps.all(axis=1, keepdims=True), np.nan, truth)


def filled(values, **choices):
    return prepare(load(values), Preparation(**choices))


def error(truth, holed, **choices):
    return np.sqrt(np.mean((filled(holed, **choices).values - truth) ** 2))


@pytest.mark.parametrize("shape", [(40, 6), (2000, 8), (30, 500)])
def test_the_model_beats_the_median_on_correlated_columns(shape):
    truth, holed = planted(*shape, rank=2, noise=0.1)
    assert error(truth, holed) < 0.5 * error(truth, holed, missing="median")


@pytest.mark.parametrize("shape", [(12, 4), (200, 10), (20, 300)])
@pytest.mark.parametrize("seed", range(3))
def test_the_model_is_no_worse_on_independent_columns(shape, seed):
    truth, holed = planted(*shape, rank=0, noise=1, seed=seed)
    assert error(truth, holed) <= 1.02 * error(truth, holed, missing="median")


@pytest.mark.parametrize("log", [False, True])
def test_fills_repeat_stay_in_range_and_leave_other_cells_alone(log):
    _, holed = planted(100, 6, rank=1, noise=0.05)
    holed[0] = [np.nan, *(50 + 40 * (holed[1, 1:] - 50))]
    result, seen = filled(holed, log=log), ~np.isnan(holed)
    values = result.recipe.invert(result.values)
    assert (values >= np.nanmin(holed, axis=0) - 1e-9).all()
    assert (values <= np.nanmax(holed, axis=0) + 1e-9).all()
    np.testing.assert_allclose(values[seen], holed[seen])
    np.testing.assert_array_equal(filled(holed, log=log).values, result.values)
    assert f"Filled {(~seen).sum()} missing cells" in result.notes[0]


def test_codes_become_medians_or_lose_their_rows():
    answers = np.array([[1, 2], [99, 4], [2, -1], [6, 9]])
    median = filled(answers, missing_codes=[99, -1], missing="median")
    assert median.values.tolist() == [[1, 2], [2, 4], [2, 4], [6, 9]]
    assert median.notes[0] == "Read 2 cells equal to -1 or 99 as missing."
    assert filled(answers, missing_codes=[99, -1], missing="drop").rows.tolist() == [0, 3]


def test_empty_rows_and_columns_are_set_aside():
    result = filled(np.array([[1, np.nan, 2], [np.nan] * 3, [3, np.nan, 5]]))
    assert result.values.tolist() == [[1, 2], [3, 5]]
    assert result.notes == ('Set aside 1 column with no values: "1".', 'Set aside 1 row with no values: "1".')


def test_dropping_every_row_says_why():
    with pytest.raises(InputError, match="3 rows with missing cells"):
        filled(np.where(np.eye(3), np.nan, 1.0), missing="drop")


@pytest.mark.parametrize("sparse", [False, True])
def test_filled_cells_are_marked_in_the_prepared_shape(sparse):
    values = np.random.default_rng(0).normal(size=(30, 5))
    values[:, 1] = 7
    values[[3, 4, 9], [1, 2, 4]] = np.nan
    dataset = load(pd.DataFrame(values, columns=list("abcde")).assign(site=["x", "y", None] + ["x"] * 27))
    if sparse:
        dataset = replace(dataset, values=csr_array(dataset.values))
    prepared = prepare(dataset, Preparation(exclude_rows=[dataset.row_ids[0]], add_columns=["site"]))
    assert prepared.filled.shape == prepared.values.shape
    marked = {
        (row + 1, prepared.feature_names[column]) for row, column in np.argwhere(prepared.filled.toarray())
    }
    assert marked == {(2, "site=x"), (2, "site=y"), (4, "c"), (9, "e")}
    assert prepare(dataset, Preparation(missing="drop")).filled is None
