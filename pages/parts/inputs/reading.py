"""The choices that decide how a file is read."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.errors import InputError
from eigenlens.workspace.projects.view import View
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice

ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp932",
    "cp949",
    "gb18030",
    "big5",
)


def reread(view: View, **changes: Any) -> None:
    """Try the same upload with other choices.

    Rows and columns may change, so what names them starts afresh.
    """
    if view.source.link:
        current().message = "Data reached through a link stay as they were read."
        return
    source = replace(view.source, reading=replace(view.source.reading, **changes))
    fresh = View(source, panels=view.unzoomed().panels)
    current().candidate = replace(view, source=source) if set(changes) == {"id_column"} else fresh


def transpose_switch(view: View, key: str) -> None:
    bound(
        st.toggle,
        "Transpose",
        key=f"transpose {key}",
        value=view.source.reading.transpose,
        apply=lambda on: reread(view, transpose=on, id_column=None),
        help="Turn this on if the samples are the file's columns.",
    )


def reading_options(view: View, dataset: Dataset | None, key: str) -> None:
    """`dataset` is None when the file could not be read, and then every choice is offered."""
    reading = view.source.reading

    def option(name: str, label: str, titles: Mapping[Any, str]) -> None:
        values, chosen = list(titles), getattr(reading, name)
        choice(
            label,
            dict(enumerate(titles.values())),
            key=f"{name} {key}",
            value=values.index(chosen) if chosen in values else 0,
            apply=lambda position: reread(view, **{name: values[position]}),
        )

    if key == "trial":
        transpose_switch(view, key)
    if dataset and len(dataset.sheets) > 1:
        option("sheet", "Sheet", {name: name for name in dataset.sheets})
    if dataset and dataset.kind == "images" and not reading.image_shape:
        sizes = {size: f"{size} pixels" for size in (16, 24, 32, 48, 64, 96, 128, 256)}
        option("image_size", "Working size (longer side)", {None: "Automatic", **sizes})
        option("colour", "Colour", {False: "Grey", True: "Colour"})
        return
    if not dataset or dataset.encoding:
        found = f" ({dataset.encoding})" if dataset and not reading.encoding else ""
        option("encoding", "Encoding", {None: f"Automatic{found}", **{name: name for name in ENCODINGS}})
    option("decimal", "Decimal mark", {None: "Automatic", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
    option("header", "First row", {None: "Automatic", True: "Holds the column names", False: "Holds data"})
    if dataset:
        texts = [reading.text_column, *dataset.annotations.select_dtypes(exclude="number")]
        option(
            "text_column",
            "Analyse a column as text",
            {None: "Automatic", **{name: name for name in texts if name}},
        )
    bound(
        st.text_input,
        "Each row is an image of this size",
        key=f"image shape {key}",
        value=" x ".join(map(str, reading.image_shape or ())),
        apply=lambda text: reread(view, image_shape=_image_shape(text)),
        placeholder="height x width, such as 28 x 28",
    )


def _image_shape(text: str) -> tuple[int, ...] | None:
    sides = tuple(map(int, re.findall(r"\d+", text)))
    if text.strip() and len(sides) not in (2, 3):
        raise InputError(f"{text!r} is not an image size. Write height x width, such as 28 x 28.")
    return sides or None
