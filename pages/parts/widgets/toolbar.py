"""The strip above the pictures: the project, colour and search."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eigenlens.data.kinds import kind_of
from eigenlens.figures.blocks import notes
from eigenlens.workspace.scenes.context import Context
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.controls import choice, switch
from pages.parts.widgets.text import say

RELIABILITY = ("reliability",)
"""Stands among the columns' names, none of which it can equal."""


def toolbar(context: Context, title: str = "") -> DeltaGenerator:
    """Returns a place in the strip for a page to add to."""
    dataset, kind, name = context.dataset, kind_of(context.dataset), current().tab.project.name
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"{title} of {name}" if title else name, "name", fit=True)
        size = f"{context.count:,} {kind.row_noun}s × {context.shape.columns:,} {kind.column_noun}s"
        with st.popover(size, type="tertiary"):
            draw(notes(dataset.notes + context.prepared.notes or ["Used as it was read."]))
        st.space("stretch")
        _colour(context)
        st.text_input(
            "Find by id",
            key="search",
            type="search",
            placeholder="Find by id",
            on_change=lambda: _search(context, st.session_state.search.strip()),
            label_visibility="collapsed",
            width=140,
        )
        switch("Names", "names", context.shows_names)
        more = st.container(horizontal=True, vertical_alignment="center", width="content")
        share_button()
    caption(context)
    return more


def share_button() -> None:
    st.button("Share", type="primary", on_click=setattr, args=[current(), "sharing", True])


def caption(context: Context) -> None:
    if words := " — ".join(filter(None, (context.view.title, context.view.caption))):
        say(words)


def _colour(context: Context) -> None:
    def apply(chosen: str | tuple[str]) -> None:
        if chosen == RELIABILITY:
            current().update(by_reliability=True)
        else:
            current().update(colour=chosen, by_reliability=False)

    dataset = context.dataset
    labels = [name for name in dataset.annotations if context.data.role(dataset, name) != "ignored"]
    columns = filter(None, [*labels, *dataset.dates, *context.presenter.colouring_features, context.label])
    choice(
        "Colour by",
        {
            "": "No colour",
            **{name: f"Colour: {name}" for name in columns},
            RELIABILITY: "Colour: reliability",
        },
        key="colour",
        value=RELIABILITY if context.view.by_reliability else context.label or "",
        apply=apply,
        label_visibility="collapsed",
        width=185,
    )


def _search(context: Context, query: str) -> None:
    """An id typed in full finds that row; anything else finds every id that holds it."""
    ids = context.prepared.row_ids
    folded = ids.str.lower()
    found = ids == query
    if query and not found.any():
        found = folded == query.lower()
        found = found if found.any() else folded.str.contains(query.lower(), regex=False)
        if not found.any():
            st.toast("No id holds that text.")
            return
    current().select(context, context.prepared.rows[np.asarray(found)])
