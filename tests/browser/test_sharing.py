import json
import os
import subprocess
import sys
import urllib.request
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from eigenlens.lessons import LESSONS
from tests.browser.driving import (
    Server,
    coloured_rows,
    downloaded,
    finished,
    go,
    lasso,
    points,
    read,
    share,
    slide,
    upload,
)

THREE = ("PCA", "NMF", "t-SNE")
MARKUP = (
    "id,group,**bold**,![x](missing.png),c\n=1+1,</script><b>one,1.5,2,3.5\n+2,</script><b>one,2.5,1,4.5\n"
    + ("@3,<img src=missing.png>,3.5,5,1.5\n%{x},<img src=missing.png>,4.5,3,2.5\n")
)


def command(server, *words):
    environment = os.environ | {"EIGENLENS_HOME": str(server.home)}
    code = "from eigenlens.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, *words], env=environment, capture_output=True, text=True, check=True
    ).stdout


def caption(page, title, step=False):
    page.get_by_role("button", name="Share").click()
    page.get_by_role("tab", name="Caption and story").click()
    page.get_by_label("Title").fill(title)
    page.keyboard.press("Enter")
    if step:
        before = page.get_by_text("Steps so far").inner_text()
        page.get_by_role("button", name="Add this view").click()
        expect(page.get_by_text("Steps so far")).not_to_have_text(before)
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_link_opens_the_same_view_after_a_restart_and_a_purge_until_it_is_revoked(visit, server, table):
    owner = visit()
    upload(owner, table())
    finished(owner, *THREE)
    slide(owner, 2, -2)
    finished(owner, "PCA", "NMF", "perplexity 20")
    lasso(owner, 0)
    expect(owner.get_by_text("rows selected")).to_be_visible()
    caption(owner, "Two *kinds*")
    drawn, chosen, link = points(owner, 2), coloured_rows(owner, 2), share(owner)
    owner.goto("about:blank")
    command(server, "store", "prune", "--cache")
    server.restart()

    guest = visit(link)
    finished(guest, "PCA", "NMF", "perplexity 20")
    np.testing.assert_array_equal(points(guest, 2), drawn)
    assert coloured_rows(guest, 2).tolist() == chosen.tolist()
    expect(guest.get_by_text("Two *kinds*")).to_be_visible()
    slide(guest, 2, -2)
    finished(guest, "PCA", "NMF", "perplexity 10")
    guest.wait_for_url("**v=*")
    explored = guest.url
    finished(visit(link), "PCA", "NMF", "perplexity 20")
    stranger = visit()
    expect(stranger.get_by_text("Or try an example")).to_be_visible()
    expect(stranger.get_by_text("Your projects")).to_have_count(0)

    lasso(guest, 0)
    guest.get_by_role("button", name="Share").click()
    guest.get_by_role("tab", name="Export").click()
    asked = []
    guest.on("request", lambda request: asked.append(request.url))
    rows = downloaded(guest, guest.get_by_role("button", name="Selected rows")).path().read_bytes()
    addresses = [next(url for url in asked if "/feed/" in url and guest.request.get(url).body() == rows)]
    addresses.append(server.url + read(guest, 0, "panel.brush.rows.ids"))

    owner.goto(server.url)
    owner.get_by_role("button", name="1 link").click()
    owner.get_by_role("button", name="Revoke").click()
    assert guest.request.get(addresses[1]).status == 200  # it asks first
    owner.get_by_role("button", name="Revoke the link").click()
    expect(owner.get_by_role("button", name="1 link")).to_have_count(0)
    assert [guest.request.get(address).status for address in addresses] == [404, 404]
    for page in (guest, visit(link), visit(explored)):
        expect(page.get_by_text("leads nowhere")).to_be_visible()
        expect(page.locator(".el-panel")).to_have_count(0)


