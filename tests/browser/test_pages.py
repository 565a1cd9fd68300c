import re

import pytest
from playwright.sync_api import expect

from eigenlens.data.examples import EXAMPLES
from tests.browser.driving import finished, go, read, upload

THREE = ("PCA", "NMF", "t-SNE")


def tab(page, title):
    page.get_by_role("radio", name=title, exact=True).click()
    expect(page.get_by_role("radio", name=title, exact=True)).to_be_checked()


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_every_page_shows_every_example(page, example):
    page.get_by_role("button", name=example.title, exact=True).click()
    if example is EXAMPLES["photo"]:
        expect(page.get_by_text("PSNR")).to_be_visible()
        go(page, "Compare")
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


def test_a_bad_file_gets_its_cause_and_the_earlier_data_stays(page, table, tmp_path):
    upload(page, table())
    finished(page, *THREE)
    go(page, "Projects")
    (tmp_path / "flat.csv").write_text("id,a,b\nx,1.5,2\ny,1.5,2\nz,1.5,2\n")
    expect(page.get_by_text("Your projects")).to_be_visible()
    upload(page, tmp_path / "flat.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile("equal|same"))
    expect(page.locator(".el-project")).to_have_count(1)
    page.get_by_role("button", name="Dismiss").click()
    go(page, "Compare")
    finished(page, *THREE)


def test_an_altered_address_is_explained(visit, server):
    page = visit(f"{server.url}/compare?v=nonsense")
    expect(page.get_by_test_id("stAlert")).to_contain_text("leads nowhere")
    expect(page.get_by_text("Or try an example")).to_be_visible()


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


def test_samples_in_columns_are_transposed_and_joined_to_their_labels(page, tmp_path):
    names = [f"s{number}" for number in range(12)]
    genes = [
        f"g{gene}," + ",".join(str((gene + 1) * (sample + 2) % 53 + 0.5) for sample in range(12))
        for gene in range(40)
    ]
    (tmp_path / "genes.csv").write_text("\n".join(["gene," + ",".join(names), *genes]))
    (tmp_path / "sheet.csv").write_text(
        "sample,type\n" + "\n".join(f"{name},{'AB'[len(name) - 2]}" for name in names[::-1])
    )
    upload(page, tmp_path / "genes.csv")
    finished(page, *THREE)
    go(page, "Data")
    expect(page.get_by_text("40 samples x 12 features")).to_be_visible()
    page.get_by_text("Transpose", exact=True).click()
    expect(page.get_by_text("12 samples x 40 features")).to_be_visible()
    page.get_by_text("Labels from a second table").click()
    upload(page, tmp_path / "sheet.csv")
    expect(page.get_by_role("button", name="Undo: Join sheet.csv")).to_be_visible()
    go(page, "Compare")
    expect(page.get_by_role("button", name="B", exact=False).filter(has_text="●B")).to_have_attribute(
        "title", "Select these 2 rows"
    )


@pytest.mark.parametrize("example", ["Wine", "Faces", "SciPy's functions"])
def test_every_other_method_has_a_page_for_tables_pictures_and_words(page, example):
    page.get_by_role("button", name=example).click()
    finished(page, *THREE)
    tab(page, "Components")
    expect(page.locator(".el-equation")).to_have_count(3)
    expect(page.locator(".legendtext")).to_have_text(["VQ", "PCA", "NMF"])
    for title, shown in [
        ("SVD", "The numerical rank is"),
        ("LSA", "average document"),
        ("Vector quantisation", "Sizes"),
        ("ICA", "Sources"),
        ("Factor analysis", "The scores' correlations"),
        ("Kernel PCA", "The ends of each axis"),
        ("UMAP", "How far to trust it"),
        ("Key features", "The most even splits"),
    ]:
        go(page, title)
        expect(page.get_by_text(shown).first).to_be_visible()
        finished(page, "VQ" if title.startswith("Vector") else title)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_table_of_categories_alone_can_be_brought_in(page, tmp_path):
    rows = [f"r{row},{'ab'[row % 2]},{'xyz'[row % 3]},{'uv'[row // 15]}" for row in range(30)]
    (tmp_path / "answers.csv").write_text("\n".join(["id,first,second,third", *rows]))
    upload(page, tmp_path / "answers.csv")
    page.get_by_role("button", name="Use its categories as features").click()
    finished(page, *THREE)
