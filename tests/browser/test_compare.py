import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import eigenlens as el
from tests.browser.driving import coloured_rows, finished, go, lasso, points, read, slide, upload

DEFAULTS = ("PCA, rank 5", "NMF, rank 5", "t-SNE, perplexity 30")


def saved(page, action):
    """Act, and wait until the address names the new view."""
    before = page.url
    action()
    page.wait_for_url(lambda url: url != before and "v=" in url)


def test_upload_slide_lasso_reload_and_restart(page, server, table):
    path = table()
    upload(page, path)
    finished(page, *DEFAULTS)
    expect(page.locator(".el-legend")).to_contain_text("batch")
    for canvas in page.locator(".el-panel canvas").all():
        expect(canvas).to_be_in_viewport(ratio=1)

    slide(page, 1, -2)
    slide(page, 2, -1)
    moved = ("PCA, rank 5", "NMF, rank 3", "t-SNE, perplexity 25")
    finished(page, *moved)
    scores = el.fit(path, "tsne", perplexity=25).scores
    np.testing.assert_array_equal(points(page, 2), scores.astype(np.float32))  # as the page draws them

    left = el.fit(path, "pca").scores[:, 0] < 0
    ids = pd.read_csv(path)["id"]
    assert ids[left].str[:3].nunique() == 1
    saved(page, lambda: lasso(page, 0))
    expect(page.get_by_text(f"{left.sum()} rows selected")).to_be_visible()
    expect(page.get_by_test_id("stDataFrame")).to_contain_text(ids[left].iloc[0])
    expect(page.locator(".el-quality tr")).to_have_count(4)

    def check():
        finished(page, *moved)
        for panel in range(3):
            expect(page.locator(".el-panel").nth(panel)).to_have_attribute("data-selected", str(left.sum()))
            assert coloured_rows(page, panel).tolist() == left.tolist()

    check()
    page.reload()
    check()
    address = page.url
    page.goto("about:blank")
    server.restart()
    page.goto(address)
    check()


def test_zoom_and_selection_survive_a_slider_move_and_a_change_of_page(page, table):
    upload(page, table())
    finished(page, *DEFAULTS)
    saved(page, lambda: page.get_by_role("button", name="north").click())
    page.locator(".el-panel").nth(1).hover()
    page.locator(".el-panel").nth(1).get_by_role("button", name="Zoom").click()
    whole = read(page, 1, "panel.box")
    saved(page, lambda: lasso(page, 1, [(0.2, 0.3), (0.6, 0.7)]))
    zoomed = read(page, 1, "panel.box")
    assert zoomed[1] - zoomed[0] < 0.5 * (whole[1] - whole[0])

    slide(page, 1, 1)
    finished(page, "PCA", "NMF, rank 6", "t-SNE")
    np.testing.assert_allclose(read(page, 1, "panel.box"), zoomed)
    go(page, "SNE")
    finished(page, "t-SNE")
    expect(page.locator(".el-panel")).to_have_attribute("data-selected", "40")
    go(page, "Compare")
    finished(page, "PCA", "NMF, rank 6", "t-SNE")
    np.testing.assert_allclose(read(page, 1, "panel.box"), zoomed)


def test_six_panels_share_hover_and_search_and_need_no_webgl(page, table):
    path = table()
    upload(page, path)
    titles = list(DEFAULTS)
    for _ in range(3):
        finished(page, *titles)
        page.get_by_role("button", name="Add panel").click()
        page.get_by_role("menuitem", name="t-SNE", exact=True).click()
        titles.append("t-SNE")
    finished(page, *titles)
    expect(page.get_by_role("button", name="Add panel")).to_be_disabled()
    assert page.locator("canvas.gl-canvas").count() == 0

    name = pd.read_csv(path)["id"][7]
    x, y = read(page, 2, "[panel.pixels[14], panel.pixels[15]]")
    box = page.locator(".el-panel canvas").nth(2).bounding_box()
    page.mouse.move(box["x"] + x, box["y"] + y)
    expect(page.locator(".el-tip:visible")).to_have_text(f"{name}batch: south")
    expect(page.locator(".el-ring:visible")).to_have_count(6)
    page.get_by_placeholder("Find by id").fill(name.upper())
    page.keyboard.press("Enter")
    expect(page.locator(".el-panel[data-selected='1']")).to_have_count(6)
    expect(page.get_by_text("Its nearest rows")).to_be_visible()


def test_excluding_rows_refits_and_can_be_undone(page, table):
    upload(page, table())
    finished(page, *DEFAULTS)
    page.get_by_role("button", name="north").click()
    page.get_by_role("button", name="Exclude and refit").click()
    expect(page.get_by_role("button", name=re.compile("80 rows × 8"))).to_be_visible()
    finished(page, "PCA", "NMF", "perplexity 26")
    assert len(points(page, 0)) == 80
    page.get_by_role("button", name="Undo").click()
    finished(page, *DEFAULTS)
    assert len(points(page, 0)) == 120


def test_a_long_fit_is_drawn_live_and_can_be_stopped_while_the_page_answers(page, table):
    upload(page, table(60_000))
    expect(page.locator(".el-panel[data-state=live]")).to_have_count(1)
    first = points(page, 2)
    page.wait_for_function(
        "x => document.querySelectorAll('.el-panel')[2].panel.points[0] !== x", arg=first[0, 0]
    )
    page.locator(".st-key-stop-2 button").click()
    expect(page.get_by_text("Stopped before it was finished")).to_be_visible()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    expect(page.locator(".el-quality tr")).to_have_count(3)


def test_a_panel_that_leaves_the_page_between_two_frames_paints_nothing(page, table):
    upload(page, table())
    finished(page, "PCA", "NMF", "t-SNE")
    assert (
        read(page, 0, "(panel.element.remove(), panel.pixels = null, panel.repaint(), panel.pixels)") is None
    )


def test_going_back_to_another_project_shows_that_project(page, table):
    upload(page, table())
    finished(page, *DEFAULTS)
    go(page, "Projects")
    page.get_by_role("button", name="Wine").click()
    expect(page.locator(".el-legend")).to_contain_text("cultivar")
    page.evaluate("history.go(-2)")
    expect(page.locator(".el-legend")).to_contain_text("batch")
