"""Data: what was read, what each column is for, and how it is prepared."""

import numpy as np
import pandas as pd
import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.figures import charts, markup
from eigenlens.figures.rows import mean_row, pixel_range, rows_table, thumbnail
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.tasks.fitting import Describe
from pages.parts.components import table
from pages.parts.inputs.columns import column_table
from pages.parts.inputs.opening import invitation, join_annotations, uploader
from pages.parts.inputs.preparing import preparation_options
from pages.parts.inputs.reading import reading_options, transpose_switch
from pages.parts.state.loaded import ask, require
from pages.parts.state.session import current
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.controls import tabs
from pages.parts.widgets.text import notes, say

GALLERY_TILES = 47


def page() -> None:
    session = current()
    view = session.view
    if session.member:
        with st.expander("Open other data", icon=":material/upload:"):
            invitation()
    # A link gives one data set, not the other sheets of its file.
    own = not view.source.link
    dataset = require(view.source, "Reading the data")
    main, side = st.columns([3, 1], gap="medium")
    with side:
        preparation_options(dataset)
        if own:
            _reading(view, dataset)
        if session.earlier:
            st.button("Undo", icon=":material/undo:", on_click=session.undo)
    with main:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(dataset.name, "name", fit=True)
            say("{:,} samples x {:,} features".format(*dataset.values.shape), fit=True)
            if own and dataset.kind in ("table", "vectors"):
                transpose_switch(view, "current")
        prepared = ask(view.data, "Preparing the data", 0.3)
        notes(dataset.notes + (prepared.notes if prepared else ()))
        shown = tabs(
            "data tab",
            ["Preview", "Vocabulary"]
            if dataset.kind == "text"
            else ["Preview", "Columns", "Correlation", "Covariance"],
        )
        session.wishes.ahead.append(Describe(view.source))
        if shown == "Preview":
            _preview(dataset)
        elif shown == "Vocabulary" and prepared:
            counts = {
                "documents": (prepared.values > 0).sum(axis=0),
                "total weight": prepared.values.sum(axis=0),
            }
            terms = pd.DataFrame(counts, prepared.feature_names.rename("term"))
            table(terms.sort_values("documents", ascending=False, kind="stable"), 440, "%.5g")
        elif summary := ask(Describe(view.source), "Describing the columns", 0.3):
            if shown == "Columns":
                column_table(dataset, summary)
                return
            pairs = summary.correlation if shown == "Correlation" else summary.covariance
            chart("pairs", charts.pairs(pairs), 540)
            part = (
                f"The {len(pairs)} most variable features"
                if len(pairs) < len(dataset.feature_names)
                else "All features"
            )
            st.caption(f"{part}, in their own units, each pair over the rows that have both.")


def _reading(view: View, dataset: Dataset) -> None:
    with st.expander("How the file is read"):
        reading_options(view, dataset, "current")
    with st.expander("Labels from a second table"):
        st.caption("Its rows are matched to these by id.")
        uploader("Upload labels", join_annotations)
        if view.source.annotations:
            st.button("Remove them", on_click=join_annotations, args=[None])


def _preview(dataset: Dataset) -> None:
    count = len(dataset.row_ids)
    if dataset.image_shape:
        rows = np.unique(np.linspace(0, count - 1, GALLERY_TILES).astype(int))
        mean = markup.png(mean_row(dataset), dataset.image_shape, *pixel_range(dataset))
        st.html(
            markup.gallery(
                [(mean, "Mean image"), *((thumbnail(dataset, row), dataset.row_ids[row]) for row in rows)], 72
            )
        )
    preview = rows_table(dataset, np.arange(min(count, 500)), vectors=True)
    st.dataframe(preview, height=min(410, 38 + 33 * len(preview)), row_height=33, placeholder="")
    if len(preview) < count or (dataset.kind == "table" and len(dataset.feature_names) > preview.shape[1]):
        st.caption(f"Only this preview is cut to {len(preview):,} rows and {preview.shape[1]:,} columns.")
