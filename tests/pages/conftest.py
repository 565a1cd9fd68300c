import sys

import numpy as np
import pandas as pd
import pytest

from pages.server.access import access
from pages.server.lifespan import workspace
from tests.pages.driving import Window


@pytest.fixture(scope="package", autouse=True)
def _server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EIGENLENS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("EIGENLENS_OPEN", "1")
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest leaves its script there
        yield
        workspace().close()
        workspace.cache_clear()
        access.cache_clear()


@pytest.fixture(autouse=True)
def _nothing_unexpected(caplog):
    yield
    assert not [
        record.getMessage() for record in caplog.get_records("call") if "Traceback" in record.getMessage()
    ]


def samples(rows=30, seed=0, first=0):
    """Two far groups in columns of different units. Each row has two names, either of which can be its id."""
    rng = np.random.default_rng(seed)
    far = np.arange(rows) % 2
    values = (
        rng.random((rows, 6)) + 2 * np.where(far[:, None], np.arange(6) < 3, np.arange(6) >= 3)
    ) * 4.0 ** np.arange(6)
    table = pd.DataFrame(values.round(3), columns=["alpha", "beta", "gamma", "delta", "epsilon", "zeta"])
    table.insert(0, "site", np.resize(["north", "south", "west"], rows))
    table.insert(0, "barcode", [f"b{row}" for row in range(first, first + rows)])
    table.insert(0, "id", [f"s{row}" for row in range(first, first + rows)])
    return table


def opened(table=None, name="samples.csv"):
    return Window().upload(
        "Upload your data", name, (samples() if table is None else table).to_csv(index=False)
    )


@pytest.fixture
def window():
    return opened()
