"""A page, its step in Present, its report and its exports all show the same."""

import io
import json
import re
from base64 import b64decode
from dataclasses import fields, replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from eigenlens.analysis.comparison import MEASURES
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.view import Display, Panel
from eigenlens.workspace.scenes.scene import LAYOUTS
from eigenlens.workspace.selection import pack
from tests.pages.conftest import opened, samples
from tests.pages.driving import Window, fetch

SOME, OTHERS = pack(np.arange(30) % 2 == 0), pack(np.arange(30) % 4 == 1)
ON_A_TABLE = [
    *((page, {}) for page in ("compare", *LAYOUTS)),
    ("compare", {"names": True, "colour": "alpha"}),
    ("compare", {"by_reliability": True, "selection": SOME, "versus": OTHERS}),
    (
        "compare",
        {"compare_tab": "components", "shared_rank": 2, "factorisations": (Panel("nmf"), Panel("svd"))},
    ),
    ("compare", {"question": "rank", "asked_panel": 2}),
    ("pca", {"biplot": True, "ellipses": True, "pca_side": "circle", "pca_details": "distances"}),
    (
        "pca",
        {"three_d": True, "by_reliability": True, "pca_side": "components", "pca_details": "reconstruction"},
    ),
    *(
        ("pca", {"pca_details": tab, "question": question})
        for tab, question in (("contributions", "rank"), ("cos2", "real"), ("eigenvalues", "outliers"))
    ),
    ("nmf", {"question": "axes", "target": "alpha"}),
    ("pca", {"selection": SOME, "test_selection": True}),
    ("tsne", {"selection": pack(np.arange(30) == 3)}),
    ("tsne", {"pages": {"tsne": Panel("sne", {"dimensions": 3})}}),
    ("svd", {"svd_side": "components", "pages": {"svd": Panel("svd", axes=(2, 1), zoom=(0, 1, 0, 1))}}),
    ("kpca", {"kpca_axis": 1}),
    ("keyfeatures", {"decoder_columns": ("beta",)}),
]
ELSEWHERE = {
    "SciPy's functions": [
        ("lsa", {"lsa_side": "search", "query": "matrix inverse", "terms": False}),
        ("lsa", {"lsa_side": "similar", "term": "matrix"}),
        ("lsa", {"lsa_side": "values"}),
    ],
    "Faces": [
        ("pca", {"question": "outliers", "pca_side": "components"}),
        ("compare", {"compare_tab": "components", "shared_rank": 2}),
    ],
    "Photo": [("svd", {})],
}
SWITCHES = {each.name for each in fields(Display)}


def test_the_walk_uses_every_display_switch():
    walked = {name for cases in (ON_A_TABLE, *ELSEWHERE.values()) for _, choices in cases for name in choices}
    assert SWITCHES - walked == {"data_tab", "slide"}  # those belong to no view that a step can hold


def flattened(blocks):
    for block in blocks:
        for part in block.get("columns", [block["row"]] if "row" in block else None) or []:
            yield from flattened(part)
        yield block


def drawn(legend, panels, figures, read):
    """What a picture consists of, with the bytes at each address in place of the address."""

    def resolved(content, *names):
        return {name: read(content[name]) for name in names if content.get(name)}

    flat = [each for each in panels if "solid" not in each]
    return {
        "legend": flat
        and (
            legend["colours"] | resolved(legend["colours"], "codes"),
            legend["selection"],
            legend["rows"]["names"],
        ),
        "panels": [
            {name: each[name] for name in ("title", "caption", "figure", "zoom")}
            | resolved(each, "points", "codes")
            for each in flat
        ],
        "figures": sorted(
            json.dumps(each) for each in figures + [each["solid"] for each in panels if "solid" in each]
        ),
    }


def drawn_on_slide(slide, read):
    blocks = list(flattened(slide["aside"] + slide["below"]))
    figures = [each["figure"] for each in blocks if "figure" in each]
    return drawn(slide, slide["panels"], figures, read), " ".join(each.get("html", "") for each in blocks)


def report_slides(report):
    content = json.loads(re.search(rb'id="content">(.*?)</script>', report)[1])

    def read(address):
        return b64decode(content["blobs"][address])

    return [json.loads(read(address)) for address in content["slides"]], read


@pytest.mark.parametrize("example", [None, *ELSEWHERE])
def test_every_page_and_switch_gives_the_same_picture_on_the_page_in_present_and_in_the_report(example):
    window = Window().click(example) if example else opened()
    plain, pages = window.session.view, []
    if not example:
        window.session.change(
            changes.set_role(window.session.requests.fetch(window.project.data.source), "alpha", "label")
        )
    for page, choices in ELSEWHERE.get(example, ON_A_TABLE):
        display = {name: value for name, value in choices.items() if name in SWITCHES}
        window.session.tab.view = replace(
            plain.detached(), page=page, **{name: choices[name] for name in choices.keys() - display}
        ).with_display(**display)
        window.go(page)
        assert not window.errors, (page, choices)
        fragments = re.findall(
            r'data:image/png[^"]*|<div class="el-bar".*?</div>|<p class="el-text answer">.+?</p>',
            " ".join(each.proto.body for each in window.app.get("html")),
        )
        figures = [each["figure"] for each in window.elements("chart")]
        pages.append(
            (
                drawn((window.elements("legend") or [None])[0], window.elements("panel"), figures, fetch),
                fragments,
                len(window.app.dataframe),
            )
        )
        window.add_step()

    reported, read = report_slides(window.go("story").download("Download a report"))
    presented = [
        json.loads(fetch(address)) for address in window.click("Present").elements("slides")[0]["slides"]
    ]
    for (picture, fragments, tables), step, slide in zip(pages, presented, reported, strict=True):
        assert picture["panels"] or picture["figures"]
        for found, markup in (drawn_on_slide(step, fetch), drawn_on_slide(slide, read)):
            assert found == picture, step["title"]
            assert all(each in markup for each in fragments) and markup.count('class="el-table"') == tables


