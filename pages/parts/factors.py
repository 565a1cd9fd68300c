"""The page of a factorisation: picture, components, weights, and one row beside its reconstruction."""

from collections.abc import Callable

import streamlit as st

from eigenlens.figures import charts
from eigenlens.methods.result import Result
from pages.parts.components import components, row_beside_model
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import beside, follow_up, method_page
from pages.parts.widgets.panels import picture
from pages.parts.widgets.text import notes


def factor_page(key: str, introduce: Callable[[Result], None], beside_row: Callable[[Result], None]) -> None:
    """`introduce` writes above the components, and `beside_row` next to the reconstruction."""
    page = method_page(key)
    data, result = page.data, page.fitted.latest
    with page.left:
        picture(data, page.fitted)
    if result:
        with page.right:
            introduce(result)
            with beside():
                components(result)
    follow_up(page)
    if not result:
        return
    notes(result.own_notes)
    st.subheader("Weights")
    chart("weights", charts.weights(result, data.colours), min(150 + 24 * result.rank, 700))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader("One row and its reconstruction")
        row_beside_model(data, result)
    with right:
        beside_row(result)
