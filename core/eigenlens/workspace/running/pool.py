"""Places where one task at a time can run: a local worker process, or a share of a Dask cluster."""

import os
import secrets
import time
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from eigenlens.errors import InputError
from eigenlens.numerics.parallel import CORES
from eigenlens.workspace.running.channel import Channel
from eigenlens.workspace.running.process import perform, start
from eigenlens.workspace.tasks.fitting import Task

# loky replaces a worker that has grown by 300 MB, which loading scikit-learn and the kernels already does.
WORKER_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9"}


class Worker:
    """Runs tasks on an executor that it does not own, so giving one up only closes its channel."""

    def __init__(self, home: Path, executor: Executor) -> None:
        self.home, self.executor = home, executor
        self.task: Task[Any] | None = None
        self.channel = Channel(home / "scratch" / "unused")
        self.future: Future[None] = Future()
        self.threads, self.began, self.cancelled = 0, 0.0, 0.0

    def begin(self, task: Task[Any], threads: int) -> Future[None]:
        self.channel = Channel(self.home / "scratch" / secrets.token_hex(8))
        self.channel.open(threads)
        try:
            self.future = self.executor.submit(perform, task, self.home, self.channel)
        except BrokenExecutor:
            self.abandon()
            return self.begin(task, threads)
        self.task, self.threads, self.began, self.cancelled = task, threads, time.monotonic(), 0.0
        return self.future

    def allow(self, threads: int) -> None:
        if threads != self.threads:
            self.threads = threads
            self.channel.allow(threads)

    def cancel(self) -> None:
        self.cancelled = self.cancelled or time.monotonic()
        self.channel.close()

    def release(self) -> None:
        self.channel.close()
        self.task = None

    def abandon(self) -> None:
        """Free the worker without waiting for its task."""
        self.release()

    def memory(self) -> int:
        """Bytes that the task's process holds for itself, where that can be seen from here."""
        return 0

    def close(self) -> None:
        self.release()


class LocalWorker(Worker):
    """One worker process with an executor of its own, so that its death ends one task only."""

    def __init__(self, home: Path) -> None:
        super().__init__(home, self._spawn(home))

    def _spawn(self, home: Path) -> Executor:
        executor = ProcessPoolExecutor(
            1, initializer=start, initargs=(home, os.getpid()), env=WORKER_ENVIRONMENT
        )
        self.pid: Future[int] = executor.submit(os.getpid)  # also starts the process now
        return executor

    def abandon(self) -> None:
        self.close()
        self.executor = self._spawn(self.home)

    def memory(self) -> int:
        with suppress(psutil.Error, BrokenExecutor):
            if self.pid.done():
                held = psutil.Process(self.pid.result()).memory_info()
                return held.rss - getattr(held, "shared", 0)
        return 0

    def close(self) -> None:
        self.release()
        self.executor.shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]


def make_workers(home: Path, scheduler: str | None) -> tuple[list[Worker], int]:
    """The workers, and the cores that they share. One more than run at a time is kept for quick tasks."""
    if scheduler is None:
        return [LocalWorker(home) for _ in range(min(CORES, 4) + 1)], CORES
    executor, cores = cluster(scheduler)
    return [Worker(home, executor) for _ in range(max(cores, 2))], cores


def cluster(address: str) -> tuple[Executor, int]:
    """A Dask cluster as an executor, and how many tasks it runs at a time."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install it with: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler with a worker answers at {address}. Start them, or check the address."
        ) from error
    return client.get_executor(pure=False), sum(client.nthreads().values())
