"""Undo and Redo, and the line that says when a page shows a step's data and not the project's."""

import streamlit as st

from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.library import Saved
from pages.parts.state.session import current
from pages.parts.widgets.text import escaped, say


def history_buttons() -> None:
    saved = current().tab.saved
    with st.container(
        key="history", horizontal=True, gap="xxsmall", wrap=False, horizontal_alignment="right"
    ):
        _button("Undo", saved, saved.to_undo if saved else None, -1)
        _button("Redo", saved, saved.to_redo if saved else None, 1)


def _button(verb: str, saved: Saved | None, change: str | None, by: int) -> None:
    def act() -> None:
        session = current()
        with session.reporting():
            if saved:
                session.trial = None
                session.tab.step_through(saved, by)

    label = escaped(f"{verb}: {change}") if change else verb
    st.button(
        label, key=verb, icon=f":material/{verb.lower()}:", type="tertiary", disabled=not change, on_click=act
    )


def step_banner() -> None:
    session = current()
    project = session.tab.project
    step = project.step(session.view.step)
    if step is None or session.tab.data.same_as(project.data):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="step"):
        say(
            f"This is step {project.story.index(step) + 1}, with the data as they were when it was saved.",
            "quiet",
        )
        st.button(
            "Show the project as it is now",
            size="small",
            on_click=lambda: session.update(step=None, step_edited=False),
        )
        if project.data.prepared_as(step.data) != project.data:
            back = "The project takes this step's reading and preparation. Undo returns to its own."
            st.button(
                "Go back to these data",
                size="small",
                help=back,
                on_click=session.change,
                args=[changes.prepare_as(step)],
            )
