"""Sequences of ordinary actions, each of which must leave all other work as it was."""

import numpy as np
import pandas as pd
import pytest

from eigenlens.workspace.projects import changes
from pages.parts.inputs.trials import reread
from pages.server.lifespan import workspace
from tests.pages.conftest import opened, samples
from tests.pages.driving import Window


def titles(window):
    return [step.view.title for step in window.project.story]


def sheet(ids, **columns):
    return pd.DataFrame(
        {"sample": ids} | {name: np.resize(labels, len(ids)) for name, labels in columns.items()}
    ).to_csv(index=False)


@pytest.mark.parametrize("page", ["compare", "data"])
def test_bringing_rows_back_leaves_the_work_that_came_after(window, page):
    window.select([0, 1]).click("Exclude and refit").keep([2, 4], "left").keep([3, 5], "right")
    window.app.menu_button[0].click("svd")
    window.run().add_step("Mine").go(page).click("Bring all back").go("compare")
    assert window.legend == {"left": 2, "right": 2, "missing": 26}
    assert len(window.elements("panel")) == 4 and titles(window) == ["Mine"]
    assert len(window.click("Undo: Bring back 2 rows").points()) == 28


@pytest.mark.parametrize("with_ids", [True, False])
def test_reading_the_file_another_way_keeps_the_preparation_the_groups_and_the_story(with_ids):
    table = samples().drop(columns=["barcode", "site"] if with_ids else ["id", "barcode", "site"])
    window = opened(table).select([0]).click("Exclude and refit").keep([2, 4], "left").add_step("Mine")
    window.go("data").set("Numbers that mean missing", "99, 9999999").set("Take logarithms", True)
    before = window.project
    window.set("Transpose", True)
    assert "6 samples x 30 features" in window.text and "return when you switch back" in window.text
    assert window.project.data.preparation.log and titles(window) == ["Mine"]
    window.set("Transpose", False)
    assert window.project.data.same_as(before.data) and window.project.story == before.story
    window.set("Decimal mark", 1)
    assert window.project.data.preparation == before.data.preparation and titles(window) == ["Mine"]
    assert window.widget("Numbers that mean missing").value == "99, 9999999"
    assert window.go("compare").legend == {"left": 2, "missing": 27}


def test_opening_a_step_shows_it_as_saved_and_changes_nothing_in_the_project(window):
    drawn = window.add_step("Before").points()
    window.keep([2, 4], "left").select([0]).click("Exclude and refit")
    project = window.project
    window.go("story").click("Open")
    np.testing.assert_array_equal(window.points(), drawn)
    assert window.project == project and "step 1, with the data as they were" in window.text
    np.testing.assert_array_equal(window.reloaded().points(), drawn)
    assert window.set("Colour by", "My groups").legend == {"left": 2, "missing": 28}
    assert len(window.click("Show the project as it is now").points()) == 29


def test_a_step_keeps_the_groups_that_coloured_it(window):
    window.keep([2, 4], "left").add_step().keep([1], "right")
    assert window.go("story").click("Open").legend == {"left": 2, "missing": 28}


def test_the_same_file_uploaded_again_opens_its_project(window):
    window.keep([2, 4], "left").add_step("Mine")
    again = Window(window.visitor).upload("Upload your data", "samples.csv", samples().to_csv(index=False))
    assert again.legend == {"left": 2, "missing": 28} and titles(again) == ["Mine"]
    again.click("Start a new project")
    assert not titles(again) and again.project.name == "samples.csv (2)" and titles(window.run()) == ["Mine"]


def test_a_group_kept_under_a_name_in_use_joins_that_group(window):
    window.keep([0, 2], "left").keep([4], "left")
    assert window.legend == {"left": 3, "missing": 27} and window.has('Undo: Add 1 row to "left"')


def test_a_kept_label_hides_no_column_of_the_same_name():
    window = opened(samples().rename(columns={"site": "My groups"})).keep([0, 2], "left")
    assert window.legend == {"left": 2, "missing": 28}
    assert window.set("Colour by", "My groups").legend == {"north": 10, "south": 10, "west": 10}


