"""What all figures share: colours, and the escaping of users' text."""

import html
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from eigenlens.arrays import Array

Figure: TypeAlias = dict[str, Any]

# Any two stay at least 17 apart in CIELAB under simulated protanopia and deuteranopia.
# Grey is left out: it means "not selected".
PALETTE = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#44aa99",
    "#6f4cff",
    "#aa4499",
    "#92dadd",
    "#a96b59",
    "#e76300",
    "#b9ac70",
)
ACCENT, NEGATIVE, MUTED = "#3f90da", "#d1462f", "#8b93a1"
RISING = [[0, "rgba(63,144,218,0.03)"], [1, ACCENT]]
DIVERGING = [[0, NEGATIVE], [0.5, "rgba(139,147,161,0.08)"], [1, ACCENT]]


def plain(text: object, longest: int = 32) -> str:
    """Users' text for Plotly, which would otherwise read tags and links in it."""
    text = str(text)
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…", quote=False)


def numbers(values: Any) -> list[Any]:
    """JSON has no NaN."""
    values = np.asarray(values, np.float64)
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def named_axis(names: Iterable[object], **more: Any) -> dict[str, Any]:
    """Names at 0, 1, 2, ..., so that Plotly never takes them for numbers or dates, nor merges equal ones."""
    texts = [plain(name, 24) for name in names]
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "showgrid": False,
        "zeroline": False,
        **more,
    }


def figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "showlegend": False, **layout}}


def line(
    x: Array | list[Any], y: Array | list[Any], colour: str = ACCENT, width: float = 2, **more: Any
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": numbers(x),
        "y": numbers(y),
        "line": {"color": colour, "width": width},
        **more,
    }


def upright(x: float, colour: str = MUTED, **style: Any) -> dict[str, Any]:
    """A shape: a line from the bottom of a chart to its top."""
    ends = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", **ends, "line": {"color": colour, **style}}


def short(value: float) -> str:
    """A number to about four digits, with thousands marks rather than an exponent where that is readable."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
