"""Binary formats, workbooks and archives, each written by its own library."""

import datetime
import gzip
import io
import json
import tracemalloc
import zipfile

import flowio
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse
from scipy.io import mmwrite

from eigenlens.data.load import load
from eigenlens.errors import InputError
from tests.data.test_table_formats import write_workbook

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(1.0, (5, 4))
CELLS, IDS, SYMBOLS = (
    [f"AC{n}-1" for n in range(5)],
    [f"E{n}" for n in range(4)],
    ["CD3", "CD4", "CD4", "LYZ"],
)
FRAME = pd.DataFrame({"a": [1.5, 2.5, 4.0, 3.0], "b": [3.0, 1.0, 2.0, 7.0], "kind": list("xyxy")})


def check_cells(data):
    assert (data.row_ids.tolist(), data.measures) == (CELLS, "counts")
    assert data.feature_names.tolist() == ["CD3", "CD4", "CD4 (2)", "LYZ"]
    assert_array_equal(sparse.csr_array(data.values).toarray(), COUNTS)
    assert load(data, name_features_by="id").feature_names.tolist() == IDS


@pytest.mark.parametrize(("prefix", "listing", "packed"), [("", "features", True), ("GSM1_", "genes", False)])
def test_a_10x_folder_gives_cells_by_genes(tmp_path, prefix, listing, packed):
    mmwrite(matrix := io.BytesIO(), sparse.coo_array(COUNTS.T))
    files = {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": "\n".join(CELLS).encode(),
        f"{listing}.tsv": "".join(f"{a}\t{b}\n" for a, b in zip(IDS, SYMBOLS, strict=True)).encode(),
    }
    for name, content in files.items():
        path = tmp_path / f"{prefix}{name}{'.gz' if packed else ''}"
        path.write_bytes(gzip.compress(content) if packed else content)
    pd.DataFrame({"barcode": CELLS, "type": list("TTBBB")}).to_csv(tmp_path / "types.csv", index=False)
    for transpose in (None, True):
        check_cells(data := load(tmp_path, transpose=transpose))
    assert data.annotations["type"].tolist() == list("TTBBB")
    assert load(tmp_path, transpose=False).values.shape == (4, 5)


def write_sparse(group, matrix):
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(matrix, part)


def test_cell_rangers_h5_gives_its_genes(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as root:
        write_sparse(group := root.create_group("matrix"), sparse.csc_array(np.vstack([COUNTS.T, range(5)])))
        group["shape"], group["barcodes"] = (5, 5), np.array(CELLS, "S")
        group["features/id"], group["features/name"] = (
            np.array([*IDS, "x"], "S"),
            np.array([*SYMBOLS, "x"], "S"),
        )
        group["features/feature_type"] = np.array(["Gene Expression"] * 4 + ["Antibody Capture"], "S")
    check_cells(load(tmp_path / "a.h5"))


@pytest.mark.parametrize("layout", ["dense", "csr", "csc"])
def test_anndata_gives_its_matrix_labels_and_layers(tmp_path, layout):
    with h5py.File(path := tmp_path / "a.h5ad", "w") as root:
        if layout == "dense":
            root["X"] = COUNTS
        else:
            write_sparse(root.create_group("X"), sparse.coo_array(COUNTS).asformat(layout))
            root["X"].attrs.update({"encoding-type": f"{layout}_matrix", "shape": COUNTS.shape})
        root["layers/logged"] = np.log1p(COUNTS)
        root["obs/_index"], root["var/_index"], root["var/id"] = CELLS, SYMBOLS, IDS
        root["obs/type/codes"], root["obs/type/categories"] = [0, 0, 1, -1, 1], ["T", "Bé"]
        root["obs/depth/values"], root["obs/depth/mask"] = [4, 5, 6, 7, 8], np.arange(5) == 0
        root["obs"].attrs.update({"_index": "_index", "column-order": ["type", "depth"]})
        root["var"].attrs.update({"_index": "_index", "column-order": ["id"]})
    check_cells(data := load(path))
    assert data.annotations["type"].fillna("").tolist() == ["T", "T", "Bé", "", "Bé"]
    assert_array_equal(data.annotations["depth"], [np.nan, 5, 6, 7, 8])
    assert load(path, sheet="logged").measures == "expression"
    with h5py.File(path, "a") as root:
        root["layers/elsewhere"] = h5py.ExternalLink("other.h5", "X")
    with pytest.raises(InputError, match="refers to other files"):
        load(path)


def test_fcs_gives_its_events_without_the_clock(tmp_path):
    events = RNG.random((6, 3)).astype(np.float32)
    with (tmp_path / "a.fcs").open("wb") as file:
        flowio.create_fcs(file, events.ravel().tolist(), ["FSC-A", "FL1-A", "Time"], ["", "CD3", ""])
    data = load(tmp_path / "a.fcs", name_features_by="marker")
    assert data.feature_names.tolist() == ["FSC-A", "CD3"]
    assert_allclose(data.values, events[:, :2])


def write_arff(frame, path):
    header = "% a remark\r\n@RELATION r\r\n\r\n"
    header += "@attribute 'a' numeric\r\n@ATTRIBUTE b REAL\r\n@attribute kind {x, y, é}\r\n"
    path.write_bytes((header + "@data\r\n" + frame.to_csv(header=False, index=False)).encode())


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.arff", write_arff),
        ("a.feather", pd.DataFrame.to_feather),
        ("a.arrow", lambda frame, path: frame.to_feather(path, compression="zstd")),
        ("a.xpt", pyreadstat.write_xport),
    ],
)
def test_other_formats_of_a_table(tmp_path, name, write):
    write(FRAME, tmp_path / name)
    data = load(tmp_path / name)
    assert_array_equal(data.values, FRAME[["a", "b"]])
    assert data.annotations["kind"].tolist() == list("xyxy")


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_binary_word2vec(tmp_path, ending):
    words, values = ["the", "Zürich", "a"], RNG.standard_normal((3, 50)).astype("<f4")
    rows = (word.encode() + b" " + row.tobytes() + ending for word, row in zip(words, values, strict=True))
    (tmp_path / "a.bin").write_bytes(b"3 50\n" + b"".join(rows))
    data = load(tmp_path / "a.bin")
    assert data.row_ids.tolist() == words
    assert_array_equal(data.values, values)


ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]


