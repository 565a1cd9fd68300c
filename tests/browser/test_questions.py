import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import finished, go, lasso, read, upload
from tests.browser.test_pages import THREE, tab
from tests.browser.test_sharing import caption


def test_a_lasso_is_described_tested_compared_and_kept(page, table):
    upload(page, table())
    finished(page, *THREE)
    expect(page.get_by_text("1 advised").first).to_be_visible()
    expect(page.get_by_text(re.compile("keeps (both )?neighbours"))).to_be_visible()
    expect(page.get_by_text("Held-out error")).to_be_visible()
    lasso(page, 0)
    expect(page.get_by_text(re.compile('These rows are (higher|lower) in "measure'))).to_be_visible()
    page.get_by_text("Is this group real?").click()
    expect(page.get_by_text("It is real")).to_be_visible()
    expect(page.get_by_text("together in 4 of 4")).to_be_visible()
    page.get_by_role("button", name="Keep as a label").click()
    page.get_by_label("Name of this group").fill("left")
    page.get_by_role("button", name="Keep", exact=True).click()
    expect(page.locator(".el-legend")).to_have_text("My groups●left●missing")
    page.keyboard.press("Escape")
    page.locator(".el-legend").get_by_role("button", name="missing").click()
    page.get_by_role("button", name="Compare others with these").click()
    expect(page.get_by_text("Now select a second group")).to_be_visible()
    page.locator(".el-legend").get_by_role("button", name="left").click()
    expect(page.get_by_text("rows selected before")).to_be_visible()


def test_each_question_is_answered(page, table, tmp_path):
    path = table()
    upload(page, path)
    finished(page, *THREE)
    go(page, "NMF")
    finished(page, "NMF")
    tab(page, "How many?")
    page.get_by_role("button", name="Use it").click()
    finished(page, "NMF, rank 2")
    tab(page, "What is that axis?")
    page.get_by_label("NMF1", exact=True).fill("<b>mine")
    page.keyboard.press("Enter")
    expect(page.locator(".el-panel").get_by_text("NMF1: <b>mine")).to_be_visible()
    page.get_by_label("NMF2", exact=True).fill("yours")
    page.keyboard.press("Enter")
    expect(page.locator(".el-panel").get_by_text("NMF2: yours")).to_be_visible()
    expect(page.locator(".sankey-node")).to_have_count(10)
    expect(page.locator(".errorbar")).to_have_count(6)  # three batches on two axes
    page.get_by_role("combobox", name="A target to explain").click()
    page.get_by_role("option", name="measure 0").click()
    expect(page.get_by_text("of measure 0 in held-out rows")).to_be_visible()
    tab(page, "Which rows are odd?")
    expect(page.get_by_text("is the oddest")).to_be_visible()

    go(page, "SNE")
    finished(page, "t-SNE")
    tab(page, "Is it real?")
    expect(page.get_by_text("about 2 clusters")).to_be_visible()
    page.get_by_role("button", name="by its reliability").click()
    page.wait_for_function("new Set(document.querySelector('.el-panel').panel.ownCodes).size > 1")
    page.locator(".el-panel").scroll_into_view_if_needed()
    x, y = read(page, 0, "[panel.pixels[0], panel.pixels[1]]")
    box = page.locator(".el-panel canvas").bounding_box()
    page.mouse.move(box["x"] + x, box["y"] + y)
    expect(page.locator(".el-near")).to_have_count(10)
    tab(page, "How many?")
    expect(page.get_by_text("does best")).to_be_visible()
    tab(page, "What about new rows?")
    new = pd.read_csv(path).head(4)
    new.loc[0, "measure 3"] = 50
    new.to_csv(tmp_path / "next.csv", index=False)
    expect(page.get_by_text("same columns")).to_be_visible()
    upload(page, tmp_path / "next.csv")
    expect(page.get_by_text("1 of the 4 new rows")).to_be_visible()


def test_renaming_a_component_leaves_the_choice_of_axes_alone(page):
    page.get_by_role("button", name="Wine").click()
    finished(page, *THREE)
    go(page, "PCA")
    tab(page, "What is that axis?")
    for key in ("PC1", "PC2"):
        page.get_by_label(key, exact=True).fill("body")
        page.keyboard.press("Enter")
        expect(page.locator(".el-panel .el-plot").get_by_text(f"{key}: body")).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_the_oddest_images_stand_beside_their_reconstructions_on_the_page_and_in_a_story(page):
    page.get_by_role("button", name="Faces").click()
    finished(page, *THREE)
    go(page, "PCA")
    tab(page, "Which rows are odd?")
    oddest = page.get_by_text("is the oddest").inner_text().split(" is the")[0]
    expect(page.locator(".el-gallery figcaption").first).to_have_text(oddest)
    assert page.locator(".el-gallery img").first.evaluate("img => img.naturalWidth / img.naturalHeight") == 2
    page.get_by_role("button", name="Select the").click()
    expect(page.get_by_text(re.compile("rows? selected"))).to_be_visible()
    caption(page, "The worst", step=True)
    go(page, "Story")
    page.get_by_role("button", name="Present").last.click()
    expect(page.locator(".el-slide-aside figcaption").first).to_have_text(oddest)
