"""Columns as named arrows from the origin, for biplots and correlation circles."""

from collections.abc import Sequence

import numpy as np

from eigenlens.arrays import Array
from eigenlens.figures.style import MUTED, Figure, line, numbers, plain

ALL_ARROWS_UP_TO, ARROWS_OF_MANY = 30, 10
LONGEST_NAME, FONT_SIZE = 22, 12
LINE, LETTER, GAP = 0.1, 0.044, 0.03
"""A name's height, a letter's width and the gap before a name, over the reach: about 140 pixels."""


def arrows(names: Sequence[str], tips: Array, reach: float) -> Figure:
    """`tips` is features x 2. A small table gets every arrow, and a wide one says how many it has."""
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")
    drawn = longest if len(tips) <= ALL_ARROWS_UP_TO else longest[:ARROWS_OF_MANY]
    ends = tips[drawn]
    widths = np.array([min(len(names[index]), LONGEST_NAME) * LETTER for index in drawn])
    starts = reach * name_places(ends / reach, widths)
    sides = np.where(ends[:, 0] < 0, -1, 1)
    labels = line(*starts.T, hoverinfo="skip", cliponaxis=False) | {
        "mode": "text",
        "text": [plain(names[index], LONGEST_NAME) for index in drawn],
        "textposition": ["middle right" if side > 0 else "middle left" for side in sides],
        "textfont": {"shadow": "auto", "size": FONT_SIZE},
    }
    moved = np.abs(starts[:, 1] - ends[:, 1]) > reach * LINE / 2
    leaders = np.stack([ends, starts, np.full_like(ends, np.nan)], axis=1)[moved].reshape(-1, 2)
    # Nothing shows here, but the axes grow to hold it, and so the far ends of the names.
    room = line(starts[:, 0] + sides * widths * reach, starts[:, 1], hoverinfo="skip") | {"mode": "none"}
    origin = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.2, "text": ""}
    notes = [{"x": x, "y": y, **origin} for x, y in numbers(ends)]
    if len(drawn) < len(tips):
        corner = {"xref": "paper", "yref": "paper", "x": 0.01, "y": 0.01, "showarrow": False}
        notes.append({"text": f"The longest {len(drawn)} of {len(tips):,} arrows", **corner})
    return {
        "data": [line(leaders[:, 0], leaders[:, 1], MUTED, 0.7, hoverinfo="skip"), labels, room],
        "layout": {"annotations": notes},
    }


def name_places(tips: Array, widths: Array) -> Array:
    """Where each name starts: beside its tip, or as few lines above or below as leave it clear.

    A name runs away from the origin, and covers neither an earlier name nor a tip.
    """
    boxes = [(x, x, y, LINE / 2) for x, y in tips]
    places = []
    for (x, y), width in zip(tips, widths, strict=True):
        start = x - GAP if x < 0 else x + GAP
        left, right = (start - width, start) if x < 0 else (start, start + width)
        in_the_way = [(level, room) for low, high, level, room in boxes if low < right and high > left]
        outward = 1 if y >= 0 else -1
        levels = (
            y + sign * step * LINE / 3 for step in range(6 * len(tips) + 3) for sign in (outward, -outward)
        )
        level = next(each for each in levels if all(abs(each - other) >= room for other, room in in_the_way))
        boxes.append((left - GAP, right + GAP, level, LINE))
        places.append((start, level))
    return np.array(places)
