"""Factor analysis: loadings, whether the data suit it, and how well the model fits."""

import streamlit as st

from eigenlens.figures import markup
from eigenlens.methods.fa import SALIENT
from eigenlens.methods.result import Result
from pages.parts.components import components, table
from pages.parts.layout import follow_up, method_page
from pages.parts.panels import picture
from pages.parts.text import notes

LISTED_COLUMNS = 300


def page() -> None:
    page = method_page("fa")
    data, result = page.data, page.fitted.latest
    with page.left:
        picture(data, page.fitted)
    if result:
        with page.right, st.container(height=560, border=False):
            if data.dataset.kind == "table" and data.shape.columns <= LISTED_COLUMNS:
                st.html(
                    markup.loadings(
                        result.tables["loadings"], result.tables["communalities"]["communality"], SALIENT
                    )
                )
            else:
                components(result)
    follow_up(page)
    if result:
        notes(result.own_notes)
        _checks(result)
        _factors(result)


def _checks(result: Result) -> None:
    found = result.tables["fit"]["value"].dropna()
    if found.empty:
        return
    with st.container(horizontal=True):
        st.metric(
            "KMO",
            f"{found['KMO']:.2f}",
            help="Whether the columns share enough to factor. Above 0.6 is usable, above 0.8 good.",
        )
        chance = "p < 0.001" if found["Bartlett p"] < 0.001 else f"p = {found['Bartlett p']:.3f}"
        st.metric("Bartlett's test", chance, help="A small p says that the columns are correlated at all.")
        st.metric(
            "RMSR", f"{found['RMSR']:.3f}", help="The typical error in a correlation. Under 0.05 is good."
        )
        if "df" in found:
            st.metric(
                "RMSEA", f"{found['RMSEA']:.3f}", help="Misfit per degree of freedom. Under 0.06 is good."
            )
            st.metric("TLI", f"{found['TLI']:.3f}", help="Gain over no factors at all. Above 0.9 is good.")
            st.metric(
                f"χ², {found['df']:,.0f} df",
                f"{found['chi²']:,.0f}",
                help="With many rows it rejects any model.",
            )
            st.metric(
                "BIC", f"{found['BIC']:,.0f}", help="Compare across numbers of factors: lower is better."
            )


def _factors(result: Result) -> None:
    titled = {
        "factor_correlations": "**The factors' correlations**, in the model.",
        "score_correlations": "**The scores' correlations.** Scores are estimates, so these differ.",
        "reliability": (
            f"**Reliability** of the items that load mainly, and at least {SALIENT}, on each factor."
        ),
        "communalities": "**Communalities**: the share of each column that the factors explain.",
    }
    for place, (name, title) in zip([*st.columns(2), *st.columns(2)], titled.items(), strict=True):
        with place:
            st.caption(title)
            table(result.tables[name], 300, "%.3g")
