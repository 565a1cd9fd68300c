"""LSA: documents and terms on one map, the poles of each dimension, and search by meaning."""

import streamlit as st

from eigenlens.errors import InputError
from eigenlens.figures import charts, scene
from eigenlens.methods import lsa
from eigenlens.methods.result import Result
from pages.parts.components import components, table
from pages.parts.questions.selection import show_rows
from pages.parts.state.loaded import Loaded
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import beside, follow_up, method_page
from pages.parts.widgets.panels import picture
from pages.parts.widgets.text import complain, notes

MATCHES = 20


def page() -> None:
    page = method_page("lsa")
    data, result, latest = page.data, page.fitted.result, page.fitted.latest
    text = data.dataset.documents is not None
    with page.strip:
        controls.switch("Terms" if text else "Columns", "terms", text)
    with page.left:
        options = data.session.view.options
        picture(
            data,
            page.fitted,
            scene.overlays(result, page.fitted.panel.axes, data.colours, options) if result else [],
        )
    with page.right:
        shown = controls.tabs(
            "lsa side", ["Dimensions", *["Search"] * text, "Similar terms", "Singular values"]
        )
        if latest:
            try:
                _side(data, latest, shown)
            except InputError as error:
                complain(str(error))
    follow_up(page)
    notes(latest.own_notes if latest else ())


def _side(data: Loaded, result: Result, shown: str) -> None:
    if shown == "Dimensions":
        with beside():
            components(result)
    elif shown == "Singular values":
        chart("values", charts.singular_values(result), 420)
    elif shown == "Search":
        if query := controls.typed("Find documents by meaning", "query"):
            best = lsa.search(result, query).head(MATCHES)
            rows = result.row_ids.get_indexer(best.index)
            show_rows(data, rows, best.to_frame())
            st.button("Select them on the map", on_click=data.select, args=[rows])
    elif term := controls.typed("Find terms used like this one", "term"):
        table(lsa.similar_terms(result, term).head(MATCHES).rename_axis("term").to_frame(), 390)
