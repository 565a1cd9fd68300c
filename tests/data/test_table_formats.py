"""Spreadsheets, Parquet, JSON, SPSS and Stata."""

import datetime
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from eigenlens.data.load import load
from eigenlens.errors import InputError

FRAME = pd.DataFrame(
    {
        "id": ["004", "017", "023", "031"],
        "soil": ["NA", "löss", "NA", "clay"],
        "ph": [6.125, 7.25, np.nan, 5.5],
        "worms": [12, 3, 40, 7],
    }
)
RECORDS = json.loads(FRAME.to_json(orient="records"))


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_xls(path):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("plots")
    for row, cells in enumerate([list(FRAME), *(record.values() for record in RECORDS)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("plots/plots.csv", FRAME.to_csv(index=False))
        archive.writestr("plots/README.txt", "Four plots.")
        archive.writestr("__MACOSX/plots/._plots.csv", "\0")


WRITERS = {
    "plots.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "offset.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=3, startcol=2),
    "plots.ods": lambda path: FRAME.to_excel(path, index=False),
    "plots.xls": write_xls,
    "plots.zip": write_zip,
    "plots.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_index("id").to_parquet,
    "records.json": lambda path: FRAME.to_json(path, orient="records"),
    "columns.json": FRAME.to_json,
    "split.json": lambda path: FRAME.to_json(path, orient="split"),
    "by id.json": lambda path: FRAME.set_index("id").to_json(path, orient="index"),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 4, "results": RECORDS})),
    "rows.json": lambda path: path.write_text(json.dumps([list(FRAME), *FRAME.to_numpy().tolist()])),
    "plots.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lines.json.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "plots.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "plots.dta": lambda path: pyreadstat.write_dta(FRAME, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_the_same(tmp_path, name):
    WRITERS[name](tmp_path / name)
    data = load(tmp_path / name)
    assert data.row_ids.tolist() == FRAME["id"].tolist()
    assert data.feature_names.tolist() == ["ph", "worms"]
    assert data.annotations.to_dict("list") == {"soil": FRAME["soil"].tolist()}
    assert_array_equal(data.values, FRAME[["ph", "worms"]])


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "plots.jsonl"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(InputError, match=name) as refusal:
        load(path)
    assert str(tmp_path) not in str(refusal.value)


def test_sheets(tmp_path):
    path = write_workbook(
        tmp_path / "book.xlsx",
        About=[["Measured in spring"]],
        North=[["x", "y"], [1, 5], [4, 2]],
        South=[["x", "y"], [7, 3], [2, 9]],
    )
    assert load(path).sheets == ("North", "About", "South")
    assert load(path, sheet="south").values.tolist() == [[7, 3], [2, 9]]
    with pytest.raises(InputError, match=r"no sheet 'West'.*North"):
        load(path, sheet="West")


def test_a_sheet_with_a_title_dates_and_numbers_typed_as_text(tmp_path):
    day = datetime.date(2024, 5, 1)
    rows = [["Plots"], [], ["plot", "seen", "x"], ["a", day, 1.125], ["b", day.replace(day=2), "2,5"]]
    data = load(
        write_workbook(tmp_path / "book.xlsx", Data=[*rows, ["c", day, "#N/A"], ["Total", None, 3.625]])
    )
    assert_array_equal(data.values, [[1.125], [2.5], [np.nan]])
    assert data.ignored == ("seen",)


def test_value_labels_make_a_category_but_a_rating_stays_a_number(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 2, 1], "rating": [1, 5, 3, 3], "age": [30, 41, 99, 25]})
    labels = {"sex": {1: "m", 2: "f"}, "rating": dict(enumerate("abcde", 1))}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"age": [99]}
    )
    data = load(tmp_path / "a.sav")
    assert data.annotations["sex"].tolist() == ["m", "f", "f", "m"]
    assert_array_equal(data.values, [[1, 30], [5, 41], [3, np.nan], [3, 25]])


@pytest.mark.parametrize("name", ["a.parquet", "a.json"])
def test_a_list_column_holds_vectors(tmp_path, name):
    frame = pd.DataFrame({"word": ["oak", "elm"], "count": [4, 9], "vector": [[1.0, 2.0], [3.0, 4.5]]})
    frame.to_parquet(tmp_path / name) if name == "a.parquet" else frame.to_json(
        tmp_path / name, orient="records"
    )
    data = load(tmp_path / name)
    assert (data.kind, data.row_ids.tolist(), list(data.annotations)) == (
        "vectors",
        ["oak", "elm"],
        ["count"],
    )
    assert data.values.tolist() == [[1, 2], [3, 4.5]]


def test_nested_objects_become_columns(tmp_path):
    (tmp_path / "a.json").write_text('[{"size": {"x": 1, "y": "2.5"}}, {"size": {"x": 4, "y": 0.5}}]')
    data = load(tmp_path / "a.json")
    assert (data.feature_names.tolist(), data.values.tolist()) == (["size.x", "size.y"], [[1, 2.5], [4, 0.5]])


def test_a_pickle_is_never_opened(tmp_path):
    FRAME.to_pickle(tmp_path / "a.pkl")
    with pytest.raises(InputError, match="format that is not read"):
        load(tmp_path / "a.pkl")
