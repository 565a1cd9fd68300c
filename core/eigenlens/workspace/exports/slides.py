"""A shown view as the data that web/slides.js draws, for Present mode and for reports."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from eigenlens.analysis.comparison import quality_table
from eigenlens.figures import equations, markup, scene
from eigenlens.figures.colours import colouring
from eigenlens.figures.rows import beside_rebuilt, card
from eigenlens.workspace.selection import pack
from eigenlens.workspace.shown import Shown

Publish = Callable[[bytes], str]
"""Makes bytes reachable, and returns their address. Equal bytes get equal addresses."""

MOST_CARDS = 3000


def slide(shown: Shown, publish: Publish) -> dict[str, Any]:
    view, dataset, prepared = shown.view, shown.dataset, shown.prepared
    label, count = view.label(dataset), len(prepared.rows)
    colours = colouring(None if label is None else dataset.column(label), prepared.rows)
    described = dataset.kind in ("images", "text") and count <= MOST_CARDS
    content: dict[str, Any] = {
        "title": shown.title,
        "caption": view.caption,
        "rows": {
            "count": count,
            "ids": publish(json.dumps(prepared.row_ids.tolist()).encode()),
            "allCards": described
            and publish(json.dumps([card(dataset, row) for row in prepared.rows]).encode()),
            "names": view.shows_names(dataset),
        },
        "colours": colours.to_plain(publish(colours.codes.tobytes())),
        "selection": pack(shown.selected),
        "quality": markup.quality(
            quality_table(list(zip(shown.results, shown.qualities, strict=True)), label)
        ),
        "panels": [],
        "aside": "",
    }
    if view.shows_components:
        row = int(np.argmax(shown.selected))
        return content | {"aside": "".join(equations.equation(result, row) for result in shown.results)}
    for panel, result in zip(shown.panels, shown.results, strict=True):
        axes = panel.axes and panel.axes[:2]
        overlays = scene.overlays(result, axes, colours, view.options) if len(shown.panels) == 1 else []
        content["panels"].append(
            {
                "title": result.title,
                "caption": scene.caption(result, axes),
                "figure": scene.frame(result, axes, overlays),
                "points": publish(scene.points(result, axes, count).tobytes()),
                "zoom": panel.zoom,
            }
        )
    if len(shown.results) == 1 and shown.results[0].components is not None:
        result, chosen = shown.results[0], np.flatnonzero(shown.selected)
        rebuilt = prepared.image_shape and len(chosen)
        content["aside"] = beside_rebuilt(result, chosen) if rebuilt else markup.components(result)
    return content
