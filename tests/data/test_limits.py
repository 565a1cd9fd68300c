"""Gathering files, and refusing those that are too large."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from eigenlens.data.limits import check, check_shape, limit
from eigenlens.data.load import load
from eigenlens.data.sources import decode, gather
from eigenlens.errors import InputError

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 5)), columns=list("abcde"))


def write_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("b/2.txt", "a/1.txt", "a/.DS_Store", "__MACOSX/a/._1.txt"):
            archive.writestr(name, "0" * 1000)


WRITERS = {
    "a.csv": FRAME.to_csv,
    "a.csv.gz": FRAME.to_csv,
    "a.xlsx": FRAME.to_excel,
    "a.parquet": FRAME.to_parquet,
    "a.dta": FRAME.to_stata,
    "a.json": lambda path: FRAME.to_json(path, orient="records"),
    "a.zip": write_zip,
}


def test_the_defaults_lie_above_real_use():
    assert limit("bytes") > 1024**3
    assert limit("cells") > 200_000 * 768
    assert limit("columns") > 60_000


def test_a_limit_is_inclusive_and_its_setting_is_checked(monkeypatch):
    monkeypatch.setenv("EIGENLENS_MAX_CELLS", "6")
    check_shape(2, 3)
    with pytest.raises(InputError, match="7 cells, and the limit is 6"):
        check("cells", 7)
    monkeypatch.setenv("EIGENLENS_MAX_CELLS", "lots")
    with pytest.raises(InputError, match="whole number"):
        limit("cells")


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("a.csv", "BYTES"),
        ("a.zip", "FILES"),
        *((name, "UNPACKED_BYTES") for name in ("a.csv.gz", "a.zip")),
        *((name, "CELLS") for name in ("a.csv", "a.xlsx", "a.parquet", "a.dta", "a.json")),
        *((name, "COLUMNS") for name in ("a.csv", "a.parquet")),
    ],
)
def test_a_refusal_names_the_file_and_the_setting(tmp_path, monkeypatch, name, setting):
    WRITERS[name](tmp_path / name)
    monkeypatch.setenv(f"EIGENLENS_MAX_{setting}", "1")
    with pytest.raises(InputError, match=f"^{name} has .* EIGENLENS_MAX_{setting}"):
        load(tmp_path / name)


def test_a_workbook_counts_by_its_unpacked_size(tmp_path, monkeypatch):
    FRAME.to_excel(tmp_path / "a.xlsx")
    monkeypatch.setenv("EIGENLENS_MAX_UNPACKED_BYTES", str((tmp_path / "a.xlsx").stat().st_size))
    with pytest.raises(InputError, match="when unpacked"):
        load(tmp_path / "a.xlsx")


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="17,179,869,184 cells in one sheet"):
        load(tmp_path / "a.xlsx")


def test_archives_and_folders_give_relative_names_without_litter(tmp_path):
    write_zip(tmp_path / "a.zip")
    folder = tmp_path / "notes"
    (folder / "c").mkdir(parents=True)
    (folder / "c" / "3.txt.gz").write_bytes(gzip.compress(b"three"))
    (folder / "Thumbs.db").write_bytes(b"x")
    assert [file.name for file in gather([tmp_path / "a.zip"])] == ["a/1.txt", "b/2.txt"]
    assert [(file.name, file.size, file.read()) for file in gather([folder])] == [("c/3.txt", 5, b"three")]
    assert gather([tmp_path / "a.zip", folder])[-1].name == "notes/c/3.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_decoding(encoding):
    assert decode("1,5 € für Öl".encode(encoding), None)[0] == "1,5 € für Öl"
