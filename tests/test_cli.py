import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

import eigenlens as el
from eigenlens.cli import main


@pytest.fixture
def wine(tmp_path):
    bunch = load_wine(as_frame=True)
    table = bunch.data.assign(
        kind=bunch.target.map("abc".__getitem__), id=[f"{row:03}" for row in range(178)]
    )
    table.to_csv(tmp_path / "wine.csv", index=False)
    return str(tmp_path / "wine.csv")


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_fit_prints_the_apis_scores_under_their_ids_and_notes_apart(wine, tmp_path):
    ran = run(
        "fit", "nmf", wine, "--rank", "3", "--loss", "kl", "--keep", "kind=a", "--out", str(tmp_path / "out")
    )
    printed = pd.read_csv(io.StringIO(ran.stdout), dtype={"id": str}, index_col="id")
    expected = el.fit(wine, "nmf", rank=3, loss="kl", keep_labels={"kind": ["a"]})
    np.testing.assert_allclose(printed, expected.scores)
    assert (printed.index[7], list(printed)) == ("007", ["NMF1", "NMF2", "NMF3"])
    assert "Standardised" in ran.stderr
    assert {path.stem for path in (tmp_path / "out").iterdir()} == set(expected.tables)


def test_ids_never_become_formulas(tmp_path):
    (tmp_path / "t.csv").write_text("id,=a,b\n=1+1,1.5,2\n@x,-2.5,1\n-3,0.5,7\n+y,4,4\n")
    ran = run("fit", "pca", str(tmp_path / "t.csv"), "--out", str(tmp_path / "out"))
    assert [line.split(",")[0] for line in ran.stdout.splitlines()] == ["id", "'=1+1", "'@x", "-3", "'+y"]
    assert ",-" in ran.stdout
    assert "\n'=a," in (tmp_path / "out" / "loadings.csv").read_text()


def test_compare_prints_a_row_for_each_method(wine):
    header, *rows = run("compare", wine).stdout.splitlines()
    assert "trustworthiness" in header
    assert [row.split(",")[0] for row in rows] == ["PCA", "NMF", "t-SNE"]


def test_inspect_says_how_the_file_was_read(wine):
    said = run("inspect", wine).stdout
    assert "178 samples x 13 features" in said and "Colour by:  kind" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", "pca", "WINE", "--rank", "40"], "Use 13 or less"),
        (["fit", "pcaa", "WINE"], "There is no method"),
        (["fit", "pca", "WINE", "--perplexity", "4"], "No such option"),
        (["inspect", "nowhere.csv"], "nowhere.csv"),
        (["serve", "nowhere.csv"], "nowhere.csv"),
    ],
)
def test_bad_input_exits_with_status_2_and_a_message(wine, words, message):
    ran = run(*(wine if word == "WINE" else word for word in words))
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert message in ran.stderr


def test_importing_the_package_and_its_command_loads_nothing_heavy():
    code = "import sys, eigenlens.cli; print(*{'numpy', 'pandas', 'streamlit'} & set(sys.modules), end='')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""


@pytest.mark.parametrize("index_name", [None, "sample"])
@pytest.mark.parametrize("spreads", [[1, 30, 900, 2], np.linspace(1, 2, 40)], ids=["mixed", "one unit"])
def test_pca_by_blocks_reads_and_scales_a_folder_as_load_does(tmp_path, monkeypatch, spreads, index_name):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(4000, len(spreads))) * spreads).add_prefix("x")
    table["total"] = rng.dirichlet(np.ones(7), 4000).sum(axis=1)
    table = table[table["x0"] > -1].rename_axis(index_name)
    for folder in ("_temporary", "year=2020"):
        (tmp_path / "parts" / folder).mkdir(parents=True)
    table[:1500].to_parquet(tmp_path / "parts" / "0.parquet", row_group_size=400)
    table[1500:].to_parquet(tmp_path / "parts" / "year=2020" / "1.parquet")
    table[:50].to_parquet(tmp_path / "parts" / "_temporary" / "0.parquet")
    (tmp_path / "parts" / "._0.parquet").write_bytes(b"\0\5\26\7")
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path / "home"))
    ran, expected = run("fit", "pca", str(tmp_path / "parts")), el.fit(table, "pca")
    printed = pd.read_csv(io.StringIO(ran.stdout), index_col=0)
    np.testing.assert_allclose(printed, expected.scores, atol=1e-7)
    assert list(printed.index) == list(table.index) and printed.index.name == expected.dataset.id_name
    assert expected.notes[-1] in ran.stderr


def test_pca_by_blocks_names_a_column_with_an_extreme_cell(tmp_path, monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 3))).add_prefix("x")
    table.loc[3001, "x1"] = 9.97e36
    (tmp_path / "parts").mkdir()
    for part in range(2):
        table[part::2].to_parquet(tmp_path / "parts" / f"{part}.parquet", index=False)
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path / "home"))
    assert 'Extreme cells in "x1" ' in run("fit", "pca", str(tmp_path / "parts")).stderr
