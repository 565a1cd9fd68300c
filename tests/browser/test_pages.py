import re

from playwright.sync_api import expect

from tests.browser.driving import finished, go, read, upload

THREE = ("PCA", "NMF", "t-SNE")


def tab(page, title):
    page.get_by_role("radio", name=title, exact=True).click()
    expect(page.get_by_role("radio", name=title, exact=True)).to_be_checked()


def test_the_main_pages_draw_their_figures_and_answer_a_click_on_a_point(page):
    page.get_by_role("button", name="Faces", exact=True).click()
    finished(page, *THREE)
    expect(page.locator(".el-quality .best")).not_to_have_count(0)
    go(page, "PCA")
    finished(page, "PCA")
    expect(page.get_by_text("Cumulative", exact=True)).to_be_visible()
    go(page, "NMF")
    finished(page, "NMF")
    expect(page.locator(".el-cards section, .el-gallery figure").filter(has_text="NMF5")).to_be_visible()
    expect(page.get_by_text("Squared error", exact=True).last).to_be_attached()
    go(page, "SNE")
    finished(page, "t-SNE")
    x, y = read(page, 0, "[panel.pixels[0], panel.pixels[1]]")
    box = page.locator(".el-panel canvas").bounding_box()
    page.mouse.click(box["x"] + x, box["y"] + y)
    expect(page.get_by_text("4.91 bits")).to_be_visible()
    go(page, "Data")
    expect(page.get_by_text(re.compile(r"samples x [\d,]+ features"))).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_the_pca_pages_views(page):
    page.get_by_role("button", name="Wine").click()
    finished(page, *THREE)
    go(page, "PCA")
    finished(page, "PCA")
    expect(page.get_by_text("PC1 (36.2% of variance)")).to_be_visible()
    page.get_by_text("Biplot").click()
    page.get_by_text("Ellipses").click()
    expect(page.locator(".el-panel .js-fill")).to_have_count(3)
    expect(page.locator(".el-panel").get_by_text("flavanoids")).to_be_visible()
    for title, text in [
        ("Correlation circle", "Only those near the circle"),
        ("Components", "PC5"),
        ("Contributions", "Rows' contributions"),
        ("cos²", "Rows' cos²"),
        ("Distances", "Distance from the subspace"),
        ("Reconstruction", "rebuilt at rank 5"),
    ]:
        tab(page, title)
        expect(page.get_by_text(text).first).to_be_visible()
    page.get_by_text("3-D", exact=True).click()
    expect(page.locator(".gl-container canvas")).to_be_visible()


def test_names_and_labels_are_shown_as_typed_and_fetch_nothing(page, tmp_path):
    link, image = '<a href="missing.html">two</a>', "![x](missing.png)"
    rows = [
        f"={n}+1,{label},{n * 1.5},{n * n % 7}.5,{'' if n == 3 else n % 4 + 0.25}"
        for n, label in enumerate(["<b>one</b>", f'"{link.replace(chr(34), 2 * chr(34))}"'] * 4)
    ]
    (tmp_path / "__odd__.csv").write_text("\n".join([f"id,group,**bold**,$a$ :red[b],{image}", *rows]))
    upload(page, tmp_path / "__odd__.csv")
    finished(page, *THREE)
    expect(page.locator(".el-legend button span")).to_have_text([link, "<b>one</b>"])
    expect(page.get_by_text("__odd__.csv").first).to_be_visible()
    page.locator(".el-legend button").first.click()
    page.get_by_role("button", name="Keep as a label").click()
    page.get_by_label("Name of this group").fill(image)
    page.get_by_role("button", name="Keep", exact=True).click()
    page.get_by_role("button", name=f'Undo: Keep 4 rows as "{image}"').click()
    go(page, "NMF")
    expect(page.locator(".el-cards").get_by_text(image).first).to_be_visible()
    expect(page.locator(".xtick").get_by_text("<b>one</b>")).to_be_attached()
    go(page, "Data")
    expect(page.locator(".el-notes").first).to_contain_text(image)
    tab(page, "Correlation")
    expect(page.locator(".ytick text")).to_have_text(["**bold**", "$a$ :red[b]", image])
    assert page.locator("a[*|href*=missing], img[src*=missing]").count() == 0


def test_a_columns_role_can_be_changed(page, table):
    upload(page, table())
    finished(page, *THREE)
    go(page, "Data")
    tab(page, "Columns")
    expect(page.get_by_text("Click a role")).to_be_visible()
    grid = page.get_by_test_id("stDataFrame")
    expect(grid).to_contain_text("midrange")
    grid.click(position={"x": 20, "y": 33 * 3 + 18})
    chosen = grid.locator("td[aria-selected=true]")  # the grid drops keys until it has drawn its selection
    expect(chosen).to_have_text("measure 0")
    page.keyboard.press("ArrowRight")
    expect(chosen).to_have_text("feature")
    page.keyboard.press("Enter")
    page.get_by_role("option", name="label").click()
    expect(page.locator(".el-notes").first).to_contain_text("measure 0")
    go(page, "Compare")
    expect(page.get_by_role("button", name=re.compile("120 rows × 7"))).to_be_visible()
    expect(page.locator(".el-legend")).to_contain_text("measure 0")
