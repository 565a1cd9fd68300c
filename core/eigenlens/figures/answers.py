"""The evidence behind the answers: advice on the rank, a group's contrast, lineage, Shepard diagrams."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import pandas as pd

from eigenlens.analysis.groups import Contrast
from eigenlens.arrays import Array
from eigenlens.figures.charts import LEGEND_ON_TOP
from eigenlens.figures.colours import Colouring
from eigenlens.figures.style import (
    ACCENT,
    MUTED,
    NEGATIVE,
    PALETTE,
    RISING,
    Figure,
    axis,
    figure,
    line,
    named_axis,
    numbers,
    plain,
    short,
    upright,
)

SMALL_MAP_POINTS, MOST_WRITTEN_SHARES = 1500, 25


def criteria(evidence: pd.DataFrame, rank: int) -> list[Figure]:
    """A chart for each measure. A column named after structureless data joins the one before it."""
    charts: list[Figure] = []
    for name, values in evidence.loc[: max(2 * rank, 15) if len(evidence) > 20 else None].items():
        known, beside = values.dropna(), "data's" in name
        trace = line(known.index, known, MUTED if beside else ACCENT, name=name) | {
            "mode": "lines" if beside else "lines+markers"
        }
        if beside:
            charts[-1]["data"].append(trace)
            continue
        mark = upright(rank, PALETTE[1], dash="dot")
        y = axis(range=[0, min(known.max(), 1.5) * 1.05]) if "error" in name else axis(rangemode="tozero")
        charts.append(figure([trace], axis("Rank", showgrid=False), y, shapes=[mark], **LEGEND_ON_TOP))
    return charts


def label_contrasts(found: Contrast) -> str:
    return "".join(
        f"<p>{escape(str(label))}: <b>{ours:.0%}</b> against {theirs:.0%}</p>"
        for label, ours, theirs in found.labels.itertuples()
    )


def _mean(value: float) -> str:
    return "unknown" if np.isnan(value) else short(value)


def column_contrasts(found: Contrast) -> str:
    unit = f", in {found.unit}:" if found.unit else ""
    return "".join(
        f"<section><h6>{escape(name)} <small>d = {effect:+.1f}</small></h6>{_distributions(shares)}"
        f"<p>Mean{unit} {_mean(ours)} against {_mean(theirs)}</p></section>"
        for (name, effect, ours, theirs), shares in zip(
            found.columns.itertuples(), found.histograms, strict=True
        )
    )


def _distributions(shares: Array) -> str:
    """The group's histogram in colour over the others' in grey."""
    heights = 100 * shares / shares.max()
    bins = "".join(
        f'<span><i style="height: {theirs:.0f}%"></i><b style="height: {ours:.0f}%"></b></span>'
        for ours, theirs in heights.T
    )
    return f'<div class="el-histogram">{bins}</div>'


def shepard(pairs: Array) -> Figure:
    dots = line(*pairs.T, hoverinfo="skip") | {
        "mode": "markers",
        "marker": {"size": 3, "opacity": 0.35, "color": ACCENT},
    }
    return figure(
        [dots],
        axis("Distance in the data", rangemode="tozero"),
        axis("Distance in the picture", rangemode="tozero"),
    )


def relations(table: pd.DataFrame, axis_names: Sequence[str]) -> Figure:
    heat = {
        "type": "heatmap",
        "z": numbers(table),
        "colorscale": RISING,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
    }
    return figure(
        [heat | {"texttemplate": "%{z:.0%}" if table.shape[1] <= MOST_WRITTEN_SHARES else ""}],
        named_axis(axis_names, side="top"),
        named_axis(table.index, autorange="reversed"),
    )


def by_group(
    means: pd.DataFrame, margins: pd.DataFrame, colours: Colouring, axis_names: Sequence[str]
) -> Figure:
    """Each group's mean on each axis, with its margin. The tables are indexed by the colours' codes."""
    traces, step = [], min(0.12, 0.7 / len(means))
    for place, code in enumerate(means.index):
        group = colours.groups[code]
        across = np.arange(means.shape[1]) + step * (place - (len(means) - 1) / 2)
        dots = line(across, means.loc[code].to_numpy(), name=plain(group.name), hoverinfo="name+y")
        marker = {"color": group.colour, "symbol": group.shape, "size": 8}
        bars = {"array": numbers(margins.loc[code]), "color": group.colour, "width": 0}
        traces.append(dots | {"mode": "markers", "marker": marker, "error_y": bars})
    y = axis("Standard deviations", hoverformat=".2f")
    return figure(traces, named_axis(axis_names), y, **LEGEND_ON_TOP)


def lineage(flows: pd.DataFrame, names: Mapping[str, Sequence[str]]) -> Figure:
    """Ranks from left to right. The closest heir of a component keeps its colour."""
    nodes = {(int(rank), index): name for rank, some in names.items() for index, name in enumerate(some)}
    numbers_of = {node: number for number, node in enumerate(nodes)}
    colours: dict[tuple[int, int], str] = {}
    fresh = iter(range(len(nodes)))
    for rank in sorted({rank for rank, _ in nodes}):
        passed = set()
        for _, _, parent, child, _ in (
            flows[flows["rank"] == rank - 1].sort_values("weight", ascending=False).itertuples()
        ):
            if parent not in passed and (rank, child) not in colours:
                passed.add(parent)
                colours[rank, child] = colours[rank - 1, parent]
        colours |= {
            node: PALETTE[next(fresh) % len(PALETTE)]
            for node in nodes
            if node[0] == rank and node not in colours
        }
    ends = [
        ((rank, parent), (rank + 1, child))
        for rank, parent, child in flows[["rank", "parent", "child"]].to_numpy()
    ]
    sankey = {
        "type": "sankey",
        "node": {
            "label": [plain(name, 26) for name in nodes.values()],
            "color": [colours[node] for node in nodes],
            "thickness": 12,
            "line": {"width": 0},
        },
        "link": {
            "source": [numbers_of[start] for start, _ in ends],
            "target": [numbers_of[end] for _, end in ends],
            "value": numbers(flows["weight"]),
            "color": "rgba(139,147,161,0.25)",
            "hoverinfo": "skip",
        },
    }
    return {"data": [sankey], "layout": {}}


def small_map(picture: Array, colours: Colouring, title: str) -> Figure:
    rows = np.random.default_rng(0).permutation(len(picture))[:SMALL_MAP_POINTS]
    marker = {
        "size": 3 if len(rows) > 400 else 5,
        "color": [colours.groups[code].colour for code in colours.codes[rows]],
    }
    bare = {"showgrid": False, "zeroline": False, "showticklabels": False}
    return figure(
        [line(*picture[rows].T, hoverinfo="skip") | {"mode": "markers", "marker": marker}],
        axis(title, **bare),
        axis("", scaleanchor="x", **bare),
    )


def newcomers(picture: Array, flagged: Array) -> Figure:
    """An overlay of new rows as crosses, red where the model fits them badly."""
    shown = np.arange(len(picture)) < 3000
    crosses = [
        line(*picture[shown & (flagged == bad)].T)
        | {
            "mode": "markers",
            "marker": {"symbol": "x", "size": 9, "color": colour, "line": {"width": 1, "color": "white"}},
        }
        for bad, colour in ((False, "#1b2430"), (True, NEGATIVE))
    ]
    return {"data": crosses}
