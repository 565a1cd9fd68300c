import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import eigenlens as el
from eigenlens.methods import METHODS
from eigenlens.workspace.exports import bundle, sheets
from eigenlens.workspace.exports.snippet import python_code
from eigenlens.workspace.opening import COMMAND_LINE, fitted_here, shared, stored_view
from eigenlens.workspace.projects.links import linked_view, open_cache
from eigenlens.workspace.projects.view import Panel
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.shown import gather
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks import fitting as tasks

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def cache(tmp_path):
    return open_cache(tmp_path / "home")


@pytest.fixture
def view(cache, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((40, 4)).round(3), columns=["=a", "b", "it's", "d"])
    table.insert(0, "id", [f"={row}+1" for row in range(40)])
    table.to_csv(tmp_path / "it's.csv", index=False)
    pd.DataFrame({"id": table["id"], "kind": ["@x", "http://y"] * 20}).to_csv(
        tmp_path / "kinds.csv", index=False
    )
    return stored_view(
        cache, [tmp_path / "it's.csv"], annotations=tmp_path / "kinds.csv", exclude_rows=["=3+1"]
    )


def without_computing(cache, view):
    return gather(view, lambda task: cache.get(task.key))


def test_a_link_keeps_its_results_through_a_purge_and_an_upgrade(cache, view, monkeypatch):
    before = fitted_here(cache, view)
    token = shared(cache, view)
    upkeep.prune(cache, everything=True)
    monkeypatch.setattr(tasks, "RELEASE", "99")
    monkeypatch.setitem(METHODS, "tsne", replace(METHODS["tsne"], version=99))
    assert without_computing(cache, replace(view, source=replace(view.source))) is None
    after = without_computing(cache, linked_view(cache.store, token))
    for old, new in zip(before.results, after.results, strict=True):
        np.testing.assert_array_equal(old.scores, new.scores)


def test_unshared_uploads_expire_and_shared_ones_stay_until_deleted(cache, view, stored, monkeypatch):
    store, token = cache.store, shared(cache, view)
    lonely = stored(store, np.eye(3)).of.upload
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 31 * upkeep.DAY)
    upkeep.expire(store)
    assert not store.upload_folder(lonely).exists() and len(store.uploads(COMMAND_LINE)) == 2
    store.revoke(token, "someone else")
    assert without_computing(cache, linked_view(store, token))
    store.delete_upload(view.source.upload, COMMAND_LINE)
    assert linked_view(store, token) is None
    assert not [*store.home.glob("links/*"), *store.home.glob(f"*/{view.source.upload}")]


def test_a_backup_is_a_store_whose_links_open(cache, view, tmp_path):
    token = shared(cache, view)
    upkeep.back_up(cache.store, tmp_path / "copy")
    shutil.rmtree(cache.store.home)
    copy = open_cache(tmp_path / "copy")
    assert len(without_computing(copy, linked_view(copy.store, token)).results) == 3
    assert {name: count for name, (count, _) in upkeep.usage(copy.store).items()} == {
        "uploads": 2,
        "links": 1,
        "cache": 0,
    }


def test_the_python_lines_give_the_same_numbers(cache, view, tmp_path, monkeypatch):
    shown = fitted_here(
        cache, replace(view, panels=(Panel("nmf", {"loss": "kl"}), Panel("tsne", seed=4), Panel("fa")))
    )
    monkeypatch.chdir(tmp_path)
    exec(python_code(shown, cache.store), names := {})
    for ours, theirs in zip(shown.results, names["results"], strict=True):
        np.testing.assert_array_equal(ours.scores, theirs.scores)


def test_a_workbook_has_every_table_with_text_as_text_and_numbers_as_numbers(cache, view):
    results = fitted_here(cache, view).results
    book = openpyxl.load_workbook(io.BytesIO(sheets.as_workbook(results)))
    assert len(book.sheetnames) == 1 + sum(len(result.tables) for result in results)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    head, first, *_ = book["1 pca scores"].values
    assert (head[0], head[-1], first[0], first[-1]) == ("id", "kind", "=0+1", "@x")
    np.testing.assert_allclose(
        [row[1] for row in book["1 pca scores"].iter_rows(2, values_only=True)], results[0].scores[:, 0]
    )


def test_a_bundle_opens_elsewhere_with_its_fits_and_none_of_this_servers_secrets(cache, view, tmp_path):
    shown = fitted_here(cache, view)
    content = bundle.write_bundle(cache, shown.view, [shown])
    assert view.source.upload not in zipfile.ZipFile(io.BytesIO(content)).read("bundle.json").decode()
    other = open_cache(tmp_path / "other")
    opened = linked_view(other.store, bundle.open_bundle(other.store, "me", content))
    again = fitted_here(other, opened)
    assert all(other.place(job.key).is_relative_to(other.store.home / "links") for job in again.jobs)
    np.testing.assert_array_equal(again.results[2].scores, shown.results[2].scores)
    assert again.view.label(again.dataset) == "kind"