def page_quality(window):
    (table,) = [each.proto.body for each in window.app.get("html") if "el-quality" in each.proto.body]
    rows = [re.findall(r"<td[^>]*>([\d.–-]+)", row) for row in table.split("<tr>")[2:]]
    return np.array([[np.nan if cell == "–" else float(cell) for cell in row] for row in rows])


@pytest.mark.parametrize("pasted", [False, True])
def test_the_workbook_the_report_and_the_python_lines_hold_the_pages_numbers(pasted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if pasted:
        window = Window()
        window.widget("Cells copied").set_value(samples().to_csv(sep="\t", index=False))
        window.click("Read them")
    else:
        window = opened(name="it's.csv").go("data")
        samples().to_csv("it's.csv", index=False)
        for name in ("a", "b"):
            samples()[["id"]].assign(**{name: ["x", "y"] * 15}).to_csv(f"{name}.csv", index=False)
            window.upload("Upload labels", f"{name}.csv", (tmp_path / f"{name}.csv").read_bytes())
    window.go("compare").select([7]).click("Exclude and refit").keep(range(0, 30, 2), "even").keep(
        [1, 3], "odd"
    )
    window.session.set_panel(0, axes=(2, 0))
    book = openpyxl.load_workbook(io.BytesIO(window.click("Share").download("Workbook of all tables")))
    expected = page_quality(window)

    head, *rows = book["quality"].values
    assert list(head[1:]) == [measure.title for measure in MEASURES.values()]
    np.testing.assert_allclose(np.array([row[1:] for row in rows], float), expected, atol=5.01e-4)
    for number, method in enumerate(["pca", "nmf", "tsne"]):
        _, *rows = book[f"{number + 1} {method} picture"].values
        np.testing.assert_allclose([row[1:3] for row in rows], window.points(number), atol=1e-5)
    (slide,), _ = report_slides(window.download("Download a report"))
    assert "Held-out error" in json.dumps(slide["below"]) and f"{expected[0, 1]:.3f}" in json.dumps(
        slide["below"]
    )
    exec(window.download("Script"), names := {})
    np.testing.assert_allclose(names["quality"], expected, atol=5.01e-4)


def test_a_bundle_gives_each_step_its_own_labels_and_new_rows(window):
    for name, labels in (("a", ["x", "y"]), ("b", ["p", "q"])):
        sheet = pd.DataFrame({"id": samples()["id"], "arm": labels * 15}).to_csv(index=False)
        window.go("data").upload("Upload labels", f"{name}.csv", sheet).go("compare").set(
            "Colour by", "arm"
        ).add_step()
        window.go("data").click("Remove")
    drawn = window.go("story").click("Open", 1).points(2)
    far = Window().upload("Upload your data", "story.eigenlens", window.go("story").download("Bundle"))
    assert far.elements("slides")
    far.session.set_display(slide=None)
    assert far.run().click("Open", 0).legend == {"x": 15, "y": 15}
    assert far.go("story").click("Open", 1).legend == {"p": 15, "q": 15}
    np.testing.assert_array_equal(far.points(2), drawn)


@pytest.mark.parametrize("refused", [True, False])
def test_a_step_whose_fit_fails_says_why_and_can_be_presented_and_removed(refused):
    window = opened(samples(3) if refused else samples())
    if not refused:
        window.session.set_panel("nmf", params={"loss": "kl", "sparsity": 10})
    window.go("tsne" if refused else "nmf")
    reason = window.errors
    assert reason and "no picture to share" in window.click("Share").errors
    window.go("pca").add_step("Good").go("tsne" if refused else "nmf").add_step("Bad").go("story")
    assert window.errors == reason
    slides = window.click("Present").elements("slides")[0]["slides"]
    assert json.loads(fetch(slides[1]))["panels"][0]["problem"] == reason
    window.session.set_display(slide=None)
    assert not window.run().click("Remove", 1).errors and len(window.project.story) == 1


def test_present_starts_at_the_first_step_and_a_reload_stays_on_the_current_one(window):
    window.add_step().add_step().go("story").click("Open", 1).go("story")
    assert window.has("Resume at step 2")
    assert window.click("Present").elements("slides")[0]["start"] == 0
    window.session.set_display(slide=1)
    assert window.run().reloaded().elements("slides")[0]["start"] == 1


def test_the_python_lines_of_a_kept_model_give_the_pages_points_and_table(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "earlier").mkdir()
    samples().to_csv("earlier/samples.csv", index=False)
    samples(seed=1).to_csv("samples.csv", index=False)
    window.go("data").upload("Upload the new data", "samples.csv", (tmp_path / "samples.csv").read_bytes())
    window.click("Keep the model").go("compare").select([3]).click("Exclude and refit")
    exec(window.click("Share").download("Script"), names := {})
    for number, result in enumerate(names["results"]):
        np.testing.assert_allclose(result.picture(), window.points(number), atol=1e-4)
    np.testing.assert_allclose(names["quality"], page_quality(window), atol=5.01e-4)


def test_the_bundle_of_any_view_holds_the_story(window):
    content = window.add_step("One").click("Share").download("Bundle")
    again = window.go("projects").upload("Upload your data", "project.eigenlens", content)
    assert (again.project.name, again.project.story[0].view.title) == ("samples.csv (2)", "One")
