"""A visitor's own uploads and links."""

import time

import streamlit as st

from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage.upkeep import keep_days
from eigenlens.workspace.tasks.fitting import Source
from pages.parts.share import link_address
from pages.parts.state.session import current
from pages.parts.widgets.text import say
from pages.server.routes import workspace


def library() -> None:
    session, store = current(), workspace().store
    uploads = [(owner, upload) for owner in session.owners for upload in store.uploads(owner)]
    links = [link for owner in session.owners for link in store.links(owner)]
    if not uploads and not links:
        return
    with st.expander(
        f"Your uploads ({len(uploads)}) and links ({len(links)})", key="library", on_change="rerun"
    ) as shelf:
        if not shelf.open:
            return
        st.caption(
            f"This browser remembers them. An upload with no link is "
            f"deleted after {keep_days():g} days without use."
        )
        for owner, upload in uploads:
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"{upload.name} ({upload.bytes / 1e6:,.1f} MB)")
                st.button("Open", key=f"open {upload.id}", on_click=_reopen, args=[upload.id], size="small")
                with st.popover("Delete", size="small", key=f"ask {upload.id}"):
                    st.button(
                        "Delete it, with its results and links",
                        key=f"delete {upload.id}",
                        on_click=_delete,
                        args=[upload.id, owner],
                    )
        for link in links:
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"{link.title}, {time.strftime('%Y-%m-%d', time.localtime(link.made))}")
                st.code(link_address(link.token), language=None, width="content")
                st.button(
                    "Revoke",
                    key=f"revoke {link.token}",
                    on_click=store.revoke,
                    args=[link.token, link.owner],
                    size="small",
                )


def _reopen(upload: str) -> None:
    current().candidate = workspace().latest_view(upload) or View(Source(upload))


def _delete(upload: str, owner: str) -> None:
    session = current()
    workspace().store.delete_upload(upload, owner)
    if session.current and session.view.source.upload == upload:
        session.current, session.earlier = None, []
