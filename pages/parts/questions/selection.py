"""The selected rows: as a table or a gallery, with what can be done to them."""

import numpy as np
import pandas as pd
import streamlit as st

from eigenlens.data.tables.table import counted
from eigenlens.figures import markup
from eigenlens.figures.rows import rows_table, thumbnail
from eigenlens.workspace.tasks.studies import Nearest
from pages.parts.questions.groups import group_actions, what_is_it
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets.text import say

GALLERY_TILES = 60


def selection(data: Loaded, *, neighbours: bool = True) -> None:
    session, rows = data.session, np.flatnonzero(data.selected)
    excluded = session.view.preparation.exclude_rows
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(rows):
            st.subheader(f"{counted(len(rows), 'row')} selected", width="content")
            st.button("Clear", on_click=lambda: session.update(selection=""), size="small")
            st.button("Exclude and refit", on_click=lambda: _exclude(data), size="small")
            group_actions(data)
        else:
            st.caption(
                "Draw around points to select them in every panel. Click a point, or a label in the legend.",
                width="content",
            )
        if excluded:
            st.space("stretch")
            say(f"{counted(len(excluded), 'row')} excluded", "quiet", fit=True)
            if session.earlier and session.earlier[-1].preparation.exclude_rows != excluded:
                st.button("Undo", icon=":material/undo:", on_click=session.undo, size="small")
            st.button("Bring all back", on_click=lambda: session.prepare(exclude_rows=()), size="small")
    if len(rows):
        show_rows(data, rows)
    if len(rows) > 1:
        what_is_it(data)
    if neighbours and data.focus is not None:
        st.markdown("**Its nearest rows in the data**")
        if found := ask(Nearest(session.view.data, data.focus), "Searching"):
            show_rows(
                data, found["rows"], pd.DataFrame({f"{data.dataset.metric} distance": found["distances"]})
            )


def _exclude(data: Loaded) -> None:
    session = data.session
    session.prepare(
        exclude_rows=(*session.view.preparation.exclude_rows, *data.prepared.row_ids[data.selected])
    )
    session.update(selection="")


def show_rows(data: Loaded, rows: np.ndarray, leading: pd.DataFrame | None = None) -> None:
    """These prepared rows in the data's own terms, after any `leading` columns."""
    dataset, positions = data.dataset, data.prepared.rows[rows]
    if dataset.image_shape:
        st.html(
            markup.gallery(
                (thumbnail(dataset, row), dataset.row_ids[row]) for row in positions[:GALLERY_TILES]
            )
        )
        if len(rows) > GALLERY_TILES:
            st.caption(f"The first {GALLERY_TILES} of {len(rows):,}.")
    show_table(data, rows, leading)


def show_table(data: Loaded, rows: np.ndarray, leading: pd.DataFrame | None = None) -> None:
    table = rows_table(data.dataset, data.prepared.rows[rows], leading)
    table = table if table.shape[1] else table.index.to_frame().set_axis(range(1, len(table) + 1))
    wide = table.shape[1] > 2 or data.dataset.documents is not None
    height = min(300, 38 + 33 * len(table))
    st.dataframe(table, width="stretch" if wide else 480, height=height, row_height=33, lazy=True)
    if len(table) < len(rows):
        st.caption(f"The first {len(table):,} of {len(rows):,} rows.")
