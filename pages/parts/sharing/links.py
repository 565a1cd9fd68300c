"""Making, listing and revoking links."""

import time
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode, urlsplit

import streamlit as st

from eigenlens.workspace.projects.links import Link, link_showing, links_of
from eigenlens.workspace.sharing import Shared, share
from pages.parts.state.session import current
from pages.parts.widgets.buttons import ask_first
from pages.parts.widgets.text import say
from pages.server.access import access, prefix
from pages.server.lifespan import workspace


def address(**query: str) -> str:
    here = urlsplit(st.context.url or "")
    return f"{access().public_url or f'{here.scheme}://{here.netloc}{prefix()}'}/?{urlencode(query)}"


def link_maker(shared: Shared) -> None:
    session, store = current(), workspace().store
    project = session.tab.own_project
    if project is None:
        _pass_on()
        return

    def create() -> None:
        with session.reporting():
            share(workspace().cache, project.id, shared)

    link = link_showing(store, project.id, shared.project, shared.view)
    if link:
        st.code(address(s=link.token), language=None, wrap_lines=True)
    else:
        st.button("Create a link", type="primary", on_click=create, disabled=not shared.is_fitted)
    st.caption(
        "Whoever has the link sees exactly this, and can explore all of these data, until you revoke it."
    )
    if access().private:
        st.warning(
            "This server can be reached only from this computer, so a link opens only here. "
            "To share with others, start it with `eigenlens serve --host 0.0.0.0`, or send a report."
        )
    if links := links_of(store, project.id):
        with st.expander(f"This project's links ({len(links)})", key="links"):
            link_list(links, "share")


def _pass_on() -> None:
    """Only the owner can make a link. A recipient can pass on the one that they have."""
    tab = current().tab
    if tab.saved:
        st.markdown("Your changes are your own. To pass on the link that you were sent, copy this:")
    else:
        st.markdown("To pass this view on, copy this address. It lasts as long as the owner's link.")
    st.code(
        address(s=str(tab.link)) if tab.saved else address(**tab.address()), language=None, wrap_lines=True
    )


def link_list(links: Sequence[Link], place: str) -> None:
    for link in links:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"{link.title}, {time.strftime('%d %b %Y', time.localtime(link.made)).lstrip('0')}")
            question = "Revoke this link? It stops working at once, for everyone who has it."
            ask_first(
                "Revoke", question, "Revoke the link", partial(_revoke, link), key=f"{place} {link.token}"
            )
        st.code(address(s=link.token), language=None, wrap_lines=True)


def _revoke(link: Link) -> None:
    """Someone who is looking at their own link carries on in its project."""
    session = current()
    if session.opened and session.tab.name == link.token:
        session.tab.own()
    workspace().library.revoke(link.token)
