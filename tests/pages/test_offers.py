"""Offers above the first pictures, and the controls of preparation."""

import json

import numpy as np
import pytest

import eigenlens as el
from tests.analysis.test_offers import assay, changed, genes_in_rows, named, with_batches
from tests.pages.conftest import opened, samples
from tests.pages.driving import Window, fetch

MARKDOWN = "![x](http://127.0.0.1:9/missing.png) <b>"


def offers(window):
    return [each.label for each in window.app.button if each.key and each.key.startswith("take ")]


def faulty():
    table = samples(120).assign(**{MARKDOWN: np.random.default_rng(0).lognormal(8, 2, 120)})
    return changed(changed(table, [3, 4, 5], "alpha", -999), 9, "beta", 5e4)


def test_an_offer_is_taken_undone_dismissed_and_brought_back_and_only_its_owner_sees_it():
    window = opened(faulty())
    three = ["Read as missing", "Exclude it", "Take its log"]
    assert offers(window) == three and MARKDOWN in window.text
    assert offers(Window(page="compare", s=window.make_link())) == []
    window.session.sharing = False
    assert offers(window.run().click("Exclude it")) == ["Read as missing", "Take its log"]
    assert "s9" not in window.ids
    assert offers(window.click("Undo")) == three and "s9" in window.ids
    window.app.button(key="dismiss logs").click()
    assert offers(window.run()) == offers(window.reloaded()) == three[:2]
    assert b"missing code" not in window.add_step().go("story").download("Download a report")
    assert offers(window.go("data").click("Bring back 1 dismissed").go("compare")) == three


def test_one_click_transposes_and_a_clean_table_has_no_offer():
    window = opened(genes_in_rows()).click("Transpose")
    assert window.ids[:2] == ["wt", "ko"] and offers(window) == []


def test_an_adjustment_shows_before_and_after_and_warns_of_the_colour_to_everyone():
    table = with_batches()
    table.insert(0, "group", np.where(table.pop("group").index % 3 == 0, "ill", "well"))
    window = opened(table).click("Adjust for it")
    expected = el.fit(table, "pca", adjust_for="plate").scores
    np.testing.assert_allclose(window.points(), expected, atol=1e-4)
    warning = '"group" is confounded with "plate"'
    assert warning in window.text and len(window.elements("chart")) == 4
    window.add_step().go("story").click("Present")
    slide = json.loads(fetch(window.elements("slides")[0]["slides"][0]))
    assert "is confounded with" in slide["below"][0]["html"] and "Before, by plate" in json.dumps(slide)


def test_each_control_reaches_the_pictures_and_the_python_lines(window, tmp_path, monkeypatch):
    window.go("data").set("Reverse these", ["alpha"]).set("Logarithms of these", ["zeta"])
    window.set("Adjust for", ["site"]).set("Protect", ["beta"]).set("Extreme cells", "keep")
    window.set("Numbers that mean missing in one", "gamma").set("Missing in gamma", "inf")
    assert "numbers that mean missing" in window.errors and "codes" not in window.errors
    window.set("Missing in gamma", str(samples()["gamma"][0])).go("compare").click("Share")
    monkeypatch.chdir(tmp_path)
    samples().to_csv("samples.csv", index=False)
    (code,) = [each.value for each in window.app.code if "el.fit" in each.value]
    exec(code, names := {})
    assert len(names["prepare"]) == 6
    np.testing.assert_allclose(window.points(), names["results"][0].picture(), atol=1e-4)


def test_the_data_page_gives_each_columns_range_and_names_a_failed_sample():
    values = assay(12, 40)
    values[4] -= 5
    window = (
        opened(named(values).assign(id=[f"s{row}" for row in range(12)])).go("data").set("Show", "columns")
    )
    columns = window.app.dataframe[0].value
    expected = [values[:, 0].min(), values[:, 0].max(), values[:, 0].std(ddof=1)]
    assert columns.loc["a_a", ["minimum", "maximum", "SD"]].tolist() == pytest.approx(expected)
    assert '"s4" has much lower values' in window.set("Show", "samples").text
    assert "No sample stands out" in window.click("Exclude it").text
