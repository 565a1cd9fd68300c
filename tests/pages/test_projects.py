"""The list of projects, Undo and Redo, and replacing the data."""

import numpy as np
import pytest

import eigenlens as el
from eigenlens.data.preparation import Preparation
from eigenlens.methods.settings import Shape
from eigenlens.workspace.scenes.scene import LAYOUTS
from pages.server.lifespan import workspace
from tests.pages.conftest import opened, samples
from tests.pages.driving import Window


def names(window):
    return [saved.project.name for saved in workspace().library.of(window.visitor)]


def test_a_project_is_listed_with_a_picture_and_can_be_renamed_copied_and_deleted(window):
    window.keep([0, 2], "left").go("projects")
    assert any("data:image/png" in each.proto.body for each in window.app.get("html"))
    window.widget("Name").set_value("![x](y) *Spring*")
    window.click("Save").click("Copy")
    assert names(window) == ["Copy of ![x](y) *Spring*", "![x](y) *Spring*"]
    assert "![x](y) *Spring*" in window.text and "Your projects" not in Window().text
    folder = workspace().store.folder("uploads", window.project.data.source.upload)

    window.click("Delete the project", 1)
    assert names(window) == ["Copy of ![x](y) *Spring*"] and folder.exists()
    assert window.click("Open").legend == {"left": 2, "missing": 28}
    window.go("projects").click("Delete the project")
    assert not names(window) and not folder.exists() and not window.errors
    assert not workspace().store.folder("cache", folder.name).exists()


@pytest.mark.parametrize("page", ["projects", "data", "compare", "pca", "story", "learn"])
def test_undo_and_redo_are_on_each_page_name_the_change_and_survive_a_reload(window, page):
    window.select([0, 1, 2]).click("Exclude and refit")
    window = window.reloaded(page).click("Undo: Exclude 3 rows")
    assert window.project.data.preparation.exclude_rows == ()
    window = window.reloaded(page).click("Redo: Exclude 3 rows")
    assert window.project.data.preparation.exclude_rows == ("s0", "s1", "s2")


def test_two_tabs_on_one_project_keep_each_others_changes(window):
    other = window.reloaded()
    window.keep([0, 2], "left")
    other.keep([1, 3], "right")
    assert window.run().legend == {"left": 2, "right": 2, "missing": 26}
    other.select([4]).click("Exclude and refit")
    window.click('Undo: Keep 2 rows as "right"')  # no longer the last change, so nothing is undone unseen
    assert window.legend == {"left": 2, "right": 2, "missing": 25}


def replaced(window, table, choice):
    window.go("data").upload("Upload the new data", "next.csv", table.to_csv(index=False))
    said = window.text
    return window.click(choice), said


def test_next_months_file_keeps_the_work_and_says_what_no_longer_applies(window):
    window.select([0, 12]).click("Exclude and refit").keep([1, 13, 15], "mine")
    window.go("data").set("Take logarithms", True).go("pca").set("Ask", "axes").set("PC1", "size")
    window.select([3, 14]).add_step("First")
    following = samples(seed=1, first=10).drop(columns="zeta")
    window, said = replaced(window, following, "Refit")
    assert (
        'lacks 1 feature: "zeta"' in said
        and '1 excluded row, "s0"' in said
        and '1 of the 3 rows of "mine"' in said
    )

    window.go("story").click("Open")
    expected = el.fit(following, "pca", log=True, exclude_rows=["s12"])
    np.testing.assert_allclose(window.points(), expected.scores[:, :2], atol=1e-5)
    assert window.legend == {"mine": 2, "missing": 27} and "1 row selected" in window.text
    assert window.elements("panel")[0]["figure"]["layout"]["xaxis"]["title"]["text"].startswith("PC1: size")
    assert window.click("Undo: Replace the data").ids[0] == "s1"


def test_a_kept_model_places_the_new_rows_on_the_old_axes_on_every_page(window):
    following = samples(24, seed=1, first=100)
    following.loc[3, "beta"] = np.nan
    window, _ = replaced(window, following, "Keep the model")
    before = el.fit(samples(), "pca")
    shape = Shape.of(before.dataset, before.prepared)
    for page in LAYOUTS:
        window.go(page).select([0]).set("Ask", "outliers")
        assert not window.errors and len(window.points()) == 24
        params = window.session.view.panel(page).job(window.project.data.model, shape).params
        model = el.fit(samples(), page, **params)
        expected = model.picture_of_rows(model.prepared.recipe.apply(el.load(following)))
        np.testing.assert_allclose(window.points()[:, : expected.shape[1]], expected, atol=1e-4)
    window.go("data").click("Refit on these data").go("pca")
    np.testing.assert_allclose(window.points(), el.fit(following, "pca").scores, atol=1e-5)


def test_a_kept_model_places_no_row_that_has_no_values(window):
    following = samples(seed=1)
    following.loc[3, "alpha":] = np.nan
    window, _ = replaced(window, following, "Keep the model")
    assert "s3" not in window.go("pca").ids and window.project.name == "next.csv"


def test_a_value_that_the_browser_sends_late_does_not_take_undo_back(window):
    window.go("data").set("Take logarithms", True).set("Missing cells", "median")
    window.widget("Undo").click()
    clicks = window.app._tree.get_widget_states()
    for _ in range(2):  # the second click leaves before the answer to the first has arrived
        window.app._run(clicks)
    assert window.project.data.preparation == Preparation() and window.has("Redo: Take logarithms")


def test_a_model_cannot_be_kept_for_a_file_that_lacks_its_columns(window):
    window, _ = replaced(window, samples(seed=1).drop(columns="zeta"), "Keep the model")
    assert '"zeta"' in window.errors and window.has("Refit") and not window.has("Undo: ")


def test_numbered_rows_of_another_file_do_not_inherit_exclusions():
    window = opened(samples().drop(columns=["id", "barcode"])).select([0, 1]).click("Exclude and refit")
    window, said = replaced(window, samples(seed=1).drop(columns=["id", "barcode"]), "Refit")
    assert "no ids to match them by" in said and len(window.go("pca").points()) == 30
