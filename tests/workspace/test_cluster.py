"""A real Dask scheduler with two worker processes, on loopback."""

import io

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import eigenlens as el
from eigenlens.cli import main
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.links import read_link
from eigenlens.workspace.projects.view import Panel
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.kept import open_cache
from eigenlens.workspace.workspace import Workspace
from tests.workspace.test_runner import X, finish, start_long, stepping, until


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as made,
    ):
        yield made


@pytest.fixture
def space(client, tmp_path):
    workspace = Workspace(tmp_path / "home", client.scheduler.address)
    yield workspace
    workspace.close()


def test_jobs_report_cancel_and_outlive_a_killed_worker_with_the_local_result(client, space, stored):
    data = stored(space.store, X)
    dropped, kept = (Panel("tsne", {"steps": steps}).job(data, Shape(*X.shape)) for steps in (3000, 2000))
    start_long(space, dropped)
    start_long(space, kept)
    until(lambda: sum(map(len, client.processing().values())) == 1, lambda: space.runner.hear("a"))
    assert not stepping(space, dropped) and dropped.key not in space.cache
    busy = next(address for address, held in client.processing().items() if held)
    psutil.Process(client.run(lambda: psutil.Process().pid, workers=[busy])[busy]).kill()
    np.testing.assert_array_equal(finish(space, kept).scores, el.fit(X, "tsne", steps=2000).scores)


@pytest.mark.parametrize("on_cluster", [False, True])
def test_pca_of_a_parquet_folder_equals_the_fit_in_memory(client, tmp_path, monkeypatch, on_cluster):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((30_000, 5)) @ rng.standard_normal((5, 5)) + 1e6).add_prefix("x")
    table = table.assign(
        late=np.arange(30_000) // 10_000 * 1.5, still=2.5, kind=np.resize(["a", "b"], 30_000)
    )
    table.insert(0, "id", [f"r{row}" for row in range(30_000)])
    (tmp_path / "parts").mkdir()
    for part in range(3):
        table[10_000 * part :][:10_000].to_parquet(
            tmp_path / "parts" / f"{part}.parquet", row_group_size=3000, index=False
        )
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path / "home"))
    words = [
        "fit",
        "pca",
        str(tmp_path / "parts"),
        "--rank",
        "3",
        *["--scheduler", client.scheduler.address] * on_cluster,
    ]
    ran = CliRunner().invoke(main, words, catch_exceptions=False)
    expected = el.fit(table, "pca", rank=3).tables["scores"]
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(ran.stdout), index_col="id"), expected, atol=1e-7)

    cache = open_cache(Store(tmp_path / "home"))
    sample = cache.get(read_link(cache.store, ran.stderr.strip().rpartition("=")[2]).shows.data.source.key)
    assert 19_000 < len(sample.row_ids) < 21_000 and "of 30,000 rows" in sample.name
