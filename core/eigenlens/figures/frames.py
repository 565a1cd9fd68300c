"""The frame of a linked panel: axes, caption and what is drawn over the points. web/panel.js adds those."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.figures.arrows import arrows
from eigenlens.figures.colours import UNKNOWN, Colouring
from eigenlens.figures.style import MUTED, Figure, axis, figure, line, numbers, plain
from eigenlens.methods.result import Result

MOST_NAMES, TRIED_NAMES = 30, 500
NAME_SIZE = (0.2, 0.06)
"""Width and height, over the distance of the outermost."""
MOST_FILLED_ELLIPSES = 7
MOST_POINTS_IN_3D = 20_000
LONGEST_TITLE = 64
NORMAL_95 = 5.991  # the 95th percentile of chi-squared with 2 degrees of freedom


def points(result: Result, axes: Sequence[int] | None, count: int) -> Array:
    """`count` rows x 2 in float32, with NaN for rows outside a sample.

    A single axis is spread upward at random so that its points can be seen.
    """
    picture = result.picture(axes)
    if picture.shape[1] == 1:
        spread = np.random.default_rng(0).uniform(-0.15, 0.15, len(picture)) * np.ptp(picture)
        picture = np.column_stack([picture, spread])
    placed = np.full((count, 2), np.nan, "<f4")
    placed[slice(None) if result.sample is None else result.sample] = picture
    return placed


def axis_title(result: Result, index: int) -> str:
    return plain(result.axis_names[index]) + _share(result, index)


def _share(result: Result, index: int) -> str:
    return "" if result.shares is None else f" ({result.shares[index]:.1%} of {result.share_of})"


def axis_titles(result: Result, axes: Sequence[int] | None) -> list[str]:
    """Of the picture's axes, as plain text."""
    shown = result.shown_axes(axes)
    if shown is not None:
        return [result.axis_names[index] + _share(result, index) for index in shown]
    if result.view is not None or result.components is None:
        return ["View axis 1", "View axis 2"]
    spreads = result.picture().var(axis=0) / result.scores.var(axis=0).sum()
    return [
        f"View axis {number} ({share:.0%} of the scores' variance)" for number, share in enumerate(spreads, 1)
    ]


def frame(result: Result, axes: Sequence[int] | None, overlays: Sequence[Figure] = ()) -> Figure:
    titles = [*(plain(title, LONGEST_TITLE) for title in axis_titles(result, axes)), "(random spread)"]
    measured = result.components is not None or result.shares is not None
    x = axis(titles[0], showticklabels=measured, zeroline=measured)
    y = axis(titles[1], showticklabels=measured and result.rank > 1, zeroline=measured)
    traces = [trace for overlay in overlays for trace in overlay["data"]]
    notes = [note for overlay in overlays for note in overlay.get("layout", {}).get("annotations", [])]
    return figure(traces, x, y, annotations=notes)


def caption(result: Result, axes: Sequence[int] | None) -> str:
    """What the picture shows, and what it leaves out."""
    shown = result.shown_axes(axes)
    if result.components is None and result.shares is None and result.view is None:
        cost = f"{result.objective_name} {result.objective:,.2f}. " if result.objective is not None else ""
        sample = "" if result.sample is None else f" A sample of {len(result.sample):,} rows."
        flat = " A flat view of a 3-D map." if shown is None else ""
        return f"{cost}Cluster sizes and gaps mean little.{flat}{sample}"
    if shown is None:
        what = result.view_caption or f"All {result.rank} components, projected onto their best flat view."
    elif len(shown) < result.rank:
        what = f"Shows {' and '.join(result.axis_names[index] for index in shown)} of {result.rank}."
    else:
        what = "Shows its one component." if result.rank == 1 else "Shows every component."
    if result.shares is not None and result.share_of == "variance":
        what += f" Rank {result.rank} keeps {result.shares.sum():.0%} of the variance."
    return what


