"""Which rows are analysed: filters by label, and rows excluded by hand."""

import streamlit as st

from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.lookup import has_column, labels
from eigenlens.data.tables.table import counted
from eigenlens.workspace.projects import changes
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import escaped, say

MOST_LISTED = 200


def row_filters(dataset: Dataset) -> None:
    """Every filter has its control, whatever has become of its column."""
    data = current().data
    filters = dict(data.preparation.keep_labels)
    columns = [name for name in dataset.annotations if data.role(dataset, name) == "label"]
    column = (
        st.selectbox("Keep only some rows, by", columns, None, placeholder="Choose a label")
        if columns
        else None
    )
    if column and column not in filters:
        if is_categorical(dataset.annotations[column]):
            filters[column] = ()
        else:
            st.caption("This column holds amounts, not groups.")
    for name, kept in sorted(filters.items()):
        _filter(dataset, name, kept)


def _filter(dataset: Dataset, column: str, kept: tuple[str, ...]) -> None:
    present = (
        labels(dataset, column).value_counts().index[:MOST_LISTED] if has_column(dataset, column) else []
    )
    bound(
        st.multiselect,
        escaped(f"Rows to keep, by {column}"),
        sorted({*present, *kept}),
        key=f"keep {column}",
        value=list(kept),
        apply=lambda chosen: current().change(changes.filter_rows(column, chosen)),
        placeholder="all",
    )


def excluded_rows() -> None:
    session = current()
    if not (excluded := session.data.preparation.exclude_rows):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"{counted(len(excluded), 'row')} excluded", fit=True)
        st.button(
            "Bring all back", on_click=session.change, args=[changes.bring_back(excluded)], size="small"
        )
    if 1 < len(excluded) <= MOST_LISTED:
        bound(
            st.selectbox,
            "Bring one back",
            ["", *excluded],
            key="bring back",
            value="",
            apply=lambda row: session.change(changes.bring_back([row])) if row else None,
            format_func=lambda row: row or "Bring one back…",
            label_visibility="collapsed",
        )
