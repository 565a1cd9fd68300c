"""The scene that a page draws, and the work that goes with drawing it."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from eigenlens.errors import InputError
from eigenlens.figures.kinds.photo import PhotoPresenter
from eigenlens.figures.thumbnail import thumbnail
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.library import THUMBNAIL
from eigenlens.workspace.scenes.scene import Scene, compose
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.quality import Assess
from pages.parts.state.session import Halt, current
from pages.parts.widgets.blocks import draw
from pages.server.lifespan import workspace

LONGEST_AHEAD_SECONDS, LONGEST_MEASURED_AHEAD_SECONDS = 30, 1


def current_scene() -> Scene:
    """Or else the page ends here, with the progress or the error of preparing the data."""
    session = current()
    scene = compose(session.tab.data, session.view, session.requests, 0.4)
    if not isinstance(scene, Scene):
        draw(scene)
        raise Halt
    _plan_ahead(scene)
    _save_thumbnail(scene)
    return scene


def _plan_ahead(scene: Scene) -> None:
    """Let other pages' fits finish, and spend idle time on the next notch of each main slider."""
    context, requests = scene.context, current().requests
    jobs = [each.job for each in scene.fits if each.job]
    requests.stopped &= {job.key for job in jobs}
    for panel in (*context.view.panels, *context.view.pages.values()):
        with suppress(InputError):
            if not requests.is_stopped(job := panel.job(context.data.prepare, context.shape)):
                requests.elsewhere.append(job)
    if requests.stopped or scene.shows_equations:
        return
    ahead = [
        each
        for job in jobs
        if job.seconds < LONGEST_AHEAD_SECONDS
        for each in _next_stops(job, context.shape)
    ]
    requests.idle += ahead
    if not scene.layout:
        requests.idle += [Assess(job) for job in ahead if job.seconds < LONGEST_MEASURED_AHEAD_SECONDS]


def slider_stops(job: Job, shape: Shape) -> Iterator[tuple[float, Job]]:
    """The job at each position of its main slider."""
    name, main = next(iter(METHODS[job.method].settings.items()))
    for stop in main.stops(shape) if main.stops else ():
        yield stop - job.params[name], replace(job, params=job.params | {name: main.kind(stop)})


def _next_stops(job: Job, shape: Shape) -> list[Job]:
    stops = list(slider_stops(job, shape))
    return [each for offset, each in stops if offset > 0][:1] + [
        each for offset, each in stops if offset < 0
    ][-1:]


def _save_thumbnail(scene: Scene) -> None:
    """Of the last panel, once for each state of the data and its colours."""
    context, tab = scene.context, current().tab
    state = (tab.name, context.data.key, context.label)
    if not tab.saved or context.view.step or st.session_state.get("thumbnail") == state:
        return
    if isinstance(context.presenter, PhotoPresenter):
        image = b64decode(context.presenter.small().partition(",")[2])
    elif scene.pictures and (points := scene.pictures[-1].points) is not None:
        image = thumbnail(points, context.colours)
    else:
        return
    with suppress(OSError):
        workspace().library.save_file(tab.name, THUMBNAIL, image)
    st.session_state.thumbnail = state
