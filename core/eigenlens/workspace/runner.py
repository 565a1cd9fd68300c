"""Runs the tasks that viewers want in worker processes: each once, and only while someone wants it."""

import errno
import logging
import os
import secrets
import threading
import time
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor

from eigenlens.errors import InputError
from eigenlens.numerics.parallel import CORES
from eigenlens.workspace import worker
from eigenlens.workspace.cache import Cache
from eigenlens.workspace.channel import Cancelled, Channel, frame
from eigenlens.workspace.tasks import Task

log = logging.getLogger("eigenlens")

LEASE_SECONDS = 20.0
"""A viewer who has been silent this long has left."""
# loky replaces a worker that has grown by 300 MB, which loading scikit-learn and the kernels already does.
WORKER_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9"}
IDLE_SECONDS = 0.4
GRACE_SECONDS = 3.0
"""A cancelled task that has not stopped by then loses its worker, if another task is waiting for one."""


@dataclass(frozen=True)
class Failure:
    message: str
    passing: bool = True
    """The same task might succeed if it were tried again."""


@dataclass
class _Viewer:
    needed: dict[str, Task[Any]] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    ahead: list[Task[Any]] = field(default_factory=list)
    seen: float = 0.0


class _Slot:
    """One worker process with an executor of its own, so that its death ends one task only."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.key: str | None = None
        self.channel = Channel(home)
        self.future: Future[None] = Future()
        self.threads, self.cancelled = 0, 0.0
        self.executor = self._spawn()

    def _spawn(self) -> ProcessPoolExecutor:
        executor = ProcessPoolExecutor(
            1, initializer=worker.start, initargs=(self.home, os.getpid()), env=WORKER_ENVIRONMENT
        )
        executor.submit(int)  # starts the process now
        return executor

    def begin(self, task: Task[Any], threads: int) -> Future[None]:
        self.key, self.threads, self.cancelled = task.key, threads, 0.0
        self.channel = Channel(self.home / "scratch" / secrets.token_hex(8))
        self.channel.open(threads)
        try:
            self.future = self.executor.submit(worker.perform, task, self.home, self.channel)
        except BrokenExecutor:
            self.restart()
            self.future = self.executor.submit(worker.perform, task, self.home, self.channel)
        return self.future

    def restart(self) -> None:
        self.executor.shutdown(wait=False, kill_workers=True)
        self.executor = self._spawn()


class Runner:
    def __init__(self, cache: Cache, workers: int = max(2, min(CORES, 4))) -> None:
        self.cache = cache
        self.started = 0
        """How many tasks have been handed to a worker."""
        self._slots = [_Slot(cache.store.home) for _ in range(workers)]
        self._viewers: dict[str, _Viewer] = {}
        self._failures: dict[str, Failure] = {}
        self._changed = threading.Condition()
        self._last_need = 0.0
        self._open = True
        threading.Thread(target=self._schedule_forever, name="eigenlens runner", daemon=True).start()

    def add(self, viewer: str, tasks: Iterable[Task[Any]]) -> None:
        """The viewer needs these, in this order, besides what they needed before."""
        with self._changed:
            self.hear(viewer).needed.update({task.key: task for task in tasks})
            self._changed.notify_all()

    def want(
        self,
        viewer: str,
        needed: Iterable[Task[Any]],
        *,
        kept: Iterable[Task[Any]] = (),
        ahead: Iterable[Task[Any]] = (),
    ) -> None:
        """All that the viewer wants now. `kept` may finish if already running; `ahead` is for idle time."""
        with self._changed:
            wishes = self.hear(viewer)
            wishes.needed, wishes.ahead = {task.key: task for task in needed}, list(ahead)
            wishes.kept = {task.key for task in kept}
            self._changed.notify_all()

    def hear(self, viewer: str) -> _Viewer:
        """Note that the viewer is still there."""
        with self._changed:
            wishes = self._viewers.setdefault(viewer, _Viewer())
            wishes.seen = time.monotonic()
            return wishes

    def knows(self, viewer: str) -> bool:
        return viewer in self._viewers

    def failure(self, task: Task[Any]) -> Failure | None:
        return self._failures.get(task.key)

    def retry(self, task: Task[Any]) -> None:
        with self._changed:
            self._failures.pop(task.key, None)
            self._changed.notify_all()

    def settled(self, task: Task[Any]) -> bool:
        return task.key in self._failures or task.key in self.cache

    def wait(self, tasks: Iterable[Task[Any]], seconds: float) -> bool:
        tasks = list(tasks)
        with self._changed:
            return self._changed.wait_for(lambda: all(map(self.settled, tasks)), seconds)

    def progress(self, task: Task[Any]) -> bytes:
        """The task's latest frame."""
        for slot in self._slots:
            if slot.key == task.key and not slot.cancelled:
                return slot.channel.latest()
        return frame(
            {"text": "Finishing", "done": True} if self.settled(task) else {"text": "Waiting its turn"}
        )

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify_all()
        for slot in self._slots:
            slot.executor.shutdown(kill_workers=True)
            if slot.key:
                slot.channel.close()

    def _schedule_forever(self) -> None:
        with self._changed:
            while self._open:
                try:
                    self._schedule()
                except Exception:
                    log.exception("The scheduler met an error and goes on.")
                self._changed.wait(0.2)

    def _schedule(self) -> None:
        now = time.monotonic()
        self._viewers = {
            name: each for name, each in self._viewers.items() if now - each.seen < LEASE_SECONDS
        }
        viewers = list(self._viewers.values())
        for slot in self._slots:
            if slot.key and slot.future.done():
                self._finish(slot)
        needed = {key: task for each in viewers for key, task in each.needed.items()}
        ahead = {task.key: task for each in viewers for task in each.ahead}
        self._failures = {key: why for key, why in self._failures.items() if key in needed or key in ahead}
        needed = {key: task for key, task in needed.items() if not self.settled(task)}
        wanted = set(needed).union(*(each.kept for each in viewers))
        if needed:
            self._last_need = now
        else:
            wanted.update(ahead)
        for slot in self._slots:
            if slot.key and slot.key not in wanted and not slot.cancelled:
                slot.cancelled = now
                slot.channel.close()

        running = {slot.key for slot in self._slots if slot.key}
        waiting = [task for key, task in needed.items() if key not in running]
        if not running and now - self._last_need > IDLE_SECONDS:
            waiting = [task for task in ahead.values() if not self.settled(task)][:1]
        for slot in self._slots:
            if (
                slot.key
                and slot.cancelled
                and now - slot.cancelled > GRACE_SECONDS
                and (waiting or slot.key in needed)
            ):
                slot.restart()
                slot.key = None
        free = [slot for slot in self._slots if not slot.key]
        starting = list(zip(free, waiting, strict=False))
        busy = len(self._slots) - len(free) + len(starting)
        threads = max(1, CORES // max(busy, 1) if needed else CORES // 2)
        for slot in self._slots:
            if slot.key and not slot.cancelled and slot.threads != threads:
                slot.threads = threads
                slot.channel.allow(threads)
        for slot, task in starting:
            self.started += 1
            slot.begin(task, threads).add_done_callback(self._wake)

    def _wake(self, _: Future[None]) -> None:
        with self._changed:
            self._changed.notify_all()

    def _finish(self, slot: _Slot) -> None:
        assert slot.key
        error = slot.future.exception()
        if error is not None and not isinstance(error, Cancelled):
            self._failures[slot.key] = explain(error)
        if isinstance(error, BrokenExecutor):
            slot.restart()
        slot.channel.close()
        slot.key = None
        self._changed.notify_all()


def explain(error: BaseException) -> Failure:
    """What to tell a viewer about an error. Never a traceback."""
    if isinstance(error, InputError):
        return Failure(str(error), passing=False)
    if isinstance(error, MemoryError | BrokenExecutor):
        return Failure(
            "The computation was stopped, most likely for lack of memory. "
            "Try again, or use fewer rows or columns."
        )
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return Failure("The server's disk is full. Free some space, then try again.")
    log.error("A task failed.", exc_info=error)
    return Failure("The computation failed unexpectedly. The server's log has the details.")
