"""Story: saved views in order, to present, share or export."""

import json
from functools import partial
from itertools import islice

import streamlit as st

from eigenlens.figures.blocks import Block, Problem
from eigenlens.workspace.exports.slides import slide
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.project import Step
from eigenlens.workspace.scenes.scene import Scene, compose
from eigenlens.workspace.sharing import Shared, is_settled
from pages.parts.sharing.files import bundle_button, report_button
from pages.parts.sharing.links import link_maker
from pages.parts.state.scenes import slider_stops
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw, retry_button
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import say
from pages.server.lifespan import workspace

FITS_AT_A_TIME = 4


def page() -> None:
    session = current()
    project = session.tab.project
    if not project.story:
        st.header("Story")
        st.markdown(
            "A story is a series of views to present. On any page, "
            "press **Share**, then **Caption and story**, to add one."
        )
        return
    session.requests.stopped.clear()
    scenes = [compose(step.data, step.view, session.requests) for step in project.story]
    shared = Shared.of_story(project, scenes)
    if session.view.display.slide is not None and shared.is_fitted:
        _present(shared, session.view.display.slide)
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        _heading(shared)
        for position, (step, scene) in enumerate(zip(project.story, scenes, strict=True)):
            _step(position, step, scene)
    with right:
        st.subheader("Share the story")
        complete = shared.is_complete()
        link_maker(shared)
        with st.container(horizontal=True):
            report_button(shared, "story.html", complete)
            bundle_button(shared)


def _heading(shared: Shared) -> None:
    session, project = current(), current().tab.project
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Story", width="content")
        st.button(
            "Present",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not shared.is_fitted,
            on_click=lambda: session.set_display(slide=0),
        )
        opened = project.step(session.view.step)
        if opened and (position := project.story.index(opened)):
            st.button(f"Resume at step {position + 1}", on_click=lambda: session.set_display(slide=position))
        preparing = st.toggle(
            "Prepare",
            help="Fit every position of each step's sliders now, so that nothing makes the room wait.",
        )
    with st.container():
        if not shared.is_fitted:
            st.progress(
                sum(is_settled(scene) for scene, _ in shared.steps) / len(shared.steps), "Fitting the steps"
            )
        elif preparing:
            _prepare(shared)


def _step(position: int, step: Step, scene: Scene | list[Block]) -> None:
    session = current()
    with st.container(border=True, key=f"step {step.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            panels = " · ".join(each.title for each in scene.fits) if isinstance(scene, Scene) else ""
            say(f"{position + 1}. {panels}", "quiet")
            for label, to in (("Earlier", position - 1), ("Later", position + 1)):
                st.button(
                    label,
                    key=f"{label} {step.id}",
                    on_click=session.change,
                    args=[changes.move_step(step, to)],
                    disabled=not 0 <= to < len(session.tab.project.story),
                    size="small",
                )
            st.button("Open", key=f"open {step.id}", on_click=_open, args=[step.id], size="small")
            st.button(
                "Remove",
                key=f"remove {step.id}",
                on_click=session.change,
                args=[changes.remove_step(step)],
                size="small",
            )
        for part, widget in (("title", st.text_input), ("caption", partial(st.text_area, height=70))):
            bound(
                widget,
                part.title(),
                key=f"{part} {step.id}",
                value=getattr(step.view, part),
                apply=partial(_write, step, part),
                placeholder=part.title(),
                label_visibility="collapsed",
            )
        _problems(scene)


def _problems(scene: Scene | list[Block]) -> None:
    if not isinstance(scene, Scene):
        draw(scene)
        return
    for fitted in scene.fits:
        if fitted.problem:
            draw([Problem(fitted.problem)])
        if fitted.job and (failure := current().requests.failure(fitted.job)) and failure.passing:
            retry_button(fitted.job)


def _write(step: Step, part: str, text: str) -> None:
    current().change(changes.write_step(step, part, text))


def _open(step_id: str) -> None:
    session = current()
    if step := session.tab.project.step(step_id):
        session.tab.view, session.destination = session.view.opening(step.id, step.view), step.view.page


def _prepare(shared: Shared) -> None:
    jobs = {
        job.key: job
        for scene in shared.scenes
        for fitted in scene.fits
        if fitted.job
        for _, job in slider_stops(fitted.job, scene.context.shape)
    }
    left = [job for job in jobs.values() if not workspace().runner.settled(job)]
    # Only an awaited fit runs the page again, and some of those left may have finished just now.
    awaited = list(islice((job for job in left if current().requests.fetch(job) is None), FITS_AT_A_TIME))
    ready = len(jobs) - len(left) if awaited else len(jobs)
    st.progress(ready / max(len(jobs), 1), f"{ready:,} of {len(jobs):,} fits are ready")


def _present(shared: Shared, start: int) -> None:
    session, story = current(), shared.project.story

    def hear(news: dict[str, int]) -> None:
        """The step that is up goes into the address, so that a reload stays on it."""
        session.set_display(slide=news.get("slide"))
        if "explore" in news:
            _open(story[news["explore"]].id)

    slides = [
        session.publish(_slide(step, scene)) for step, (scene, _) in zip(story, shared.steps, strict=True)
    ]
    mount("slides", "slides", hear, slides=slides, start=min(start, len(slides) - 1))


def _slide(step: Step, scene: Scene | list[Block]) -> bytes:
    return json.dumps(slide(scene, step.view, current().publish)).encode()
