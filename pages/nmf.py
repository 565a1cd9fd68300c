"""NMF: the parts, how much of each every row uses, and how well they rebuild it."""

import streamlit as st

from eigenlens.figures import charts
from eigenlens.methods.result import Result
from pages.parts.bridge import chart
from pages.parts.components import components, row_beside_model
from pages.parts.layout import method_page
from pages.parts.panels import picture
from pages.parts.selection import selection
from pages.parts.text import notes


def page() -> None:
    page = method_page("nmf")
    data, result = page.data, page.fitted.latest
    with page.left:
        picture(data, page.fitted)
    if result:
        with page.right:
            _compression(result)
            with st.container(height=490, border=False):
                components(result)
    with st.container():
        selection(data)
    if not result:
        return
    notes(result.own_notes)
    st.subheader("Weights")
    chart("weights", charts.weights(result, data.colours), min(130 + 24 * result.rank, 700))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader("One row and its reconstruction")
        row_beside_model(data, result)
    with right:
        st.subheader("Loss")
        chart("loss", charts.history(result), 340)


def _compression(result: Result) -> None:
    rows, columns = result.prepared.values.shape
    share = (rows + columns) * result.rank / (rows * columns)
    limit = -(-rows * columns // (rows + columns))
    if share >= 1:
        st.warning(
            f"Rank {result.rank} no longer compresses: "
            f"the factors hold {share:.0%} as many numbers as the data."
        )
    else:
        st.caption(
            f"The factors hold {share:.1%} as many numbers as the data. "
            f"From rank {limit:,} they no longer compress."
        )
