"""Runs the tasks that viewers want: each once, in fair order, and only while someone wants it."""

import os
import threading
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from eigenlens.data.limits import limit
from eigenlens.workspace.running.channel import Cancelled, frame
from eigenlens.workspace.running.failures import Failure, explain, log
from eigenlens.workspace.running.pool import Slot, make_slots
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.tasks.fitting import Task

LEASE_SECONDS = 20.0
"""A viewer who has been silent this long has left."""
IDLE_SECONDS = 0.4
GRACE_SECONDS = 3.0
"""A cancelled task that has not stopped by then loses its worker, if another task is waiting for one."""
LONG_SECONDS = 1.5
"""Tasks expected to take longer never fill the last slot."""


def job_seconds() -> float:
    return float(os.environ.get("EIGENLENS_MAX_JOB_SECONDS", 3600))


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
        self.slots, self._cores = make_slots(cache.store.home, scheduler)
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
        for slot in self.slots:
            if (running := slot.task) and running.key == task.key and not slot.cancelled:
                return slot.channel.latest()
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
        for slot in self.slots:
            slot.close()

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
        for slot in self.slots:
            self._check(slot, now)
        viewers = self._viewers.values()
        asked = {key for each in viewers for key in each.needed}
        ahead = {task.key: task for each in viewers for task in each.ahead}
        self._failures = {key: why for key, why in self._failures.items() if key in asked or key in ahead}
        needed = {key for each in viewers for key, task in each.needed.items() if not self.settled(task)}
        self._last_need = now if needed else self._last_need
        wanted = needed.union(*(each.kept for each in viewers), () if needed else ahead)
        for slot in self.slots:
            if slot.task and slot.task.key not in wanted:
                slot.cancel()
            stuck = slot.task and slot.cancelled and now - slot.cancelled > GRACE_SECONDS
            if stuck and needed - {each.task.key for each in self.slots if each.task and not each.cancelled}:
                slot.abandon()

        waiting = self._in_turn(needed)
        if not any(slot.task for slot in self.slots) and now - self._last_need > IDLE_SECONDS:
            waiting = [("", task) for task in ahead.values() if not self.settled(task)][:1]
        self.queue = [task.key for visitor, task in waiting if not self._start(visitor, task)]
        self._share_cores(self._cores if needed else max(self._cores // 2, 1))

    def _in_turn(self, needed: set[str]) -> list[tuple[str, Task[Any]]]:
        """Each visitor's first task, then each one's second; of equals, whoever was served longest ago."""
        running = {slot.task.key for slot in self.slots if slot.task}
        turns: Counter[str] = Counter()
        ranked = {}
        for name, wishes in self._viewers.items():
            turns[name.split()[0]] += len(running & set(wishes.needed))
        for name, wishes in self._viewers.items():
            visitor = name.split()[0]
            for key, task in wishes.needed.items():
                if key in needed and key not in running and key not in ranked:
                    ranked[key] = (turns[visitor], self._served.get(visitor, 0)), visitor, task
                    turns[visitor] += 1
        self._served = {visitor: when for visitor, when in self._served.items() if visitor in turns}
        return [(visitor, task) for _, visitor, task in sorted(ranked.values(), key=lambda entry: entry[0])]

    def _start(self, visitor: str, task: Task[Any]) -> bool:
        free = [slot for slot in self.slots if not slot.task]
        long = sum(slot.task.seconds > LONG_SECONDS for slot in self.slots if slot.task)
        if not free or (task.seconds > LONG_SECONDS and long >= len(self.slots) - 1):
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
        busy = [slot for slot in self.slots if slot.task and not slot.cancelled]
        busy.sort(key=lambda slot: (bool(slot.task and slot.task.seconds > LONG_SECONDS), slot.began))
        for place, slot in enumerate(busy):
            slot.allow(cores // len(busy) + (place < cores % len(busy)))

    def _wake(self, _: Future[None]) -> None:
        with self._changed:
            self._changed.notify_all()

    def _check(self, slot: Slot, now: float) -> None:
        """Collect a finished task, or end one that is past a limit."""
        if (task := slot.task) is None:
            return
        if slot.future.done():
            error = slot.future.exception()
            failure = None if error is None or isinstance(error, Cancelled) else explain(error)
            outcome = "was cancelled" if isinstance(error, Cancelled) else "failed" if error else "finished"
            slot.abandon() if isinstance(error, BrokenExecutor) else slot.release()
        elif now - slot.began > job_seconds():
            outcome, failure = (
                "ran out of time",
                Failure(f"Stopped at the time limit of {job_seconds():,g} s. Use fewer rows or steps."),
            )
            slot.abandon()
        elif slot.memory() > limit("memory"):
            outcome = "ran out of memory"
            failure = Failure(
                f"Stopped at the memory limit of {limit('memory') / 1e9:.1f} GB. Use fewer rows or columns."
            )
            slot.abandon()
        else:
            return
        if failure:
            self._failures[task.key] = failure
        if failure or now - slot.began > 1:
            log.info(
                "%s %s after %.1f s; %d waiting.",
                getattr(task, "method", type(task).__name__),
                outcome,
                now - slot.began,
                len(self.queue),
            )
        self._changed.notify_all()
