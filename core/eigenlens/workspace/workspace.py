"""One server's store, cache and runner, with the results that are in use kept in memory."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from cachetools import TTLCache

from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.running.runner import Runner
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.fitting import Task
from eigenlens.workspace.tasks.kept import open_cache

T = TypeVar("T")

TRIM_SECONDS, LITTER_SECONDS = 20, 3600
REMEMBERED_VALUES, REMEMBERED_SECONDS = 400, 600


class Workspace:
    def __init__(self, home: Path, scheduler: str | None = None) -> None:
        self.store = open_store(home)
        self.cache = open_cache(self.store)
        self.library = Library(self.store)
        self.runner = Runner(self.cache, scheduler)
        self._memory: TTLCache[str, Any] = TTLCache(REMEMBERED_VALUES, REMEMBERED_SECONDS)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._tidy, name="eigenlens tidying", daemon=True).start()

    def get(self, task: Task[T]) -> T | None:
        """The task's result if it is ready. All viewers share one copy."""
        if self.cache.touch(task.key):
            return self.remember(task.key, lambda: self.cache.get(task.key))
        with self._lock:
            self._memory.pop(task.key, None)  # it may map a file that has been damaged
        return None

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
        trimmed_at, cleared = -1, -float("inf")
        while not self._closed.wait(TRIM_SECONDS):
            try:
                if time.monotonic() > cleared + LITTER_SECONDS:
                    cleared, trimmed_at = time.monotonic(), -1
                    upkeep.clear_litter(self.store)
                started = self.runner.started
                if trimmed_at != started and self.cache.trim(upkeep.cache_cap()):
                    trimmed_at = -1 if any(worker.task for worker in self.runner.workers) else started
            except Exception as error:
                explain(error)
