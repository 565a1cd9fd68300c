"""Changes to a project's data are tried first. One that fails says why, and leaves the project as it was."""

from functools import partial
from typing import Any, TypeVar

import streamlit as st

from eigenlens.workspace.projects import changes, rereading
from eigenlens.workspace.tasks.fitting import CheckTable, Task
from pages.parts.inputs.uploads import discard_refused
from pages.parts.state.session import Halt, current
from pages.parts.widgets.blocks import ask
from pages.server.lifespan import workspace

T = TypeVar("T")


def cancel_button(label: str = "Cancel") -> None:
    st.button(label, key="end trial", on_click=_end_trial)


def _end_trial() -> None:
    current().trial = None
    discard_refused()


def tried(task: Task[T], doing: str) -> T | None:
    """The task's result, or None after showing its error. While it runs, the page ends here."""
    value = ask(task, doing, 0.5)
    if value is None and current().requests.failure(task) is None:
        cancel_button()
        raise Halt
    return value


def reread(name: str, **choices: Any) -> None:
    """Read the project's file with these choices. `name` is what Undo will call that."""
    session = current()
    if session.tab.own_project is None:
        session.error = "Data reached through a link stay as they were read."
    else:
        session.trial = partial(_rereading, name, choices)


def _rereading(name: str, choices: dict[str, Any]) -> None:
    session = current()
    before = tried(session.data.source, "Reading the data")
    if before and choices.get("transpose") is not None and session.data.source.reading.transpose is not None:
        # Switching back returns to the automatic reading, which the story's steps may hold.
        automatic = choices | {"transpose": None}
        found = tried(rereading.reread_source(session.data, automatic), "Reading the data")
        choices = automatic if found and found.turned == choices["transpose"] else choices
    after = before and tried(rereading.reread_source(session.data, choices), "Reading the data")
    if not (before and after):
        cancel_button("Dismiss")
        return
    change, earlier = rereading.reread(name, choices, before, after), session.data
    if not tried(change.edit(session.tab.project).data.prepare, "Preparing the data"):
        cancel_button("Dismiss")
        return
    session.trial = None
    session.change(change)
    if (earlier.groups and not session.data.groups) or (
        earlier.preparation.exclude_rows and not session.data.preparation.exclude_rows
    ):
        session.notice = "These are other rows. Your groups and exclusions return when you switch back."
    st.rerun()


def join(upload: str) -> None:
    current().trial = partial(_joining, upload)


def _joining(upload: str) -> None:
    session, name = current(), workspace().store.upload_name(upload)
    dataset = tried(session.data.source, "Reading the data")
    names_rows = dataset and tried(CheckTable(session.data.source, upload), "Matching the ids")
    if dataset is None or names_rows is None:
        cancel_button("Dismiss")
        return
    session.trial = None
    session.change(changes.join_table(upload, name))
    if not names_rows:
        session.notice = f"The ids in {name} name the columns. Its labels appear when you switch Transpose."
        turn = partial(
            reread, "Transpose back" if dataset.turned else "Transpose", transpose=not dataset.turned
        )
        session.notice_offer = "Switch it", turn
    st.rerun()
