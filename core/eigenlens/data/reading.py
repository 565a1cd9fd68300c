"""The choices that decide how a file becomes a Dataset."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reading:
    """How to read a source. None means: work it out from the file."""

    transpose: bool = False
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
