"""UMAP: the map, and how far to trust it."""

import streamlit as st

from pages.parts.maps import neighbour_map
from pages.parts.verdict import verdict
from pages.parts.widgets.layout import follow_up, method_page


def page() -> None:
    page = method_page("umap")
    neighbour_map(page)
    with page.right:
        st.caption(
            "UMAP draws tighter clusters and wider gaps than t-SNE from the same neighbours. "
            "That is its style, not evidence that the groups are further apart."
        )
        verdict(page)
    follow_up(page)
