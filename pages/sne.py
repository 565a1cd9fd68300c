"""SNE: the map as it forms, and what one point's neighbourhood is made of."""

import pandas as pd
import streamlit as st

from eigenlens.figures import charts, scene
from eigenlens.methods.result import Result
from pages.parts.bridge import chart
from pages.parts.layout import method_page
from pages.parts.loaded import Loaded
from pages.parts.panels import picture
from pages.parts.selection import selection, show_rows
from pages.parts.text import notes, say


def page() -> None:
    page = method_page("tsne")
    data, result, row = page.data, page.fitted.result, page.data.focus
    with page.left:
        overlays = (
            [scene.spokes(result.scores, row, result.details["neighbours"][row])]
            if result and row is not None
            else []
        )
        picture(data, page.fitted, overlays)
    with page.right:
        if result and row is not None:
            _neighbours(data, result, row)
        elif latest := page.fitted.latest:
            st.subheader(f"KL divergence: {latest.objective:.3f}")
            st.caption(
                "How far the map's neighbourhoods are from the data's. "
                "It compares only runs of one perplexity. "
                "The first 150 steps exaggerate attraction to gather the clusters."
            )
            chart("divergence", charts.history(latest), 300)
            st.caption("Click a point to see its true neighbours.")
            notes(latest.own_notes)
    selection(data, neighbours=False)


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
