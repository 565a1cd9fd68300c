"""The tasks that one browser tab is waiting for."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from eigenlens.workspace.running.failures import Failure
from eigenlens.workspace.scenes.fetching import Fetcher
from eigenlens.workspace.tasks.fitting import Task
from pages.server.lifespan import workspace

T = TypeVar("T")


class Requests(Fetcher):
    """Hands tasks to the server's workers. The page runs again when one that it waits for has ended."""

    def __init__(self, viewer: str) -> None:
        self.viewer = viewer
        self.stopped: set[str] = set()
        """The keys of fits that the person has stopped."""
        self._latest: dict[str, Task[Any]] = {}
        self.begin_run()

    def begin_run(self) -> None:
        self.needed: list[Task[Any]] = []
        self.idle: list[Task[Any]] = []
        """For when the workers have nothing else to do."""
        self.elsewhere: list[Task[Any]] = []
        """Those of other pages, which may finish if they are running."""
        self.watched: list[Task[Any]] = []
        self._found: dict[str, Any] = {}

    def _get(self, task: Task[T]) -> T | None:
        if self._found.get(task.key) is None:
            self._found[task.key] = workspace().get(task)
        return self._found[task.key]

    def start(self, tasks: Iterable[Task[Any]], patience: float = 0.0) -> None:
        if missing := [task for task in tasks if self._get(task) is None]:
            workspace().runner.add(self.viewer, missing)
            workspace().runner.wait(missing, patience)

    def fetch(self, task: Task[T], patience: float = 0.0) -> T | None:
        self.start([task], patience)
        return self._listed(task, self.needed)

    def fetch_when_idle(self, task: Task[T]) -> T | None:
        return self._listed(task, self.idle)

    def _listed(self, task: Task[T], tasks: list[Task[Any]]) -> T | None:
        value = self._get(task)
        if value is None:
            tasks.append(task)
            if self.failure(task) is None:
                self.watched.append(task)
        return value

    def failure(self, task: Task[Any]) -> Failure | None:
        return workspace().runner.failure(task)

    def is_stopped(self, task: Task[Any]) -> bool:
        return task.key in self.stopped

    def latest(self, place: str, task: Task[T], ready: bool) -> Task[T] | None:
        if ready:
            self._latest[place] = task
        last = self._latest.get(place)
        return last if last and self._get(last) is not None else None

    def remember(self, key: str, make: Callable[[], T]) -> T:
        return workspace().remember(key, make)

    def end_run(self) -> Callable[[object], bytes | None] | None:
        """Tell the runner all that is wanted now. Returns a feed that answers when to run again."""
        runner, viewer, watched = workspace().runner, self.viewer, self.watched
        runner.want(
            viewer, self.needed, kept=self.elsewhere, ahead=sorted(self.idle, key=lambda task: task.seconds)
        )
        self._found = {}

        def any_ready(_: object) -> bytes | None:
            if not runner.knows(viewer):  # the tab slept and its requests lapsed: a run renews them
                return b"1"
            runner.hear(viewer)
            return b"1" if any(map(runner.settled, watched)) else None

        return any_ready if watched else None
