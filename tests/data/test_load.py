"""Roles of columns, arrays, transposing, and joining annotations."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from eigenlens.data.examples import EXAMPLES
from eigenlens.data.labels import default_label
from eigenlens.data.load import load
from eigenlens.errors import InputError

X = np.random.default_rng(0).normal(size=(12, 2))
PROBES = "probe,about,s1,s2,s3\ng1,kinase,1,2,3.5\ng2,channel,7,5,6\ng3,kinase,0,9,4\ng4,pump,2,2,8\n"


def measured(**more):
    return pd.DataFrame({"x": X[:, 0], "y": X[:, 1], **more})


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "column", "role"),
    [
        ("n", range(1, 13), "ignored"),
        ("batch size", [4] * 12, "ignored"),
        ("rare", [1.5, 2.5] + [None] * 10, "ignored"),
        ("seen", pd.date_range("2024-01-01", periods=12), "ignored"),
        ("seen", [f"{day}/3/2024" for day in range(1, 13)], "ignored"),
        ("date", range(20240101, 20240125, 2), "ignored"),
        ("day", range(45300, 45324, 2), "ignored"),
        ("zip code", range(10115, 10175, 5), "ignored"),
        ("Class", [0, 1, 2] * 4, "label"),
        ("year", [1990, 2000] * 6, "label"),
        ("site_id", [5, 8] * 6, "label"),
        ("treated", [True, False] * 6, "label"),
        ("dose", pd.Categorical([1, 2] * 6), "label"),
        ("area", ["01", "02"] * 6, "label"),
        ("target", X[:, 0] * 3, "feature"),
        ("children", [0, 1, 2] * 4, "feature"),
        ("acid", range(0, 24, 2), "feature"),
        ("reaction time", range(300, 420, 10), "feature"),
        ("count", pd.array([1, None, 5] * 4, dtype="Int64"), "feature"),
        ("PatientID", range(500, 536, 3), "id"),
        ("tree", list("abcdefghijkl"), "id"),
    ],
)
def test_roles(name, column, role):
    data = load(measured(**{name: column}))
    roles = {
        "feature": data.feature_names,
        "id": [data.id_name],
        "ignored": data.ignored,
        "label": data.annotations,
    }
    assert next(found for found, names in roles.items() if name in names) == role
    assert_array_equal(data.values[:, :2], X)
    assert role != "ignored" or f'"{name}"' in " ".join(data.notes)


def test_repeated_and_blank_ids_become_unique():
    data = load(pd.DataFrame({"id": ["a", "a", "a (2)", None], "x": [1, 5, 2, 7]}))
    assert data.row_ids.tolist() == ["a", "a (3)", "a (2)", "row 3"]
    assert 'Repeated ids were numbered: "a".' in data.notes


def test_spellings_of_a_label_are_merged():
    data = load(measured(site=["old mill"] * 8 + ["Old Mill", "old mill.", "ｏｌｄ\xa0mill", "weir"]))
    assert data.annotations["site"].tolist() == ["old mill"] * 11 + ["weir"]


def test_case_that_carries_meaning_is_kept():
    assert load(measured(genotype=["AA", "Aa", "aa"] * 4)).annotations["genotype"].nunique() == 3


def test_a_frame_keeps_its_index_and_is_left_alone():
    frame = measured(site=[" a", "b"] * 6).set_axis(range(100, 88, -1))
    frame.iloc[0, 0] = np.inf
    before = frame.copy()
    data = load(frame)
    assert data.row_ids[0] == "100"
    assert np.isnan(data.values[0, 0])
    pd.testing.assert_frame_equal(frame, before)


def test_only_a_table_of_float32_stays_float32():
    single = measured().astype(np.float32)
    assert load(single.assign(label=[0, 1] * 6)).values.dtype == np.float32
    assert load(single.assign(z=X[:, 0])).values.dtype == np.float64


def test_a_table_of_categories_loads_without_features():
    data = load(pd.DataFrame({"a": list("xyxy"), "b": list("uuvv")}))
    assert (data.values.shape, list(data.annotations)) == ((4, 0), ["a", "b"])


def test_pixels_keep_their_blank_border():
    frame = pd.DataFrame({"label": [0, 1, 1], "a": 0, "b": [9, 3, 4], "c": [2, 8, 1], "d": 0})
    data = load(frame, image_shape=(2, 2))
    assert (data.kind, data.values.shape, list(data.annotations)) == ("images", (3, 4), ["label"])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_array_of_floats_is_not_copied(dtype):
    array = X.astype(dtype)
    data = load(array)
    assert np.shares_memory(data.values, array)
    assert array.flags.writeable
    assert (data.kind, data.row_ids[-1], data.feature_names.tolist()) == ("vectors", "11", ["0", "1"])
    assert load(data) is data


def test_a_sparse_matrix_stays_sparse():
    data = load(sparse.coo_matrix([[0, 2, 0], [1, 0, 0]]), transpose=True)
    assert isinstance(data.values, sparse.csr_array)
    assert data.values.toarray().tolist() == [[0, 1], [2, 0], [0, 0]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.ones(4), r"shape \(4,\)"),
        (np.ones((0, 3)), r"shape \(0, 3\)"),
        (np.ones((2, 2), complex), "complex"),
        (np.array([[1, "a"]], object), "more than numbers"),
        (pd.DataFrame(), "no rows"),
        ({"x": 1}, "A dict cannot be loaded"),
        ("some/where/absent.csv", "no file or folder named absent.csv"),
        ([], "no files"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=message):
        load(source)


def test_loading_an_array_imports_no_heavy_library():
    script = "import sys, numpy, eigenlens.data.load as m; m.load(numpy.ones((3, 2))); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"sklearn", "skimage", "pyreadstat", "bs4", "plotly"} & set(modules.split())


def test_two_tables_are_not_one_data_set(tmp_path):
    with pytest.raises(InputError, match="annotations"):
        load([write(tmp_path, "a.csv", PROBES), write(tmp_path, "b.csv", PROBES)])


def test_probes_in_rows_are_samples_until_transposed(tmp_path):
    path = write(tmp_path, "probes.csv", PROBES)
    plain = load(path)
    assert "4 rows x 3 features" in repr(plain)
    for turned in (load(path, transpose=True), load(plain, transpose=True)):
        assert turned.row_ids.tolist() == ["s1", "s2", "s3"]
        assert turned.feature_names.tolist() == ["g1", "g2", "g3", "g4"]
        assert_array_equal(turned.values, plain.values.T)
        assert '"about"' in " ".join(turned.notes)


def test_a_row_of_words_becomes_a_label_when_transposed(tmp_path):
    text = "probe,s1,s2,s3\ntissue,liver,lung,liver\ng1,1,2,3.5\ng2,7,5,6\n"
    data = load(write(tmp_path, "probes.csv", text), transpose=True)
    assert data.annotations.to_dict("list") == {"tissue": ["liver", "lung", "liver"]}
    assert data.values.tolist() == [[1, 7], [2, 5], [3.5, 6]]


def test_annotations_are_joined_by_id_and_strangers_listed(tmp_path):
    sheet = write(tmp_path, "sheet.csv", "tissue,sample,age\nlung,s3,40\nskin,s9,51\nliver,S1,62\n")
    data = load(write(tmp_path, "probes.csv", PROBES), transpose=True, annotations=sheet)
    assert data.annotations["tissue"].fillna("none").tolist() == ["liver", "none", "lung"]
    assert_array_equal(data.annotations["age"], [62, np.nan, 40])
    assert 'Not in sheet.csv: "s2".' in data.notes
    assert 'In sheet.csv but not in the data: "s9".' in data.notes


def test_ids_match_after_a_spreadsheet_dropped_their_zeros():
    frame = pd.DataFrame({"id": ["007", "012"], "x": [1.5, 2.5]})
    data = load(frame, annotations=pd.DataFrame({"id": [12, 7], "x": ["b", "a"]}))
    assert data.annotations.to_dict("list") == {"x (2)": ["a", "b"]}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"tissue": list("abab")}, "No column"),
        ({"id": ["g1", "g1"], "tissue": ["a", "b"]}, 'different rows for the same id in "id": "g1"'),
    ],
)
def test_a_doubtful_join_is_refused(tmp_path, sheet, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, "probes.csv", PROBES), annotations=pd.DataFrame(sheet))


def test_ids_counted_from_one_do_not_join_rows_counted_from_zero():
    with pytest.raises(InputError, match="No column"):
        load(X, annotations=pd.DataFrame({"id": range(1, 13), "site": list("ab") * 6}))


@pytest.mark.parametrize("name", ["labels.txt", "labels.csv"])
@pytest.mark.parametrize(("header", "column"), [("", "label"), ("tree\n", "tree")])
def test_one_column_of_labels_goes_by_position_for_vectors(tmp_path, name, header, column):
    data = load(X[:3], annotations=write(tmp_path, name, header + "red oak\nnull\nred oak\n"))
    assert data.annotations.to_dict("list") == {column: ["red oak", "null", "red oak"]}
    with pytest.raises(InputError, match="for 12 vectors"):
        load(X, annotations=tmp_path / name)


def test_the_default_label_makes_a_few_groups():
    labels = pd.DataFrame(
        {
            "name": [f"n{row}" for row in range(60)],
            "town": [f"t{row % 25}" for row in range(60)],
            "weight": [0.5, 1.5] * 30,
            "day": ["2024-01-01", "2024-01-02"] * 30,
            "region": list("abc") * 20,
        }
    )
    assert default_label(labels, ignored=["day"]) == "region"
    assert default_label(labels.assign(species=[1, 2] * 30)) == "species"
    assert default_label(labels[["name", "weight"]]) is None


@pytest.mark.parametrize(
    ("key", "kind", "label"),
    [
        ("wine", "table", "cultivar"),
        ("digits", "images", "digit"),
        ("gapminder", "table", "continent"),
        ("faces", "images", None),
        ("photo", "vectors", None),
        ("scipy", "text", "subpackage"),
    ],
)
def test_examples(key, kind, label):
    data = EXAMPLES[key].load()
    assert (data.kind, default_label(data.annotations, data.ignored)) == (kind, label)
    assert len(data.row_ids) >= 100
