"""A visitor's projects, as a list."""

import time
from base64 import b64encode
from contextlib import suppress
from functools import partial
from html import escape

import streamlit as st

from eigenlens.data.tables.table import counted
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.library import THUMBNAIL, Saved
from eigenlens.workspace.projects.links import links_of
from pages.parts.sharing.links import link_list
from pages.parts.state.session import current
from pages.parts.widgets.buttons import ask_first
from pages.server.lifespan import workspace

FIRST_SHOWN = 8


def project_list() -> None:
    visitor = current().visitor
    projects = [saved for saved in workspace().library.of(visitor.id) if visitor.member or saved.history.link]
    if not projects:
        return
    st.subheader("Your projects")
    for saved in projects[:FIRST_SHOWN]:
        _project(saved)
    if len(projects) > FIRST_SHOWN and st.toggle(f"Show all {len(projects):,}"):
        for saved in projects[FIRST_SHOWN:]:
            _project(saved)


def _project(saved: Saved) -> None:
    session, library = current(), workspace().library
    links = links_of(library.store, saved.id)
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"project {saved.id}"):
        st.html(_card(saved))
        with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
            st.button(
                "Open",
                key=f"open {saved.id}",
                type="primary",
                size="small",
                on_click=session.open,
                args=[saved],
            )
            if links:
                with st.popover(counted(len(links), "link"), size="small", key=f"links {saved.id}"):
                    link_list(links, "projects")
            with (
                st.popover("Rename", size="small", key=f"renaming {saved.id}"),
                st.form(f"rename {saved.id}", border=False),
            ):
                st.text_input("Name", saved.project.name, key=f"name {saved.id} {saved.project.name}")
                st.form_submit_button("Save", on_click=_rename, args=[saved], key=f"save {saved.id}")
            st.button("Copy", key=f"copy {saved.id}", size="small", on_click=_copy, args=[saved])
            with_links = f" Its {counted(len(links), 'link')} will stop working." if links else ""
            question = f'Delete "{saved.project.name}" for good, with its data and its story?{with_links}'
            ask_first("Delete", question, "Delete the project", partial(_delete, saved), key=saved.id)


def _card(saved: Saved) -> str:
    picture = '<span class="el-thumbnail"></span>'
    with suppress(FileNotFoundError):
        image = b64encode((workspace().library.folder(saved.id) / THUMBNAIL).read_bytes()).decode()
        picture = f'<img class="el-thumbnail" alt="" src="data:image/png;base64,{image}">'
    facts = [time.strftime("%d %b %Y, %H:%M", time.localtime(saved.history.changed)).lstrip("0")]
    if saved.project.story:
        facts.append(f"a story of {counted(len(saved.project.story), 'step')}")
    if saved.history.link:
        facts.append("on someone's link, and ends with it")
    words = f"<b>{escape(saved.project.name)}</b><small>{' · '.join(facts)}</small>"
    return f'<div class="el-project">{picture}<div>{words}</div></div>'


def _rename(saved: Saved) -> None:
    with current().reporting():
        workspace().library.apply(
            saved.id, changes.rename(st.session_state[f"name {saved.id} {saved.project.name}"])
        )


def _copy(saved: Saved) -> None:
    with current().reporting():
        workspace().library.copy(saved.id, current().visitor.id)


def _delete(saved: Saved) -> None:
    session = current()
    workspace().library.delete(saved.id)
    if session.opened and not session.opened.refresh():
        session.opened = None
