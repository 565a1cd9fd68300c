"""What every run does around its page."""

import logging
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages import compare, data, nmf, pca, sne
from pages.parts.opening import try_candidate, welcome
from pages.parts.session import Halt, Wishes, current
from pages.parts.text import complain

LOGO = Path(__file__).parent / "web" / "logo.svg"


def main() -> None:
    st.set_page_config(page_title="Eigenlens", page_icon="🔍", layout="wide")
    st.html('<style>@import url("eigenlens/web/page.css");</style>')
    st.logo(LOGO, size="large")
    pages = {
        "data": st.Page(data.page, title="Data", default=True),
        "compare": st.Page(compare.page, title="Compare", url_path="compare"),
        "pca": st.Page(pca.page, title="PCA", url_path="pca"),
        "nmf": st.Page(nmf.page, title="NMF", url_path="nmf"),
        "sne": st.Page(sne.page, title="SNE", url_path="sne"),
    }
    page = st.navigation(list(pages.values()), position="top")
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
                    st.switch_page(pages["compare"])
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