def test_several_tables_are_joined_side_by_side(window):
    ids = samples()["id"]
    window.go("data").upload("Upload labels", "a.csv", sheet(ids, arm=["x", "y"]))
    window.upload("Upload labels", "b.csv", sheet(ids, year=["early", "mid", "late"])).go("compare")
    assert window.set("Colour by", "arm").legend == {"x": 15, "y": 15}
    assert window.set("Colour by", "year").legend == {"early": 10, "mid": 10, "late": 10}


@pytest.mark.parametrize("of_columns", [True, False])
def test_a_table_joined_before_transposing_applies_whenever_its_ids_are_the_rows(of_columns):
    table = samples().drop(columns=["barcode", "site"])
    window = opened(table).go("data")
    window.upload(
        "Upload labels", "a.csv", sheet(table.columns[1:] if of_columns else table["id"], arm=["x", "y"])
    )
    for transposed in (True, False, True):
        window.go("data").set("Transpose", transposed).go("compare")
        assert ("x" in window.legend) == (transposed == of_columns)


def test_a_table_that_matches_nothing_is_refused(window):
    window.go("data").upload("Upload labels", "a.csv", sheet(["p", "q"], arm=["x", "y"]))
    assert "No column of a.csv holds the ids" in window.errors and not window.project.data.source.tables


def test_an_action_that_arrives_twice_is_taken_once(window):
    window.add_step("One").add_step("Two").add_step("Three").go("story")
    other = window.reloaded()
    for each in (window, other):
        each.click("Remove", 0)
    assert titles(other) == ["Two", "Three"]
    window.run()
    assert other.make_link() == window.click("Create a link").make_link()


def test_a_caption_typed_just_before_a_move_is_kept(window):
    window.add_step("One").add_step("Two").go("story")
    window.widget("Caption", 0).set_value("Typed")
    window.click("Later", 0)
    assert [(step.view.title, step.view.caption) for step in window.project.story] == [
        ("Two", ""),
        ("One", "Typed"),
    ]


@pytest.mark.parametrize("moved_on", [False, True])
def test_work_done_on_ones_own_link_outlives_the_link(window, moved_on):
    token, drawn = window.make_link(), window.points()
    if moved_on:
        window.go("data").set("Take logarithms", True)
    own = Window(window.visitor, s=token).add_step("One").add_step("Two")
    assert (own.address["p"] != window.address["p"]) == moved_on
    window.go("projects").click("Revoke the link")
    own = own.reloaded("story").click("Open")
    assert titles(own) == ["One", "Two"] and not own.errors
    np.testing.assert_array_equal(own.points(), drawn)


def test_revoking_the_link_that_one_is_looking_at_leads_to_its_project(window):
    own = Window(window.visitor, s=window.make_link()).click("Share").click("Revoke the link")
    assert not own.errors and own.address["p"] == window.address["p"]


def test_excluding_every_row_is_no_dead_end(window):
    assert window.select(range(30)).widget("Exclude and refit").disabled
    window.session.change(changes.exclude(samples()["id"].tolist()))  # as two tabs could, between them
    window = window.run().reloaded()
    assert "At least 2 rows" in window.errors and window.go("data").has("Bring all back")
    assert len(window.go("compare").click("Undo: Exclude 30 rows").points()) == 30


def test_exclusions_and_groups_follow_their_rows_to_another_id_column(window):
    window.select([0]).click("Exclude and refit").keep([2, 4], "left").select([5])
    window.session.trial = lambda: reread("Other ids", id_column="barcode")
    window.run().run()
    assert (
        not window.errors and window.ids[:2] == ["b1", "b2"] and window.legend == {"left": 2, "missing": 27}
    )
    assert "1 row selected" in window.text


