from dataclasses import replace

import numpy as np
import pytest

import eigenlens as el
from eigenlens.commands.storing import shared_data
from eigenlens.methods import METHODS
from eigenlens.workspace.projects import links
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.projects.links import links_of, read_link
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks import fitting, kept
from tests.workspace.conftest import computed, without_computing


def same_scores(first, second):
    for old, new in zip(first.results, second.results, strict=True):
        np.testing.assert_array_equal(old.scores, new.scores)


def as_after_a_restart(store, token):
    links._read.cache_clear()
    kept._folders_by_key.cache_clear()
    return read_link(store, token)


def test_a_link_keeps_its_results_through_a_purge_and_an_upgrade(cache, data, monkeypatch):
    before, token = computed(cache, data), shared_data(cache, data, View()).token
    upkeep.prune(cache, everything=True)
    monkeypatch.setattr(fitting, "RELEASE", "99")
    monkeypatch.setitem(METHODS, "tsne", replace(METHODS["tsne"], version=99))
    assert not isinstance(without_computing(cache, replace(data, source=replace(data.source)), View()), Scene)
    link = as_after_a_restart(cache.store, token)
    same_scores(before, without_computing(cache, link.shows.data, link.view))


def test_a_revoked_link_never_comes_back(cache, data):
    first = shared_data(cache, data, View())
    assert shared_data(cache, data, View()) == first
    Library(cache.store).revoke(first.token)
    second = shared_data(cache, data, View())
    assert read_link(cache.store, first.token) is None and links_of(cache.store, first.project) == [second]


def zeroed(content):
    return content[: len(content) // 2].ljust(len(content), b"\0")


def cut(content):
    return content[: len(content) // 2]


def one_digit_changed(content):
    return content.replace(b'"rank": 3', b'"rank": 2')


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*/*.npy", zeroed),
        ("*/*.parquet", zeroed),
        ("*/tree.json", cut),
        ("*/checksums.json", cut),
        ("link.json", cut),
        ("link.json", one_digit_changed),
        ("results.json*", cut),
    ],
)
def test_damage_to_a_link_is_noticed_and_it_shows_the_same(cache, data, pattern, damage):
    token = shared_data(cache, data, View()).token
    link = read_link(cache.store, token)
    before = computed(cache, link.shows.data, link.view)
    paths = list(cache.store.folder("links", token).glob(pattern))
    for path in paths:
        content = path.read_bytes()
        assert damage(content) != content or path.suffix == ".npy"
        path.write_bytes(damage(content))  # in place, so the cache's own name for the file is hit too
    link = as_after_a_restart(cache.store, token)
    assert paths
    same_scores(before, computed(cache, link.shows.data, link.view))
    same_scores(before, computed(cache, data))


def test_a_link_with_both_records_damaged_says_so_and_its_project_still_opens(cache, data):
    link = shared_data(cache, data, View())
    for path in cache.store.folder("links", link.token).glob("link.json*"):
        path.write_bytes(b"{")
    with pytest.raises(el.InputError, match="damaged"):
        as_after_a_restart(cache.store, link.token)
    assert links_of(cache.store, link.project) == [] and Library(cache.store).load(link.project)


def test_the_log_keeps_where_an_error_was_and_not_what_it_quoted(caplog):
    try:
        raise KeyError("patient" + " 17")
    except KeyError as error:
        message = explain(error).message
    assert "KeyError" in caplog.text and "test_links.py" in caplog.text
    assert "patient 17" not in caplog.text + message
