"""Tables written in random dialects read back the same, and damaged ones are refused cleanly."""

import csv
import io

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from eigenlens.data.load import load
from eigenlens.errors import InputError

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
LABELS = ["NA", "Köln", "east, upper", 'the "old" mill', "a;b", "two\nlines", "null", "x|y"]


@seeded
@given(
    seed=st.integers(0, 10_000),
    rows=st.integers(3, 25),
    columns=st.integers(2, 6),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]),
    unit=st.sampled_from(["{}", "{}", "{}%", "{} €", " {} "]),
    missing=st.sampled_from(["", "NA", "n/a", "?", "-", "NULL", "#N/A"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Survey"]], [["Survey of 2020, final"], []], [["Made by:", "Kim"], []]]),
    trailing=st.booleans(),
)
def test_round_trip(
    tmp_path,
    seed,
    rows,
    columns,
    separator,
    marks,
    unit,
    missing,
    encoding,
    line_end,
    quoting,
    title,
    trailing,
):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(rows, columns)) * 10.0 ** random.integers(1, 7, columns)).round(2)
    values[random.integers(rows), random.integers(columns)] = np.nan
    ids = [f"{3 * row:03}" for row in range(rows)]
    labels = random.choice(LABELS, rows).tolist()
    names = [f"größe {column}" for column in range(columns)]

    def written(value):
        digits = f"{value:,.2f}".translate({ord("."): marks[0], ord(","): marks[1]})
        return missing if np.isnan(value) else unit.format(digits)

    body = [[ids[row], labels[row], *map(written, values[row]), *[""] * trailing] for row in range(rows)]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([*title, ["id", "site", *names], *body])
    (tmp_path / "table.csv").write_bytes(text.getvalue().replace("\r\n", line_end).encode(encoding))

    data = load(tmp_path / "table.csv")
    assert data.row_ids.tolist() == ids
    assert data.feature_names.tolist() == names
    assert data.annotations["site"].tolist() == labels
    assert_array_equal(data.values, values)


@seeded
@given(
    pieces=st.lists(
        st.sampled_from([*',,;\t\n\n\n" ', "id", "x", "1", "2.5", "3,5", "NA", "\r", "Total"]), max_size=40
    ),
    transpose=st.booleans(),
)
def test_any_text_gives_a_sound_dataset_or_a_reasoned_refusal(tmp_path, pieces, transpose):
    (tmp_path / "table.csv").write_bytes("".join(pieces).encode())
    try:
        data = load(tmp_path / "table.csv", transpose=transpose)
    except InputError as error:
        assert "cannot be read" not in str(error)
    else:
        assert data.values.shape == (len(data.row_ids), len(data.feature_names))
        assert data.row_ids.is_unique and data.feature_names.is_unique
        assert data.annotations.index.equals(data.row_ids)