def test_the_share_command_prints_a_link_that_opens(visit, server, table):
    link = command(server, "share", str(table(90)), "--base-url", server.url).strip()
    page = visit(link)
    finished(page, *THREE)
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("copy this address")).to_be_visible()
    stranger = visit()
    expect(stranger.get_by_text("Or try an example")).to_be_visible()
    expect(stranger.locator(".el-project")).to_have_count(0)
    expect(visit(server.printed_address).locator(".el-project")).to_contain_text(["samples.csv"])
    command(server, "store", "revoke", link)
    assert "uploads" in command(server, "store", "status")
    expect(visit(link).get_by_text("leads nowhere")).to_be_visible()


@pytest.mark.parametrize("marked_up", [False, True])
def test_a_report_works_from_a_file_with_the_network_blocked(browser, server, table, tmp_path, marked_up):
    path = table()
    if marked_up:
        path.write_text(MARKUP)
    command(server, "compare", str(path), "--report", str(tmp_path / "report.html"))
    page, asked = browser.new_page(offline=True), []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: asked.append(error.stack))
    page.goto((tmp_path / "report.html").as_uri())
    finished(page, *THREE)
    lasso(page, 0)
    expect(page.locator("#selected")).to_contain_text("selected:")
    assert len({each.get_attribute("data-selected") for each in page.locator(".el-panel").all()} - {"0"}) == 1
    x, y = read(page, 2, "[panel.pixels[0], panel.pixels[1]]")
    box = page.locator(".el-panel canvas").nth(2).bounding_box()
    page.mouse.move(box["x"] + x, box["y"] + y)
    expect(page.locator(".el-tip:visible")).to_contain_text(
        "=1+1group: </script><b>one" if marked_up else "-0batch"
    )
    expect(page.locator(".el-slide-below")).to_contain_text("Standardised")
    expect(page.locator(".el-slide-below")).to_contain_text("seed 0")
    expect(page.locator(".el-quality tr")).to_have_count(4)
    assert asked == [(tmp_path / "report.html").as_uri()]
    page.close()


def test_figures_and_a_bundle_can_be_taken_away(visit, table, tmp_path):
    page = visit()
    upload(page, table())
    finished(page, *THREE)
    panel = page.locator(".el-panel").first
    panel.hover()
    drawing = ElementTree.parse(downloaded(page, panel.get_by_role("button", name="Save as SVG")).path())
    assert sum(each.get("class") == "point" for each in drawing.iter()) == 120
    assert {"north", "PCA, rank 5"} <= set(drawing.getroot().itertext())
    assert not any(text.startswith(("far-", "near-")) for text in drawing.getroot().itertext())
    page.get_by_text("Names", exact=True).click()
    page.wait_for_function("document.querySelector('.el-panel').panel.brush.rows.names")
    panel.hover()
    named = ElementTree.parse(downloaded(page, panel.get_by_role("button", name="Save as SVG")).path())
    on_screen = panel.evaluate(
        """async ({ panel }) => {
            const { placeNames } = await import("/eigenlens/web/paint.js");
            const { theme } = await import("/eigenlens/web/plot.js");
            return placeNames(panel.pixels, panel.brush, { ...panel.area, ...theme(panel.element) }).length;
        }"""
    )
    assert sum(text.startswith(("far-", "near-")) for text in named.getroot().itertext()) >= on_screen > 0
    assert Image.open(downloaded(page, panel.get_by_role("button", name="Save as PNG")).path()).size == (
        2700,
        1860,
    )

    page.get_by_role("button", name="Share").click()
    page.get_by_role("tab", name="Export").click()
    scores = downloaded(page, page.get_by_role("button", name="CSV")).path().read_text("utf-8-sig")
    assert scores.startswith("id,PC1,PC2,PC3,PC4,PC5,batch\n")
    downloaded(page, page.get_by_role("button", name="Bundle")).save_as(tmp_path / "view.eigenlens")
    with Server(tmp_path / "elsewhere") as other:
        far = visit(other.url)
        upload(far, tmp_path / "view.eigenlens")
        finished(far, *THREE)
        np.testing.assert_array_equal(points(far, 2), points(page, 2))
        far.close()


