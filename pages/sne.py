"""SNE: the map as it forms, and what one point's neighbourhood is made of."""

import streamlit as st

from eigenlens.methods import METHODS
from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.state.session import current
from pages.parts.widgets.controls import choice


def page() -> None:
    method_page(current_scene(), switches=_family)


def _family() -> None:
    session = current()
    choice(
        "Method",
        {key: METHODS[key].title for key in ("tsne", "sne")},
        widget=st.segmented_control,
        key="family",
        value=session.view.panel("tsne").method,
        apply=lambda key: session.set_panel("tsne", method=key, zoom=None),
        required=True,
        label_visibility="collapsed",
    )