def test_a_codebook_is_not_the_data_sheet(tmp_path):
    book = [["variable", "min", "max"], ["a", 1, 5], ["b", 1, 9], ["c", 0, 1]]
    assert load(write_workbook(tmp_path / "a.xlsx", First=book, Second=ROWS)).sheets == ("Second", "First")


def test_merged_cells_all_have_the_value_but_a_title_stays_a_title(tmp_path):
    rows = [["A study"], ["group", "before", None, "after"], [None, "x", "y", "x", "y"]]
    rows += [[group, *RNG.random(4)] for group in ("ctrl", None, "drug", None)]
    book = openpyxl.load_workbook(path := write_workbook(tmp_path / "a.xlsx", Sheet=rows))
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5", "A6:A7"):
        book.active.merge_cells(cells)
    book.save(path)
    data = load(path)
    assert data.feature_names.tolist() == ["before x", "before y", "after x", "after y"]
    assert data.annotations["group"].tolist() == ["ctrl", "ctrl", "drug", "drug"]


@pytest.mark.parametrize("units", [["-", "-"], ["cm", "-"], ["(kg)", "(m)"]])
def test_a_row_of_units_in_a_sheet_is_skipped(tmp_path, units):
    rows = [[row[2], *row[:2]] for row in ROWS]
    data = load(write_workbook(tmp_path / "a.xlsx", Sheet=[rows[0], [None, *units], *rows[1:]]))
    assert_array_equal(data.values, FRAME[["a", "b"]])


def test_durations_are_numbers_and_image_bytes_are_left_out(tmp_path):
    rows = [[datetime.timedelta(hours=25, minutes=n * n), n % 3] for n in range(4)]
    data = load(write_workbook(tmp_path / "a.xlsx", Sheet=[["lap", "x"], *rows]))
    assert data.values[:, 0].tolist() == [90_000, 90_060, 90_240, 90_540]
    FRAME.assign(image=[b"\x89PNG\r\n\x1a\n\0\0" + bytes([65 + n]) for n in range(4)]).to_parquet(
        tmp_path / "a.parquet"
    )
    data = load(tmp_path / "a.parquet")
    assert data.id_name is None and '"image"' in data.notes[0]


