"""The choices that decide how a file is read."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import IMAGES, kind_of
from eigenlens.data.naming import FORMER_NAME
from eigenlens.errors import InputError
from eigenlens.workspace.tasks.fitting import Source
from eigenlens.workspace.tasks.sheets import ListSheets
from pages.parts.inputs.reshaping import Reread, answer_order, pivot_options
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice

AUTOMATIC: dict[Any, str] = {None: "Automatic"}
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


def transpose_switch(turned: bool, reread: Reread, key: str = "transpose") -> None:
    bound(
        st.toggle,
        "Transpose",
        key=key,
        value=turned,
        apply=lambda on: reread("Transpose" if on else "Transpose back", transpose=on),
        help="Turn this on if the samples are the file's columns.",
    )


def reading_options(
    source: Source, dataset: Dataset | None, reread: Reread, *, on_trial: bool = False
) -> None:
    """`dataset` is None when the file could not be read, and then every choice is offered."""
    key, reading = "trial" if on_trial else "project", source.reading

    def option(name: str, label: str, titles: Mapping[Any, str], help: str | None = None) -> None:
        values, chosen = list(titles), getattr(reading, name)
        choice(
            label,
            dict(enumerate(titles.values())),
            key=f"{name} {key}",
            value=values.index(chosen) if chosen in values else 0,
            apply=lambda at: reread(f"{label}: {titles[values[at]]}", **{name: values[at]}),
            help=help,
        )

    if on_trial:
        transpose_switch(dataset.turned if dataset else bool(reading.transpose), reread, "transpose trial")
    if dataset and len(dataset.sheets) > 1:
        option("sheet", "Sheet", _titled(dataset.sheets))
    elif not dataset:
        sheets = [*(current().requests.fetch(ListSheets(source.upload), 0.5) or ()), reading.sheet]
        if any(sheets):
            option("sheet", "Sheet", AUTOMATIC | _titled(sheets))
    if not dataset and reading.id_column:
        option("id_column", "Id column", AUTOMATIC | _titled([reading.id_column]))
    if dataset and kind_of(dataset) is IMAGES and not reading.image_shape:
        sizes = {size: f"{size} pixels" for size in IMAGE_SIZES}
        option("image_size", "Working size (longer side)", AUTOMATIC | sizes)
        option("colour", "Colour", {False: "Grey", True: "Colour"})
        return
    about = [] if not dataset or dataset.feature_annotations is None else list(dataset.feature_annotations)
    if about or reading.name_features_by:
        names = [name for name in (*about, reading.name_features_by) if name != FORMER_NAME]
        option("name_features_by", "Name the features by", {None: "Their own names"} | _titled(names))
    if not dataset or dataset.kind == "table":
        answer_order(reading, dataset, reread, key)
        pivot_options(reading, dataset, reread, key)
    if dataset and dataset.dates:
        option("day_first", "Day first", AUTOMATIC | {True: "On: 31/01/2024", False: "Off: 01/31/2024"})
    if not dataset or dataset.encoding:
        found = f" ({dataset.encoding})" if dataset and not reading.encoding else ""
        option("encoding", "Encoding", {None: f"Automatic{found}"} | _titled(ENCODINGS))
    option("decimal", "Decimal mark", AUTOMATIC | {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
    option(
        "header", "Header", AUTOMATIC | {True: "On: the first row names columns", False: "Off: it holds data"}
    )
    option(
        "recognise",
        "Recognise",
        {True: "On: exports, answers, units", False: "Off: a plain table"},
        "Programs' exports, long tables, headers of several rows, answers in words, units, dates and ids.",
    )
    if dataset:
        texts = [reading.text_column, *dataset.annotations.select_dtypes(exclude="number")]
        option("text_column", "Text column", AUTOMATIC | _titled(texts), "Analyse this column as documents.")
    bound(
        st.text_input,
        "Each row is an image of this size",
        key=f"image shape {key}",
        value=" x ".join(map(str, reading.image_shape or ())),
        apply=lambda text: reread(f"Image size: {text or 'none'}", image_shape=_image_shape(text)),
        placeholder="height x width, such as 28 x 28",
    )


def _titled(names: Iterable[str | None]) -> dict[Any, str]:
    return {name: name for name in names if name}


def _image_shape(text: str) -> tuple[int, ...] | None:
    sides = tuple(map(int, re.findall(r"\d+", text)))
    if text.strip() and len(sides) not in (2, 3):
        raise InputError(f"{text!r} is not an image size. Write height x width, such as 28 x 28.")
    return sides or None
