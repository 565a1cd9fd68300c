"""The small charts around a panel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.figures.arrows import arrows
from eigenlens.figures.colours import Colouring
from eigenlens.figures.frames import axis_title
from eigenlens.figures.style import (
    ACCENT,
    DIVERGING,
    MUTED,
    PALETTE,
    RISING,
    Figure,
    axis,
    figure,
    line,
    named_axis,
    numbers,
    plain,
    upright,
)
from eigenlens.methods.result import Result

LEGEND_ON_TOP = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0}}
HEAT_MAP_ROWS = 400


def scree(shares: Array, rank: int) -> Figure:
    """Each component's share of the variance, with the kept ones in colour, and the running total."""
    shares = shares[: max(20, rank + 5)]
    positions = np.arange(1, len(shares) + 1)
    bars = {
        "type": "bar",
        "name": "Each component",
        "x": positions.tolist(),
        "y": numbers(shares),
        "marker": {"color": [ACCENT if position <= rank else MUTED + "66" for position in positions]},
    }
    total = line(positions, shares.cumsum(), PALETTE[1], name="Cumulative") | {"mode": "lines+markers"}
    x = axis("Component", showgrid=False, **({"dtick": 1} if len(shares) <= 15 else {}))
    y = axis("Share of variance", tickformat=".0%", hoverformat=".1%", range=[0, 1.03])
    return figure([bars, total], x, y, hovermode="x unified", **LEGEND_ON_TOP)


