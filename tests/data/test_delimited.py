"""Delimited text as people save and type it."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from eigenlens.data.load import load
from eigenlens.errors import InputError

CLEAN = """\
id,site,depth,flow,höhe
003,NA,0.5,12.25,7.1
010,Malmö,1.75,9.5,8.4
018,NA,2.25,14.0,6.9
042,Besançon,3.5,21.75,9.2
077,Malmö,4.25,17.5,5.8
"""
HEADER, *LINES = CLEAN.splitlines()
VALUES = [[0.5, 12.25, 7.1], [1.75, 9.5, 8.4], [2.25, 14, 6.9], [3.5, 21.75, 9.2], [4.25, 17.5, 5.8]]


def joined(*lines):
    return "\n".join(lines) + "\n"


def as_r_writes(separator):
    rows = [line.split(",") for line in LINES]
    names = separator.join(f'"{name}"' for name in HEADER.split(",")[1:])
    return joined(names, *(separator.join([f'"{row[0]}"', f'"{row[1]}"', *row[2:]]) for row in rows))


SAME_AS_CLEAN = {
    "clean.csv": CLEAN,
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
    "padded title.csv": "River survey,,,,\nSaved on 3 May,,,,\n,,,,\n" + CLEAN,
    "title.csv": "River survey, spring\n\n" + CLEAN,
    "details.csv": "Author:,Kim\nRows:,5\n" + CLEAN,
    "comments.csv": "# gauge 4; raw\n# do not edit\n" + CLEAN,
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "trailing.csv": joined(HEADER, *(line + "," for line in LINES)),
    "margins.csv": joined(*(f",{line}," for line in (HEADER, *LINES))),
    "r spaces.txt": as_r_writes(" "),
    "r tabs.tsv": as_r_writes("\t"),
    "aligned.txt": CLEAN.replace(",", "   "),
    "pasted.txt": CLEAN.replace(",", "\t"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "declared.csv": "sep=|\n" + CLEAN.replace(",", "|"),
    "markdown.txt": joined(
        *(f"| {line} |".replace(",", " | ") for line in (HEADER, "---,---,---,---,---", *LINES))
    ),
    "gaps.csv": joined(HEADER, *LINES[:2], "", ",,,,", "  ", *LINES[2:], ",,,,"),
    "units.csv": joined(HEADER, ",,m,l/s,cm", *LINES),
    "groups.csv": joined(",,Water,,Bank", HEADER, *LINES),
    "footer.csv": joined(HEADER, *LINES, "Total,,12.25,75,37.4", "", "Source: own work"),
    "joined.csv": joined(HEADER, *LINES[:3], HEADER, *LINES[3:]),
    "shouting.csv": CLEAN.replace("077,Malmö", "077,MALMÖ"),
    "decomposed.csv": CLEAN.replace("ö", "o\u0308"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "not a workbook.xls": CLEAN.replace(",", "\t"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return read


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_every_form_reads_like_the_clean_file(read, name):
    data = read(SAME_AS_CLEAN[name], name)
    assert data.row_ids.tolist() == ["003", "010", "018", "042", "077"]
    assert data.feature_names.tolist() == ["depth", "flow", "höhe"]
    assert data.annotations.to_dict("list") == {"site": ["NA", "Malmö", "NA", "Besançon", "Malmö"]}
    assert_array_equal(data.values, VALUES)
    assert data.values.dtype == np.float64
    assert data.values.flags.c_contiguous


def test_a_clean_file_needs_no_notes(read):
    data = read(CLEAN)
    assert (data.notes, data.id_name, data.encoding, data.name) == ((), "id", "utf-8", "table.csv")


def test_an_unnamed_counter_is_no_feature(read):
    data = read(joined("," + HEADER, *(f"{count},{line}" for count, line in enumerate(LINES))))
    assert_array_equal(data.values, VALUES)
    assert (data.id_name, data.ignored) == ("id", ("row names",))


def test_spellings_of_missing_are_counted(read):
    data = read(CLEAN.replace("9.5", "n/a").replace("21.75", "?"))
    assert_array_equal(data.values[:, 1], [12.25, np.nan, 14, np.nan, 17.5])
    assert '2 missing cells, in "flow"' in notes(data)


def test_a_stray_word_is_a_missing_cell_and_is_quoted(read):
    data = read(CLEAN.replace("12.25", "dry"))
    assert_array_equal(data.values[:, 1], [np.nan, 9.5, 14, 21.75, 17.5])
    assert '("dry") in "flow"' in notes(data)


def test_a_column_of_numbers_and_many_words_is_a_label_and_says_so(read):
    data = read("x,room\n1.5,12\n2.5,attic\n3.5,7\n0.5,cellar\n6.5,7\n")
    assert data.feature_names.tolist() == ["x"]
    assert 'mix numbers with many words: "room"' in notes(data)


def test_rows_swallowed_between_stray_quotes_are_pointed_out(read):
    assert "stray quote" in notes(read('id,part,x\na,"bolt,1\nb,nail 2",5\nc,nut,3\n'))


def test_markup_stays_as_typed(read):
    data = read(
        'id,kind,*a*,[b](b.png)\n=2*3,<i>x</i>,1.5,2\n-7,"<a href=""y"">y</a>",2.5,1\n@z,$x$ & y,0,4\n'
    )
    assert data.row_ids.tolist() == ["=2*3", "-7", "@z"]
    assert data.feature_names.tolist() == ["*a*", "[b](b.png)"]
    assert data.annotations["kind"].tolist() == ["<i>x</i>", '<a href="y">y</a>', "$x$ & y"]


def test_short_sentences_in_hindi_are_documents_of_whole_words(read):
    data = read("id,text\na,बच्चे सुबह विद्यालय जाते हैं\nb,बच्चे शाम को किताब पढ़ते हैं\nc,विद्यालय में नई किताब आई\n")
    assert (data.kind, data.id_name) == ("text", "id")
    assert {"विद्यालय", "किताब"} <= set(data.feature_names)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1\u202f234", 1234),
        ("1’234.5", 1234.5),
        ("12,34,567", 1234567),
        ("12.5%", 12.5),
        ("-$1,200.50", -1200.5),
        ("3,20 €", 3.2),
        ("CHF 40", 40),
        ("(45.5)", -45.5),
        ("45.5-", -45.5),
        ("−2.5", -2.5),
        ("+1.5E-3", 0.0015),
        ("１２．５", 12.5),
        ("10²", np.nan),
        ("-Infinity", np.nan),
        ("#DIV/0!", np.nan),
        ("1.2.3", np.nan),
    ],
)
def test_spellings_of_a_number(read, cell, value):
    assert_array_equal(read(f"id\tx\na\t4\nb\t{cell}\nc\t9\nd\t2\n").values[:, 0], [4, value, 9, 2])


def test_an_ambiguous_mark_is_named_and_can_be_set(read):
    text = "id\tx\na\t1,250\nb\t3,500\nc\t980\n"
    guessed, told = read(text), read(text, decimal=",")
    assert guessed.values[:, 0].tolist() == [1250, 3500, 980]
    assert '"1,250" in "x" is ambiguous' in notes(guessed)
    assert told.values[:, 0].tolist() == [1.25, 3.5, 980]
    assert "ambiguous" not in notes(told)


def test_other_columns_settle_an_ambiguous_one(read):
    data = read("id;x;y\na;1.250;0,5\nb;3.500;2,25\n")
    assert data.values.tolist() == [[1250, 0.5], [3500, 2.25]]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.5,3.5,1.5,oak\n4.5,3.25,1.25,oak\n6.5,3,2,elm\n", ["column 1", "column 2", "column 3"], 3),
        ("1,2,3\n4,7,5\n9,0,2\n", ["column 1", "column 2", "column 3"], 3),
        ("1.5,,\n4,7,5\n9,0,2\n3,1,8\n", ["column 1", "column 2", "column 3"], 4),
        ("1,5;2,5\n3,5;0,5\n", ["column 1", "column 2"], 2),
        ("land,2001,2002\nPeru,1.5,2\nChad,3,2.5\n", ["2001", "2002"], 2),
        ("0,1,2\n1.5,0.2,3.1\n0.7,2.2,1.1\n", ["0", "1", "2"], 2),
        (",0,1\n0,1.5,0.2\n1,0.7,2.2\n2,0.1,0.3\n", ["0", "1"], 3),
        ("sample,400.5,402\nA,0.1,0.3\nB,0.2,0.1\n", ["400.5", "402"], 2),
        ("gene,31,12,25\nA,5.1,4.2,3.3\nB,1.5,7.1,3.2\n", ["31", "12", "25"], 2),
        ("x,x,\n1,5,2\n4,2,8\n", ["x", "x (2)", "column 3"], 2),
        ("x\n1,5\n2,25\n", ["x"], 2),
    ],
)
def test_headers(read, text, names, rows):
    data = read(text)
    assert (data.feature_names.tolist(), len(data.values)) == (names, rows)


def test_the_header_can_be_declared(read):
    text = "7,3\n1,5\n4,2\n"
    assert "turn Header on" in notes(read(text))
    assert read(text, header=True).feature_names.tolist() == ["7", "3"]
    assert len(read("2001,2002\n1,5\n4,2\n", header=False).values) == 3


def test_a_named_encoding_is_used(read):
    data = read("имя,рост\nОля,1.5\nИван,1.75\n".encode("cp1251"), encoding="cp1251")
    assert data.feature_names.tolist() == ["рост"]


@pytest.mark.parametrize("unit", ["", "%"])
def test_a_wide_file_keeps_labels_and_finds_gaps(read, unit):
    values = np.random.default_rng(0).normal(size=(30, 1500)).round(2)
    cells = np.char.add(values.astype(str), unit)
    cells[[2, 29], [7, 900]], values[[2, 29], [7, 900]] = ["NA", "dry"], np.nan
    lines = (f"{row:03},{'NA' if row % 2 else 'EU'}," + ",".join(cells[row]) for row in range(30))
    data = read(joined("id,site," + ",".join(f"g{column}" for column in range(1500)), *lines))
    assert_array_equal(data.values, values)
    assert data.annotations["site"].iloc[:2].to_dict() == {"000": "EU", "001": "NA"}


def long_file(separator, last_row, rows=20_000):
    lines = [f"r{row},{row % 7},{row % 13},NA".replace(",", separator) for row in range(rows)]
    return joined("A title", "", "id,x,y,site".replace(",", separator), *lines, last_row)


@pytest.mark.parametrize(
    ("separator", "last_row", "encoding", "expected"),
    [
        (",", "z,1.5,2,Malmö", "utf-8", [1.5, 2]),
        (",", "z,1.5,2,Malmö", "utf-8-sig", [1.5, 2]),
        (",", "z,1.5,2,Malmö", "cp1252", [1.5, 2]),
        ("\t", "z\t1.5\t2\tMalmö", "utf-16", [1.5, 2]),
        (",", "z,broken,n/a,Malmö", "utf-8", [np.nan, np.nan]),
        (";", "z;1.500;2,5;Malmö", "utf-8", [1500, 2.5]),
    ],
)
def test_a_surprise_at_the_end_of_a_long_file(read, separator, last_row, encoding, expected):
    data = read(long_file(separator, last_row).encode(encoding))
    assert data.values.shape == (20_001, 2)
    assert_array_equal(data.values[[0, -2, -1]], [[0, 0], [0, 5], expected])
    assert data.annotations["site"].iloc[-2:].tolist() == ["NA", "Malmö"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "table.csv is empty"),
        (" \n\n", {}, "table.csv is empty"),
        (",,\n,,\n", {}, "table.csv is empty"),
        (HEADER, {}, "no data"),
        (CLEAN.replace("9.5", "9,5"), {}, "Line 3 of table.csv has 6 cells"),
        (long_file(",", "z,1,2,a,b"), {}, "Line 20004 of table.csv has 5 cells"),
        (long_file(",", "z,1,2,ö,b").encode("cp1252"), {}, "Line 20004 of table.csv has 5 cells"),
        (CLEAN.replace("Besançon", '"Besançon'), {}, "never closed"),
        (bytes(range(256)) * 4, {}, "not text"),
        ("x,y\n1,2\n1,2\n1,2\n", {}, "same numbers"),
        (CLEAN, {"id_column": "key"}, "no column 'key'"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not written in utf-8"),
        (CLEAN, {"decimal": ";"}, "decimal mark"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause_and_not_the_folder(read, tmp_path, content, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, **options)
    assert str(tmp_path) not in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "the river rose in the night\nboats stayed in the harbour\nthe river fell by 2 metres\n",
        "At dawn, the river rose\nBy noon, the boats had left\nAt dusk, the river fell again\n",
    ],
)
def test_lines_of_prose_are_documents(read, text):
    data = read(text, "notes.txt")
    assert data.documents.tolist() == text.splitlines()
