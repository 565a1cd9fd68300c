"""The questions that come after a picture. Each is answered only when it is asked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from eigenlens.figures import answers
from eigenlens.figures.rows import beside_rebuilt
from eigenlens.methods.result import Result
from eigenlens.workspace.exports.sheets import as_csv
from eigenlens.workspace.selection import pack
from eigenlens.workspace.tasks.fitting import Job, Source
from eigenlens.workspace.tasks.questions import Clusters, OddRows
from eigenlens.workspace.tasks.studies import Assess
from pages.parts.components import table
from pages.parts.inputs.opening import uploader
from pages.parts.questions.axes import what_is_that_axis
from pages.parts.questions.how_many import how_many
from pages.parts.questions.selection import show_rows, show_table
from pages.parts.share import BOM, download
from pages.parts.state.loaded import RELIABILITY, Loaded, ask
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.panels import Fitted, placing
from pages.parts.widgets.text import say

QUESTIONS = ["How many?", "What is that axis?", "Is it real?", "Which rows are odd?", "What about new rows?"]
FOUND = "Found clusters"
CLEARLY_ODD, ODDEST = 3, 6


def questions(data: Loaded, panels: Sequence[Fitted]) -> None:
    session, options = data.session, data.session.view.options
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = controls.bound(
            st.segmented_control,
            "Ask",
            QUESTIONS,
            key="question",
            value=options.get("question") if options.get("question") in QUESTIONS else None,
            apply=lambda title: session.set_option("question", title or ""),
            label_visibility="collapsed",
        )
        position = min(int(options.get("asked panel", 0)), len(panels) - 1)
        if asked and len(panels) > 1:
            titles = {
                at: f"Of panel {at + 1}: {each.latest.title if each.latest else 'waiting'}"
                for at, each in enumerate(panels)
            }
            controls.choice(
                "Panel",
                titles,
                key="asked panel",
                value=position,
                apply=lambda at: session.set_option("asked panel", at),
                label_visibility="collapsed",
                width=280,
            )
    fitted = panels[position]
    job, result = fitted.job, fitted.result
    if not (asked and job and result):
        return
    with st.container(border=True):
        match QUESTIONS.index(asked):
            case 0:
                how_many(data, fitted)
            case 1:
                what_is_that_axis(data, job, result)
            case 2:
                _is_it_real(data, fitted, job)
            case 3:
                _odd_rows(data.of(result), job, result)
            case 4:
                _new_rows(data, fitted, result)


def _is_it_real(data: Loaded, fitted: Fitted, job: Job) -> None:
    session = data.session
    left, right = st.columns([2, 3], gap="medium")
    quality = session.need(Assess(job, fitted.panel.axes), 0.2)
    with left:
        if quality and np.isfinite(quality.neighbours_kept):
            say(
                f"This picture keeps {quality.neighbours_kept:.0%} of each row's nearest neighbours, "
                f"and its distances correlate {quality.distance_correlation:.2f} with the true ones.",
                "answer",
            )
        st.caption(
            "Point at a row to see its true neighbours ringed in every panel. "
            "Select a group to test it against noise."
        )
        st.button("Colour each point by its reliability", on_click=lambda: session.update(colour=RELIABILITY))
        if found := ask(Clusters(session.view.data), "Looking for clusters"):
            count = found["labels"].max() + 1
            say(
                f"The data fall into about {count} clusters."
                if count
                else "The data show no more clusters than structureless data would.",
                "answer",
            )
            if count:
                st.button("Keep them as a label", on_click=_keep_clusters, args=[data, found["labels"]])
    if quality and len(quality.pairs):
        with right:
            chart("shepard", answers.shepard(quality.pairs), 320)


def _keep_clusters(data: Loaded, labels: np.ndarray) -> None:
    whole = np.full(len(data.dataset.row_ids), -1)
    whole[data.prepared.rows] = labels
    groups = {f"cluster {number + 1}": pack(whole == number) for number in range(labels.max() + 1)}
    data.session.update(labels=data.session.view.labels | {FOUND: groups}, colour=FOUND)


def _odd_rows(data: Loaded, job: Job, result: Result) -> None:
    if found := ask(OddRows(job), "Measuring every row"):
        odd = found["table"]
        first, times = odd.iloc[0], odd["times the usual"]
        rows, clear = odd["position"].to_numpy(), int((times >= CLEARLY_ODD).sum())
        unnamed = data.prepared.image_shape or data.dataset.has_named_vectors
        cause = "" if unnamed else f": {first['because of']}"
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"{odd.index[0]} is the oddest, at {times.iloc[0]:.1f} times the usual distance{cause}.",
                "answer",
            )
            chosen = rows[: clear or ODDEST]
            which = f"past {CLEARLY_ODD} times" if clear else "oddest"
            st.button(f"Select the {len(chosen)} {which}", on_click=data.select, args=[chosen])
        if result.prepared.image_shape and result.components is not None:
            st.html(beside_rebuilt(result, rows))
            st.caption(f"Each beside its reconstruction at rank {result.rank}.")
            show_table(data, rows, odd.drop(columns="position"))
        else:
            show_rows(data, rows, odd.drop(columns="position"))


def _new_rows(data: Loaded, fitted: Fitted, result: Result) -> None:
    session = data.session
    if not session.member:
        st.caption("Uploading new rows needs the server's access key.")
        return

    def received(upload: str) -> None:
        reading = replace(session.view.source.reading, sheet=None)
        shape = data.dataset.image_shape or reading.image_shape
        session.new_rows = Source(upload, replace(reading, image_shape=shape))

    st.caption(
        "Upload a file with the same columns. Its rows are placed on this model, "
        "which does not change, and drawn as crosses."
    )
    uploader("Upload new rows", received, accept_multiple_files=True)
    task = placing(data, fitted)
    if task and (found := ask(task, "Placing the new rows")):
        placed = found["table"].rename_axis("row")
        with st.container(horizontal=True, vertical_alignment="center"):
            far = placed["fits badly"].sum()
            say(
                f"{far:,} of the {len(placed):,} new rows, in red, lie further out than the fitted rows do."
                if far
                else "No new row lies further out than the fitted rows do.",
                "answer",
            )
            download("CSV", lambda: BOM + as_csv(placed), f"{result.method.key}-new-rows.csv")
            st.button("Remove them", on_click=lambda: setattr(session, "new_rows", None))
        table(placed.sort_values("fits badly", ascending=False, kind="stable"), 300)
