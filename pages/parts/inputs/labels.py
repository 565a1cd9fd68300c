"""Labels that the file did not bring: tables joined to it, and groups named here."""

from functools import partial

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.tables.table import counted
from eigenlens.workspace.projects import changes
from pages.parts.inputs.trials import join
from pages.parts.inputs.uploads import uploader
from pages.parts.state.session import current
from pages.parts.widgets.buttons import ask_first
from pages.parts.widgets.text import say
from pages.server.lifespan import workspace


def joined_tables(dataset: Dataset) -> None:
    session, library = current(), workspace().library
    st.caption(
        "Its rows are matched by id to these samples, or to the features. Several tables can be joined."
    )
    uploader("Upload labels", join)
    joined, saved = session.data.source.tables, session.tab.saved
    for upload in library.tables(saved) if saved else joined:
        name = library.store.upload_name(upload)
        if upload not in joined:
            say(f"{name}: removed, and kept for Undo and the story", "quiet")
        else:
            say(f"{name}: matches no row as the file is read now" if upload in dataset.unjoined else name)
        with st.container(horizontal=True):
            if upload in joined:
                change = changes.remove_table(upload, name)
                st.button(
                    "Remove", key=f"remove {upload}", on_click=session.change, args=[change], size="small"
                )
            if saved:
                question = (
                    f"Delete {name} for good? Its labels leave every project and step that uses them, "
                    "filters by them no longer apply, and links that show them end."
                )
                ask_first(
                    "Delete",
                    question,
                    "Delete the file",
                    partial(library.delete_table, upload),
                    key=upload,
                )


def own_groups(dataset: Dataset) -> None:
    session = current()
    if not (groups := session.data.groups):
        return
    annotations = session.data.labelled(dataset).annotations
    counts = {label: annotations[label].value_counts() for label in session.data.own_labels}
    sizes = {(group.label, group.name): counts[group.label].get(group.name, 0) for group in groups}
    with st.expander("Groups named here"):
        for (label, name), size in sizes.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"{label}: {name}, {counted(size, 'row')}")
                change = changes.remove_group(label, name)
                st.button(
                    "Remove",
                    key=f"remove {label, name}",
                    on_click=session.change,
                    args=[change],
                    size="small",
                )