def test_statas_labelled_countries_are_labels_and_an_impossible_date_is_missing(tmp_path):
    frame = pd.DataFrame({"a": RNG.random(6), "country": range(6), "day": [0, 1, 366, 4e6, 9, 10]})
    labels = {"country": dict(enumerate(["AT", "BE", "CH", "DE", "FR", "UK"]))}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, variable_format={"day": "%td"}
    )
    data = load(tmp_path / "a.dta")
    assert data.feature_names.tolist() == ["a"]
    assert data.annotations["day"].fillna("").tolist()[2:4] == ["1961-01-01", ""]


PIXELS = RNG.random((3, 8, 6))


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (PIXELS.astype("f4"), {"byteorder": ">", "compression": "zlib"}),
        ((PIXELS * 2000 - 1000).astype("i2"), {"byteorder": ">", "compression": "zlib"}),
        ((PIXELS * 200 - 100).astype("i1"), {}),
        ((PIXELS * 255).astype("u1"), {"imagej": True, "truncate": True}),
        (RNG.integers(0, 200, (3, 8, 6, 3)).astype("u2"), {"photometric": "rgb"}),
    ],
)
def test_a_tiff_gives_what_tifffile_gives(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **{"photometric": "minisblack"} | options)
    values = load(tmp_path / "a.tif", colour=pixels.ndim == 4).values
    assert len(values) == 3
    assert np.corrcoef(values.ravel(), pixels.ravel())[0, 1] > 1 - 1e-9


@pytest.mark.parametrize("kind", ["u1", "u2"])
def test_the_overviews_in_a_tiff_are_not_images(tmp_path, kind):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for page in (PIXELS * 255).astype(kind):
            tiff.write(page)
            tiff.write(page[::2, ::2], subfiletype=1)
    assert_allclose(
        load(tmp_path / "a.tif").values * np.iinfo(kind).max,
        (PIXELS * 255).astype(kind).reshape(3, -1),
        atol=0.01,
    )


def test_a_zip_of_macos_keeps_its_names(tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Z__rich/a.txt", "lake and town")
        archive.writestr("Bern/b.txt", "bear and river")
    (tmp_path / "a.zip").write_bytes(packed.getvalue().replace(b"Z__rich", "Zürich".encode()))
    assert load(tmp_path / "a.zip").annotations["folder"].tolist() == ["Bern", "Zürich"]


@pytest.mark.parametrize("count", [1, 3])
def test_heic_photos_are_refused_by_name(tmp_path, count):
    for number in range(count):
        (tmp_path / f"{number}.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(InputError, match="HEIC photo: export it as JPEG"):
        load(tmp_path)


def test_the_limit_on_pixels_is_ours_and_not_pillows(tmp_path, monkeypatch):
    Image.new("L", (40, 30)).save(tmp_path / "a.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert load(tmp_path / "a.png").values.shape == (30, 40) and Image.MAX_IMAGE_PIXELS == 100
    monkeypatch.setenv("EIGENLENS_MAX_PIXELS", "1000")
    with pytest.raises(InputError, match="EIGENLENS_MAX_PIXELS"):
        load(tmp_path / "a.png")


def far_cell():
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = (
        f'<table:table-row>{cell}</table:table-row><table:table-row table:number-rows-repeated="89998"/>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="999"/>{cell}</table:table-row>'
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<table:table>{rows}</table:table>")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ods", far_cell(), "90,000,000 cells"),
        ("a.jsonl", "\n".join(json.dumps({f"k{n}": 1}) for n in range(20_000)).encode(), "400,000,000 cells"),
        (
            "a.mtx",
            b"%%MatrixMarket matrix coordinate real general\n9000 90000 400000000\n1 1 1\n",
            "cut short",
        ),
    ],
    ids=["ods", "jsonl", "mtx"],
)
def test_a_small_file_that_claims_much_is_refused_before_memory_is_spent(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_the_values_of_json_are_counted_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_MAX_SHEET_CELLS", "10")
    (tmp_path / "a.json").write_text("[" + "1," * 20 + "never closed")
    with pytest.raises(InputError, match="EIGENLENS_MAX_SHEET_CELLS"):
        load(tmp_path / "a.json")
    (tmp_path / "a.json").write_text(json.dumps([{"a": n, "b": -n, "c": "," * 20} for n in (1, 5)]))
    assert load(tmp_path / "a.json").values.shape == (2, 2)
