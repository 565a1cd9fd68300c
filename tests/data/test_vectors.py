import numpy as np
import pyarrow as pa
import pytest
from scipy import io, sparse

from eigenlens.data.load import load
from eigenlens.data.readers.list_columns import from_list_column
from eigenlens.errors import InputError

VALUES = np.array([[0.5, -1.25, 0], [0, 2.5, -0.75], [-3.5, 0, 1.5], [0.25, -0.5, 4.5], [1.5, 0.5, -2.5]])
WORDS = ["null", "nan", ",", '"', "#"]
LINES = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, VALUES, strict=True)]
WRITERS = {
    "plain.npy": lambda path: np.save(path, VALUES),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(VALUES, ">f4")),
    "dense.npz": lambda path: np.savez_compressed(path, VALUES),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csc_array(VALUES)),
    "dense.mtx": lambda path: io.mmwrite(path, VALUES),
    "sparse.mtx": lambda path: io.mmwrite(path, sparse.coo_array(VALUES)),
    "words.vec": lambda path: path.write_text("\n".join(["5 3", *LINES])),
}


def written(folder, name):
    WRITERS[name](folder / name)
    return folder / name


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_values(tmp_path, name):
    data = load(written(tmp_path, name))
    assert (data.kind, sparse.issparse(data.values)) == ("vectors", name.startswith("sparse"))
    np.testing.assert_array_equal(sparse.csr_array(data.values).toarray(), VALUES)


@pytest.mark.parametrize("name", WRITERS)
def test_the_limit_on_cells_holds_for_each_format(tmp_path, monkeypatch, name):
    monkeypatch.setenv("EIGENLENS_MAX_CELLS", "10")
    with pytest.raises(InputError, match="EIGENLENS_MAX_CELLS"):
        load(written(tmp_path, name))


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_refused_by_name(tmp_path, name):
    path = written(tmp_path, name)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=name):
        load(path)


@pytest.mark.parametrize("header", [[], ["5 3"]])
@pytest.mark.parametrize("ending", ["\n", " \r\n"])
def test_words_that_look_missing_are_ordinary(tmp_path, header, ending):
    (tmp_path / "glove.txt").write_bytes((ending.join([*header, *LINES]) + ending).encode())
    data = load(tmp_path / "glove.txt")
    assert (data.row_ids.tolist(), data.id_name, data.metric) == (WORDS, "word", "cosine")
    np.testing.assert_array_equal(data.values, VALUES)


def test_words_may_hold_spaces_or_repeat(tmp_path):
    (tmp_path / "a.vec").write_text("3 2\nnew york 0.5 1\ncat 2 3\ncat 4 5\n")
    assert load(tmp_path / "a.vec").row_ids.tolist() == ["new york", "cat", "cat (2)"]


@pytest.mark.parametrize("line", ["odd 0.5 1.5", "odd 0.5 1.5 2.5 3.5", "odd 0.5 x 1.5"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "a.vec").write_text("\n".join([*LINES, line]))
    with pytest.raises(InputError, match="Line 6"):
        load(tmp_path / "a.vec")


def test_a_table_without_a_header_is_not_word_vectors(tmp_path):
    (tmp_path / "a.txt").write_text("oak 12.5 3.1\nelm 9.5 2.2\nash 7.25 4.1\n")
    assert load(tmp_path / "a.txt").kind == "table"


@pytest.mark.parametrize(("header", "name"), [([], "label"), (["animal"], "animal")])
def test_the_projector_pair_with_one_column_of_labels(tmp_path, header, name):
    labels = ["cat", "cat", "NA", "dog", "dog"]
    np.savetxt(tmp_path / "vectors.tsv", VALUES, delimiter="\t")
    (tmp_path / "metadata.tsv").write_text("\n".join([*header, *labels, ""]))
    data = load(tmp_path)
    assert data.annotations[name].tolist() == labels
    np.testing.assert_array_equal(data.values, VALUES)


def test_the_projector_pair_with_words_and_counts(tmp_path):
    np.savetxt(tmp_path / "vectors.tsv", VALUES, delimiter="\t")
    (tmp_path / "metadata.tsv").write_text("word\tcount\n" + "".join(f"{word}\t7\n" for word in WORDS))
    data = load(tmp_path)
    assert (data.row_ids.tolist(), data.metric, data.annotations["count"].sum()) == (WORDS, "cosine", 35)
    (tmp_path / "metadata.tsv").write_text("cat\ndog\n")
    with pytest.raises(InputError, match="2 lines for 5 vectors"):
        load(tmp_path)


def test_an_archive_gives_labels_and_a_choice_of_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", x=VALUES, small=VALUES[:2], y=[0, 0, 1, 1, 1], names=list("abcde"))
    data = load(tmp_path / "a.npz")
    assert (data.row_ids.tolist(), data.annotations.y.sum(), data.sheets) == (
        list("abcde"),
        3,
        ("x", "small"),
    )
    assert load(tmp_path / "a.npz", sheet="small").values.shape == (2, 3)


def test_a_stack_of_arrays_is_images(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((4, 2, 5), np.uint8))
    assert load(tmp_path / "a.npy").image_shape == (2, 5)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[{}]]), "pickled"),
        (np.ones(3), "shape"),
        (np.ones((0, 2)), "shape"),
        (1j * VALUES, "complex"),
    ],
)
def test_arrays_that_are_no_matrix_of_numbers_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "a.npy")


def test_a_sparse_index_out_of_range_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", format="csr", shape=[1, 2], data=[1.0], indices=[9], indptr=[0, 1])
    with pytest.raises(InputError, match=r"a\.npz"):
        load(tmp_path / "a.npz")


def test_list_columns():
    table = pa.table({"tokens": [[1, 2, 3]] * 3, "vector": [[0.5, 1], None, [2, None]]})
    values, rest = from_list_column(table)
    np.testing.assert_array_equal(values, [[0.5, 1], [np.nan, np.nan], [2, np.nan]])
    assert rest.column_names == ["tokens"]
    assert from_list_column(pa.table({"tags": [["a", "b"]]})) is None
    with pytest.raises(InputError, match="from 2 to 3"):
        from_list_column(pa.table({"vector": [[0.5, 1], [1, 2, 3]]}))


def test_the_projector_pair_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "vectors.tsv").write_text("0,5\t-1,25\t\n\t2,5\t\n1,5\t3,5\t\n")
    (tmp_path / "metadata.tsv").write_text('"word";"count";\n"red";"1";\n"tan";"2";\n"sky";"4";\n')
    data = load(tmp_path)
    np.testing.assert_array_equal(data.values, [[0.5, -1.25], [np.nan, 2.5], [1.5, 3.5]])
    assert data.annotations.to_dict() == {"count": {"red": 1, "tan": 2, "sky": 4}}
