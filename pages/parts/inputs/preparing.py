"""The choices that turn the data set into the matrix that methods see."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.lookup import labels
from eigenlens.errors import InputError
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice

MOST_FILTER_VALUES = 200


def _field(
    name: str,
    show: Callable[[Any], Any] = lambda value: value,
    read: Callable[[Any], Any] = lambda value: value,
) -> dict[str, Any]:
    """The arguments that bind a widget to one field of the preparation."""
    session = current()
    value = show(getattr(session.view.preparation, name))
    return {
        "key": f"prepare {name}",
        "value": value,
        "apply": lambda chosen: session.prepare(**{name: read(chosen)}),
    }


def preparation_options(dataset: Dataset) -> None:
    if dataset.kind == "text":
        _text_options()
    else:
        automatic = "Standardise (automatic)" if dataset.kind == "table" else "As they are (automatic)"
        choice(
            "Scale of the columns",
            {"auto": automatic, "standard": "Standardise", "none": "As they are"},
            help=(
                "Standardising divides each column by its standard deviation, "
                "so that its units do not matter."
            ),
            **_field("scale"),
        )
        fills = {
            "model": "Fill from a low-rank model",
            "median": "Fill with the median",
            "drop": "Drop their rows",
        }
        choice("Missing cells", fills, **_field("missing"))
    with st.expander("More preparation"):
        _row_filter(dataset)
        if dataset.kind != "text":
            codes = _field("missing_codes", lambda codes: ", ".join(f"{code:g}" for code in codes), _numbers)
            bound(st.text_input, "Numbers that mean missing", placeholder="such as 99, -1", **codes)
            sizes = {"none": "As it is", "total": "The same total", "length": "The same length"}
            choice("Size of each row", sizes, **_field("normalise"))
            bound(
                st.toggle,
                "Take logarithms",
                help="log(1 + x), for values that span orders of magnitude.",
                **_field("log"),
            )
        bound(
            st.number_input,
            "Keep only the most variable columns",
            2,
            step=100,
            placeholder="all",
            **_field("top_columns"),
        )


def _text_options() -> None:
    choice("Term weights", {"tfidf": "TF-IDF", "counts": "Counts"}, **_field("weighting"))
    words = _field("stop_words", ", ".join, lambda text: text.replace(",", " ").split())
    bound(st.text_input, "More words to leave out", placeholder="such as said, mr", **words)
    with st.container(horizontal=True):
        bound(
            st.number_input, "In at least (documents)", 1, placeholder="automatic", **_field("min_documents")
        )
        bound(st.number_input, "In at most (share)", 0.01, 1.0, step=0.05, **_field("max_share"))
    bound(st.toggle, "Two-word phrases", **_field("phrases"))


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.split(r"[,;\s]+", text) if word]
    except ValueError:
        raise InputError(f"{text!r} is not a list of numbers. Write them like this: 99, -1") from None


def _row_filter(dataset: Dataset) -> None:
    session = current()
    filters = dict(session.view.preparation.keep_labels)
    columns = [name for name in dataset.annotations if session.view.role(dataset, name) == "label"]
    if not columns:
        return
    start = next((columns.index(name) for name in filters if name in columns), None)
    column = st.selectbox("Keep only some rows, by", columns, start, placeholder="Choose a label")
    if column is None:
        return
    if not is_categorical(dataset.annotations[column]):
        st.caption("This column holds amounts, not groups.")
        return
    kept = list(filters.get(column, ()))
    values = sorted({*labels(dataset, column).value_counts().index[:MOST_FILTER_VALUES], *kept})
    bound(
        st.multiselect,
        "Rows to keep",
        values,
        key=f"keep {column}",
        value=kept,
        apply=lambda chosen: session.prepare(
            keep_labels={name: some for name, some in (filters | {column: chosen}).items() if some}
        ),
        placeholder="all",
    )
