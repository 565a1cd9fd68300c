"""Vector quantisation: a few prototypes, and which rows each one stands in for."""

import pandas as pd
import streamlit as st

from eigenlens.methods.result import Result
from pages.parts.components import table
from pages.parts.factors import factor_page


def page() -> None:
    factor_page("vq", _introduce, _sizes)


def _introduce(result: Result) -> None:
    st.caption(
        "Each prototype is the average of its rows; bars show how it differs from the overall average. "
        "k-means finds groups even where there are none."
    )


def _sizes(result: Result) -> None:
    st.subheader("Sizes")
    table(pd.DataFrame({"rows": result.scores.sum(axis=0)}, result.axis_names), digits="%d")
