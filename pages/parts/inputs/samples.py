"""Each sample's distribution and the samples' correlations, with a way to exclude those that failed."""

import streamlit as st

from eigenlens.figures import samples
from eigenlens.figures.blocks import Chart, Text
from eigenlens.workspace.projects import changes
from eigenlens.workspace.tasks.preparing import CheckSamples
from pages.parts.state.session import current
from pages.parts.widgets.blocks import ask, draw


def sample_check() -> None:
    session = current()
    check = ask(CheckSamples(session.data.prepare), "Comparing the samples")
    if check is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        draw([Text(check.sentence, "warning" if check.failed else "")])
        if check.failed:
            st.button(
                "Exclude it" if len(check.failed) == 1 else f"Exclude these {len(check.failed):,}",
                size="small",
                on_click=session.change,
                args=[changes.exclude(check.failed)],
            )
    draw(
        [
            Chart("sample distributions", samples.distributions(check), 320),
            Text(check.detail),
            Chart("sample correlations", samples.correlations(check), 560),
            Text("Each pair's correlation, over those values. A failed sample is a faint cross."),
        ]
    )
