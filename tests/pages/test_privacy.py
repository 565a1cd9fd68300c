"""Who can reach whose data, and for how long."""

import pandas as pd
import pytest

from eigenlens.commands.storing import served_project
from eigenlens.workspace.projects.library import COMMAND_LINE
from eigenlens.workspace.projects.tab import claim_token
from eigenlens.workspace.storage import upkeep
from pages.server.lifespan import workspace
from tests.pages.conftest import samples
from tests.pages.driving import Window, fetch


@pytest.mark.parametrize("ending", ["Revoke the link", "Delete the project"])
@pytest.mark.parametrize("edited", [False, True])
def test_every_address_made_for_a_link_is_refused_as_soon_as_it_ends(window, ending, edited):
    guest = Window(s=window.make_link())
    if edited:
        guest.keep([1], "mine")
    guest.select([0, 2]).click("Share").download("Workbook of all tables")
    (legend,) = guest.elements("legend")
    addresses = [each["url"] for each in guest.elements("download")] + [
        each["points"] for each in guest.elements("panel")
    ]
    addresses += [legend["rows"]["ids"], legend["rows"]["near"], legend["colours"]["codes"]]
    assert len(addresses) == 11 and all(map(fetch, addresses))
    own, explored = window.elements("panel")[0]["points"], guest.address

    window.go("projects").click(ending)
    assert not any(map(fetch, addresses))
    assert bool(fetch(own)) == (ending == "Revoke the link")
    for tab in (guest.run(), Window(guest.visitor, **explored)):
        assert "leads nowhere" in tab.errors and not tab.elements("panel")
    assert not workspace().library.of(guest.visitor)


def test_a_recipients_changes_are_their_own_and_survive_a_reload(window):
    token = window.make_link()
    guest = Window(s=token).keep([1], "mine").reloaded()
    assert (
        "mine" in guest.legend
        and "mine" not in Window(s=token).legend
        and not window.run().project.data.groups
    )
    assert not guest.click("Share").has("Create a link")
    assert not any(each["label"] == "Bundle" for each in guest.elements("download"))
    assert not guest.go("data").app.file_uploader


def test_a_deleted_table_of_labels_is_gone_everywhere_and_the_data_still_open(window):
    secret = pd.DataFrame({"id": samples()["id"], "diagnosis": ["ailing", "healthy"] * 15}).to_csv(
        index=False
    )
    unlabelled = window.make_link()
    window.go("data").upload("Upload labels", "secret.csv", secret).go("compare").set(
        "Colour by", "diagnosis"
    )
    labelled = window.add_step().make_link()
    copy = Window(window.visitor).click("Copy").click("Open").make_link()
    window.go("data").click("Delete the file")
    assert "leads nowhere" in Window(s=copy).errors

    home = workspace().store.home
    assert not [path for path in home.rglob("*") if path.is_file() and b"ailing" in path.read_bytes()]
    assert "leads nowhere" in Window(s=labelled).errors and Window(s=unlabelled).points().size
    upkeep.prune(workspace().cache, everything=True)
    guest = Window(s=window.go("story").make_link())
    guest.session.set_display(slide=None)
    for tab in (guest.run().click("Open"), window.go("compare"), window.reloaded().click("Undo")):
        assert not tab.errors and "Colour: diagnosis" not in tab.widget("Colour by").options
    assert not window.run().has("Undo: ")


def test_a_projects_address_opens_only_for_its_owner(window):
    other = Window(page="compare", **window.address)
    assert "only in the browser that made it" in other.errors and not other.elements("panel")
    assert "samples.csv" not in other.text


@pytest.mark.parametrize("claims_all", [False, True])
def test_files_given_to_a_command_are_shown_only_through_the_printed_address(tmp_path, claims_all):
    samples(seed=int(claims_all) + 7).to_csv(tmp_path / "private.csv", index=False)
    project = served_project(workspace().cache, [tmp_path / "private.csv"]).id
    for query in (
        {},
        {"p": project},
        {"p": project, "claim": "guess"},
        {"p": project, "claim": claim_token(workspace().store, "other")},
    ):
        stranger = Window(**query)
        assert "private.csv" not in stranger.text and not stranger.session.opened
    owner = Window(p=project, claim=claim_token(workspace().store, COMMAND_LINE if claims_all else project))
    assert len(owner.elements("panel")) == 3 and "claim" not in owner.address
    assert "private.csv" in Window(owner.visitor).text
