"""SNE: the map as it forms, and what one point's neighbourhood is made of."""

import pandas as pd
import streamlit as st

from eigenlens.figures import charts, scene
from eigenlens.methods import METHODS
from eigenlens.methods.result import Result
from pages.parts.maps import neighbour_map
from pages.parts.questions.selection import show_rows
from pages.parts.state.loaded import Loaded
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import follow_up, method_page
from pages.parts.widgets.text import notes, say


def page() -> None:
    page = method_page("tsne")
    session, result = page.data.session, page.fitted.result
    with page.strip:
        controls.choice(
            "Method",
            {key: METHODS[key].title for key in ("tsne", "sne")},
            widget=st.segmented_control,
            key="family",
            value=page.fitted.panel.method,
            apply=lambda key: session.set_panel("tsne", method=key, zoom=None),
            required=True,
            label_visibility="collapsed",
        )
    mapped = page.data.of(result) if result else page.data
    row = mapped.focus
    focused = result and row is not None
    neighbour_map(
        page,
        [scene.spokes(result.picture(), row, result.details["neighbours"][row])]
        if result and row is not None
        else [],
    )
    with page.right:
        if result and row is not None:
            _neighbours(mapped, result, row)
        elif page.fitted.latest:
            _divergence(page.fitted.latest)
    follow_up(page, neighbours=not focused)


def _divergence(result: Result) -> None:
    st.subheader(f"{result.objective_name}: {result.objective:,.3f}")
    st.caption(
        "How far the map's neighbourhoods are from the data's. "
        "It only compares runs of one method and perplexity."
    )
    chart("divergence", charts.history(result), 300)
    st.caption("Click a point to see its true neighbours.")
    notes(result.own_notes)


def _neighbours(data: Loaded, result: Result, row: int) -> None:
    width, entropy = result.details["widths"][row], result.details["entropies"][row]
    probabilities = result.details["probabilities"][row]
    say(f"True neighbours of {result.row_ids[row]}", "name")
    with st.container(horizontal=True):
        st.metric(
            "Width σ", f"{width:.3g}", help="Of this row's Gaussian. It is small where the data are dense."
        )
        st.metric(
            "Entropy",
            f"{entropy:.2f} bits",
            help="The width is set so that 2 to this power is the perplexity.",
        )
        st.metric(
            f"Held by these {len(probabilities)}",
            f"{probabilities.sum():.0%}",
            help="Of all its probability.",
        )
    show_rows(data, result.details["neighbours"][row], pd.DataFrame({"probability": probabilities}))
