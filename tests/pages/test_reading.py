"""The choices of reading, on the page."""

from pages.server.lifespan import workspace
from tests.data.test_exports import SAMPLES, matrix
from tests.data.test_reshaping import indicators
from tests.data.test_surveys import STEPS, answers
from tests.data.test_table_formats import write_workbook
from tests.pages.conftest import opened, samples
from tests.pages.driving import Window


def dataset(window):
    return workspace().get(window.project.data.source)


def choose(window, label, title):
    return window.set(label, window.widget(label).options.index(title))


def test_an_export_opens_turned_with_short_names_and_can_be_named_by_a_joined_table():
    paths = [f"/run/{sample}.bam" for sample in SAMPLES]
    window = Window().upload(
        "Upload your data", "a.txt", matrix("Geneid", "Chr", "Start", "Length", samples=paths)
    )
    assert window.ids == SAMPLES
    symbols = "gene,symbol\n" + "".join(f"g{number},G{number}\n" for number in range(12))
    window.go("data").upload("Upload labels", "symbols.csv", symbols)
    assert window.widget("Transpose").value
    assert dataset(choose(window, "Name the features by", "symbol")).feature_names[0] == "G0"
    assert dataset(window.click("Undo")).feature_names[0] == "g0"
    assert dataset(window.set("Transpose", False)).values.shape == (12, 4)


def test_a_pivot_is_shown_changed_and_undone():
    window = opened(indicators()).go("data")
    assert window.widget("A row for each").value == ["country", "year"]
    window.widget("A row for each").set_value(["country"])
    window.widget("A column for each").set_value(["indicator", "year"])
    assert dataset(window.click("Pivot")).values.shape == (6, 8)
    assert window.click("Undo").widget("A row for each").value == ["country", "year"]


def test_the_order_of_answers_is_shown_and_changed():
    window = opened(answers()).go("data")
    before = dataset(window).values
    assert window.widget("Order of answers").value == " < ".join(STEPS)
    assert (dataset(window.set("Order of answers", "<".join(STEPS[::-1]))).values == 6 - before).all()


def test_a_refused_workbook_offers_its_sheets(tmp_path):
    table = samples()
    path = write_workbook(
        tmp_path / "a.xlsx", Flat=[["a", "b"], [1, 2], [1, 2]], Good=[list(table), *table.values.tolist()]
    )
    window = Window().upload("Upload your data", "a.xlsx", path.read_bytes())
    assert "no usable column" in window.errors
    assert dataset(choose(window, "Sheet", "Good")).values.shape == (30, 6)


def test_refused_files_are_not_kept():
    def kept():
        return {path.name for path in workspace().store.home.glob("uploads/*/refused*")}

    window = Window().upload("Upload your data", "refused 1.csv", "a,b\n")
    assert kept() == {"refused 1.csv"}
    window.upload("Upload your data", "refused 2.csv", "a,b\n")
    assert kept() == {"refused 2.csv"}
    window.click("Dismiss")
    assert not kept()
    window.upload("Upload your data", "good.csv", samples().to_csv())
    window.go("data").upload("Upload labels", "refused 3.csv", "id,arm\np,x\nq,y\n").click("Dismiss")
    assert not kept() and workspace().store.upload_paths(window.project.data.source.upload)


def test_the_python_lines_read_the_file_as_the_page_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "long.csv": indicators().to_csv(index=False),
        "names.csv": "variable,title\nlife,Life\npeople,People\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    window = Window().upload("Upload your data", "long.csv", files["long.csv"]).go("data")
    window.widget("Combine repeats by").set_value("sum")
    window.click("Pivot").upload("Upload labels", "names.csv", files["names.csv"])
    choose(window, "Name the features by", "title").go("pca").click("Share")
    code = window.download("Script").decode()
    exec(code, names := {})
    assert "pivot_repeats='sum'" in code
    assert (
        names["data"].feature_names.tolist() == dataset(window).feature_names.tolist() == ["Life", "People"]
    )
