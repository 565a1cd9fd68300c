"""The quality measures of the one picture on a method's page."""

import streamlit as st

from eigenlens.analysis.comparison import quality_table
from eigenlens.figures import markup
from eigenlens.workspace.tasks.studies import Assess
from pages.parts.widgets.layout import MethodPage
from pages.parts.widgets.text import notes


def verdict(page: MethodPage) -> None:
    job, result = page.fitted.job, page.fitted.result
    if job and result:
        notes(result.own_notes)
        if quality := page.data.session.need(Assess(job, page.fitted.panel.axes), 0.1):
            st.subheader("How far to trust it")
            st.html(markup.measures(quality_table([(result, quality)], page.data.label).iloc[0]))
