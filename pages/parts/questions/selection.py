"""What can be done with the selected rows."""

from collections.abc import Callable

import streamlit as st

from eigenlens.arrays import Array
from eigenlens.data.tables.table import counted
from eigenlens.workspace.projects import changes
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.scene import Scene
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.controls import switch
from pages.parts.widgets.text import say

OWN_LABEL = "My groups"
FEWEST_ROWS = 2


def selection(scene: Scene) -> None:
    session, context = current(), scene.context
    with st.container(horizontal=True, vertical_alignment="center"):
        if context.selected.any():
            _actions(context)
        else:
            st.caption(
                "Draw around points to select them in every panel. Click a point, or a label in the legend.",
                width="content",
            )
        if (
            excluded := context.data.preparation.exclude_rows
        ) and excluded == session.data.preparation.exclude_rows:
            st.space("stretch")
            say(f"{counted(len(excluded), 'row')} excluded", "quiet", fit=True)
            st.button(
                "Bring all back", on_click=session.change, args=[changes.bring_back(excluded)], size="small"
            )
    controls = {
        "test selection": lambda: switch("Is this group real?", "test_selection"),
        "use the rest": lambda: st.button(
            "Use the rest instead", size="small", on_click=lambda: session.set_display(versus="")
        ),
    }
    draw(scene.selection, controls)


def _actions(context: Context) -> None:
    session, view, chosen = current(), context.view, context.selected

    def ids() -> list[str]:
        return context.prepared.row_ids[chosen].tolist()

    def keep() -> None:
        if name := st.session_state["group name"].strip():
            label = changes.free_label(OWN_LABEL, context.stored)
            taken = any((group.label, group.name) == (label, name) for group in session.data.groups)
            rows = counted(int(chosen.sum()), "row")
            what = f'Add {rows} to "{name}"' if taken else f'Keep {rows} as "{name}"'
            session.change(
                changes.keep_groups(what, label, {name: ids()}),
                colour=label,
                by_reliability=False,
                selection="",
            )

    st.subheader(f"{counted(int(chosen.sum()), 'row')} selected", width="content")
    st.button("Clear", on_click=lambda: session.update(selection=""), size="small")
    too_many = (~chosen).sum() < FEWEST_ROWS
    st.button(
        "Exclude and refit",
        on_click=lambda: session.change(changes.exclude(ids()), selection=""),
        size="small",
        disabled=bool(too_many),
        help=f"At least {FEWEST_ROWS} rows must be left." if too_many else None,
    )
    with st.popover("Keep as a label", size="small"), st.form("keep", border=False, clear_on_submit=True):
        st.text_input("Name of this group", key="group name")
        st.caption("A name that is in use adds them to that group.")
        st.form_submit_button("Keep", on_click=keep)
    if view.display.versus != view.selection:
        st.button(
            "Compare others with these",
            size="small",
            on_click=lambda: session.set_display(versus=view.selection),
            help="Then select a second group.",
        )


def select_button(context: Context) -> Callable[[str, Array], object]:
    return lambda label, rows: st.button(label, on_click=current().select, args=[context, rows])
