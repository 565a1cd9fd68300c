"""A panel's fit, and its linked picture."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import streamlit as st

from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.figures import answers, scene
from eigenlens.figures.colours import share_codes
from eigenlens.figures.style import Figure
from eigenlens.methods import METHODS
from eigenlens.methods.result import Result, describe
from eigenlens.workspace.projects.view import Panel
from eigenlens.workspace.running.channel import header_of
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.questions import Place, Reliability
from pages.parts.state.loaded import Loaded, failed
from pages.parts.state.session import Slot
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.text import complain
from pages.server.routes import publish, workspace

QUICK_SECONDS, AHEAD_SECONDS = 0.15, 30
PAGE_HEIGHT = "var(--el-picture)"


@dataclass(frozen=True)
class Fitted:
    slot: Slot
    panel: Panel
    job: Job | None
    """None if the method cannot run on these data; `refusal` then says why."""
    result: Result | None = None
    latest: Result | None = None
    """The result, or while it is being fitted, the one that the panel showed before."""
    refusal: str = ""


def fit_panels(data: Loaded, slots: Sequence[Slot]) -> list[Fitted]:
    """Ask for each panel's fit, the quickest first, and return what is ready."""
    session = data.session
    planned = [_plan(data, slot) for slot in slots]
    jobs = sorted((each.job for each in planned if each.job), key=lambda job: job.cost(data.shape))
    session.stopped &= {job.key for job in jobs}
    jobs = [job for job in jobs if job.key not in session.stopped]
    session.request(jobs)
    session.request([job for job in jobs if job.cost(data.shape) < QUICK_SECONDS], QUICK_SECONDS)
    results = {job.key: data.result(job) for job in jobs if session.need(job)}

    everywhere = [*range(len(session.view.panels)), *session.view.pages]
    others = [job for slot in everywhere if slot not in slots and (job := _plan(data, slot).job)]
    session.wishes.kept += [job for job in others if job.key not in session.stopped]
    if not session.stopped:
        session.wishes.ahead += [next_job for job in jobs for next_job in _next_stops(data, job)]

    shown: dict[Slot, Job] = st.session_state.setdefault("shown", {})
    fitted = []
    for each in planned:
        if each.job and (result := results.get(each.job.key)):
            shown[each.slot], each = each.job, replace(each, result=result, latest=result)
        elif (
            each.job
            and (last := shown.get(each.slot))
            and (last.data, last.method) == (each.job.data, each.job.method)
        ):
            each = replace(each, latest=data.result(last))
        fitted.append(each)
    return fitted


def _plan(data: Loaded, slot: Slot) -> Fitted:
    panel = data.session.panel(slot)
    try:
        return Fitted(slot, panel, data.session.view.job(panel, data.shape))
    except InputError as error:
        return Fitted(slot, panel, None, refusal=str(error))


def _next_stops(data: Loaded, job: Job) -> Iterator[Job]:
    """The fits one notch either side of the main slider."""
    name, main = next(iter(METHODS[job.method].settings.items()))
    if main.stops and job.cost(data.shape) < AHEAD_SECONDS:
        stops = main.stops(data.shape)
        above, below = (
            [stop for stop in stops if stop > job.params[name]],
            [stop for stop in stops if stop < job.params[name]],
        )
        for value in above[:1] + below[-1:]:
            yield replace(job, params=job.params | {name: main.kind(value)})


def stop_button(data: Loaded, fitted: Fitted) -> None:
    """Stop while the fit runs, and Resume once it is stopped."""
    job, stopped = fitted.job, data.session.stopped
    if job is None or fitted.result or workspace().runner.failure(job):
        return
    if job.key in stopped:
        st.button(
            "Run again", key=f"again {fitted.slot}", on_click=stopped.discard, args=[job.key], size="small"
        )
    else:
        st.button("Stop", key=f"stop {fitted.slot}", on_click=stopped.add, args=[job.key], size="small")


def picture(data: Loaded, fitted: Fitted, overlays: Sequence[Figure] = (), height: str = PAGE_HEIGHT) -> None:
    job, result, axes = fitted.job, fitted.result, fitted.panel.axes
    if job is None:
        complain(fitted.refusal)
        return
    if failed(job, str(fitted.slot)):
        return
    axes, count = axes and axes[:2], data.shape.rows
    stopped = job.key in data.session.stopped
    content: dict[str, object] = {"caption": "Stopped before it was finished." if stopped else "Starting"}
    if result:
        points = workspace().remember(
            f"{job.key} points {axes}", lambda: _digested(scene.points(result, axes, count))
        )
        if (
            (task := placing(data, fitted))
            and (new := data.session.need(task))
            and new["picture"].shape[1] == 2
        ):
            overlays = [*overlays, answers.newcomers(new["picture"], new["table"]["fits badly"].to_numpy())]
        content = {
            "codes": _reliability(data, fitted.panel, job),
            "caption": scene.caption(result, axes),
            "figure": scene.frame(result, axes, overlays),
            "points": publish(points[1], points[0]),
        }
    busy = not result and not stopped
    mount(
        "panel",
        f"panel {fitted.slot}",
        lambda news: data.session.set_panel(fitted.slot, zoom=news.get("zoom") and tuple(news["zoom"])),
        title=describe(METHODS[job.method], job.params, job.seed, data.shape.metric),
        subject=workspace().store.token(
            job.data.key, job.method, str(axes), str(len(data.session.view.panels))
        ),
        zoom=fitted.panel.zoom,
        live=_frames(job) if busy else None,
        busy=busy,
        height=height,
        **content,
    )


def _digested(points: Array) -> tuple[str, bytes]:
    """Named by their content, so the browser need not fetch a picture that a new setting leaves as it was."""
    return sha256(points.data).hexdigest(), points.tobytes()


def placing(data: Loaded, fitted: Fitted) -> Place | None:
    """The task that puts uploaded new rows on this panel's model."""
    new, axes = data.session.new_rows, fitted.panel.axes
    return Place(fitted.job, new, axes and axes[:2]) if new and fitted.job else None


def _reliability(data: Loaded, panel: Panel, job: Job) -> str | None:
    """The address of this panel's own colours, when the points are coloured by their reliability."""
    task = Reliability(job, panel.axes and panel.axes[:2])
    found = data.session.need(task, 0.1) if data.by_reliability else None
    return None if found is None else publish(share_codes(found["share"]).tobytes(), task.key)


def _frames(job: Job) -> str:
    def newer(query: Mapping[str, str]) -> bytes | None:
        frame = workspace().runner.progress(job)
        return None if header_of(frame)["stamp"] == query.get("after") else frame

    return publish(newer, job.key, "frames")
