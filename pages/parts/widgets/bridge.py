"""Mounts the elements of web/bridge.js."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from eigenlens.figures.blocks import css_height
from eigenlens.figures.style import Figure
from pages.server.access import prefix

_LOADER = """
export default function (component) {
  const bridge = import(new URL("PREFIX/eigenlens/web/bridge.js", location));
  bridge.then(({ render }) => render(component));
  return () => bridge.then(({ remove }) => remove(component));
}
"""


def mount(
    kind: str,
    key: str,
    on_news: Callable[[dict[str, Any]], None] = lambda news: None,
    *,
    width: Literal["stretch", "content"] = "stretch",
    **data: Any,
) -> None:
    """The element keeps its place in the page, and so its state, for as long as `key` stays the same."""
    component = st.components.v2.component(
        "eigenlens", js=_LOADER.replace("PREFIX", prefix()), isolate_styles=False
    )
    component(
        key=key,
        width=width,
        data={"kind": kind, **data},
        on_news_change=lambda: on_news(st.session_state[key]["news"] or {}),
    )


def chart(key: str, figure: Figure, height: int | str = 320, *, revision: object = None) -> None:
    """A Plotly figure. A person's zoom lasts while `revision` stays the same; by default, the figure."""
    revision = str(hash(repr(figure)) if revision is None else revision)
    mount(
        "chart",
        key,
        figure=figure,
        revision=revision,
        height=css_height(height),
    )
