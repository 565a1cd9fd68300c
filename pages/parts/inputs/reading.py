"""The choices that decide how a file is read."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import IMAGES, kind_of
from eigenlens.data.reading import Reading
from eigenlens.errors import InputError
from pages.parts.widgets.controls import bound, choice

Reread = Callable[..., None]
"""Takes a name for the change, and the choices as keywords."""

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
IMAGE_SIZES = (16, 24, 32, 48, 64, 96, 128, 256)


def transpose_switch(reading: Reading, reread: Reread, key: str = "transpose") -> None:
    bound(
        st.toggle,
        "Transpose",
        key=key,
        value=reading.transpose,
        apply=lambda on: reread("Transpose" if on else "Transpose back", transpose=on),
        help="Turn this on if the samples are the file's columns.",
    )


def reading_options(
    reading: Reading, dataset: Dataset | None, reread: Reread, *, on_trial: bool = False
) -> None:
    """`dataset` is None when the file could not be read, and then every choice is offered."""
    key = "trial" if on_trial else "project"

    def option(name: str, label: str, titles: Mapping[Any, str]) -> None:
        values, chosen = list(titles), getattr(reading, name)
        choice(
            label,
            dict(enumerate(titles.values())),
            key=f"{name} {key}",
            value=values.index(chosen) if chosen in values else 0,
            apply=lambda at: reread(f"{label}: {titles[values[at]]}", **{name: values[at]}),
        )

    if on_trial:
        transpose_switch(reading, reread, "transpose trial")
    if dataset and len(dataset.sheets) > 1:
        option("sheet", "Sheet", {name: name for name in dataset.sheets})
    elif not dataset and reading.sheet:
        option("sheet", "Sheet", {reading.sheet: reading.sheet, None: "Automatic"})
    if not dataset and reading.id_column:
        option("id_column", "Ids", {reading.id_column: reading.id_column, None: "Automatic"})
    if dataset and kind_of(dataset) is IMAGES and not reading.image_shape:
        sizes = {size: f"{size} pixels" for size in IMAGE_SIZES}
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
        apply=lambda text: reread(f"Image size: {text or 'none'}", image_shape=_image_shape(text)),
        placeholder="height x width, such as 28 x 28",
    )


def _image_shape(text: str) -> tuple[int, ...] | None:
    sides = tuple(map(int, re.findall(r"\d+", text)))
    if text.strip() and len(sides) not in (2, 3):
        raise InputError(f"{text!r} is not an image size. Write height x width, such as 28 x 28.")
    return sides or None
