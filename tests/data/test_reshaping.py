"""Long tables, and tables that are given together."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from eigenlens.cli import main
from eigenlens.data.load import load
from eigenlens.errors import InputError

VALUES = np.random.default_rng(0).random((6, 4)).round(3)
LANDS, YEARS = list("ABCDEF"), [2001, 2002, 2003, 2004]


def panel():
    rows = [
        (f"Land {land}", "north" if row < 3 else "south", year, VALUES[row, column])
        for row, land in enumerate(LANDS)
        for column, year in enumerate(YEARS)
    ]
    return pd.DataFrame(rows, columns=["country", "region", "year", "life"])


def indicators():
    return (
        panel().assign(people=VALUES.ravel() * 1e6).melt(["country", "region", "year"], var_name="indicator")
    )


def test_a_panel_has_its_years_across():
    data = load(panel())
    assert (data.row_ids[0], data.feature_names.tolist()) == ("Land A", list(map(str, YEARS)))
    assert data.annotations["region"].tolist() == ["north"] * 3 + ["south"] * 3
    assert_array_equal(data.values, VALUES)
    assert load(panel(), pivot=False).values.shape == (24, 1)
    assert_array_equal(load(panel(), transpose=True).values, VALUES.T)


def test_indicators_never_share_a_column():
    data = load(indicators())
    assert data.feature_names.tolist() == ["life", "people"] and data.row_ids[1] == "Land A 2002"
    assert_array_equal(data.values, VALUES.reshape(-1, 1) * [1, 1e6])
    by_land = load(indicators(), pivot_rows="country")
    assert by_land.feature_names[[0, 4]].tolist() == ["life 2001", "people 2001"]
    assert by_land.feature_annotations["year"].tolist() == YEARS * 2


@pytest.mark.parametrize(
    ("repeats", "expected"), [("mean", 4), ("median", 2), ("sum", 12), ("first", 1), ("last", 9)]
)
def test_repeats_combine_as_chosen_and_a_gap_stays_one(repeats, expected):
    rows = [
        (1, "a", 1),
        (1, "a", 2),
        (1, "a", 9),
        (1, "b", 5),
        (2, "a", 7),
        (2, "b", np.nan),
        (3, "a", 8),
        (3, "b", 6),
    ]
    data = load(pd.DataFrame(rows, columns=["id", "variable", "value"]), pivot_repeats=repeats)
    assert_array_equal(data.values, [[expected, 5], [7, np.nan], [8, 6]])
    assert f"Took the {repeats} of the repeats in 1 cell." in data.notes


def test_a_table_of_several_measurements_is_pivoted_only_when_asked(tmp_path):
    panel().assign(people=VALUES.ravel() * 9).to_csv(path := tmp_path / "a.csv", index=False)
    assert load(path).values.shape == (24, 2)
    flags = ["--pivot-rows", "country", "--pivot-columns", "year", "--pivot-values", "life"]
    assert "6 samples x 4 features" in CliRunner().invoke(main, ["inspect", str(path), *flags]).output
    with pytest.raises(InputError, match="Choose its rows, columns and values"):
        load(path, pivot=True)
    with pytest.raises(InputError, match="does not hold numbers"):
        load(path, pivot_rows="country", pivot_columns="year", pivot_values="region")


@pytest.fixture
def study(tmp_path):
    samples, genes = ["s1", "s2", "s3", "s4"], [f"ENSG{number}" for number in range(6)]
    tables = {
        "matrix.txt": pd.DataFrame(VALUES, pd.Index(genes, name="gene"), samples).reset_index(),
        "arms.csv": pd.DataFrame({"arm": list("yyxx"), "sample": samples[::-1]}),
        "ages.tsv": pd.DataFrame({"name": samples, "age": [30, 41, 52, 63]}),
        "genes.csv": pd.DataFrame({"gene_id": genes, "symbol": ["TP53", "MYC", None, "MYC", "KIT", "ALB"]}),
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / name, index=False, sep="," if name.endswith("csv") else "\t")
    return [tmp_path / name for name in tables]


def test_the_ids_decide_orientation_and_joins_in_any_order(study):
    for paths in [*list(permutations(study))[::7], study[0].parent]:
        data = load(paths, name_features_by="symbol")
        assert_array_equal(data.values, VALUES.T)
        assert data.annotations.to_dict("list") == {"age": [30, 41, 52, 63], "arm": list("xxyy")}
        assert data.feature_names.tolist() == ["TP53", "MYC", "ENSG2", "MYC (2)", "KIT", "ALB"]
    assert load(study[0], annotations=study[1:]).turned
    assert not load(study, transpose=False).turned


def test_a_codebook_does_not_turn_the_table():
    table = pd.DataFrame(VALUES, columns=["q1", "q2", "q3", "q4"])
    data = load(table, annotations=pd.DataFrame({"variable": table.columns, "text": list("wxyz")}))
    assert not data.turned and data.feature_annotations["text"].tolist() == list("wxyz")


def test_a_file_of_counts_for_each_sample_makes_one_matrix(tmp_path):
    counts = (VALUES * 100).astype(int)
    for sample, column in enumerate(counts.T):
        rows = [*zip(LANDS, column, strict=True), ("__no_feature", 9000 + sample)]
        (tmp_path / f"s{sample}.htseq.txt").write_text("".join(f"{gene}\t{count}\n" for gene, count in rows))
    data = load(tmp_path)
    assert (data.row_ids.tolist(), data.measures) == (["s0", "s1", "s2", "s3"], "counts")
    assert_array_equal(data.values, counts.T)


def test_a_table_whose_other_measurements_would_be_lost_stays_as_it_is():
    quiz = panel().set_axis(["student", "school", "question", "score"], axis=1).astype({"question": str})
    quiz["question"] = "q" + quiz["question"]
    assert load(quiz).values.shape == (6, 4)
    assert load(quiz.assign(seconds=VALUES.ravel()[::-1])).values.shape == (24, 2)


@pytest.mark.parametrize("recognise", [True, False])
def test_a_download_is_read_without_its_copy_and_its_description(tmp_path, recognise):
    pd.DataFrame(VALUES, columns=list("abcd")).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "data.arff").write_text("@relation r")
    (tmp_path / "sources.txt").write_text("site\tvisits\nlake\t3\nhill\t5\n")
    assert_array_equal(load(tmp_path, recognise=recognise).values, VALUES)
