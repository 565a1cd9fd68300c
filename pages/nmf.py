"""NMF: the parts, how much of each every row uses, and how well they rebuild it."""

import streamlit as st

from eigenlens.figures import charts
from eigenlens.methods.result import Result
from pages.parts.factors import factor_page
from pages.parts.widgets.bridge import chart


def page() -> None:
    factor_page("nmf", _compression, _loss)


def _loss(result: Result) -> None:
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
