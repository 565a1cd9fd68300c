"""One browser tab's state between runs of the page."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np
import streamlit as st

from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.workspace.format_1.migration import open_old_address
from eigenlens.workspace.projects.changes import Change
from eigenlens.workspace.projects.library import Saved
from eigenlens.workspace.projects.project import Data
from eigenlens.workspace.projects.tab import GONE, Tab, Visitor, claim, open_address
from eigenlens.workspace.projects.view import PanelKey, View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.selection import pack
from pages.parts.state.requests import Requests
from pages.server.access import VISITOR_COOKIE, access
from pages.server.feeds import Answer, Feed, publish
from pages.server.gate import is_visitor
from pages.server.lifespan import workspace


class Halt(Exception):
    """The page has nothing more to show for now."""


class Session:
    def __init__(self, cookies: Mapping[str, str]) -> None:
        cookie = cookies.get(VISITOR_COOKIE)
        self.visitor = Visitor(
            str(cookie) if is_visitor(cookie) else secrets.token_hex(16), access().admits(cookies)
        )
        self.requests = Requests(f"{self.visitor.id} {secrets.token_hex(8)}")
        self.opened: Tab | None = None
        self.trial: Callable[[], None] | None = None
        """Draws new data on trial. The project stays as it is until they have been read and prepared."""
        self.destination: str | None = None
        """A page to go to."""
        self.sharing = False
        self.error = self.notice = ""
        self.notice_offer: tuple[str, Callable[[], None]] | None = None
        """A button beside the notice: its label, and what it does."""
        self.downloads: dict[str, Feed] = {}
        """The latest file behind each download button. It can be fetched while it is held here."""
        self.widgets: Counter[str] = Counter()
        """How often each bound widget has been replaced."""
        self.buttons: Counter[str] = Counter()
        """How often this run has drawn each button that can appear twice."""

    @property
    def tab(self) -> Tab:
        assert self.opened is not None
        return self.opened

    @property
    def view(self) -> View:
        return self.tab.view

    @property
    def data(self) -> Data:
        """The project's own, whatever step is open."""
        return self.tab.project.data

    def update(self, **changes: Any) -> None:
        self.tab.view = replace(self.view, **changes)

    def set_display(self, **changes: Any) -> None:
        self.tab.view = self.view.with_display(**changes)

    def set_panel(self, key: PanelKey, **changes: Any) -> None:
        self.tab.view = self.view.with_panel(key, **changes)

    def set_setting(self, key: PanelKey, name: str, value: Any) -> None:
        self.set_panel(key, params=self.view.panel(key).params | {name: value})

    def select(self, context: Context, rows: Array) -> None:
        """Select the rows at these positions of the data set."""
        chosen = np.zeros(len(context.stored.row_ids), bool)
        chosen[rows] = True
        self.update(selection=pack(chosen))

    def clear_messages(self) -> None:
        self.error, self.notice, self.notice_offer = "", "", None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """What goes wrong inside is shown on the page. What goes right clears the last message."""
        self.clear_messages()
        try:
            yield
        except (InputError, OSError) as error:
            self.error = explain(error).message

    def change(self, change: Change, **view: Any) -> None:
        """Edit the project and then, if that could be saved, the view."""
        with self.reporting():
            self.tab.change(change)
            self.update(**view)

    def open(self, saved: Saved) -> None:
        library = workspace().library
        self.opened = Tab(library, self.visitor, saved, library.latest_view(saved.id))
        self.destination, self.trial, self.sharing = self.view.page, None, False
        self.clear_messages()

    def open_address(self, query: Mapping[str, str]) -> None:
        """Only a new session reads the address. Later it may lag behind the view, which is what counts."""
        library = workspace().library
        with self.reporting():
            if "claim" in query and self.visitor.member:
                claim(library, self.visitor, query)
            if "p" in query or "s" in query:
                self.opened = open_address(library, self.visitor, query)
                self.destination = None if "v" in query else self.view.page
            elif "v" in query:
                self.opened = open_old_address(
                    library, self.visitor, query["v"], private_server=access().private
                )
                self.destination = self.view.page

    def begin_run(self) -> None:
        """A revoked link or a deleted project ends at once, in open tabs too."""
        self.requests.begin_run()
        self.buttons.clear()
        try:
            if self.opened and not self.opened.refresh():
                raise InputError(GONE if self.opened.link else "This project has been deleted.")
        except InputError as error:
            self.opened, self.trial, self.error = None, None, str(error)
        if self.opened and self.opened.notice:
            self.notice, self.opened.notice = self.opened.notice, ""

    def feed(self, content: Answer, *name: object) -> str:
        return publish(Feed(self.tab.holder, content), *name)

    def publish(self, content: bytes) -> str:
        """Named by their content, so that the browser need not fetch again what has not changed."""
        return publish(Feed(self.tab.holder, content), sha256(content).hexdigest())


def current() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session(st.context.cookies)
        st.session_state.session.open_address(st.query_params.to_dict())
    return st.session_state.session
