import pytest

from eigenlens.data.examples import EXAMPLES
from eigenlens.methods import METHODS
from pages.server.access import access, redeem, single_use
from tests.pages.conftest import samples
from tests.pages.driving import Window

OTHER_METHODS = {
    "svd": "The numerical rank is",
    "lsa": "average document",
    "vq": "Sizes",
    "ica": "Sources",
    "fa": "The scores' correlations",
    "kpca": "The ends of each axis",
    "umap": "How far to trust it",
    "keyfeatures": "The most even splits",
}


def titles(window):
    return [panel["title"].partition(",")[0] for panel in window.elements("panel") if "points" in panel]


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_every_main_page_shows_every_example(example):
    window = Window().click(example.title)
    assert bool(window.app.metric) == (example is EXAMPLES["photo"])
    assert titles(window.go("compare")) == ["PCA", "NMF", "t-SNE"] and "best" in window.text
    assert titles(window.go("pca")) == ["PCA"] and "Cumulative" in str(window.elements("chart"))
    assert titles(window.go("nmf")) == ["NMF"] and "NMF5" in window.text
    assert "Squared error" in str(window.elements("chart"))
    assert titles(window.go("tsne").select([0])) == ["t-SNE"]
    assert window.app.metric[1].value == "4.91 bits"
    assert " samples x " in window.go("data").text and not window.errors


@pytest.mark.parametrize("example", ["Wine", "Faces", "SciPy's functions"])
def test_every_other_method_has_a_page_for_tables_pictures_and_words(example):
    window = Window().click(example).set("Show", "components")
    assert sum("el-equation" in each.proto.body for each in window.app.get("html")) == 3
    assert [trace["name"] for trace in window.elements("chart")[0]["figure"]["data"]] == ["VQ", "PCA", "NMF"]
    for page, words in OTHER_METHODS.items():
        assert titles(window.go(page)) == [METHODS[page].title] and words in window.text and not window.errors


def test_a_bad_file_gets_its_cause_and_the_earlier_data_stay(window):
    window.go("projects").upload("Upload your data", "flat.csv", "id,a,b\nx,1.5,2\ny,1.5,2\nz,1.5,2\n")
    assert "Every row has the same numbers" in window.errors
    assert len(window.click("Dismiss").go("compare").points()) == len(samples()) and not window.errors


@pytest.mark.parametrize("query", [{"v": "nonsense"}, {"s": "../uploads"}, {"p": "*"}, {"v": "*"}])
def test_an_altered_address_is_explained(query):
    window = Window(page="compare", **query)
    assert "leads nowhere" in window.errors and "Or try an example" in window.text


def test_a_table_of_categories_alone_can_be_brought_in():
    rows = [f"r{row},{'ab'[row % 2]},{'xyz'[row % 3]},{'uv'[row // 15]}" for row in range(30)]
    window = Window().upload("Upload your data", "answers.csv", "\n".join(["id,first,second,third", *rows]))
    assert titles(window.click("Use its categories as features")) == ["PCA", "NMF", "t-SNE"]


@pytest.mark.parametrize("wide_open", ["1", "0"])
def test_open_access_is_an_explicit_setting(monkeypatch, wide_open):
    with monkeypatch.context() as patch:
        patch.setenv("EIGENLENS_OPEN", wide_open)
        access.cache_clear()
        text = Window().text
    access.cache_clear()
    assert ("Or try an example" in text, "needs its access key" in text) == (
        wide_open == "1",
        wide_open == "0",
    )


def test_the_address_that_a_browser_is_started_with_works_once():
    address = single_use("http://127.0.0.1:8501/?claim=secret")
    token = address.rpartition("=")[2]
    assert "secret" not in address and [redeem(token), redeem(token)] == ["claim=secret", None]
