"""Buttons that do more than call back: those that ask first, and those that give a file."""

from collections.abc import Callable

import streamlit as st

from pages.parts.state.session import current
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.text import say
from pages.server.feeds import Feed, publish


def ask_first(label: str, question: str, answer: str, action: Callable[[], object], *, key: str) -> None:
    """For what Undo cannot take back."""

    def act() -> None:
        with current().reporting():
            action()

    with st.popover(label, size="small", key=f"ask {key}"):
        say(question)
        st.button(answer, key=f"confirm {key}", type="primary", on_click=act)


def download(label: str, make: Callable[[], bytes], name: str, help: str = "", *, ready: bool = True) -> None:
    """The file is made on a click, unless its link has been revoked or its project deleted by then."""
    session = current()
    feed = session.downloads[label] = Feed(session.tab.holder, lambda query: make())
    url = publish(feed, session.requests.viewer, label, lent=True) if ready else None
    mount("download", f"download {label}", width="content", url=url, label=label, name=name, help=help)
