"""How many? Advice on a rank, and a sweep over perplexity."""

from dataclasses import replace

import numpy as np
import streamlit as st

from eigenlens.figures import answers
from eigenlens.methods import METHODS
from eigenlens.methods.neighbour_maps import PERPLEXITY
from eigenlens.workspace.tasks.questions import Advise
from eigenlens.workspace.tasks.studies import Assess
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.panels import Fitted
from pages.parts.widgets.text import say

SWEEP = (5, 15, 30, 60, 100)


def how_many(data: Loaded, fitted: Fitted) -> None:
    method, session = METHODS[fitted.panel.method], data.session
    if "perplexity" in method.settings:
        _sweep(data, fitted)
    elif not method.advice:
        st.caption("This method has no rank to advise on.")
    elif advice := ask(Advise(session.view.data, method.advice), "Weighing the ranks"):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(advice.sentence, "answer")
            if advice.rank:
                st.button("Use it", on_click=_set, args=[data, fitted, "rank", advice.rank])
        charts = answers.criteria(advice.evidence, advice.rank)
        for number, (column, figure) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
            with column:
                chart(f"criterion {number}", figure, 280)


def _set(data: Loaded, fitted: Fitted, name: str, value: float) -> None:
    data.session.set_panel(fitted.slot, params=fitted.panel.params | {name: value})


def _sweep(data: Loaded, fitted: Fitted) -> None:
    assert fitted.job and PERPLEXITY.stops
    values = sorted(
        {float(PERPLEXITY.nearest(value, data.shape)) for value in (*SWEEP, PERPLEXITY.stops(data.shape)[0])}
    )[-len(SWEEP) :]
    heading, scores = st.container(horizontal=True, vertical_alignment="center"), {}
    for column, value in zip(st.columns(len(values)), values, strict=True):
        job = replace(fitted.job, params=fitted.job.params | {"perplexity": value})
        with column:
            if (
                ask(job, f"Perplexity {value:g}", 0)
                and (quality := data.session.need(Assess(job)))
                and (result := data.result(job))
            ):
                chart(
                    f"sweep {value}",
                    answers.small_map(result.picture(), data.of(result).colours, f"Perplexity {value:g}"),
                    230,
                )
                st.caption(
                    f"Neighbours kept {quality.neighbours_kept:.2f}, "
                    f"distance correlation {quality.distance_correlation:.2f}"
                )
                scores[value] = quality.neighbours_kept, quality.distance_correlation
    if len(scores) == len(values):
        table = np.nan_to_num(list(scores.values()))
        best = values[int(np.argmax((table / np.maximum(table.max(axis=0), 1e-9)) @ (2, 1)))]
        with heading:
            say(
                f"Perplexity {best:g} does best, counting neighbours kept twice as much as distances. "
                f"Trust what all these maps share.",
                "answer",
            )
            st.button("Use it", on_click=_set, args=[data, fitted, "perplexity", best])