def singular_values(result: Result) -> Figure:
    values = result.details["singular_values"]
    positions = np.arange(1, len(values) + 1)
    dots = line(positions, values, MUTED, 1, hovertemplate="%{x}: %{y:.4~g}<extra></extra>") | {
        "mode": "lines+markers",
        "marker": {"color": [ACCENT if position <= result.rank else MUTED for position in positions]},
    }
    scale = (
        {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
        if values[0] > 20 * values[-1]
        else {"rangemode": "tozero"}
    )
    return figure([dots], axis("Component", showgrid=False), axis("Singular value", **scale))


def curves(named: Mapping[str, tuple[Any, Any]], title: str, rank: int) -> Figure:
    """Shares against rank, with the current rank marked."""
    traces = [
        line(ranks, shares, colour, name=name) | {"mode": "lines+markers" if len(ranks) < 30 else "lines"}
        for (name, (ranks, shares)), colour in zip(named.items(), PALETTE, strict=False)
    ]
    mark = upright(rank, dash="dot")
    y = axis(title, tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return figure(
        traces, axis("Rank", showgrid=False), y, shapes=[mark], hovermode="x unified", **LEGEND_ON_TOP
    )


def correlation_circle(result: Result, axes: Sequence[int]) -> Figure:
    tips = result.tables["correlations"].to_numpy()[:, list(axes)]
    angles = np.linspace(0, 2 * np.pi, 121)
    longest = np.argsort(-np.hypot(*tips.T))[:500]
    dots = line(*tips[longest].T) | {
        "mode": "markers",
        "marker": {"size": 6, "color": ACCENT},
        "text": [plain(name, 60) for name in result.feature_names[longest]],
        "hovertemplate": "%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>",
    }
    drawn = arrows(list(result.feature_names), tips, 1)
    x = axis(axis_title(result, axes[0]), showgrid=False)
    y = axis(axis_title(result, axes[1]), showgrid=False, scaleanchor="x")
    circle = line(np.cos(angles), np.sin(angles), MUTED, 1, hoverinfo="skip")
    return figure([circle, dots, *drawn["data"]], x, y, **drawn["layout"])


def history(result: Result) -> Figure:
    assert result.history is not None
    steps, values = result.history.T
    steep = values.min() > 0 and values.max() > 20 * values.min()
    trace = line(steps, values, hovertemplate="Step %{x}: %{y:.5~g}<extra></extra>")
    return figure(
        [trace], axis("Step", showgrid=False), axis(result.objective_name, type="log" if steep else "linear")
    )


def pairs(table: pd.DataFrame) -> Figure:
    """A heat map of a symmetric table, with zero in the middle of its scale."""
    names = [plain(name, 60) for name in table.index]
    heat = {
        "type": "heatmap",
        "z": numbers(table),
        "text": [[f"{first} × {second}" for second in names] for first in names],
        "hovertemplate": "%{text}<br>%{z:.3~g}<extra></extra>",
        "colorscale": DIVERGING,
        "zmid": 0,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
    }
    ticks = {"tickfont": {"size": 11}, "showticklabels": len(names) <= 36}
    return figure(
        [heat],
        named_axis(table.index, tickangle=-45, **ticks),
        named_axis(table.index, autorange="reversed", **ticks),
    )


def weights(result: Result, colours: Colouring) -> Figure:
    """Scores as a heat map: rows run across, by label and then by their main component."""
    scores = result.scores
    grouped = bool(colours.title) and not colours.ramp
    codes = colours.codes if grouped else np.zeros(len(scores), int)
    order = np.lexsort((-scores.max(axis=1), scores.argmax(axis=1), codes))
    order = order[np.unique(np.linspace(0, len(order) - 1, HEAT_MAP_ROWS).astype(int))]
    heat = {
        "type": "heatmap",
        "z": numbers(scores[order].T),
        "text": [[plain(name, 60) for name in result.dataset.row_names[result.prepared.rows[order]]]]
        * result.rank,
        "hovertemplate": "%{text}<br>%{z:.3~g}<extra></extra>",
        **({"colorscale": DIVERGING, "zmid": 0} if scores.min() < 0 else {"colorscale": RISING}),
        "colorbar": {"thickness": 10, "outlinewidth": 0},
    }
    sample = f" (every so many: {len(order)} of {len(scores):,})" if len(order) < len(scores) else ""
    x = axis(f"Rows{sample}", showgrid=False, zeroline=False, showticklabels=grouped)
    present, firsts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    if grouped:
        x |= {
            "tickvals": numbers(firsts + sizes / 2),
            "ticktext": [plain(colours.groups[code].name, 16) for code in present],
        }
    shapes = [upright(first - 0.5, width=1) for first in firsts[1:].tolist()]
    return figure([heat], x, named_axis(result.axis_names, autorange="reversed"), shapes=shapes)


def row_beside_model(
    names: pd.Index, prepared: Array, rebuilt: Array, own_units: tuple[Array, Array], unit: str
) -> Figure:
    """A row and its reconstruction as paired bars, on the prepared scale so that every column shows."""
    shown = np.sort(np.argsort(-np.maximum(np.abs(prepared), np.abs(rebuilt)), kind="stable")[:24])
    bars = [
        {
            "type": "bar",
            "name": name,
            "y": numbers(values[shown]),
            "customdata": numbers(own[shown]),
            "hovertemplate": "%{customdata:,.4~r} in the data's own units",
            "marker": {"color": colour},
        }
        for name, values, own, colour in zip(
            ("Row", "Reconstruction"), (prepared, rebuilt), own_units, (MUTED, ACCENT), strict=True
        )
    ]
    return figure(
        bars,
        named_axis(names[shown], tickangle=-40),
        axis(plain(f"In {unit}", 48)),
        hovermode="x unified",
        **LEGEND_ON_TOP,
    )


def distances(result: Result, colours: Colouring) -> Figure:
    """Each row's distance from the fitted subspace against its distance within it, for the farthest rows."""
    table = result.tables["distances"]
    away, within = table.to_numpy().T
    shown = np.argsort(-np.maximum(away / (away.max() or 1), within / within.max()))[:2000]
    dots = line(within[shown], away[shown]) | {
        "mode": "markers",
        "marker": {
            "size": 6,
            "opacity": 0.8,
            "color": [colours.groups[code].colour for code in colours.codes[shown]],
        },
        "text": [plain(name, 60) for name in table.index[shown]],
        "hovertemplate": "%{text}<extra></extra>",
    }
    part = f" (the {len(shown):,} farthest rows)" if len(shown) < len(table) else ""
    x = axis(f"Distance within the subspace{part}", rangemode="tozero")
    return figure([dots], x, axis("Distance from the subspace", rangemode="tozero"))
