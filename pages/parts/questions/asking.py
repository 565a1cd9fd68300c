"""The questions that come after a picture, and the controls in their answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from eigenlens.analysis.clusters import Clusters
from eigenlens.methods.result import Result
from eigenlens.workspace.exports.spreadsheets import BOM, as_csv
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.view import PanelKey, Question
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.tasks.fitting import Job, Source
from pages.parts.inputs.uploads import uploader
from pages.parts.questions.selection import select_button
from pages.parts.state.session import current
from pages.parts.widgets.blocks import Controls, draw
from pages.parts.widgets.buttons import download
from pages.parts.widgets.controls import bound, choice, tabs

QUESTIONS: dict[Question, str] = {
    "rank": "How many?",
    "axes": "What is that axis?",
    "real": "Is it real?",
    "outliers": "Which rows are odd?",
    "new rows": "What about new rows?",
}
FOUND = "Found clusters"
NAMED_AXES = 20


def questions(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = tabs("question", QUESTIONS, label="Ask", required=False)
        if asked and len(scene.fits) > 1:
            choice(
                "Panel",
                {at: f"Of panel {at + 1}: {each.title}" for at, each in enumerate(scene.fits)},
                key="asked panel",
                value=scene.asked.fitted.key,
                apply=lambda at: current().set_display(asked_panel=at),
                label_visibility="collapsed",
                width=280,
            )
    if scene.answer:
        with st.container(border=True):
            draw(scene.answer, _controls(scene.context))


def _controls(context: Context) -> Controls:
    return {
        "use setting": _use_setting,
        "name axes": _name_axes,
        "target": partial(_target, context),
        "colour by reliability": _colour_by_reliability,
        "keep clusters": partial(_keep_clusters, context),
        "select": select_button(context),
        "new rows": partial(_new_rows, context),
        "save new rows": _save_new_rows,
    }


def _use_setting(key: PanelKey, name: str, value: float) -> None:
    st.button("Use it", on_click=current().set_setting, args=[key, name, value])


def _name_axes(result: Result, suggestions: Mapping[str, str]) -> None:
    def rename(index: int, text: str) -> None:
        current().change(changes.name_component(result, index, text.strip()))

    with st.container(horizontal=True):
        for index, key in enumerate(result.axis_keys[:NAMED_AXES]):
            bound(
                st.text_input,
                key,
                key=f"name {key}",
                value=result.names.get(key, ""),
                apply=partial(rename, index),
                placeholder=suggestions[key] or "Name it",
                width=240,
            )
    st.caption("A name that you type follows its component when the rank moves.")


def _target(context: Context, columns: list[str], target: str) -> None:
    def choose(name: str) -> None:
        current().change(changes.set_target(context.stored, target, name), colour=name or None)
        current().set_display(target=name)

    choice(
        "A target to explain",
        {"": "None"} | {name: name for name in columns},
        key="target",
        value=target,
        apply=choose,
        help="It leaves the features, so that the factors cannot just copy it.",
    )


def _colour_by_reliability() -> None:
    st.caption(
        "Point at a row to see its true neighbours ringed in every panel. "
        "Select a group to test it against noise."
    )
    st.button("Colour each point by its reliability", on_click=lambda: current().update(by_reliability=True))


def _keep_clusters(context: Context, found: Clusters) -> None:
    def keep() -> None:
        ids, data = context.prepared.row_ids, current().data
        groups = {
            f"cluster {number + 1}": tuple(ids[found.labels == number]) for number in range(found.count)
        }
        others = [
            label
            for label in data.own_labels
            if {group.name: group.rows for group in data.groups if group.label == label} != groups
        ]
        label = changes.free_label(FOUND, context.stored, others)
        change = changes.keep_groups(f"Keep {found.count} clusters as a label", label, groups)
        current().change(change, colour=label, by_reliability=False)

    st.button("Keep them as a label", on_click=keep)


def _new_rows(context: Context) -> None:
    session = current()
    if not session.visitor.member:
        st.caption("Uploading new rows needs the server's access key.")
        return

    def received(upload: str) -> None:
        reading = replace(context.data.source.reading, answer_order=context.stored.answer_scales)
        shape = context.stored.image_shape or reading.image_shape
        session.change(changes.place_rows(Source(upload, replace(reading, sheet=None, image_shape=shape))))

    st.caption(
        "Upload a file with the same columns. Its rows are placed on this model, which does not change."
    )
    uploader("Upload new rows", received, accept_multiple_files=True)
    if session.data.new_rows:
        st.button(
            "Remove the new rows", on_click=session.change, args=[changes.place_rows(None)], size="small"
        )


def _save_new_rows(table: pd.DataFrame, job: Job) -> None:
    download("New rows as CSV", lambda: BOM + as_csv(table), f"{job.method}-new-rows.csv")