def altered(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        files = {name: source.read(name) for name in source.namelist()}
    index = json.loads(files["bundle.json"])
    change(index, files)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name, body in (files | {"bundle.json": json.dumps(index)}).items():
            target.writestr(name, body)
    return result.getvalue()


def pickled(index, files):
    np.save(file := io.BytesIO(), np.array([print], object), allow_pickle=True)
    files["fits/0/1.npy"] = file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda index, files: index.update(format=2),
        lambda index, files: index["view"]["source"].update(upload="../../elsewhere"),
        lambda index, files: index["view"].update(panels=[{"method": "pca"}] * 7),
        lambda index, files: index["view"]["panels"][0].update(method="eval"),
        lambda index, files: index.update(jobs=index["jobs"] * 500),
        lambda index, files: [files.pop(name) for name in list(files) if name.startswith("data/")],
        lambda index, files: files.update({"fits/0/tree.json": '{"Popen": {"args": "true"}}'}),
        pickled,
    ],
)
def test_a_bad_bundle_is_refused_and_stores_nothing(cache, view, tmp_path, change):
    shown = fitted_here(cache, view)
    other = open_cache(tmp_path / "other").store
    with pytest.raises(el.InputError):
        bundle.open_bundle(other, "me", altered(bundle.write_bundle(cache, shown.view, [shown]), change))
    assert not other.uploads("me") and not other.links("me")


def test_settings_from_outside_cannot_raise_the_cost_past_the_sliders(cache, view):
    shown = fitted_here(cache, replace(view, panels=(Panel("tsne", {"steps": 10**9, "perplexity": 10**9}),)))
    assert (shown.jobs[0].params["steps"], shown.jobs[0].params["perplexity"]) == (3000, 12)


def test_the_first_formats_of_store_and_bundle_still_open(tmp_path):
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    with zipfile.ZipFile(FORMAT_1 / "store.zip") as packed:
        packed.extractall(tmp_path / "old")
    old, new = open_cache(tmp_path / "old"), open_cache(tmp_path / "new")
    token = bundle.open_bundle(new.store, "me", (FORMAT_1 / "view.eigenlens").read_bytes())
    for shown in (
        without_computing(old, linked_view(old.store, expected["link"])),
        fitted_here(new, linked_view(new.store, token)),
    ):
        assert [result.scores[0].tolist() for result in shown.results] == expected["first scores"]
        assert (shown.view.caption, list(shown.prepared.row_ids[shown.selected])) == (
            "A caption",
            ["r0", "r5"],
        )


@pytest.mark.parametrize("action", ["upload", "link"])
def test_a_full_disk_gets_a_message_and_loses_nothing(cache, view, monkeypatch, action):
    store, token = cache.store, shared(cache, view)
    act = {
        "upload": lambda: store.add_upload("me", {"new.csv": b"a,b"}),
        "link": lambda: shared(cache, view),
    }[action]

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space") as caught:
        patch.setattr(os, "fsync", full)
        act()
    assert "disk is full" in explain(caught.value).message
    assert not store.uploads("me") and not list(store.scratch.iterdir())
    assert [link.token for link in store.links(COMMAND_LINE)] == [token]
    assert act()


@pytest.mark.parametrize("moment", ["os.fsync", "store.Store.database"])
def test_a_process_killed_mid_write_leaves_a_sound_store(cache, view, monkeypatch, moment):
    store, token = cache.store, shared(cache, view)
    code = (
        "import os, pathlib, sys; from eigenlens.workspace import store; "
        "held = store.Store(pathlib.Path(sys.argv[1]));"
        f"{moment} = lambda *_: os._exit(9); held.add_upload('me', {{'new.csv': b'a,b'}})"
    )
    assert subprocess.run([sys.executable, "-c", code, store.home]).returncode == 9
    assert not store.uploads("me") and without_computing(cache, linked_view(store, token))
    assert (
        store.upload_folder(store.add_upload("me", {"new.csv": b"a,b"})) / "new.csv"
    ).read_bytes() == b"a,b"
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 2 * upkeep.DAY)
    upkeep.expire(store)
    assert not list(store.scratch.iterdir())


def test_the_log_keeps_where_an_error_was_and_not_what_it_quoted(caplog):
    try:
        raise KeyError("patient" + " 17")
    except KeyError as error:
        message = explain(error).message
    assert "KeyError" in caplog.text and "test_links.py" in caplog.text
    assert "patient 17" not in caplog.text + message


def test_changing_one_role_keeps_the_columns_that_a_command_left_out(cache, view, tmp_path):
    view = stored_view(cache, [tmp_path / "it's.csv"], drop_columns=("b",))
    dataset = cache.get(view.source.key)
    assert view.role(dataset, "b") == "ignored"
    labelled = view.with_role(dataset, "d", "label")
    assert labelled.preparation.drop_columns == ("b", "d")
    assert labelled.with_role(dataset, "b", "feature").preparation.drop_columns == ("d",)
    assert labelled.with_role(dataset, "d", None) == view
