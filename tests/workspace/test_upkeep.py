"""The index, litter, the cache's cap, backups, and writes that fail."""

import os
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from eigenlens.commands.storing import shared_data
from eigenlens.workspace import workspace as serving
from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.library import COMMAND_LINE, Library
from eigenlens.workspace.projects.links import links_of, read_link
from eigenlens.workspace.projects.project import Data, Project
from eigenlens.workspace.projects.tab import EXPIRED, Tab, Visitor, open_address
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.fitting import Source
from eigenlens.workspace.tasks.kept import open_cache
from tests.workspace.conftest import computed, without_computing
from tests.workspace.test_runner import until


def age(home, days):
    then = time.time() - days * upkeep.DAY
    for path in home.rglob("*"):
        os.utime(path, (then, then))


def opens(cache, token):
    link = read_link(cache.store, token)
    return len(without_computing(cache, link.shows.data, link.view).results) == 3


def project_on(library, content, owner="me"):
    upload = library.store.add_upload(owner, {"table.csv": content})
    return library.create(owner, Project("Table", Data(Source(upload))), View())


def test_a_running_server_clears_litter_trims_the_cache_and_keeps_all_work(cache, data, stored, monkeypatch):
    store, library, me = cache.store, Library(cache.store), Visitor("me")
    link = shared_data(cache, data, View())
    tab = Tab(library, me, project_on(library, b"a,b\n1,2\n3,5\n4,4\n"), View("pca"))
    old_address = tab.address()
    tab.view = View("nmf")
    tab.address()
    refused = stored(store, np.eye(3)).of.upload
    (store.scratch / "half written").mkdir()
    age(store.home, 400)
    on_trial = stored(store, np.eye(4)).of.upload
    cache.touch(data.source.key)
    cache.put(f"{store.new_token()}/late", np.eye(2))

    monkeypatch.setattr(serving, "TRIM_SECONDS", 0.05)
    monkeypatch.setenv("EIGENLENS_CACHE_GB", "0")
    server = serving.Workspace(store.home)
    try:
        until(lambda: len(cache.entries()) == 1)
    finally:
        server.close()
    assert data.source.key in cache and opens(cache, link.token)
    assert not store.upload_paths(refused) and store.upload_paths(on_trial)
    assert not (store.scratch / "half written").exists()
    again = open_address(library, me, old_address)
    assert (again.notice, again.view.page) == (EXPIRED, "nmf") and computed(
        cache, again.data, again.view
    ).results


@pytest.mark.parametrize("fate", ["removed", "corrupt", "older"])
@pytest.mark.parametrize("restarted", [True, False])
def test_the_index_is_rebuilt_from_the_files_and_upkeep_deletes_none_of_them(cache, data, fate, restarted):
    store, path = cache.store, cache.store.home / "index.sqlite"
    revoked = shared_data(cache, data, View("pca"))
    older = path.read_bytes()
    Library(store).revoke(revoked.token)
    link, mine = shared_data(cache, data, View()), project_on(Library(store), b"a,b\n1,2\n3,5\n")
    age(store.home, 400)
    if fate == "removed":
        path.unlink()
    else:
        path.write_bytes(older if fate == "older" else os.urandom(len(older)))
    store = open_store(store.home) if restarted else store
    assert Library(store).of(COMMAND_LINE)
    upkeep.clear_litter(store)
    assert Library(store).of("me") == [mine] and store.upload_paths(mine.project.data.source.upload)
    assert links_of(store, link.project) == [link] and opens(cache, link.token)
    assert len(Library(store).everyones()) == 2 and store.token("key") == cache.store.token("key")


def test_a_damaged_record_of_a_project_is_read_from_its_copy(cache):
    library = Library(cache.store)
    saved = library.apply(project_on(library, b"a,b\n1,2\n").id, changes.rename("Mine"))
    shutil.copytree(cache.store.home, home := cache.store.home.with_name("moved"))
    for path in home.glob("projects/*/**/*.json"):
        os.truncate(path, 20)
    assert Library(open_store(home)).of("me") == [saved]


def test_a_backup_is_a_store_whose_projects_and_links_open(cache, data, tmp_path):
    link = shared_data(cache, data, View())
    upkeep.back_up(cache.store, tmp_path / "copy")
    shutil.rmtree(cache.store.home)
    copy = open_cache(open_store(tmp_path / "copy"))
    assert opens(copy, link.token) and Library(copy.store).load(link.project).project.data == data
    counts = {name: count for name, (count, _) in upkeep.usage(copy.store).items()}
    assert counts == {"projects": 1, "uploads": 2, "links": 1, "cache": 0}


def test_a_backup_taken_during_deletions_lists_no_project_without_its_files(cache, tmp_path):
    library = Library(cache.store)
    projects = [project_on(library, b"a,b\n1,%d\n" % number).id for number in range(40)]
    deleting = threading.Thread(
        target=lambda: [(library.delete(each), time.sleep(0.003)) for each in projects]
    )
    deleting.start()
    copies = []
    while deleting.is_alive():
        upkeep.back_up(cache.store, target := tmp_path / str(len(copies)))
        copies.append(Library(open_store(target)))
    for copy in copies:
        assert all(copy.store.upload_paths(saved.project.data.source.upload) for saved in copy.of("me"))
        assert len(copy.of("me")) == len(list(copy.store.home.glob("uploads/*")))
    assert copies[0].of("me")


@pytest.mark.parametrize("action", ["upload", "link", "change"])
def test_a_full_disk_gets_a_message_and_loses_nothing(cache, data, monkeypatch, action):
    store, link = cache.store, shared_data(cache, data, View())
    library = Library(store)
    before = library.everyones()
    act = {
        "upload": lambda: store.add_upload("me", {"new.csv": b"a,b"}),
        "link": lambda: shared_data(cache, data, View("pca")),
        "change": lambda: library.apply(link.project, changes.rename("Other")),
    }[action]

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space") as caught:
        patch.setattr(os, "fsync", full)
        act()
    assert "disk is full" in explain(caught.value).message
    assert library.everyones() == before and not list(store.scratch.iterdir())
    assert links_of(store, link.project) == [link] and upkeep.usage(store)["uploads"][0] == 2
    assert act()


KILLED = """
import itertools, os, pathlib, sys
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.storage.store import Store

library, flushes = Library(Store(pathlib.Path(sys.argv[1]))), itertools.count()
os.fsync = lambda _: os._exit(9) if next(flushes) == int(sys.argv[3]) else None
library.apply(sys.argv[2], changes.join_table(library.store.add_upload("me", {"new.csv": b"a,b"}), "new.csv"))
"""


@pytest.mark.parametrize("flush", [0, 2, 5, 6])
def test_a_process_killed_mid_write_leaves_the_state_before_or_after(cache, data, flush):
    store, link = cache.store, shared_data(cache, data, View())
    assert (
        subprocess.run([sys.executable, "-c", KILLED, store.home, link.project, str(flush)]).returncode == 9
    )
    age(store.home, 2)
    upkeep.clear_litter(store)
    tables = Library(store).load(link.project).project.data.source.tables
    assert len(tables) == (2 if flush == 6 else 1)  # the last flush is that of the spare copy
    assert all(map(store.upload_paths, tables))
    assert opens(cache, link.token) and not list(store.scratch.iterdir())
