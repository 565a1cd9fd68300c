import io

import numpy as np
import pytest

from eigenlens.data.preparation import Preparation
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Prepare, Source, Work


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
