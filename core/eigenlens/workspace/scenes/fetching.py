"""Where a scene gets the results of its tasks."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from eigenlens.errors import InputError
from eigenlens.workspace.running.failures import Failure, explain
from eigenlens.workspace.tasks.fitting import Task, Work

T = TypeVar("T")


class Fetcher:
    """A page's fetcher hands tasks to workers, and gives None for what is not ready."""

    def fetch(self, task: Task[T], patience: float = 0.0) -> T | None:
        """The task's result, after waiting up to `patience` seconds for it."""
        raise NotImplementedError

    def failure(self, task: Task[Any]) -> Failure | None:
        raise NotImplementedError

    def fetch_when_idle(self, task: Task[T]) -> T | None:
        """For what must never hold up a picture."""
        return self.fetch(task)

    def start(self, tasks: Iterable[Task[Any]], patience: float = 0.0) -> None:
        """Say that these will be fetched, so that they can run side by side."""

    def is_stopped(self, task: Task[Any]) -> bool:
        return False

    def latest(self, place: str, task: Task[T], ready: bool) -> Task[T] | None:
        """The task if it is ready, and else the last one that was ready in this place, to show meanwhile."""
        return task if ready else None

    def remember(self, key: str, make: Callable[[], T]) -> T:
        """What `make` gives, perhaps from an earlier call with this key."""
        return make()


class InProcess(Fetcher):
    """Computes each task at once, as commands do."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._failures: dict[str, Failure] = {}

    def fetch(self, task: Task[T], patience: float = 0.0) -> T | None:
        try:
            return None if task.key in self._failures else self.work.obtain(task)
        except InputError as error:
            self._failures[task.key] = explain(error)
            return None

    def failure(self, task: Task[Any]) -> Failure | None:
        return self._failures.get(task.key)
