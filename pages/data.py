"""Data: what was read, what each column is for, and how it is prepared."""

import pandas as pd
import streamlit as st

from eigenlens.analysis.sample_check import is_wide
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import TEXT, kind_of
from eigenlens.data.preparation import Prepared
from eigenlens.data.summary import Summary
from eigenlens.figures import charts
from eigenlens.figures.blocks import Chart, Table, Text, notes
from eigenlens.figures.kinds import presenter
from eigenlens.workspace.projects import changes
from eigenlens.workspace.tasks.fitting import Describe
from pages.parts.inputs.columns import column_table
from pages.parts.inputs.labels import joined_tables, own_groups
from pages.parts.inputs.offers import dismissed_offers
from pages.parts.inputs.preparing import preparation_options
from pages.parts.inputs.reading import reading_options, transpose_switch
from pages.parts.inputs.replacing import replacement_uploader
from pages.parts.inputs.rows import excluded_rows
from pages.parts.inputs.samples import sample_check
from pages.parts.inputs.trials import reread
from pages.parts.state.session import current
from pages.parts.widgets.blocks import ask, draw
from pages.parts.widgets.controls import tabs
from pages.parts.widgets.text import say

TEXT_TABS = {"preview": "Preview", "vocabulary": "Vocabulary"}
NUMBER_TABS = {
    "preview": "Preview",
    "columns": "Columns",
    "samples": "Samples",
    "correlation": "Correlation",
    "covariance": "Covariance",
}


def page() -> None:
    session = current()
    data = session.data
    own = session.tab.own_project is not None  # a link gives one data set, not the other sheets of its file
    dataset = ask(data.source, "Reading the data")
    if dataset is None:
        if own and session.requests.failure(data.source):
            reading_options(data.source, None, reread)
        return
    main, side = st.columns([3, 1], gap="medium")
    with side:
        preparation_options(dataset)
        if own:
            with st.expander("How the file is read"):
                reading_options(data.source, dataset, reread)
            with st.expander("Labels from a second table"):
                joined_tables(dataset)
            with st.expander("Replace the data"):
                replacement_uploader()
        with st.container():
            own_groups(dataset)
        excluded_rows()
        dismissed_offers()
    with main:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(dataset.name, "name", fit=True)
            say("{:,} samples x {:,} features".format(*dataset.values.shape), fit=True)
            if own and kind_of(dataset).transposable:
                transpose_switch(dataset.turned, reread)
            if data.model:
                st.button(
                    "Refit on these data", size="small", on_click=session.change, args=[changes.refit()]
                )
        with st.container():
            prepared = ask(data.prepare, "Preparing the data")
            draw(notes(dataset.notes + (prepared.notes if prepared else ())))
        _tab(dataset, prepared)


def _tab(dataset: Dataset, prepared: Prepared | None) -> None:
    session = current()
    titles = {key: title for key, title in NUMBER_TABS.items() if key != "samples" or is_wide(dataset)}
    tab = tabs("data_tab", TEXT_TABS if kind_of(dataset) is TEXT else titles)
    choices = session.data.preparation
    describing = Describe(session.data.source, choices.missing_codes, choices.column_codes)
    session.requests.idle.append(describing)
    if tab == "preview":
        draw(presenter(dataset).preview())
    elif tab == "samples":
        sample_check()
    elif tab == "vocabulary":
        draw([_vocabulary(prepared)] if prepared else [])
    elif summary := ask(describing, "Describing the columns"):
        if tab == "columns":
            column_table(dataset, summary)
        else:
            _pairs(dataset, summary, tab)


def _vocabulary(prepared: Prepared) -> Table:
    counts = {"documents": (prepared.values > 0).sum(axis=0), "total weight": prepared.values.sum(axis=0)}
    terms = pd.DataFrame(counts, prepared.feature_names.rename("term"))
    return Table(terms.sort_values("documents", ascending=False, kind="stable"), 440, "%.5g")


def _pairs(dataset: Dataset, summary: Summary, tab: str) -> None:
    pairs = summary.correlation if tab == "correlation" else summary.covariance
    part = (
        f"The {len(pairs)} most variable features"
        if len(pairs) < len(dataset.feature_names)
        else "All features"
    )
    draw(
        [
            Chart("pairs", charts.pairs(pairs), 540),
            Text(f"{part}, in their own units, each pair over the rows that have both."),
        ]
    )
