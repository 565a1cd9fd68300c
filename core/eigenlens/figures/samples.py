"""Charts of whole samples: their distributions, their correlations, and their places under an adjustment."""

import numpy as np
import pandas as pd

from eigenlens.analysis.sample_check import SampleCheck
from eigenlens.arrays import Array
from eigenlens.figures import charts
from eigenlens.figures.colours import Colouring
from eigenlens.figures.style import ACCENT, NEGATIVE, Figure, axis, figure, named_axis, numbers, plain

MOST_NAMED = 50
MOST_IN_LEGEND = 6
_PARTS = {"lowerfence": "5%", "q1": "25%", "median": "median", "q3": "75%", "upperfence": "95%"}
_LOW_TO_HIGH = [[0, "rgba(63,144,218,0.03)"], [0.6, "rgba(63,144,218,0.4)"], [1, ACCENT]]


def distributions(check: SampleCheck) -> Figure:
    """A box for each sample. Those that stand out are red, and named however many samples there are."""
    table, faulty = check.table, (check.table["fault"] != "").to_numpy()
    boxes = [
        {
            "type": "box",
            "x": np.flatnonzero(chosen).tolist(),
            **{part: numbers(table.loc[chosen, column]) for part, column in _PARTS.items()},
            "line": {"color": colour, "width": 1.2},
            "width": 0.6,
            "hoverinfo": "skip",
        }
        for chosen, colour in ((~faulty, ACCENT), (faulty, NEGATIVE))
        if chosen.any()
    ]
    medians = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(len(table))),
        "y": numbers(table["median"]),
        "marker": {"size": 4, "color": [NEGATIVE if each else ACCENT for each in faulty]},
        "text": [f"{plain(name, 60)} {fault}" for name, fault in table["fault"].items()],
        "hovertemplate": "%{text}<br>median %{y:.4~g}<extra></extra>",
    }
    x = named_axis(_ticks(table), tickangle=-45, tickfont={"size": 10})
    return figure([*boxes, medians], x, axis("log(1 + x)" if check.logged else "Value"), hovermode="x")


def correlations(check: SampleCheck) -> Figure:
    """The scale spans only the correlations that occur, as samples of one assay all correlate highly."""
    beside = check.correlations.mask(np.eye(len(check.correlations), dtype=bool))
    (heat,) = charts.pairs(beside)["data"]
    heat = {name: value for name, value in heat.items() if name != "zmid"} | {"colorscale": _LOW_TO_HIGH}
    ticks, font = _ticks(check.table), {"size": 10}
    return figure(
        [heat],
        named_axis(ticks, showticklabels=False),
        named_axis(ticks, autorange="reversed", tickfont=font),
    )


def _ticks(table: pd.DataFrame) -> list[str]:
    many = len(table) > MOST_NAMED
    return ["" if many and not fault else str(name) for name, fault in table["fault"].items()]


def scatter(points: Array, colours: Colouring, ids: pd.Index, title: str) -> Figure:
    """A small picture of two principal components. `colours` and `ids` are those of these points."""
    traces = []
    for code in np.unique(colours.codes):
        group, members = colours.groups[code], colours.codes == code
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(group.name, 14),
                "x": numbers(points[members, 0]),
                "y": numbers(points[members, 1]),
                "marker": {
                    "size": 7 if len(points) < 300 else 4,
                    "opacity": 0.8,
                    "color": group.colour,
                    "symbol": group.shape,
                },
                "text": [plain(name, 60) for name in ids[members]],
                "hovertemplate": "%{text}",
            }
        )
    legend = charts.LEGEND_ON_TOP if len(traces) <= MOST_IN_LEGEND and not colours.ramp else {}
    bare = {"showticklabels": False, "showgrid": False}
    return figure(traces, axis(plain(title, 48), **bare), axis("", **bare), **legend)
