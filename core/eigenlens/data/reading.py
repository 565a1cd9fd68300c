"""The choices that decide how a file becomes a Dataset."""

from dataclasses import dataclass
from typing import Literal

Repeats = Literal["mean", "median", "sum", "first", "last"]


@dataclass(frozen=True)
class Reading:
    """How to read a source. None means: work it out from the file. `load` describes each choice."""

    transpose: bool | None = None
    id_column: str | None = None
    text_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    image_size: int | None = None
    """Working size of images: the longer side, in pixels."""
    colour: bool = False
    """Keep images in colour."""
    image_shape: tuple[int, ...] | None = None
    """Declares a table of pixels to be images of this (height, width) or (height, width, 3)."""
    recognise: bool = True
    """Recognise exports, long tables, answers, units and the like. Stored views rely on what False reads."""
    pivot: bool | None = None
    pivot_rows: tuple[str, ...] = ()
    pivot_columns: tuple[str, ...] = ()
    pivot_values: str | None = None
    pivot_repeats: Repeats = "mean"
    answer_order: tuple[tuple[str, ...], ...] = ()
    """Scales of answers, each from low to high."""
    day_first: bool | None = None
    name_features_by: str | None = None


@dataclass(frozen=True)
class Pivot:
    """How a long table was made wide."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: str
    choices: tuple[str, ...]
    """Every column of the long table."""
