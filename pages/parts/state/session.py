"""One browser tab: its view, and the tasks that its page is waiting for."""

import os
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from eigenlens.workspace.opening import COMMAND_LINE, START_VIEW
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.tasks.fitting import Source, Task
from pages.parts.widgets.bridge import mount
from pages.server.access import VISITOR_COOKIE, access
from pages.server.gate import is_visitor
from pages.server.routes import publish, workspace

T = TypeVar("T")
Slot = int | str
"""A position in Compare, or the key of a method's own page."""

GONE = (
    "This link leads nowhere: it was cut short or changed, it was revoked, "
    "or its data were deleted. Ask for a new one."
)


class Halt(Exception):
    """The page has nothing more to show for now."""


@dataclass
class Wishes:
    """What one run of the page asked for."""

    needed: list[Task[Any]] = field(default_factory=list)
    awaited: list[Task[Any]] = field(default_factory=list)
    ahead: list[Task[Any]] = field(default_factory=list)
    hoped: list[Task[Any]] = field(default_factory=list)
    kept: list[Task[Any]] = field(default_factory=list)


class Session:
    def __init__(self) -> None:
        cookie = st.context.cookies.get(VISITOR_COOKIE)
        self.visitor = str(cookie) if is_visitor(cookie) else secrets.token_hex(16)
        self.id = f"{self.visitor} {secrets.token_hex(8)}"
        self.member = access().admits(st.context.cookies)
        """Has the key, or needs none. Anyone else can only explore what a link leads to."""
        self.destination: str | None = None
        """A page to go to."""
        self.sharing = False
        self.new_rows: Source | None = None
        self.current: View | None = None
        self.address: dict[str, str] = {}
        self.candidate: View | None = None
        """New data on trial. The current view stays until it has been read and prepared."""
        self.earlier: list[View] = []
        """The view before each change to the data or its preparation."""
        self.stopped: set[str] = set()
        self.message: str | None = None
        self.wishes = Wishes()
        self._saved: View | None = None
        self._used: Source | None = None

    @property
    def view(self) -> View:
        assert self.current is not None
        return self.current

    @property
    def owners(self) -> list[str]:
        """Whose uploads this visitor may manage. On one's own computer, that includes the command line's."""
        return [self.visitor, *[COMMAND_LINE] * access().private] if self.member else []

    def manages(self, source: Source) -> bool:
        uploads = {upload.id for owner in self.owners for upload in workspace().store.uploads(owner)}
        return self.member and (source.is_example or source.upload in uploads)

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

    def hope(self, task: Task[T]) -> T | None:
        """Like `need`, but only for idle time, so that it is never in the way of a picture."""
        value = workspace().get(task)
        if value is None:
            self.wishes.ahead.append(task)
            if workspace().runner.failure(task) is None:
                self.wishes.hoped.append(task)
        return value

    def open_address(self) -> None:
        """Only a new session reads the address. Later it may lag behind the view, which is what counts."""
        link, token = st.query_params.get("s"), st.query_params.get("v")
        if link or token:
            self.address = {"s": link} if link else {"v": str(token)}
            view = workspace().open_link(link) if link else workspace().open_view(str(token))
            if view is None:
                self.message = GONE
            elif self.member or view.source.link:
                self.current = self._saved = view
                self.destination = view.page if link else None
        elif self.member and (start := os.environ.get(START_VIEW)):
            self.candidate = workspace().open_view(start)

    def check_view(self) -> None:
        """A revoked link or a deleted upload ends at once, in open tabs too."""
        if self.current and not workspace().holds(self.current):
            self.current, self.candidate, self.earlier, self.message = None, None, [], GONE

    def _save(self) -> None:
        """Put the view in the address."""
        view = self.current
        try:
            if view and view != self._saved:
                self.address, self._saved = {"v": workspace().save_view(view)}, view
            if view and view.source != self._used:
                self._used = view.source
                workspace().store.use(view.source.upload, view.source.annotations)
        except (sqlite3.Error, OSError) as error:
            st.toast(f"This view could not be saved for a refresh. {explain(error).message}")
        address = self.address if view else {}
        if st.query_params.to_dict() != address:
            st.query_params.from_dict(address)

    def finish(self) -> None:
        """Save the view, and watch for what is still being computed."""
        self._save()
        runner, wishes, viewer = workspace().runner, self.wishes, self.id
        runner.want(
            viewer, wishes.needed, kept=wishes.kept, ahead=sorted(wishes.ahead, key=lambda task: task.seconds)
        )

        watched = wishes.awaited + wishes.hoped

        def any_ready(_: object) -> bytes | None:
            if not runner.knows(viewer):  # the tab slept and its wishes lapsed: a rerun renews them
                return b"1"
            runner.hear(viewer)
            return b"1" if any(map(runner.settled, watched)) else None

        mount("watcher", "watcher", url=publish(any_ready, secrets.token_hex()) if watched else None)


def current() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
        st.session_state.session.open_address()
    return st.session_state.session
