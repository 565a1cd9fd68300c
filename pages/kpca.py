"""Kernel PCA: the lifted rows, and the rows at the ends of each axis."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.questions.selection import show_rows
from pages.parts.verdict import verdict
from pages.parts.widgets import controls
from pages.parts.widgets.layout import follow_up, method_page
from pages.parts.widgets.panels import picture

ENDS = 8


def page() -> None:
    page = method_page("kpca")
    data, result = page.data, page.fitted.latest
    with page.left:
        picture(data, page.fitted)
    with page.right:
        st.caption(
            "The axes are curved in the data's own space, so they have no loadings. "
            "Read them by the rows at their ends."
        )
        verdict(page)
    follow_up(page)
    if result:
        st.subheader("The ends of each axis")
        name = controls.tabs("kpca axis", result.axis_names)
        scores = result.scores[:, result.axis_names.index(name)]
        order = np.argsort(scores, kind="stable")
        for column, rows in zip(st.columns(2), (order[:ENDS], order[::-1][:ENDS]), strict=True):
            with column:
                show_rows(data, rows, pd.DataFrame({name: scores[rows]}))