def test_a_story_steps_by_keyboard_with_no_fit_running(visit, server, table):
    page = visit()
    upload(page, table())
    finished(page, *THREE)
    for method, title in (("SNE", "The map"), ("PCA", "The axes")):
        go(page, method)
        finished(page, method)
        caption(page, title, step=True)
    go(page, "Story")
    page.get_by_role("button", name="Later").first.click()
    expect(page.get_by_placeholder("Title").first).to_have_value("The axes")
    page.get_by_text("Prepare", exact=True).click()
    expect(page.get_by_text("15 of 15 fits are ready")).to_be_visible()
    page.get_by_role("button", name="Create a link").click()
    link = page.locator("code").filter(has_text="?s=").first.inner_text()
    page.close()

    room = visit(link)
    expect(room.locator(".el-presenting h2")).to_have_text("The axes")
    finished(room, "PCA")
    room.keyboard.press("PageDown")
    expect(room.locator(".el-presenting h2")).to_have_text("The map")
    finished(room, "t-SNE")
    with urllib.request.urlopen(f"{server.url}/eigenlens/health") as answer:
        assert json.load(answer) == {"status": "ok", "running": 0, "waiting": 0}
    assert read(room, 0, "panel.nextFrame") is not None  # the points glided
    room.wait_for_url("**v=*")
    room.reload()
    expect(room.locator(".el-presenting h2")).to_have_text("The map")
    room.keyboard.press("ArrowLeft")
    expect(room.locator(".el-presenting h2")).to_have_text("The axes")
    room.get_by_role("button", name="Explore").click()
    expect(room.get_by_text("Biplot")).to_be_visible()


def test_double_clicks_act_once_and_a_caption_typed_before_a_click_is_kept(page, table):
    upload(page, table())
    finished(page, *THREE)
    for title in ("One", "Two", "Three"):
        caption(page, title, step=True)
    go(page, "Story")
    titles, captions = page.get_by_placeholder("Title"), page.get_by_placeholder("Caption")
    captions.first.press_sequentially("Typed")
    page.get_by_role("button", name="Later").first.click()
    expect(titles.first).to_have_value("Two")
    expect(captions.nth(1)).to_have_value("Typed")

    page.get_by_role("button", name="Remove", exact=True).first.hover()
    for count in (1, 2):  # slow enough that the next step's button is under the pointer by then
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(titles).to_have_count(2)
    page.get_by_role("button", name="Create a link").dblclick()
    expect(page.get_by_text("This project's links (1)")).to_be_visible()
    page.reload()
    expect(titles).to_have_count(2)
    assert [each.input_value() for each in (*titles.all(), *captions.all())] == ["One", "Three", "Typed", ""]


def test_present_and_the_report_draw_a_solid_picture_a_circle_and_a_photo(page, tmp_path):
    page.get_by_role("button", name="Photo").click()
    expect(page.get_by_text("PSNR")).to_be_visible()
    caption(page, "Photo", step=True)
    go(page, "PCA")
    finished(page, "PCA")
    page.get_by_role("radio", name="Correlation circle").click()
    page.get_by_text("3-D", exact=True).click()
    expect(page.locator(".gl-container canvas")).to_be_visible()
    caption(page, "Solid", step=True)
    go(page, "Story")
    downloaded(page, page.get_by_role("button", name="Download a report")).save_as(tmp_path / "story.html")
    page.get_by_role("button", name="Present").last.click()
    for address in (None, (tmp_path / "story.html").as_uri()):
        if address:
            page.goto(address)
        expect(page.locator(".el-slides .el-pair img")).to_have_count(2)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".el-slides .gl-container canvas")).to_be_visible()
        expect(page.locator(".el-slide-aside").get_by_text("The longest 10 of")).to_be_visible()


def test_a_lesson_follows_its_slider_and_leads_to_ones_own_data(page):
    go(page, "Learn")
    reading = page.locator(".el-text.answer")
    expect(reading).to_contain_text("at every angle")
    before = reading.inner_text()
    slide(page, 0, 3)
    expect(reading).not_to_have_text(before)
    page.get_by_role("combobox").click()
    expect(page.get_by_role("option")).to_have_count(len(LESSONS))
    page.get_by_role("option").last.click()
    expect(reading).to_contain_text("a plane parts them")
    page.get_by_role("button", name="Try it on your own data").click()
    expect(page.get_by_text("Or try an example")).to_be_visible()