@pytest.mark.parametrize("fate", ["ignored", "removed"])
def test_a_filter_keeps_its_control_when_its_label_goes(window, fate):
    window.go("data").upload("Upload labels", "a.csv", sheet(samples()["id"], arm=["x", "y"]))
    window.set("Keep only some rows, by", "arm").set("Rows to keep, by arm", ["x"])
    if fate == "ignored":
        dataset = workspace().get(window.project.data.source)
        window.session.change(changes.set_role(dataset, "arm", "ignored"))
    else:
        assert 'The filter by "arm" does not apply' in window.click("Remove").text
    window = window.run().reloaded("data")
    assert window.widget("Rows to keep, by arm").value == ["x"]
    assert len(window.set("Rows to keep, by arm", []).go("pca").points()) == 30


def test_placed_rows_survive_a_reload_and_reach_a_link(window):
    window.go("pca").set("Ask", "new rows").upload(
        "Upload new rows", "next.csv", samples(4, 1, 50).to_csv(index=False)
    )
    for other in (window.reloaded(), Window(s=window.make_link())):
        assert sum(len(trace["x"]) for trace in other.elements("panel")[0]["figure"]["data"]) == 4


def test_groups_and_names_made_on_an_opened_step_go_to_the_project_and_the_picture_stays(window):
    drawn = window.go("pca").keep([0], "first").add_step("About PCA").points()
    window.go("data").set("Take logarithms", True).go("story").click("Open")
    window.keep([2, 4], "left").set("Ask", "axes").set("PC1", "size")
    np.testing.assert_array_equal(window.points(), drawn)
    assert window.legend == {"first": 1, "left": 2, "missing": 27} and window.widget("PC1").value == "size"
    assert window.project.data.preparation.log and len(window.project.story[0].data.groups) == 1
    assert "About PCA" in window.text and "About PCA" not in window.go("nmf").text


@pytest.mark.parametrize("as_recipient", [False, True])
def test_excluding_a_row_on_an_opened_step_keeps_the_owners_preparation_and_a_recipients_picture(
    window, as_recipient
):
    window.add_step().go("data").set("Take logarithms", True).go("pca").select([0, 1]).click(
        "Exclude and refit"
    )
    window.add_step().click("Bring all back").go("data").set("Take logarithms", False).go("story")
    if as_recipient:
        window = Window(s=window.make_link())
        window.session.set_display(slide=None)
    window.run().click("Open", 1).select([5]).click("Exclude and refit")
    assert (len(window.points()), window.project.data.preparation.log) == (
        (27, True) if as_recipient else (29, False)
    )
    assert as_recipient or "went to the project" in window.text
    assert window.click("Undo: Exclude 1 row").project.data.preparation.exclude_rows == ()


def test_a_step_on_other_rows_takes_no_edit_until_the_project_goes_back_to_it():
    window = opened(samples().drop(columns=["barcode", "site"])).keep([0], "first").add_step()
    project = window.go("data").set("Transpose", True).project
    window.go("story").click("Open").keep([2, 4], "left")
    assert "nothing was changed" in window.errors and window.project == project and "first" in window.legend
    assert window.click("Go back to these data").keep([2, 4], "left").legend == {
        "first": 1,
        "left": 2,
        "missing": 27,
    }


def test_a_tab_that_shows_replaced_data_excludes_no_row_of_the_new_file():
    numbered = samples().drop(columns=["id", "barcode"])
    window = opened(numbered).select([0, 1])
    window.reloaded("data").upload(
        "Upload the new data", "next.csv", numbered[::-1].to_csv(index=False)
    ).click("Refit")
    assert "in another tab" in window.click("Exclude and refit").errors and len(window.points()) == 30


def test_work_that_waits_for_the_other_reading_outlives_a_replacement():
    table = samples().drop(columns=["barcode", "site"])
    window = opened(table).keep([2, 4], "left").go("data").set("Transpose", True)
    window.upload("Upload the new data", "next.csv", table[:20].to_csv(index=False)).click("Refit")
    assert window.set("Transpose", False).go("compare").legend == {"left": 2, "missing": 18}


def test_the_data_page_counts_groups_as_the_legend_does(window):
    window.keep([0, 1, 2], "a").keep([1, 2, 3], "b").keep([0, 3], "a")
    assert "a, 2 rows" in window.go("data").text and "b, 2 rows" in window.text
