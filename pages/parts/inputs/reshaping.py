"""The choices of reading that take more than a menu: the pivot of a long table, and the order of answers."""

from collections.abc import Callable
from typing import get_args

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.reading import Pivot, Reading, Repeats
from pages.parts.widgets.controls import bound

Reread = Callable[..., None]
"""Takes a name for the change, and the choices as keywords."""

NO_PIVOT = {"pivot_rows": (), "pivot_columns": (), "pivot_values": None, "pivot_repeats": "mean"}
MOST_COLUMNS = 100
"""A wider table is not offered a pivot."""


def answer_order(reading: Reading, dataset: Dataset | None, reread: Reread, key: str) -> None:
    if dataset and (dataset.pivot or dataset.measures not in (None, "ratings")):
        return

    def apply(text: str) -> None:
        lines = filter(str.strip, text.splitlines())
        scales = tuple(tuple(step.strip() for step in line.split("<")) for line in lines)
        reread("Change the order of answers", answer_order=scales)

    scales = (dataset and dataset.answer_scales) or reading.answer_order
    bound(
        st.text_area,
        "Order of answers",
        key=f"answers {key}",
        value="\n".join(" < ".join(scale) for scale in scales),
        apply=apply,
        height="content",
        placeholder="low < middle < high",
        help="Columns that hold only these answers become 1, 2, 3… Write each scale on a line of its own.",
    )


def pivot_options(reading: Reading, dataset: Dataset | None, reread: Reread, key: str) -> None:
    if dataset is None:
        if reading.pivot:
            st.button("Do not pivot", on_click=lambda: reread("Do not pivot", pivot=False, **NO_PIVOT))
        return
    if dataset.pivot is None and (dataset.turned or len(dataset.feature_names) > MOST_COLUMNS):
        return
    columns = (*filter(None, [dataset.id_name]), *dataset.annotations, *dataset.feature_names)
    pivot = dataset.pivot or Pivot((), (), columns[-1], columns)
    form = f"pivot {key} {hash((pivot, reading.pivot_repeats))}"  # so that it follows Undo

    def submitted() -> None:
        rows, columns, values, repeats = (st.session_state[f"{form} {name}"] for name in NO_PIVOT)
        chosen = zip(NO_PIVOT, (tuple(rows), tuple(columns), values, repeats), strict=True)
        reread("Pivot", pivot=True, transpose=None, **dict(chosen))

    choices, ways = list(pivot.choices), get_args(Repeats)
    with st.expander("A long table", expanded=bool(dataset.pivot)), st.form(form, border=False):
        st.multiselect(
            "A row for each", choices, pivot.rows, key=f"{form} pivot_rows", placeholder="Automatic"
        )
        st.multiselect(
            "A column for each", choices, pivot.columns, key=f"{form} pivot_columns", placeholder="Automatic"
        )
        st.selectbox("Values", choices, choices.index(pivot.values), key=f"{form} pivot_values")
        st.selectbox(
            "Combine repeats by", ways, ways.index(reading.pivot_repeats), key=f"{form} pivot_repeats"
        )
        with st.container(horizontal=True):
            st.form_submit_button("Pivot", on_click=submitted)
            if dataset.pivot:
                st.form_submit_button(
                    "Do not pivot", on_click=lambda: reread("Do not pivot", pivot=False, **NO_PIVOT)
                )