def names(texts: pd.Index, positions: Array) -> Figure:
    """The outermost of these names that do not collide, written at their positions."""
    chosen: list[int] = []
    lengths = np.hypot(*positions.T)
    room = np.multiply(NAME_SIZE, lengths.max())
    for index in np.argsort(-lengths, kind="stable")[:TRIED_NAMES]:
        if (
            len(chosen) < MOST_NAMES
            and not (np.abs(positions[chosen] - positions[index]) < room).all(axis=1).any()
        ):
            chosen.append(index)
    words = {
        "mode": "text",
        "text": [plain(texts[index], 22) for index in chosen],
        "textfont": {"shadow": "auto"},
    }
    return {"data": [line(*positions[chosen].T) | words]}


def biplot(result: Result, axes: Sequence[int]) -> Figure:
    """The loadings as arrows, stretched by one factor to the size of the cloud."""
    tips = result.tables["loadings"].to_numpy()[:, list(axes)]
    reach = np.percentile(np.hypot(*result.picture(axes).T), 95)
    return arrows(list(result.feature_names), tips * reach / np.hypot(*tips.T).max(), reach)


def ellipses(picture: Array, colours: Colouring) -> Figure:
    """For each group, the ellipse that would hold 95% of it if it were normal."""
    angles = np.linspace(0, 2 * np.pi, 73)
    traces = []
    for code, group in enumerate(colours.groups):
        if group.count >= 3 and not colours.ramp and group.colour != UNKNOWN:
            members = picture[colours.codes == code]
            variances, directions = np.linalg.eigh(np.cov(members.T))
            radii = np.sqrt(NORMAL_95 * np.maximum(variances, 0))
            outline = (
                np.column_stack([np.cos(angles), np.sin(angles)]) * radii
            ) @ directions.T + members.mean(axis=0)
            traces.append(
                line(
                    outline[:, 0],
                    outline[:, 1],
                    group.colour,
                    1.5,
                    fill="toself",
                    fillcolor=group.colour + ("14" if len(colours.groups) <= MOST_FILLED_ELLIPSES else "00"),
                )
            )
    return {"data": traces}


def spokes(picture: Array, row: int, others: Array) -> Figure:
    """Lines from one point to others."""
    ends = np.full((len(others), 3, 2), np.nan)
    ends[:, 0], ends[:, 1] = picture[row], picture[others]
    rings = {
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 11, "color": MUTED, "line": {"width": 1.5}},
    }
    return {
        "data": [line(ends[..., 0].ravel(), ends[..., 1].ravel(), MUTED, 1), line(*picture[others].T) | rings]
    }


def in_three_dimensions(result: Result, axes: Sequence[int], colours: Colouring, selected: Array) -> Figure:
    """A figure with its own points, since only WebGL can turn them. Large data shows a seeded sample."""
    count = len(result.scores)
    shown = np.zeros(count, bool)
    shown[np.random.default_rng(0).permutation(count)[:MOST_POINTS_IN_3D]] = True
    bright = shown & selected if selected.any() else shown
    size = float(np.clip(60 / count**0.4, 1.5, 6))

    def trace(rows: Array, marker: dict[str, Any]) -> dict[str, Any]:
        x, z, y = (numbers(result.scores[rows, index]) for index in axes)
        text = [plain(name, 60) for name in result.dataset.row_names[result.prepared.rows[rows]]]
        return {
            "type": "scatter3d",
            "mode": "markers",
            "x": x,
            "y": y,
            "z": z,
            "text": text,
            "hoverinfo": "text",
            "marker": marker,
        }

    traces = [
        trace(bright & (colours.codes == code), {"size": size, "color": group.colour, "symbol": group.shape})
        for code, group in enumerate(colours.groups)
        if code in colours.codes
    ]
    traces.append(trace(shown & ~bright, {"size": size, "color": UNKNOWN, "opacity": 0.25}))
    scene = {f"{name}axis": axis(axis_title(result, index)) for name, index in zip("xzy", axes, strict=True)}
    return {
        "data": traces,
        "layout": {
            "scene": scene
            | {
                "aspectmode": "data",
                "camera": {"eye": {"x": 0.9, "y": -2.0, "z": 0.7}, "center": {"z": -0.15}},
            },
            "showlegend": False,
        },
    }
