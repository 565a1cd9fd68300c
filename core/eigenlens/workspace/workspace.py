"""One server's store, cache and runner, with the results that are in use kept in memory."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cachetools import TTLCache

from eigenlens.methods.result import Result
from eigenlens.workspace.projects.links import linked_view, make_link, open_cache
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.running.runner import Runner
from eigenlens.workspace.shown import Shown
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.fitting import Job, Task

T = TypeVar("T")

TRIM_SECONDS, EXPIRE_SECONDS = 20, 3600


class Workspace:
    def __init__(self, home: Path, scheduler: str | None = None) -> None:
        self.cache = open_cache(home)
        self.store = self.cache.store
        self.runner = Runner(self.cache, scheduler)
        self._memory: TTLCache[str, Any] = TTLCache(400, 600)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._tidy, name="eigenlens tidying", daemon=True).start()

    def get(self, task: Task[T]) -> T | None:
        """The task's result if it is ready. All viewers share one copy."""
        if not self.cache.touch(task.key):
            return None
        return self.remember(task.key, lambda: self.cache.get(task.key))

    def result(self, job: Job) -> Result | None:
        def assemble() -> Result | None:
            fit, dataset, prepared = self.get(job), self.get(job.source), self.get(job.data)
            return job.result(fit, dataset, prepared) if fit and dataset and prepared else None

        return self.remember(f"{job.key} result", assemble)

    def remember(self, key: str, make: Callable[[], T]) -> T:
        with self._lock:
            value = self._memory.get(key)
        if value is None and (value := make()) is not None:
            with self._lock:
                value = self._memory.setdefault(key, value)
        return value

    def save_view(self, view: View) -> str:
        return self.store.save_view(view.source.upload, view.to_json(), view.source.link)

    def open_view(self, token: str) -> View | None:
        body = self.store.view(token)
        return View.from_json(body) if body else None

    def latest_view(self, upload: str) -> View | None:
        return self.open_view(self.store.latest_view(upload) or "")

    def open_link(self, token: str) -> View | None:
        return linked_view(self.store, token)

    def share(self, owner: str, view: View, steps: Sequence[Shown], title: str) -> str:
        results = [(task, self.cache.place(task.key)) for step in steps for task in step.tasks()]
        return make_link(self.store, owner, view, results, title)

    def holds(self, view: View) -> bool:
        """Whether the view's link has not been revoked, nor its data deleted."""
        source = view.source
        if source.link:
            return self.store.link_folder(source.link).exists()
        return source.is_example or self.store.upload_folder(source.upload).exists()

    def close(self) -> None:
        self._closed.set()
        self.runner.close()

    def _tidy(self) -> None:
        trimmed_at, expired = -1, -float("inf")
        while not self._closed.wait(TRIM_SECONDS):
            try:
                if time.monotonic() > expired + EXPIRE_SECONDS:
                    expired, trimmed_at = time.monotonic(), -1
                    upkeep.expire(self.store)
                started = self.runner.started
                if trimmed_at != started and self.cache.trim(upkeep.cache_cap()):
                    trimmed_at = started if not any(slot.task for slot in self.runner.slots) else -1
            except Exception as error:
                explain(error)
