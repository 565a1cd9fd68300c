"""A scene as the data that the scripts in figures/web draw: on a page, in Present and in a report."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from eigenlens.figures import blocks
from eigenlens.figures.blocks import Block
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.scenes.pictures import Picture
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.selection import pack

Publish = Callable[[bytes], str]
"""Makes bytes reachable, and returns their address. Equal bytes get equal addresses."""

MOST_CARDS = 3000


def legend_content(scene: Scene, publish: Publish) -> dict[str, Any]:
    """What the panels share, for web/brush.js."""
    context, colours = scene.context, scene.legend
    ids = context.fetcher.remember(
        f"{context.data.prepare.key} ids",
        lambda: json.dumps(context.stored.row_names[context.prepared.rows].tolist()).encode(),
    )
    return {
        "rows": {"count": context.count, "ids": publish(ids), "names": context.shows_names},
        "colours": colours.to_plain(publish(colours.codes.tobytes())),
        "selection": pack(context.selected),
    }


def panel_content(picture: Picture, publish: Publish) -> dict[str, Any]:
    """For web/panel.js, or with "solid" for web/plot.js."""
    fitted = picture.fitted
    content = {"title": fitted.title, "caption": picture.caption, "zoom": fitted.panel.zoom}
    if fitted.problem:
        return content | {"problem": fitted.problem}
    if picture.is_solid:
        return content | {"solid": picture.figure}
    if picture.points is None:
        return content
    codes = None if picture.codes is None else publish(picture.codes.tobytes())
    return content | {"figure": picture.figure, "points": publish(picture.points.tobytes()), "codes": codes}


def slide(
    scene: Scene | Sequence[Block], view: View, publish: Publish, *, quality: bool = False
) -> dict[str, Any]:
    """With `quality`, the table of measures is there even if the page does without it.

    An open question's answer stands beside a lone picture, unless someone chose what stands there.
    """
    words = {"title": view.title, "caption": view.caption}
    if not isinstance(scene, Scene):
        return words | {"panels": [], "aside": blocks.to_plain(scene), "below": []}
    aside, below = [*scene.main, *scene.side], scene.answer
    if scene.answer and len(scene.pictures) == 1 and not scene.side_was_chosen:
        aside, below = below, aside
    measures = scene.quality if quality or (scene.pictures and not scene.layout) else []
    content = legend_content(scene, publish)
    content["rows"]["allCards"] = _all_cards(scene, publish)
    return content | {
        **words,
        "title": scene.title,
        "panels": [panel_content(picture, publish) for picture in scene.pictures],
        "aside": blocks.to_plain(aside),
        "below": blocks.to_plain([*scene.warning, *scene.selection, *measures, *below, *scene.details]),
    }


def _all_cards(scene: Scene, publish: Publish) -> str | None:
    context = scene.context
    presenter, rows = context.presenter, context.prepared.rows
    if not (presenter.has_cards and scene.pictures) or len(rows) > MOST_CARDS:
        return None
    key = f"{context.data.prepare.key} cards"
    return publish(
        context.fetcher.remember(key, lambda: json.dumps([presenter.card(row) for row in rows]).encode())
    )
