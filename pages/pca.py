"""PCA: scores, variance, and what the components are made of."""

import streamlit as st

from eigenlens.figures import charts, scene
from eigenlens.methods.result import Result
from pages.parts.components import components, row_beside_model, table
from pages.parts.maps import solid
from pages.parts.state.loaded import Loaded
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import CAPTIONED_HEIGHT, MethodPage, beside, follow_up, method_page
from pages.parts.widgets.panels import PAGE_HEIGHT, picture
from pages.parts.widgets.text import notes

TABLES = {
    "Loadings": {
        "loadings": "**Loadings** are the eigenvectors times the square root of their eigenvalue. "
        "On standardised data each is the correlation of a column with a component.",
        "eigenvectors": (
            "**Eigenvectors** have length 1. A row's score is its centred values times these weights."
        ),
    },
    "Contributions": {
        "contributions": (
            "**Columns' contributions**: the percentage of each component that a column supplies."
        ),
        "row_contributions": (
            "**Rows' contributions**: the percentage of each component's variance due to a row."
        ),
    },
    "cos²": {
        "cos2": "**Columns' cos²**: the share of a column's variance that each component shows.",
        "row_cos2": (
            "**Rows' cos²**: the share of a row's squared distance from the mean that each component shows."
        ),
    },
}


def page() -> None:
    page = method_page("pca")
    data, result = page.data, page.fitted.latest
    _scores(page)
    with page.right:
        shown = controls.tabs("pca side", ["Variance", "Components", "Correlation circle"])
        if result and shown == "Variance":
            shares = result.tables["variance"]["share"].to_numpy()
            chart("scree", charts.scree(shares, result.rank), PAGE_HEIGHT)
        elif result and shown == "Components":
            with beside():
                components(result)
        elif result and result.rank < 2:
            st.caption("The circle needs two components. Raise the rank.")
        elif result:
            axes = result.shown_axes(page.fitted.panel.axes) or (0, 1)
            chart("circle", charts.correlation_circle(result, axes[:2]), CAPTIONED_HEIGHT)
            st.caption(
                "Each column's correlation with the two components. "
                "Only those near the circle are shown well."
            )
    follow_up(page)
    if result:
        notes(result.own_notes)
        _details(data, result)


def _scores(page: MethodPage) -> None:
    data, fitted, result = page.data, page.fitted, page.fitted.result
    with page.strip:
        controls.switch("Biplot", "biplot")
        controls.switch("Ellipses", "ellipses", disabled=data.colours.ramp)
        in_3d = controls.switch("3-D", "3d", disabled=bool(result and result.rank < 3))
    with page.left:
        if in_3d and (latest := fitted.latest) and latest.rank >= 3:
            axes = tuple(dict.fromkeys([*(latest.shown_axes(fitted.panel.axes) or ()), 0, 1, 2]))[:3]
            solid(data, latest, axes)
            with st.container(horizontal=True):
                controls.axes(data, "pca", latest.axis_names, axes, prefix="solid")
            return
        options = data.session.view.options
        picture(
            data, fitted, scene.overlays(result, fitted.panel.axes, data.colours, options) if result else []
        )


def _details(data: Loaded, result: Result) -> None:
    shown = controls.tabs("pca tab", [*TABLES, "Distances", "Reconstruction", "Eigenvalues"])
    if shown in TABLES:
        for column, (name, meaning) in zip(st.columns(2), TABLES[shown].items(), strict=True):
            with column:
                st.caption(meaning)
                table(result.tables[name])
    elif shown == "Distances":
        st.caption(
            f"**From the subspace**: what {result.rank} components miss of a row. "
            "**Within it**: how extreme its scores are, in standard deviations."
        )
        left, right = st.columns([3, 2])
        with left:
            chart("distances", charts.distances(result, data.colours), 360)
        with right:
            table(result.tables["distances"].sort_values("from subspace", ascending=False))
    elif shown == "Reconstruction":
        row_beside_model(data, result)
    else:
        table(result.tables["variance"], digits="%.4g")
