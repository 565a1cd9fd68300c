"""The choices that turn the data set into the matrix that methods see."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import TEXT, kind_of
from eigenlens.data.preparation.choices import ChoiceError, Preparation
from eigenlens.data.preparation.counts import TOP_FEATURES, is_for_counts
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.workspace.projects import changes
from pages.parts.inputs.rows import row_filters
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice
from pages.parts.widgets.text import escaped

SCALES = {"auto": "Automatic", "standard": "Standardise", "none": "As they are"}
FILLS = {"model": "Fill from a low-rank model", "median": "Fill with the median", "drop": "Drop their rows"}
ROW_SIZES = {
    "none": "As it is",
    "total": "The same total",
    "length": "The same length",
    "clr": "Centred log-ratio (compositions)",
    "snv": "Standard normal variate (spectra)",
}
COUNTS = {"auto": "Automatic", "normalise": "Prepare as counts", "raw": "Leave raw"}
EXTREMES = {"limit": "Move to just beyond the others", "keep": "Keep as they are"}
SQUARE_TABLES = {"auto": "Use it as one", "rows": "Take its rows for observations"}
MOST_LISTED_FEATURES = 1000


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
            _cleaning_options(dataset)
            _transform_options(dataset)
        _input(
            st.number_input,
            "Keep only the most variable columns",
            "top_columns",
            min_value=2,
            step=100,
            placeholder=f"{TOP_FEATURES:,}" if is_for_counts(dataset, current().data.preparation) else "all",
        )
    with st.expander("Adjust for a batch or covariate"):
        _adjustment_options(dataset)


def _cleaning_options(dataset: Dataset) -> None:
    _input(
        st.text_input,
        "Numbers that mean missing",
        "missing_codes",
        _written,
        _numbers,
        placeholder="such as 99, -1",
    )
    _column_codes(dataset)
    why = "A cell over 100,000 times further out than usual is most likely a slip, and hides all others."
    _choice("Extreme cells", "extremes", EXTREMES, help=why)
    rows, columns = dataset.values.shape
    if columns <= rows <= columns + len(dataset.ignored) + 1 or current().data.preparation.square != "auto":
        _choice("A correlation or distance matrix", "square", SQUARE_TABLES)


def _column_codes(dataset: Dataset) -> None:
    """Every column that has codes of its own has a control, whatever has become of it."""
    session = current()
    codes, features = dict(session.data.preparation.column_codes), _features(dataset)
    if features:
        label = "Numbers that mean missing in one column"
        if column := st.selectbox(label, features, None, placeholder="Choose a column"):
            codes.setdefault(column, ())
    for name, some in sorted(codes.items()):
        bound(
            st.text_input,
            escaped(f"Missing in {name}"),
            key=f"codes {name}",
            value=_written(some),
            apply=partial(_set_column_codes, name),
            placeholder="such as 9",
        )


def _set_column_codes(column: str, text: str) -> None:
    current().change(changes.set_column_codes(column, _numbers(text)))


def _transform_options(dataset: Dataset) -> None:
    features = _features(dataset)
    why = "Turns the scale round, so that 1 to 5 becomes 5 to 1."
    _columns("Reverse these rating items", "reverse_columns", features, help=why)
    if not kind_of(dataset).pixels:
        why = (
            f"Size factors, logarithms and the {TOP_FEATURES:,} most variable columns. Automatic does so if "
            "the file is known to hold counts, unless you choose row sizes or logarithms yourself."
        )
        _choice("Counts of reads or molecules", "counts", COUNTS, help=why)
    _choice("Size of each row", "normalise", ROW_SIZES)
    _input(st.toggle, "Take logarithms", "log", help="log(1 + x), for values that span orders of magnitude.")
    _columns("Logarithms of these columns only", "log_columns", features)


def _adjustment_options(dataset: Dataset) -> None:
    choices = current().data.preparation
    labels = [name for name in dataset.annotations if name not in dataset.ignored or name in dataset.dates]
    columns = list(dict.fromkeys([*labels, *_features(dataset)]))
    why = "Takes its linear effect out of every column. Compare then shows the data before and after."
    _columns("Adjust for", "adjust_for", columns, help=why)
    if choices.adjust_for or choices.protect:
        why = "What you study, such as the treatment. Its effect stays, even where batches are unbalanced."
        _columns("Protect", "protect", [name for name in columns if name not in choices.adjust_for], help=why)
    if not columns:
        st.caption("These data have no labels. Join a table of them first.")


def _features(dataset: Dataset) -> list[str]:
    """Those that can be chosen by name."""
    if not kind_of(dataset).named_columns or len(dataset.feature_names) > MOST_LISTED_FEATURES:
        return []
    added = [name for name in current().data.preparation.add_columns if name in dataset.annotations]
    return [*dataset.feature_names, *dataset.annotations[added].select_dtypes("number")]


def _columns(label: str, name: str, columns: list[str], **options: Any) -> None:
    """A field that lists columns. Those already chosen stay in the list, though the data may lack them."""
    session = current()
    chosen = getattr(session.data.preparation, name)
    if not (columns or chosen):
        return
    bound(
        st.multiselect,
        label,
        list(dict.fromkeys([*columns, *chosen])),
        key=f"prepare {name}",
        value=list(chosen),
        apply=lambda names: session.change(
            changes.prepare(f"{label}: {listed(names, 3) or 'none'}", **{name: names})
        ),
        placeholder="none",
        **options,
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
        choices = {name: read(given)}
        try:
            Preparation(**choices)
        except ChoiceError as error:
            raise InputError(f'"{label}" cannot be {said}. Use {error.wanted}.') from None
        session.change(changes.prepare(f"{label}: {said}", **choices))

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
    with suppress(ValueError):
        numbers = [float(word) for word in re.split(r"[,;\s]+", text) if word]
        if all(map(math.isfinite, numbers)):
            return numbers
    raise InputError(f"{text!r} is not a list of numbers that mean missing. Write them like this: 99, -1")
