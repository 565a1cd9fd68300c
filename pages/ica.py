"""ICA: independent sources, and the patterns that they mix in with."""

import streamlit as st

from eigenlens.methods.result import Result
from pages.parts.components import table
from pages.parts.factors import factor_page


def page() -> None:
    factor_page("ica", _introduce, _sources)


def _introduce(result: Result) -> None:
    st.caption(
        "The pattern that each source adds to a row. Together they span the same space as PCA at this rank."
    )


def _sources(result: Result) -> None:
    st.subheader("Sources")
    st.caption(
        "A source with excess kurtosis near 0 is nearly Gaussian, and ICA cannot pin its direction down."
    )
    table(result.tables["sources"])
