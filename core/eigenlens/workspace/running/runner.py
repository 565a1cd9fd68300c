"""Runs the tasks that viewers want: each once, in fair order, and only while someone wants it."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from eigenlens.data.limits import limit
from eigenlens.environment import environment
from eigenlens.workspace.running.channel import Cancelled, frame
from eigenlens.workspace.running.failures import Failure, explain, log
from eigenlens.workspace.running.pool import Worker, make_workers
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.tasks.fitting import Task

LEASE_SECONDS = 20.0
"""A viewer who has been silent this long has left."""
IDLE_SECONDS = 0.4
GRACE_SECONDS = 3.0
"""A cancelled task that has not stopped by then loses its worker, if another task is waiting for one."""
LONG_SECONDS = 1.5
"""Tasks expected to take longer never fill the last worker."""


@dataclass
class _Viewer:
    needed: dict[str, Task[Any]] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    ahead: list[Task[Any]] = field(default_factory=list)
    seen: float = 0.0


class Runner:
    """A viewer is named "<visitor> <tab>": visitors take turns, however many tabs each has open."""

    def __init__(self, cache: Cache, scheduler: str | None = None) -> None:
        self.cache = cache
        self.started = 0
        """How many tasks have been handed to a worker."""
        self.workers, self._cores = make_workers(cache.store.home, scheduler)
        self.queue: list[str] = []
        """The keys of the waiting tasks, in the order in which they will start."""
        self._viewers: dict[str, _Viewer] = {}
        self._failures: dict[str, Failure] = {}
        self._served: dict[str, int] = {}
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
            demand = self.hear(viewer)
            demand.needed, demand.ahead = {task.key: task for task in needed}, list(ahead)
            demand.kept = {task.key for task in kept}
            self._changed.notify_all()

    def hear(self, viewer: str) -> _Viewer:
        """Note that the viewer is still there."""
        with self._changed:
            demand = self._viewers.setdefault(viewer, _Viewer())
            demand.seen = time.monotonic()
            return demand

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
        for worker in self.workers:
            if (running := worker.task) and running.key == task.key and not worker.cancelled:
                return worker.channel.latest()
        if self.settled(task):
            return frame({"text": "Finishing", "done": True})
        queue = self.queue
        return frame(
            {
                "text": f"Waiting, number {queue.index(task.key) + 1} in the queue"
                if task.key in queue
                else "Starting"
            }
        )

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify_all()
        for worker in self.workers:
            worker.close()

    def _schedule_forever(self) -> None:
        with self._changed:
            while self._open:
                try:
                    self._schedule()
                except Exception as error:
                    explain(error)
                self._changed.wait(0.2)

    def _schedule(self) -> None:
        now = time.monotonic()
        self._viewers = {
            name: each for name, each in self._viewers.items() if now - each.seen < LEASE_SECONDS
        }
        for worker in self.workers:
            self._check(worker, now)
        viewers = self._viewers.values()
        asked = {key for each in viewers for key in each.needed}
        ahead = {task.key: task for each in viewers for task in each.ahead}
        self._failures = {key: why for key, why in self._failures.items() if key in asked or key in ahead}
        needed = {key for each in viewers for key, task in each.needed.items() if not self.settled(task)}
        self._last_need = now if needed else self._last_need
        wanted = needed.union(*(each.kept for each in viewers), () if needed else ahead)
        for worker in self.workers:
            if worker.task and worker.task.key not in wanted:
                worker.cancel()
            stuck = worker.task and worker.cancelled and now - worker.cancelled > GRACE_SECONDS
            if stuck and needed - {
                each.task.key for each in self.workers if each.task and not each.cancelled
            }:
                worker.abandon()

        waiting = self._in_turn(needed)
        if not any(worker.task for worker in self.workers) and now - self._last_need > IDLE_SECONDS:
            waiting = [("", task) for task in ahead.values() if not self.settled(task)][:1]
        self.queue = [task.key for visitor, task in waiting if not self._start(visitor, task)]
        self._share_cores(self._cores if needed else max(self._cores // 2, 1))

    def _in_turn(self, needed: set[str]) -> list[tuple[str, Task[Any]]]:
        """Each visitor's first task, then each one's second; of equals, whoever was served longest ago."""
        running = {worker.task.key for worker in self.workers if worker.task}
        turns: Counter[str] = Counter()
        ranked = {}
        for name, demand in self._viewers.items():
            turns[name.split()[0]] += len(running & set(demand.needed))
        for name, demand in self._viewers.items():
            visitor = name.split()[0]
            for key, task in demand.needed.items():
                if key in needed and key not in running and key not in ranked:
                    ranked[key] = (turns[visitor], self._served.get(visitor, 0)), visitor, task
                    turns[visitor] += 1
        self._served = {visitor: when for visitor, when in self._served.items() if visitor in turns}
        return [(visitor, task) for _, visitor, task in sorted(ranked.values(), key=lambda entry: entry[0])]

    def _start(self, visitor: str, task: Task[Any]) -> bool:
        free = [worker for worker in self.workers if not worker.task]
        long = sum(worker.task.seconds > LONG_SECONDS for worker in self.workers if worker.task)
        if not free or (task.seconds > LONG_SECONDS and long >= len(self.workers) - 1):
            return False
        try:
            free[0].begin(task, 0).add_done_callback(self._wake)
        except OSError as error:
            self._failures[task.key] = explain(error)
        self.started += 1
        self._served[visitor] = self.started
        return True

    def _share_cores(self, cores: int) -> None:
        """Quick tasks first, then the oldest. A task left with no core pauses at its next step."""
        busy = [worker for worker in self.workers if worker.task and not worker.cancelled]
        busy.sort(key=lambda worker: (bool(worker.task and worker.task.seconds > LONG_SECONDS), worker.began))
        for place, worker in enumerate(busy):
            worker.allow(cores // len(busy) + (place < cores % len(busy)))

    def _wake(self, _: Future[None]) -> None:
        with self._changed:
            self._changed.notify_all()

    def _check(self, worker: Worker, now: float) -> None:
        """Collect a finished task, or end one that is past a limit."""
        if (task := worker.task) is None:
            return
        if worker.future.done():
            error = worker.future.exception()
            failure = None if error is None or isinstance(error, Cancelled) else explain(error)
            outcome = "was cancelled" if isinstance(error, Cancelled) else "failed" if error else "finished"
            if isinstance(error, BrokenExecutor):
                worker.abandon()
            else:
                worker.release()
        elif now - worker.began > environment().max_job_seconds:
            outcome, failure = (
                "ran out of time",
                Failure(
                    f"Stopped at the time limit of {environment().max_job_seconds:,g} s. "
                    "Use fewer rows or steps."
                ),
            )
            worker.abandon()
        elif worker.memory() > limit("memory"):
            outcome = "ran out of memory"
            failure = Failure(
                f"Stopped at the memory limit of {limit('memory') / 1e9:.1f} GB. Use fewer rows or columns."
            )
            worker.abandon()
        else:
            return
        if failure:
            self._failures[task.key] = failure
        if failure or now - worker.began > 1:
            log.info(
                "%s %s after %.1f s; %d waiting.",
                getattr(task, "method", type(task).__name__),
                outcome,
                now - worker.began,
                len(self.queue),
            )
        self._changed.notify_all()
