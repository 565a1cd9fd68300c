"""What a method's page is made of, and the parts that several have."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.figures.blocks import PICTURE_HEIGHT, Block, Text
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pictures import Fitted, Picture, flat_picture

CAPTIONED_HEIGHT = f"calc({PICTURE_HEIGHT} - 50px)"
Section = Callable[[Context, Fitted, Result], list[Block]]
"""Is given the panel's result, or while that is being fitted, the one before it."""


@dataclass(frozen=True)
class Layout:
    side: Section
    details: Section = lambda context, fitted, result: []
    picture: Callable[[Context, Fitted], Picture] = flat_picture
    side_tabs: str = ""
    """The field of `Display` that chooses what the side shows, if one does."""
    lists_neighbours: bool = False
    """The side lists a selected row's neighbours, so the selection need not."""


def row_beside_model(context: Context, result: Result) -> list[Block]:
    """The first selected row, or else the first row."""
    row = int(np.argmax(context.selected))
    hint = "" if context.selected.any() else " Click a point to see another."
    return [
        Text(f"Row {result.row_ids[row]}, rebuilt at rank {result.rank}.{hint}"),
        *context.presenter.reconstruction(result, row),
    ]
