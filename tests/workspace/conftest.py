import io

import numpy as np
import pandas as pd
import pytest

from eigenlens.commands.storing import fitted_here, stored_data
from eigenlens.data.preparation import Preparation
from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.scenes.fetching import Fetcher
from eigenlens.workspace.scenes.scene import compose
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Prepare, Source, Work
from eigenlens.workspace.tasks.kept import open_cache


@pytest.fixture
def work(tmp_path):
    return Work(Cache(Store(tmp_path / "home")), lambda step: None)


@pytest.fixture(scope="session")
def stored():
    """Uploads an array, and returns the task that prepares it."""

    def store(store, values, owner="someone"):
        file = io.BytesIO()
        np.save(file, values)
        return Prepare(Source(store.add_upload(owner, {"values.npy": file.getvalue()})), Preparation())

    return store


@pytest.fixture
def cache(tmp_path):
    return open_cache(open_store(tmp_path / "home"))


@pytest.fixture
def data(cache, tmp_path):
    """A table and its joined labels, with text that a spreadsheet would run."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((40, 4)).round(3), columns=["=a", "b", "it's", "d"])
    table.insert(0, "id", [f"={row}+1" for row in range(40)])
    table.to_csv(tmp_path / "it's.csv", index=False)
    pd.DataFrame({"id": table["id"], "kind": ["@x", "http://y"] * 20}).to_csv(
        tmp_path / "kinds.csv", index=False
    )
    return stored_data(
        cache, [tmp_path / "it's.csv"], annotations=tmp_path / "kinds.csv", exclude_rows=["=3+1"]
    )[0]


class OnlyStored(Fetcher):
    def __init__(self, cache):
        self.cache = cache

    def fetch(self, task, patience=0.0):
        return self.cache.get(task.key)

    def failure(self, task):
        return None


def without_computing(cache, data, view):
    return compose(data, view, OnlyStored(cache))


def computed(cache, data, view=None):
    with fitted_here(cache, data, view or View()) as scene:
        assert scene.comparison
        return scene
