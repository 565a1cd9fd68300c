"""Stores and bundles that release ca555dd wrote, with the points, colours and selections that it showed.

The stores come without their caches, so whatever is not in a link is computed by today's code and defaults.
Maps and ICA amplify rounding, so their points are compared only on the kind of processor that made them.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import eigenlens as el
from eigenlens.workspace.exports.bundle import open_bundle
from eigenlens.workspace.format_1 import migration
from eigenlens.workspace.format_1.migration import open_old_address, open_store
from eigenlens.workspace.projects.library import COMMAND_LINE, Library
from eigenlens.workspace.projects.links import links_of, read_link
from eigenlens.workspace.projects.tab import Visitor
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.kept import open_cache
from tests.workspace.conftest import computed, without_computing
from tests.workspace.processor import rounding

FOLDER = Path(__file__).parent / "format_1"
BUSY = json.loads((FOLDER / "busy_expected.json").read_text())
OWNER, LINK = Visitor(BUSY["owner"]), BUSY["story link"]["token"]


def unpacked(name, home):
    with zipfile.ZipFile(FOLDER / name) as packed:
        packed.extractall(home)
    return home


@pytest.fixture
def home(tmp_path):
    return unpacked("busy_store.zip", tmp_path / "old")


def check(scene, expected):
    context = scene.context
    for picture, points, settings in zip(
        scene.measured, expected["points"], expected["settings"], strict=True
    ):
        job, result = picture.fitted.job, picture.fitted.result
        assert settings.items() <= job.params.items()
        if job.method not in ("tsne", "sne", "ica") or rounding() == BUSY["rounding"]:
            np.testing.assert_allclose(
                result.picture(picture.axes)[:3], points, atol=1e-4 * np.abs(points).max()
            )
    assert list(context.prepared.row_ids[context.selected]) == expected["selected"]
    if "colours" in expected:
        assert (
            context.dataset.column(context.label).iloc[context.prepared.rows][:12].fillna("").tolist()
            == expected["colours"]
        )


def check_story(cache, story, expected, scene_of=computed):
    for step, seen in zip(story, expected, strict=False):
        check(scene_of(cache, step.data, step.view), seen)
    assert len(story) == len(expected)


def opened(library, name, visitor=OWNER):
    return open_old_address(library, visitor, BUSY["addresses"][name]["token"], private_server=False)


@pytest.mark.parametrize("name", BUSY["addresses"])
def test_each_address_gives_the_points_that_it_gave(home, name):
    store, expected = open_store(home), BUSY["addresses"][name]
    tab = opened(Library(store), name)
    check(computed(open_cache(store), tab.data, tab.view), expected)
    check_story(open_cache(store), tab.project.story, expected.get("steps", []))
    assert opened(Library(store), name).name == tab.name


def test_each_upload_becomes_a_project_with_its_latest_work_and_its_links(home):
    library = Library(open_store(home))
    projects = {saved.project.name: saved for saved in library.of(OWNER.id)}
    assert set(projects) == {"counts.csv", "survey.csv", "flat.csv"}
    counts = projects["counts.csv"]
    assert opened(library, "latest").name == counts.id and [
        link.token for link in links_of(library.store, counts.id)
    ] == [LINK]
    assert [step.view.title for step in counts.project.story] == ["All three", "Logs", "Parts", "Equations"]
    logs, parts = (step.view for step in counts.project.story[1:3])
    assert logs.display.biplot and logs.display.pca_side == "circle" and parts.by_reliability
    scene = computed(open_cache(library.store), counts.project.data, library.latest_view(counts.id))
    assert scene.results[0].axis_names[0] == "PC1: size" and scene.context.display.question == "real"


def test_a_story_link_opens_on_its_own_results(home):
    store = open_store(home)
    upkeep.prune(open_cache(store), everything=True)
    link = read_link(store, LINK)
    assert (link.view.page, link.view.display.slide, link.title) == ("story", 0, "Story: All three")
    check_story(open_cache(store), link.shows.story, BUSY["story link"]["steps"], without_computing)


def test_a_bundle_of_a_story_opens_whole(cache):
    saved = open_bundle(Library(cache.store), "me", (FOLDER / "story.eigenlens").read_bytes())
    for step in saved.project.story:
        assert all(
            cache.place(each.job.key).parent.parent.name == "fits"
            for each in computed(cache, step.data, step.view).fits
        )
    check_story(cache, saved.project.story, BUSY["story link"]["steps"])
    assert [group.name for group in saved.project.data.groups] == ["left", "right"]


def test_an_old_address_is_private_unless_it_came_through_a_link(home):
    library, other = Library(open_store(home)), Visitor("b" * 32)
    with pytest.raises(el.InputError, match="only in the browser that made it"):
        opened(library, "latest", other)
    guest = opened(library, "guest", Visitor("c" * 32, member=False))
    library.revoke(LINK)
    assert not guest.refresh()
    with pytest.raises(el.InputError, match="leads nowhere"):
        opened(library, "guest", other)


def test_a_migration_that_is_cut_short_or_repeated_ends_the_same(home, monkeypatch):
    old_index = (home / "index.sqlite").read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, "write_link", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        open_store(home)
    for _ in range(2):
        library = Library(open_store(home))
        assert len(library.of(OWNER.id)) == len(library.everyones()) == 3
        assert library.load(read_link(library.store, LINK).project).history.owners == (OWNER.id,)
        (home / "index.sqlite").write_bytes(old_index)


def test_an_old_store_that_has_lost_its_index_keeps_its_uploads_and_links(home):
    (home / "index.sqlite").unlink()
    store = open_store(home)
    assert {saved.project.name for saved in Library(store).of(COMMAND_LINE)} == {
        "counts.csv",
        "survey.csv",
        "flat.csv",
    }
    check_story(
        open_cache(store), read_link(store, LINK).shows.story, BUSY["story link"]["steps"], without_computing
    )


def test_a_damaged_result_of_an_old_link_is_computed_again_under_the_old_defaults(home):
    store = open_store(home)
    for folder in store.folder("links", LINK).glob("[0-9]*"):
        shutil.rmtree(folder)
    check_story(open_cache(store), read_link(store, LINK).shows.story, BUSY["story link"]["steps"])


def test_a_link_and_a_bundle_of_one_view_keep_their_exact_scores(tmp_path, cache):
    expected = json.loads((FOLDER / "expected.json").read_text())
    old = open_cache(open_store(unpacked("store.zip", tmp_path / "old")))
    link, library = read_link(old.store, expected["link"]), Library(cache.store)
    saved = open_bundle(library, "me", (FOLDER / "view.eigenlens").read_bytes())
    for scene in (
        without_computing(old, link.shows.data, link.view),
        computed(cache, saved.project.data, library.latest_view(saved.id)),
    ):
        context = scene.context
        assert [result.scores[0].tolist() for result in scene.results] == expected["first scores"]
        assert (context.view.caption, list(context.prepared.row_ids[context.selected])) == (
            "A caption",
            ["r0", "r5"],
        )
