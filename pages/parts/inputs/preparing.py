"""The choices that turn the data set into the matrix that methods see."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import TEXT, kind_of
from eigenlens.errors import InputError
from eigenlens.workspace.projects import changes
from pages.parts.inputs.rows import row_filters
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice

SCALES = {"auto": "Automatic", "standard": "Standardise", "none": "As they are"}
FILLS = {"model": "Fill from a low-rank model", "median": "Fill with the median", "drop": "Drop their rows"}
ROW_SIZES = {"none": "As it is", "total": "The same total", "length": "The same length"}


def preparation_options(dataset: Dataset) -> None:
    is_text = kind_of(dataset) is TEXT
    if is_text:
        _text_options()
    else:
        why = "Standardising divides each column by its standard deviation, so that its units do not matter."
        _choice("Scale of the columns", "scale", SCALES, help=why)
        _choice("Missing cells", "missing", FILLS)
    with st.expander("More preparation"):
        row_filters(dataset)
        if not is_text:
            _input(
                st.text_input,
                "Numbers that mean missing",
                "missing_codes",
                _written,
                _numbers,
                placeholder="such as 99, -1",
            )
            _choice("Size of each row", "normalise", ROW_SIZES)
            _input(
                st.toggle,
                "Take logarithms",
                "log",
                help="log(1 + x), for values that span orders of magnitude.",
            )
        _input(
            st.number_input,
            "Keep only the most variable columns",
            "top_columns",
            min_value=2,
            step=100,
            placeholder="all",
        )


def _text_options() -> None:
    _choice("Term weights", "weighting", {"tfidf": "TF-IDF", "counts": "Counts"})
    _input(
        st.text_input,
        "More words to leave out",
        "stop_words",
        ", ".join,
        _words,
        placeholder="such as said, mr",
    )
    with st.container(horizontal=True):
        _input(
            st.number_input, "In at least (documents)", "min_documents", min_value=1, placeholder="automatic"
        )
        _input(st.number_input, "In at most (share)", "max_share", min_value=0.01, max_value=1.0, step=0.05)
    _input(st.toggle, "Two-word phrases", "phrases")


def _choice(label: str, name: str, titles: Mapping[str, str], **options: Any) -> None:
    """One field of the preparation."""
    session = current()

    def apply(chosen: str) -> None:
        session.change(changes.prepare(f"{label}: {titles[chosen]}", **{name: chosen}))

    choice(
        label,
        titles,
        key=f"prepare {name}",
        value=getattr(session.data.preparation, name),
        apply=apply,
        **options,
    )


def _input(
    widget: Callable[..., Any],
    label: str,
    name: str,
    show: Callable[[Any], Any] = lambda value: value,
    read: Callable[[Any], Any] = lambda value: value,
    **options: Any,
) -> None:
    session = current()

    def apply(given: Any) -> None:
        said = ("on" if given else "off") if isinstance(given, bool) else given or "none"
        session.change(changes.prepare(f"{label}: {said}", **{name: read(given)}))

    bound(
        widget,
        label,
        key=f"prepare {name}",
        value=show(getattr(session.data.preparation, name)),
        apply=apply,
        **options,
    )


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _written(codes: tuple[float, ...]) -> str:
    """With every digit, so that each reads back as the same number."""
    return ", ".join(
        np.format_float_positional(code, trim="-") if abs(code) < 1e16 else repr(code) for code in codes
    )


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.split(r"[,;\s]+", text) if word]
    except ValueError:
        raise InputError(f"{text!r} is not a list of numbers. Write them like this: 99, -1") from None
