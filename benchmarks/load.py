"""A server under load, and a PCA larger than its workers' memory. Bounded, and on loopback only."""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import data
from eigenlens.commands.storing import shared_data, stored_data
from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.tasks.kept import open_cache
from tests.browser.driving import Server

VIEWERS, ROUNDS, PAUSE_SECONDS = 20, 60, 5  # Streamlit keeps a closed session for two minutes: outlast that


async def open_view(server: Server, token: str) -> float:
    """Open a link as a browser's session does, and return the seconds until the page is complete."""
    start, panels = time.perf_counter(), 0
    async with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", max_size=None, proxy=None) as socket:
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = f"s={token}", "compare"
        await socket.send(request.SerializeToString())
        while (
            message := ForwardMsg.FromString(await asyncio.wait_for(socket.recv(decode=False), 60))
        ).WhichOneof("type") != "script_finished":
            element = message.delta.new_element
            if element.WhichOneof("type") in ("exception", "alert"):
                raise RuntimeError(element)
            panels += '"points"' in element.bidi_component.json
    if panels != 3:
        raise RuntimeError(f"{panels} panels were ready, not 3.")
    return time.perf_counter() - start


async def viewer(server: Server, tokens: list[str], number: int) -> list[float]:
    """Opens one link after another, with a pause of about PAUSE_SECONDS to look at each."""
    rng, times = np.random.default_rng(number), []
    for _ in range(ROUNDS):
        await asyncio.sleep(rng.uniform(0, 2 * PAUSE_SECONDS))
        times.append(await open_view(server, rng.choice(tokens)))
    return times


async def crowd(server: Server, tokens: list[str]) -> None:
    for token in tokens:
        await open_view(server, token)
    await asyncio.sleep(15)
    idle = median([await open_view(server, token) for token in tokens * 3])
    process, memory = psutil.Process(server.process.pid), []
    everyone = asyncio.gather(*(viewer(server, tokens, number) for number in range(VIEWERS)))
    while not everyone.done():
        memory.append(process.memory_info().rss / 1e6)
        await asyncio.wait([everyone], timeout=30)
    times = np.concatenate(everyone.result())
    print(f"- {VIEWERS} viewers opened {len(times)} views of {len(tokens)} data sets with no error.")
    print(
        f"- Idle {idle:.3f} s; under load a median of {np.median(times) / idle:.1f} times that, "
        f"and {np.quantile(times, 0.95) / idle:.1f} at the 95th percentile."
    )
    print(f"- The server's memory every 30 s, in MB: {', '.join(f'{each:.0f}' for each in memory)}.")


def viewers() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache, tokens = open_cache(open_store(folder / "home")), []
        for which in ("digits", "fashion 2000", "fashion 10000 x 50", "fashion 70000 x 50"):
            np.save(folder / "values.npy", data.named(which))
            tokens.append(shared_data(cache, *stored_data(cache, [folder / "values.npy"])).token)
        with Server(folder / "home") as server:
            asyncio.run(crowd(server, tokens))


def beyond_memory() -> None:
    from distributed import LocalCluster

    limit, files, rows, rng = 600_000_000, 24, 200_000, np.random.default_rng(0)
    spreads = 0.9 ** np.arange(100)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "parts")).mkdir()
        for part in range(files):
            table = pd.DataFrame(rng.standard_normal((rows, 100)) * spreads + 1000).add_prefix("x")
            table.to_parquet(
                folder / f"{part:02}.parquet", row_group_size=20_000, compression=None, use_dictionary=False
            )
        with LocalCluster(
            n_workers=2, threads_per_worker=1, memory_limit=limit, host="127.0.0.1", dashboard_address=None
        ) as cluster:
            command = [
                str(Path(sys.executable).with_name("eigenlens")),
                "fit",
                "pca",
                str(folder),
                "--scale",
                "none",
            ]
            start = time.perf_counter()
            ran = subprocess.run(
                [*command, "--scheduler", cluster.scheduler_address, "--out", name],
                env=psutil.Process().environ() | {"EIGENLENS_HOME": f"{name}/home"},
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                check=True,
            )
            seconds = time.perf_counter() - start
        found = pd.read_csv(Path(name, "variance.csv"))["eigenvalue"].round(4).tolist()
    size, scored = files * rows * 100 * 8, ran.stdout.count(b"\n") - 1
    print(
        f"- {size / 1e9:.1f} GB on two workers limited to {limit / 1e9:.1f} GB each "
        f"({size / 2 / limit:.1f} times their sum): {seconds:.0f} s."
    )
    print(f"- {scored:,} rows scored; eigenvalues {found}, where 1 and 0.81 were planted.")
