"""What a lesson is made of, and the bits of drawing that lessons share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.examples import EXAMPLES
from eigenlens.figures.style import ACCENT, PALETTE, Figure, axis, figure, line, numbers


@dataclass(frozen=True)
class Screen:
    blocks: list[Figure | str]
    """Figures and HTML, side by side."""
    reading: str
    """What they show, in a sentence."""


@dataclass(frozen=True)
class Part:
    title: str
    introduction: str
    control: str
    stops: Sequence[Any]
    start: Any
    draw: Callable[[Any], Screen]
    pick: bool = False
    """The control picks several of its stops, rather than sliding along them."""


@dataclass(frozen=True)
class Lesson:
    title: str
    page: str
    """Where to try it on one's own data."""
    parts: tuple[Part, ...]


@cache
def example(key: str) -> Dataset:
    return EXAMPLES[key].load()


def dots(points: Array, colour: str = ACCENT, size: float = 7, **more: Any) -> dict[str, Any]:
    """Points in two or three dimensions."""
    trace = line(points[:, 0], points[:, 1], hoverinfo="skip") | {
        "mode": "markers",
        "marker": {"color": colour, "size": size},
    }
    return trace | ({"type": "scatter3d", "z": numbers(points[:, 2])} if points.shape[1] == 3 else {}) | more


def grouped(points: Array, groups: Array, size: float = 7) -> list[dict[str, Any]]:
    return [dots(points[groups == group], PALETTE[group], size) for group in range(groups.max() + 1)]


def plane(
    traces: list[dict[str, Any]], x: str = "", y: str = "", reach: float | None = None, **layout: Any
) -> Figure:
    """A figure whose axes share one scale."""
    limits = {"showgrid": False} | ({"range": [-reach, reach]} if reach else {})
    return figure(traces, axis(x, **limits), axis(y, scaleanchor="x", **limits), **layout)


def space(traces: list[dict[str, Any]], **scene: Any) -> Figure:
    return {"data": traces, "layout": {"showlegend": False, "scene": {"aspectmode": "data", **scene}}}


def html_table(table: pd.DataFrame, digits: int = 2) -> str:
    return table.round(digits).to_html(border=0, classes="el-lesson-table", index_names=False)
