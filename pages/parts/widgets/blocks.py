"""Draws a scene's blocks with Streamlit."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from eigenlens.figures import blocks
from eigenlens.figures.blocks import Block
from eigenlens.workspace.scenes.context import unfinished
from eigenlens.workspace.tasks.fitting import Task
from pages.parts.state.session import current
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.text import complain, escaped, say
from pages.server.lifespan import workspace

T = TypeVar("T")
Controls = Mapping[str, Callable[..., object]]
"""What draws each `Control`, by its name."""

ROW_HEIGHT, HEADER_HEIGHT, NARROW_WIDTH = 33, 38, 480
MOST_ROWS_THROUGH_A_LINK = 5000


def draw(content: Sequence[Block], controls: Controls | None = None) -> None:
    for block in content:
        _draw(block, {"retry": retry_button, **(controls or {})})


def _draw(block: Block, controls: Controls) -> None:
    match block:
        case blocks.Heading(text):
            st.subheader(escaped(text))
        case blocks.Text(text, _, lead):
            if text or lead:
                st.html(block.html)
        case blocks.Html(html, scrolls):
            st.html(f'<div class="el-beside">{html}</div>' if scrolls else html)
        case blocks.Chart(key, figure, height):
            chart(key, figure, height)
        case blocks.Table():
            _table(block)
        case blocks.Metric(label, value, help):
            st.metric(label, value, help=help)
        case blocks.Waiting(doing):
            st.html(f'{blocks.Text(f"{doing}…").html}<progress class="el-busy"></progress>')
        case blocks.Problem(message):
            complain(message)
        case blocks.Control(name, about):
            controls[name](*about)
        case blocks.Row(inner):
            with st.container(horizontal=True, vertical_alignment="center"):
                draw(inner, controls)
        case blocks.Columns(columns, widths):
            for place, inner in zip(st.columns(widths or len(columns), gap="medium"), columns, strict=True):
                with place:
                    draw(inner, controls)
        case blocks.Folded(title, inner):
            with st.expander(title):
                draw(inner, controls)


def _table(table: blocks.Table) -> None:
    """A long table sends its rows as they are scrolled to, by a way that revoking a link would not close."""
    through_link = current().tab.link is not None
    frame = table.frame.iloc[:MOST_ROWS_THROUGH_A_LINK] if through_link else table.frame
    numbers = frame.select_dtypes("number") if table.digits else ()
    narrow = not table.digits and frame.shape[1] <= 2 and "text" not in frame
    st.dataframe(
        frame,
        width=NARROW_WIDTH if narrow else "stretch",
        height=min(table.height, HEADER_HEIGHT + ROW_HEIGHT * len(frame)),
        row_height=ROW_HEIGHT,
        column_config={name: st.column_config.NumberColumn(format=table.digits) for name in numbers},
        placeholder="",
        lazy=not through_link,
    )
    if len(frame) < len(table.frame):
        say(f"The first {len(frame):,} of {len(table.frame):,} rows. Share exports them all.", "quiet")


def retry_button(task: Task[Any]) -> None:
    """One failed task can show in several places of a page."""
    drawn: Counter[str] = current().buttons
    drawn[task.key] += 1
    st.button(
        "Try again", key=f"retry {task.key} {drawn[task.key]}", on_click=workspace().runner.retry, args=[task]
    )


def ask(task: Task[T], doing: str, patience: float = 0.3) -> T | None:
    """The task's result, or else a line about its progress or its error."""
    requests = current().requests
    value = requests.fetch(task, patience)
    if value is None:
        draw(unfinished(requests, task, doing))
    return value
