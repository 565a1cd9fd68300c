"""What runs inside a worker process."""

import os
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from filelock import FileLock
from threadpoolctl import threadpool_limits

from eigenlens.methods.method import Step
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.running.channel import Channel
from eigenlens.workspace.running.warming import warm_up
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Task, Work
from eigenlens.workspace.tasks.kept import open_cache


def start(home: Path, server: int) -> None:
    """Make a new worker ready, without holding up its first task."""
    threadpool_limits(1)
    threading.Thread(target=_end_with, args=[server], daemon=True).start()
    threading.Thread(target=_warm_up, args=[home], daemon=True).start()


def _end_with(server: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _warm_up(home: Path) -> None:
    with FileLock(home / "scratch" / "compiling.lock"):  # one compiles, the others then load
        warm_up()


@cache
def _cache(home: Path) -> Cache:
    return open_cache(Store(home))


def perform(task: Task[object], home: Path, channel: Channel) -> None:
    """Leave the task's result in the cache."""
    with serial_blas():
        channel.on_step(Step("Starting"))
        Work(_cache(home), channel.on_step).obtain(task)
