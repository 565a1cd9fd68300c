"""What every run does around its page."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from eigenlens.workspace.running.failures import explain
from pages import compare, data, fa, ica, keyfeatures, kpca, learn, lsa, nmf, pca, sne, story, svd, umap, vq
from pages.parts.inputs.opening import try_candidate, welcome
from pages.parts.share import share_dialog
from pages.parts.state.session import Halt, Wishes, current
from pages.parts.widgets.text import complain
from pages.server.access import prefix

MENU = {
    "": {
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
LOGO = Path(__file__).parent / "web" / "logo.svg"


def main() -> None:
    st.set_page_config(page_title="Eigenlens", page_icon="🔍", layout="wide")
    st.html(f'<style>@import url("{prefix()}/eigenlens/web/page.css");</style>')
    st.logo(LOGO, size="large")
    pages = {
        key: st.Page(
            module.page, title=title, url_path=module.__name__.rpartition(".")[2], default=key == "data"
        )
        for group in MENU.values()
        for key, (title, module) in group.items()
    }
    page = st.navigation(
        {name: [pages[key] for key in group] for name, group in MENU.items()}, position="top"
    )
    here = next(key for key, each in pages.items() if each.title == page.title)
    session = current()
    session.wishes = Wishes()
    session.check_view()
    alerts, body = st.empty(), st.container()
    waiting = False
    if session.message or session.candidate:
        with alerts.container():
            if session.message:
                complain(session.message)
                session.message = None
            waiting = not _shown(try_candidate)
    destination, session.destination = session.destination, None
    if destination in pages and destination != here:
        st.switch_page(pages[destination])
    if session.current and here not in ("data", "learn") and session.view.page != here:
        session.update(page=here)
    if not waiting:
        with body:
            _shown(page.run if session.current or (here == "learn" and session.member) else welcome)
        if session.sharing and session.current:
            share_dialog(session)
    session.finish()


def _shown(part: Callable[[], None]) -> bool:
    """Draw a part of the page, and return whether it came to its end."""
    try:
        part()
    except Halt:
        return False
    except Exception as error:
        complain(explain(error).message)
    return True
