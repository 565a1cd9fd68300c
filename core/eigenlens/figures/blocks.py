"""A scene's parts besides its linked pictures. Pages draw these with Streamlit, and slides as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import pandas as pd

from eigenlens.figures.style import Figure

PICTURE_HEIGHT = "var(--el-picture)"
MOST_SLIDE_ROWS, MOST_SLIDE_COLUMNS = 100, 30


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["", "quiet", "name", "answer", "warning"] = "quiet"
    lead: str = ""
    """Words in bold before the text."""

    @property
    def html(self) -> str:
        lead = f"<b>{escape(self.lead)}</b> " if self.lead else ""
        return f'<p class="el-text {self.style}">{lead}{escape(self.text)}</p>'


@dataclass(frozen=True)
class Html:
    """A fragment in which all of users' text is escaped."""

    html: str
    scrolls: bool = False
    """It scrolls rather than grow taller than the picture beside it."""


@dataclass(frozen=True)
class Chart:
    key: str
    figure: Figure
    height: int | str = 320


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    height: int = 360
    digits: str | None = "%.3f"
    """The format of numbers; None shows them as they are."""


@dataclass(frozen=True)
class Metric:
    label: str
    value: str
    help: str


@dataclass(frozen=True)
class Waiting:
    doing: str


@dataclass(frozen=True)
class Problem:
    message: str


@dataclass(frozen=True, eq=False)
class Control:
    """The place of a widget, which only a page has. `about` is what the page needs to draw it."""

    name: str
    about: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Row:
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Columns:
    columns: Sequence[Sequence["Block"]]
    widths: Sequence[int] | None = None


@dataclass(frozen=True)
class Folded:
    title: str
    blocks: Sequence["Block"]


Block = Heading | Text | Html | Chart | Table | Metric | Waiting | Problem | Control | Row | Columns | Folded


def notes(texts: Sequence[str]) -> list[Block]:
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return [Html(f'<ul class="el-notes">{items}</ul>')] if texts else []


def to_plain(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    """For web/blocks.js. Controls are left out."""
    return [_plain(block) for block in blocks if not isinstance(block, Control)]


def _plain(block: Block) -> dict[str, Any]:
    match block:
        case Chart(key, figure, height):
            return {"key": key, "figure": figure, "height": css_height(height)}
        case Row(blocks):
            return {"row": to_plain(blocks)}
        case Columns(columns, widths):
            return {"columns": [to_plain(column) for column in columns], "widths": widths}
        case Folded(title, blocks):
            return {"columns": [to_plain([Text(title, "name"), *blocks])], "widths": None}
        case Heading(text):
            return {"html": f"<h3>{escape(text)}</h3>"}
        case Metric(label, value, help):
            body = f"<small>{escape(label)}</small><b>{escape(value)}</b>"
            return {"html": f'<div class="el-metric" title="{escape(help)}">{body}</div>'}
        case Table():
            return {"html": _table(block)}
        case Waiting(doing):
            return {"html": Text(f"{doing}…").html}
        case Problem(message):
            return {"html": Text(message, "warning").html}
        case Text() | Html():
            return {"html": block.html}
    raise TypeError(type(block))


def css_height(height: int | str) -> str:
    return f"{height}px" if isinstance(height, int) else height


def _table(table: Table) -> str:
    frame = table.frame.iloc[:MOST_SLIDE_ROWS, :MOST_SLIDE_COLUMNS]
    body = frame.to_html(
        na_rep="", index_names=False, border=0, float_format=lambda value: (table.digits or "%.6g") % value
    )
    cut = ""
    if frame.shape != table.frame.shape:
        cut = Text(
            "The first {:,} rows and {:,} columns of {:,} and {:,}.".format(*frame.shape, *table.frame.shape)
        ).html
    return f'<div class="el-table" style="max-height: {table.height}px">{body}</div>{cut}'
