"""Compare's Components view: each factorisation as basis × code = reconstruction (Lee and Seung 1999)."""

from dataclasses import replace

import numpy as np
import streamlit as st

from eigenlens.errors import InputError
from eigenlens.figures import charts, equations
from eigenlens.methods import METHODS
from eigenlens.methods.result import Result
from eigenlens.workspace.projects.view import MOST_SHARED_RANK, Panel
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.studies import ErrorByRank
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.text import complain, say

LADDER = (1, 2, 3, 5, 8, 12, 18, 25, 35, 49)
CURVE_SECONDS = 40
FACTORISATIONS = {key: method.title for key, method in METHODS.items() if method.factorises}


def decompositions(data: Loaded) -> None:
    session = data.session
    keys, rank = session.view.factorisations(data.shape, bool(data.prepared.image_shape))
    most = min(data.shape.rows, data.shape.columns, MOST_SHARED_RANK)
    row = int(np.argmax(data.selected))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        controls.bound(
            st.slider,
            "Rank",
            1,
            most,
            key="shared rank",
            value=rank,
            apply=lambda rank: session.set_option("shared rank", rank),
        )
        controls.choice(
            "Methods",
            FACTORISATIONS,
            widget=st.segmented_control,
            selection_mode="multi",
            key="factorisations",
            value=keys,
            apply=lambda keys: session.set_option("factorisations", " ".join(keys)),
        )
        st.button(
            "Another row", on_click=lambda: data.select([np.random.default_rng().integers(data.shape.rows)])
        )
    relative = (
        "" if data.dataset.kind in ("images", "text") else " Rows are shown as differences from the average."
    )
    say(
        f"Row {data.prepared.row_ids[row]}, as each method builds it. Negative values are red.{relative}",
        "quiet",
    )

    jobs = []
    for key in keys:
        try:
            jobs.append(session.view.job(Panel(key), data.shape, rank=rank))
        except InputError as error:
            complain(str(error))
    session.request(jobs)
    across = min(len(jobs), 3) if data.prepared.image_shape else 1
    places = [place for _ in range(0, len(jobs), max(across, 1)) for place in st.columns(across)]
    results = []
    for job, place in zip(jobs, places, strict=False):
        with place:
            if ask(job, f"Fitting {METHODS[job.method].title}") and (result := data.result(job)):
                st.html(equations.equation(result, row))
                results.append(result)
    if results:
        _error_by_rank(data, jobs, results, rank)


def _error_by_rank(data: Loaded, jobs: list[Job], results: list[Result], rank: int) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with right:
        st.subheader("Sparsity")
        st.html(equations.sparsities(results))
    with left:
        st.subheader("Error against rank")
        curves = {}
        for job in jobs:
            method = METHODS[job.method]
            most = min(method.settings["rank"].highest(data.shape), data.shape.columns)
            ladder = [replace(job, params=job.params | {"rank": step}) for step in LADDER if step <= most]
            affordable = np.cumsum([each.cost(data.shape) for each in ladder]) <= CURVE_SECONDS
            ranks = LADDER[: max(int(affordable.sum()), 1)]
            if found := data.session.need(ErrorByRank(ladder[0], ranks)):
                curves[method.title] = found["ranks"], found["errors"]
        chart("errors", charts.curves(curves, "Share of variance missed", rank))
        if len(curves) < len(jobs):
            st.caption("More curves follow as their fits finish.")
