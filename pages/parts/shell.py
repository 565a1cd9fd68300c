"""What every run does around its page."""

import logging
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages import compare, data, fa, ica, keyfeatures, kpca, lsa, nmf, pca, sne, svd, umap, vq
from pages.parts.opening import try_candidate, welcome
from pages.parts.server import workspace
from pages.parts.session import Halt, Wishes, current
from pages.parts.text import complain

FRONT = {
    "data": ("Data", data),
    "compare": ("Compare", compare),
    "pca": ("PCA", pca),
    "nmf": ("NMF", nmf),
    "sne": ("SNE", sne),
}
MORE = {
    "svd": ("SVD", svd),
    "lsa": ("LSA", lsa),
    "vq": ("Vector quantisation", vq),
    "ica": ("ICA", ica),
    "fa": ("Factor analysis", fa),
    "kpca": ("Kernel PCA", kpca),
    "umap": ("UMAP", umap),
    "keyfeatures": ("Key features", keyfeatures),
}
LOGO = Path(__file__).parent / "web" / "logo.svg"


def main() -> None:
    st.set_page_config(page_title="Eigenlens", page_icon="🔍", layout="wide")
    st.html('<style>@import url("eigenlens/web/page.css");</style>')
    st.logo(LOGO, size="large")
    pages = {
        path: st.Page(module.page, title=title, url_path=path, default=path == "data")
        for path, (title, module) in (FRONT | MORE).items()
    }
    menu = {"": [pages[path] for path in FRONT], "More methods": [pages[path] for path in MORE]}
    page = st.navigation(menu, position="top")
    session = current()
    session.wishes = Wishes()
    alerts, body = st.empty(), st.container()
    try:
        if session.message or session.candidate:
            with alerts.container():
                if session.message:
                    complain(session.message)
                    session.message = None
                if try_candidate():
                    dataset = workspace().get(session.view.source)
                    st.switch_page(pages["svd" if dataset and dataset.photo_shape else "compare"])
        with body:
            _show(page.run if session.current else welcome)
    except Halt:
        pass
    session.finish()


def _show(page: Callable[[], None]) -> None:
    try:
        page()
    except Halt:
        raise
    except Exception:
        logging.getLogger("eigenlens").exception("A page failed.")
        st.error(
            "This page met an unexpected error. Your data and settings are safe; "
            "the server's log has the details."
        )
