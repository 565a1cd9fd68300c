import os
import sqlite3
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import eigenlens as el
from eigenlens.data.examples import EXAMPLES
from eigenlens.data.preparation import prepare
from eigenlens.methods import METHODS, stages
from eigenlens.methods.settings import Shape
from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.projects.project import Data, Project
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Job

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


def test_deleting_a_project_leaves_another_persons_copy_of_its_file(work, stored):
    library = Library(work.cache.store)
    mine, theirs = stored(library.store, X, "me"), stored(library.store, X, "them")
    for owner, data in (("me", mine), ("them", theirs)):
        library.create(owner, Project("X", Data(data.of)), View())
        work.obtain(data)
    library.delete(library.of("me")[0].id)
    assert not library.of("me") and mine.key not in work.cache
    assert len(library.of("them")) == 1 and theirs.key in work.cache
    with pytest.raises(el.InputError, match="deleted"):
        work.obtain(mine)


@pytest.mark.parametrize("name", ["../../outside.csv", "/outside.csv", "C:\\x\\..\\outside.csv", ".."])
def test_an_uploads_name_cannot_leave_its_folder(work, tmp_path, name):
    store = work.cache.store
    upload = store.add_upload("me", {name: b"content"})
    (written,) = [path for path in tmp_path.rglob("*") if path.is_file() and path.read_bytes() == b"content"]
    assert written.resolve().is_relative_to(store.folder("uploads", upload))


def test_a_store_of_a_newer_format_is_refused_untouched(tmp_path):
    open_store(tmp_path)
    with sqlite3.connect(tmp_path / "index.sqlite") as index:
        index.execute("PRAGMA user_version = 99")
    with pytest.raises(el.InputError, match="format 99"):
        Store(tmp_path)
    assert index.execute("PRAGMA user_version").fetchone() == (99,)
    index.close()
