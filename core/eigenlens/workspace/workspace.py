"""One server's store, cache and runner, with the results that are in use kept in memory."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from eigenlens.methods.result import Result
from eigenlens.workspace.cache import Cache
from eigenlens.workspace.runner import Runner
from eigenlens.workspace.store import Store
from eigenlens.workspace.tasks import Job, Task
from eigenlens.workspace.view import View

T = TypeVar("T")

TIDY_SECONDS = 20


class Workspace:
    def __init__(self, home: Path) -> None:
        self.store = Store(home)
        self.cache = Cache(self.store)
        self.runner = Runner(self.cache)
        self._cap = int(float(os.environ.get("EIGENLENS_CACHE_GB", 10)) * 1e9)
        self._memory: LRUCache[str, Any] = LRUCache(128)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._tidy, name="eigenlens tidying", daemon=True).start()

    def get(self, task: Task[T]) -> T | None:
        """The task's result if it is ready. All viewers share one copy."""
        self.cache.touch(task.key)
        return self.remember(task.key, lambda: self.cache.get(task.key))

    def result(self, job: Job) -> Result | None:
        def assemble() -> Result | None:
            fit, dataset, prepared = self.get(job), self.get(job.source), self.get(job.data)
            return job.result(fit, dataset, prepared) if fit and dataset and prepared else None

        return self.remember(f"{job.key} result", assemble)

    def save_view(self, view: View) -> str:
        return self.store.save_view(view.source.upload, view.to_json())

    def open_view(self, token: str) -> View | None:
        body = self.store.view(token)
        return View.from_json(body) if body else None

    def latest_view(self, upload: str) -> View | None:
        return self.open_view(self.store.latest_view(upload) or "")

    def delete_upload(self, upload: str, owner: str) -> None:
        self.store.delete_upload(upload, owner)
        with self._lock:
            for key in [key for key in self._memory if key.startswith(upload)]:
                del self._memory[key]

    def remember(self, key: str, make: Callable[[], T]) -> T:
        with self._lock:
            value = self._memory.get(key)
        if value is None and (value := make()) is not None:
            with self._lock:
                value = self._memory.setdefault(key, value)
        return value

    def close(self) -> None:
        self._closed.set()
        self.runner.close()

    def _tidy(self) -> None:
        while not self._closed.wait(TIDY_SECONDS):
            self.cache.trim(self._cap)
