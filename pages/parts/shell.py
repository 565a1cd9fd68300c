"""What every run does around its page."""

import secrets
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from eigenlens.workspace.running.failures import explain
from pages import (
    compare,
    data,
    fa,
    ica,
    keyfeatures,
    kpca,
    learn,
    lsa,
    nmf,
    pca,
    projects,
    sne,
    story,
    svd,
    umap,
    vq,
)
from pages.parts.sharing.dialog import share_dialog
from pages.parts.state.callbacks import let_callbacks_finish
from pages.parts.state.session import Halt, Session, current
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.history import history_buttons, step_banner
from pages.parts.widgets.text import complain, escaped
from pages.server.access import prefix
from pages.server.feeds import Feed, publish

MENU = {
    "": {
        "projects": ("Projects", projects),
        "data": ("Data", data),
        "compare": ("Compare", compare),
        "pca": ("PCA", pca),
        "nmf": ("NMF", nmf),
        "tsne": ("SNE", sne),
    },
    "More methods": {
        "svd": ("SVD", svd),
        "lsa": ("LSA", lsa),
        "vq": ("Vector quantisation", vq),
        "ica": ("ICA", ica),
        "fa": ("Factor analysis", fa),
        "kpca": ("Kernel PCA", kpca),
        "umap": ("UMAP", umap),
        "keyfeatures": ("Key features", keyfeatures),
    },
    "Present & learn": {"story": ("Story", story), "learn": ("Learn", learn)},
}
WITHOUT_A_VIEW = ("projects", "data", "learn")
LOGO = Path(__file__).parent / "web" / "logo.svg"


def main() -> None:
    let_callbacks_finish()
    st.set_page_config(page_title="Eigenlens", page_icon="🔍", layout="wide")
    st.html(f'<style>@import url("{prefix()}/eigenlens/web/page.css");</style>')
    st.logo(LOGO, size="large")
    pages = {
        key: st.Page(
            module.page, title=title, url_path=module.__name__.rpartition(".")[2], default=key == "projects"
        )
        for group in MENU.values()
        for key, (title, module) in group.items()
    }
    page = st.navigation(
        {name: [pages[key] for key in group] for name, group in MENU.items()}, position="top"
    )
    here = next(key for key, each in pages.items() if each.title == page.title)
    session = current()
    session.begin_run()
    top, alerts, body = st.container(key="top"), st.container(key="alerts"), st.container()
    with top:
        if session.opened:
            history_buttons()
    with alerts:
        _messages(session)
        waiting = session.trial is not None and not _drawn(session.trial)
    destination, session.destination = session.destination, None
    if destination in pages and destination != here:
        st.switch_page(pages[destination])
    if destination:
        st.rerun()
    if not waiting:
        with body:
            _page(session, here, page.run)
    _save_address(session)
    _watch(session)


def _page(session: Session, here: str, run: Callable[[], None]) -> None:
    if not session.opened:
        _drawn(run if here == "learn" and session.visitor.member else projects.page)
        return
    shows_scene = here not in (*WITHOUT_A_VIEW, "story")
    if here not in WITHOUT_A_VIEW and session.view.page != here:
        _turn_to(session, here)
    if here == "data":  # it shows and edits the project's own
        session.update(step=None, step_edited=False)
    with st.container(key="banner"):
        if shows_scene:
            step_banner()
    _drawn(run)
    session.sharing &= shows_scene
    if session.sharing:
        _drawn(share_dialog)


def _turn_to(session: Session, page: str) -> None:
    """An opened step's words belong to its own page."""
    view, step = session.view, session.tab.project.step(session.view.step)
    if step and (view.title, view.caption) == (step.view.title, step.view.caption):
        session.update(title="", caption="")
    session.update(page=page)
    session.set_display(slide=None)


def _messages(session: Session) -> None:
    """They stay until they are dismissed, or until the next change."""
    if not (session.error or session.notice):
        return

    def dismiss(then: Callable[[], None] = lambda: None) -> None:
        session.clear_messages()
        then()

    with st.container(horizontal=True, vertical_alignment="center"):
        if session.error:
            complain(session.error)
        else:
            st.info(escaped(session.notice))
            if session.notice_offer:
                label, action = session.notice_offer
                st.button(label, on_click=dismiss, args=[action])
        st.button("Dismiss", key="dismiss", type="tertiary", on_click=dismiss)


def _drawn(part: Callable[[], None]) -> bool:
    """Draw a part of the page, and return whether it came to its end."""
    try:
        part()
    except Halt:
        return False
    except Exception as error:
        complain(explain(error).message)
    return True


def _save_address(session: Session) -> None:
    try:
        address = session.tab.address() if session.opened else {}
    except OSError as error:
        st.toast(f"This view could not be saved for a refresh. {explain(error).message}")
        return
    if st.query_params.to_dict() != address:
        st.query_params.from_dict(address)


def _watch(session: Session) -> None:
    """Run again when something that the page waits for is ready, or when its link has ended."""
    any_ready = session.requests.end_run()
    url = publish(Feed(None, any_ready), secrets.token_hex()) if any_ready else None
    alive = session.publish(b"") if session.opened and session.tab.link else None
    mount("watcher", "watcher", url=url, alive=alive)
