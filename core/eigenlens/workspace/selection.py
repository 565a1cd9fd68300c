"""A set of rows as text: one bit a row, in base 64. web/brush.js reads and writes the same."""

from base64 import b64decode, b64encode
from typing import Annotated

import numpy as np
from pydantic import Field

from eigenlens.arrays import Array

Selection = Annotated[str, Field(pattern="^[A-Za-z0-9+/=]*$")]


def pack(chosen: Array) -> str:
    return b64encode(np.packbits(chosen, bitorder="little").tobytes()).decode() if chosen.any() else ""


def unpack(selection: str, count: int) -> Array:
    """A boolean for each of `count` rows."""
    return (
        np.unpackbits(np.frombuffer(b64decode(selection) or b"\0", np.uint8), count=count, bitorder="little")
        > 0
    )
