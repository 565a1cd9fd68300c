"""An offset, a unit, an order, a repeat, a wild row or a rounding-level column changes only so much."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors

import eigenlens as el
from eigenlens.methods import METHODS

ROWS = 90
GROUPS = np.arange(ROWS) % 3
MAPS = {"tsne", "sne", "umap"}  # the last digit changes their layout, so they are judged by their groups
UNCENTRED = {"svd", "lsa"}
every_method = pytest.mark.parametrize("method", METHODS)


def table():
    rng = np.random.default_rng(0)
    centres = np.array([[5, 5, 0, 0, 2, 0], [0, 0, 6, 5, 0, 1], [0, 1, 0, 1, 7, 6]])
    return pd.DataFrame(centres[GROUPS] + rng.standard_normal((ROWS, 6)) - 2).add_prefix("x")


def fitted(data, method, **keywords):
    settings = {"rank": 3} if method in ("vq", "nmf") else {"steps": 250} if method in ("tsne", "sne") else {}
    return el.fit(data, method, **settings, **keywords)


@cache
def plain(method, as_array=False):
    return fitted(table().to_numpy() if as_array else table(), method).picture()


def agreement(picture, groups=GROUPS):
    nearest = NearestNeighbors(n_neighbors=5).fit(picture).kneighbors(return_distance=False)
    return np.mean(groups[nearest] == groups[:, None])


def assert_same(found, expected, method, tolerance=5e-3):
    if method in MAPS:
        assert agreement(found) > 0.97
    else:
        found, expected = pdist(found), pdist(expected)
        np.testing.assert_allclose(found / found.max(), expected / expected.max(), atol=tolerance)


@pytest.mark.parametrize("method", sorted(set(METHODS) - UNCENTRED))
@pytest.mark.parametrize("offset", [1e9, 1e12])
def test_offsets(method, offset):
    result = fitted(table() + offset * np.array([1, -1, 0, 0.5, 1, 1]), method)
    assert_same(result.picture(), plain(method), method)
    assert_same(fitted(table().to_numpy() + offset, method).picture(), plain(method, True), method)


@every_method
def test_each_columns_unit_in_a_table(method):
    assert_same(fitted(table() * [1e-9, 1, 1e3, 1e15, 7, 1e-20], method).picture(), plain(method), method)


@every_method
@pytest.mark.parametrize("unit", [1e-25, 1e20, 1e36])
def test_float32_at_the_ends_of_its_range(method, unit):
    values = (table() * unit).astype(np.float32)
    result = fitted(values.to_numpy(), method)
    assert_same(result.picture(), plain(method, True), method)
    assert_same(fitted(values, method).picture(), plain(method), method)
    np.testing.assert_allclose(
        result.transform(values.to_numpy()), result.scores, atol=1e-5 * np.ptp(result.scores)
    )


@pytest.mark.parametrize(("unit", "cause"), [(1e170, "too large"), (1e-170, "too small")])
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_values_that_cannot_be_squared_are_refused(unit, cause, form):
    with pytest.raises(el.InputError, match=cause):
        el.fit(form(table() * unit), "nmf")
    with pytest.raises(el.InputError, match=cause), np.errstate(all="ignore"):
        el.fit(form(table().mask(np.eye(ROWS, 6, dtype=bool)) * unit), "nmf")


@every_method
def test_the_order_of_rows_and_columns(method):
    order = np.random.default_rng(1).permutation(ROWS)
    shuffled = table().iloc[order, ::-1].reset_index(drop=True)
    assert_same(fitted(shuffled, method).picture()[np.argsort(order)], plain(method), method)


@every_method
def test_every_row_twice(method):
    first, second = np.split(fitted(pd.concat([table()] * 2, ignore_index=True), method).picture(), 2)
    np.testing.assert_allclose(first, second, atol=1e-9)
    assert_same(first, plain(method), method, tolerance=0.02)


@every_method
@pytest.mark.parametrize(("value", "dtype"), [(1e12, "float64"), (9.97e36, "float32"), (-3.4e38, "float32")])
def test_one_wild_row_is_named_and_the_others_keep_their_groups(method, value, dtype):
    data = table().astype(dtype)
    data.iloc[7] = np.dtype(dtype).type(value)
    result = fitted(data, method)
    assert any(note.startswith('Row "7" had 6 extreme cells') for note in result.notes)
    others = np.arange(ROWS) != 7
    assert agreement(result.picture()[others], GROUPS[others]) > min(0.95, agreement(plain(method)) - 0.05)
    np.testing.assert_allclose(result.transform(data), result.scores, atol=1e-3)


@pytest.mark.parametrize("method", sorted(MAPS))
@pytest.mark.parametrize("width", [6, 120])
def test_maps_keep_their_groups_beside_a_wild_row_that_is_kept(method, width):
    data = np.tile(table().to_numpy(), width // 6)
    data[0] = 1e12
    assert agreement(fitted(data, method, extremes="keep").picture()[1:], GROUPS[1:]) > 0.97


@every_method
def test_a_column_that_varies_only_by_rounding(method):
    shares = np.random.default_rng(2).dirichlet(np.ones(7), ROWS).sum(axis=1)
    assert np.ptp(shares) > 0
    np.testing.assert_array_equal(fitted(table().assign(total=shares), method).picture(), plain(method))


@every_method
@pytest.mark.parametrize("axes", [None, (0, 1)])
def test_fitted_rows_given_again_fall_on_their_own_places_in_the_picture(method, axes):
    result = fitted(table(), method)
    again = result.prepared.recipe.apply(el.load(table()[10:40]))
    np.testing.assert_allclose(result.picture_of_rows(again, axes), result.picture(axes)[10:40], atol=1e-6)


@every_method
def test_every_table_says_what_its_numbers_are_in(method):
    result = fitted(table(), method)
    units = result.tables["units"]["numbers are in"]
    assert list(units.index) == [name for name in result.tables if name != "units"]
    assert units.str.len().min() > 0 and not units.str.contains("{", regex=False).any()
