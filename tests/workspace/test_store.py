import os
import sqlite3
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import eigenlens as el
from eigenlens.data.examples import EXAMPLES
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.methods import METHODS, stages
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Job, Source, Work

X = np.random.default_rng(0).random((400, 120))


def job(data, method, **given):
    return Job(data, method, asdict(METHODS[method].resolve(given, Shape(*X.shape))))


def test_a_large_upload_that_differs_in_one_cell_shares_no_key(work, stored):
    large = np.zeros((70_000, 50))
    first = stored(work.cache.store, large)
    assert stored(work.cache.store, large).key == first.key
    digest = el.load(large).digest
    large[41_234, 17] = 1e-300
    assert job(stored(work.cache.store, large), "pca").key != job(first, "pca").key
    assert el.load(large).digest != digest


@pytest.mark.parametrize(
    ("method", "before", "wanted", "stage"),
    [
        ("pca", {"rank": 9}, {"rank": 3}, "decompose"),
        ("pca", {"rank": 3}, {"rank": 50}, "decompose"),
        ("tsne", {"perplexity": 80}, {"perplexity": 10}, "nearest_neighbours"),
        ("tsne", {"perplexity": 35}, {"perplexity": 100}, "nearest_neighbours"),
    ],
)
def test_a_stage_is_reused_and_changes_nothing(work, stored, monkeypatch, method, before, wanted, stage):
    expected = el.fit(X, method, **wanted).scores
    data = stored(work.cache.store, X)
    work.obtain(job(data, method, **before))
    monkeypatch.setattr(stages, stage, None)
    np.testing.assert_array_equal(work.obtain(job(data, method, **wanted)).scores, expected)


def test_a_higher_perplexity_widens_the_graph(work, stored):
    data = stored(work.cache.store, X)
    work.obtain(job(data, "tsne", perplexity=10))
    wider = work.obtain(job(data, "tsne", perplexity=60))
    np.testing.assert_array_equal(wider.scores, el.fit(X, "tsne", perplexity=60).scores)


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_kind_of_data_comes_back_whole(work, example):
    dataset = EXAMPLES[example].load()
    prepared = prepare(dataset)
    work.cache.put("a/b", (dataset, prepared))
    same, again = work.cache.get("a/b")
    assert same.digest == dataset.digest
    pd.testing.assert_frame_equal(same.annotations, dataset.annotations, check_column_type=False)
    assert abs(again.recipe.apply(same)[again.rows] - prepared.values).max() < 1e-6


@pytest.mark.parametrize("name", ["tree.json", "1.npy"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cache_file_cut_short_is_computed_again(work, stored, name, share):
    task = job(stored(work.cache.store, X), "pca", rank=100)
    expected = work.obtain(task).scores
    path = work.cache.folder / task.key / name
    os.truncate(path, int(share * path.stat().st_size))
    np.testing.assert_array_equal(work.obtain(task).scores, expected)


def test_the_cache_drops_its_stalest_entries_and_never_an_upload(work, stored):
    data = stored(work.cache.store, X)
    tasks = [job(data, "pca", rank=rank) for rank in (2, 3)]
    expected = [work.obtain(task).scores for task in tasks]
    for _, _, folder in work.cache.entries():
        os.utime(folder, (1, 1))
    work.cache.touch(tasks[1].key)
    work.cache.trim(0)
    assert [task.key in work.cache for task in tasks] == [False, True]
    np.testing.assert_array_equal(work.obtain(tasks[0]).scores, expected[0])


def test_deleting_an_upload_leaves_another_persons_copy(work, stored):
    store = work.cache.store
    mine, theirs = stored(store, X, "me"), stored(store, X, "them")
    for data in (mine, theirs):
        work.obtain(data)
    token = store.save_view(mine.of.upload, "{}")
    store.delete_upload(theirs.of.upload, "me")
    store.delete_upload(mine.of.upload, "me")
    assert (store.uploads("me"), store.view(token), mine.key in work.cache) == ([], None, False)
    assert [upload.id for upload in store.uploads("them")] == [theirs.of.upload] and theirs.key in work.cache
    with pytest.raises(el.InputError, match="deleted"):
        work.obtain(mine)


@pytest.mark.parametrize("name", ["../../outside.csv", "/outside.csv", "C:\\x\\..\\outside.csv", ".."])
def test_an_uploads_name_cannot_leave_its_folder(work, tmp_path, name):
    store = work.cache.store
    upload = store.add_upload("me", {name: b"content"})
    (written,) = [path for path in tmp_path.rglob("*") if path.is_file() and path.read_bytes() == b"content"]
    assert written.resolve().is_relative_to(store.upload_folder(upload))


def test_a_store_of_a_newer_format_is_refused_untouched(tmp_path):
    Store(tmp_path)
    with sqlite3.connect(tmp_path / "index.sqlite") as index:
        index.execute("PRAGMA user_version = 99")
    with pytest.raises(el.InputError, match="format 99"):
        Store(tmp_path)
    assert index.execute("PRAGMA user_version").fetchone() == (99,)
    index.close()


def test_a_view_outlives_its_server(tmp_path):
    chosen = np.arange(77) % 5 == 0
    view = View(
        Source("example-wine"),
        Preparation(keep_labels={"cultivar": ["cultivar 1"]}, missing_codes=[99]),
        panels=(
            Panel("tsne", {"perplexity": 10, "metric": "cosine"}, 3, None, (0.5, 1, 2, 3)),
            Panel("pca", axes=(2, 0)),
        ),
        selection=pack(chosen),
    )
    token = Store(tmp_path).save_view("example-wine", view.to_json())
    again = View.from_json(Store(tmp_path).view(token))
    assert again == view
    assert unpack(again.selection, 77).tolist() == chosen.tolist()
    assert Work(Cache(Store(tmp_path)), lambda step: None).obtain(again.data).values.shape == (59, 13)


def test_remembered_settings_are_brought_within_smaller_data():
    view = View(Source("example-wine"))
    assert view.job(Panel("tsne", {"perplexity": 50}), Shape(20, 4)).params["perplexity"] == 6
    assert (
        view.job(Panel("tsne", {"perplexity": 30}), Shape(500, 4)).key
        == view.job(Panel("tsne"), Shape(500, 4)).key
    )
