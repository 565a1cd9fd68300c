"""Factor analysis: loadings, whether the data suit it, and how well the model fits."""

import pandas as pd
import streamlit as st

from eigenlens.figures import markup
from eigenlens.methods.fa import SALIENT
from eigenlens.methods.result import Result
from pages.parts.components import components, table
from pages.parts.widgets.layout import beside, follow_up, method_page
from pages.parts.widgets.panels import picture
from pages.parts.widgets.text import notes, say

LISTED_COLUMNS = 300
USABLE_KMO, GOOD_KMO = 0.6, 0.8


def page() -> None:
    page = method_page("fa")
    data, result = page.data, page.fitted.latest
    with page.left:
        picture(data, page.fitted)
    fit = result.tables["fit"]["value"].dropna() if result else pd.Series()
    if result:
        with page.right:
            _suitability(fit)
        with page.right, beside():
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
        _checks(fit)
        _factors(result)


def _suitability(found: pd.Series) -> None:
    if found.empty:
        return
    kmo = found["KMO"]
    if found["Bartlett p"] > 0.05:
        say("These data do not suit factoring: by Bartlett's test, the columns may be unrelated.", "answer")
    else:
        verdict = "well" if kmo >= GOOD_KMO else "well enough" if kmo >= USABLE_KMO else "poorly"
        say(f"These data suit factoring {verdict} (KMO {kmo:.2f}).", "answer")


def _checks(found: pd.Series) -> None:
    if found.empty:
        return
    with st.container(horizontal=True):
        st.metric(
            "KMO",
            f"{found['KMO']:.2f}",
            help=f"What the columns have in common. Above {USABLE_KMO} is usable, above {GOOD_KMO} good.",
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
