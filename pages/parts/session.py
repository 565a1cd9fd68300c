"""One browser tab: its view, and the tasks that its page is waiting for."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from eigenlens.workspace.opening import START_VIEW
from eigenlens.workspace.tasks import Task
from eigenlens.workspace.view import Panel, View
from pages.parts.bridge import mount
from pages.parts.gate import VISITOR_COOKIE
from pages.parts.server import publish, workspace

T = TypeVar("T")
Slot = int | str
"""A position in Compare, or the key of a method's own page."""


class Halt(Exception):
    """The page has nothing more to show for now."""


@dataclass
class Wishes:
    """What one run of the page asked for."""

    needed: list[Task[Any]] = field(default_factory=list)
    awaited: list[Task[Any]] = field(default_factory=list)
    ahead: list[Task[Any]] = field(default_factory=list)
    kept: list[Task[Any]] = field(default_factory=list)


class Session:
    def __init__(self) -> None:
        self.id = secrets.token_hex(16)
        self.visitor = str(st.context.cookies.get(VISITOR_COOKIE) or self.id)
        self.current: View | None = None
        self.token: str | None = None
        self.candidate: View | None = None
        """New data on trial. The current view stays until it has been read and prepared."""
        self.earlier: list[View] = []
        """The view before each change to the data or its preparation."""
        self.stopped: set[str] = set()
        self.message: str | None = None
        self.wishes = Wishes()
        self._saved: View | None = None

    @property
    def view(self) -> View:
        assert self.current is not None
        return self.current

    def update(self, **changes: Any) -> None:
        self.current = replace(self.view, **changes)

    def set_option(self, name: str, value: bool | int | str) -> None:
        self.update(options=self.view.options | {name: value})

    def prepare(self, **changes: Any) -> None:
        """Change the preparation, in a way that `undo` takes back."""
        changed = replace(self.view.preparation, **changes)
        self.earlier.append(self.view)
        self.current = replace(self.view.unzoomed(), preparation=changed)

    def undo(self) -> None:
        self.current, self.candidate = self.earlier.pop(), None

    def panel(self, slot: Slot) -> Panel:
        return self.view.panels[slot] if isinstance(slot, int) else self.view.pages.get(slot) or Panel(slot)

    def set_panel(self, slot: Slot, **changes: Any) -> None:
        panel = replace(self.panel(slot), **changes)
        if isinstance(slot, int):
            self.update(panels=(*self.view.panels[:slot], panel, *self.view.panels[slot + 1 :]))
        else:
            self.update(pages=self.view.pages | {slot: panel})

    def request(self, tasks: Iterable[Task[Any]], patience: float = 0.0) -> None:
        """Start these now. A short wait spares quick ones a second run of the page."""
        missing = [task for task in tasks if workspace().get(task) is None]
        workspace().runner.add(self.id, missing)
        workspace().runner.wait(missing, patience)

    def need(self, task: Task[T], patience: float = 0.0) -> T | None:
        """The task's result if it is ready. If not, it is started, and the page runs again when it ends."""
        self.request([task], patience)
        value = workspace().get(task)
        if value is None:
            self.wishes.needed.append(task)
            if workspace().runner.failure(task) is None:
                self.wishes.awaited.append(task)
        return value

    def open_address(self) -> None:
        """Only a new session reads the address. Later it may lag behind the view, which is what counts."""
        if token := st.query_params.get("v"):
            self.current = self._saved = workspace().open_view(token)
            self.token = token
            if self.current is None:
                self.message = (
                    "This address names no view here: it was cut short or changed, or its data were deleted."
                )
        elif start := os.environ.get(START_VIEW):
            self.candidate = workspace().open_view(start)

    def finish(self) -> None:
        """Put the view in the address, and watch for what is still being computed."""
        if self.current is None:
            st.query_params.pop("v", None)
        else:
            if self.current != self._saved:
                self.token, self._saved = workspace().save_view(self.current), self.current
            if st.query_params.get("v") != self.token:
                st.query_params["v"] = str(self.token)
        runner, wishes, viewer = workspace().runner, self.wishes, self.id
        runner.want(viewer, wishes.needed, kept=wishes.kept, ahead=wishes.ahead)

        def any_ready(_: object) -> bytes | None:
            if not runner.knows(viewer):  # the tab slept and its wishes lapsed: a rerun renews them
                return b"1"
            runner.hear(viewer)
            return b"1" if any(map(runner.settled, wishes.awaited)) else None

        mount("watcher", "watcher", url=publish(any_ready, secrets.token_hex()) if wishes.awaited else None)


def current() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
        st.session_state.session.open_address()
    return st.session_state.session
