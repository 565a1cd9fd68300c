"""A scene's pictures on a page: linked, live while they are fitted, and with their legend."""

import json
from collections.abc import Mapping

import numpy as np
import streamlit as st

from eigenlens.figures.blocks import PICTURE_HEIGHT
from eigenlens.figures.kinds import presenter
from eigenlens.workspace.exports.slides import legend_content, panel_content
from eigenlens.workspace.running.channel import header_of
from eigenlens.workspace.scenes.pictures import Fitted, Picture
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.neighbours import FindNeighbours
from pages.parts.state.session import current
from pages.parts.widgets.blocks import retry_button
from pages.parts.widgets.bridge import chart, mount
from pages.parts.widgets.text import complain, say
from pages.server.lifespan import workspace

MOST_HOVERED_ROWS = 250_000


def stop_button(fitted: Fitted) -> None:
    """Stop while the fit runs, and Run again once it is stopped."""
    job, stopped = fitted.job, current().requests.stopped
    if job is None or fitted.result or fitted.problem:
        return
    if job.key in stopped:
        st.button(
            "Run again", key=f"again {fitted.key}", on_click=stopped.discard, args=[job.key], size="small"
        )
    else:
        st.button("Stop", key=f"stop {fitted.key}", on_click=stopped.add, args=[job.key], size="small")


def panel(picture: Picture, height: str = PICTURE_HEIGHT) -> None:
    session, fitted = current(), picture.fitted
    job = fitted.job
    if fitted.problem or job is None:
        complain(fitted.problem)
        if job and (failure := session.requests.failure(job)) and failure.passing:
            retry_button(job)
        return
    content = panel_content(picture, session.publish)
    if picture.is_solid:
        chart("solid", content["solid"], f"calc({height} - 70px)", revision="camera")
        say(picture.caption, "quiet")
        return
    stopped = session.requests.is_stopped(job)
    busy = not fitted.result and not stopped
    if not fitted.result:
        content["caption"] = "Stopped before it was finished." if stopped else "Starting"
    mount(
        "panel",
        f"panel {fitted.key}",
        lambda news: session.set_panel(fitted.key, zoom=news.get("zoom") and tuple(news["zoom"])),
        subject=workspace().store.token(
            session.view.space, job.method, str(picture.axes), str(len(session.view.panels))
        ),
        live=_frames(job) if busy else None,
        busy=busy,
        height=height,
        **content,
    )


def _frames(job: Job) -> str:
    def newer(query: Mapping[str, str]) -> bytes | None:
        frame = workspace().runner.progress(job)
        return None if header_of(frame)["stamp"] == query.get("after") else frame

    return current().feed(newer, job.key, "frames")


def legend(scene: Scene) -> None:
    """It also carries the rows and the selection, which all panels of the page share."""
    session, context = current(), scene.context
    source, preparing, count = context.data.source, context.data.prepare, context.count
    neighbours = FindNeighbours(preparing)
    if count <= MOST_HOVERED_ROWS:
        session.requests.idle.append(neighbours)

    def row_in(query: Mapping[str, str]) -> int | None:
        row = query.get("row", "")
        return int(row) if row.isdecimal() and int(row) < count else None

    def card(query: Mapping[str, str]) -> bytes:
        dataset, prepared, row = workspace().get(source), workspace().get(preparing), row_in(query)
        found = (
            presenter(dataset).card(prepared.rows[row]) if dataset and prepared and row is not None else {}
        )
        return json.dumps(found).encode()

    def near(query: Mapping[str, str]) -> bytes:
        found, row = workspace().get(neighbours), row_in(query)
        return json.dumps(found.rows[row].tolist() if found and row is not None else []).encode()

    def choose(news: Mapping[str, str]) -> None:
        session.select(
            context, context.prepared.rows[np.flatnonzero(unpack(news.get("selection", ""), count))]
        )

    content = legend_content(scene, session.publish)
    content["rows"]["cards"] = (
        session.feed(card, preparing.key, "cards") if context.presenter.has_cards else None
    )
    content["rows"]["near"] = session.feed(near, neighbours.key)
    mount("legend", "legend", choose, **content)
