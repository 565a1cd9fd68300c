"""Story: saved views in order, to present, share or export."""

from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import islice

import streamlit as st

from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.exports.report import report
from eigenlens.workspace.exports.slides import slide
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.shown import Shown, gather
from eigenlens.workspace.tasks.fitting import Job
from pages.parts.share import bundle_button, download, link_maker
from pages.parts.state.session import Session, current
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.text import say
from pages.server.routes import publish, workspace


def page() -> None:
    session = current()
    story = session.view.story
    if not story:
        st.header("Story")
        st.markdown(
            "A story is a series of views to present. On any page, "
            "press **Share**, then **Caption and story**, to add one."
        )
        return
    gathered = [gather(step, session.need) for step in story]
    steps = [step for step in gathered if step]
    ready = len(steps) == len(story)
    if ready and session.view.options.get("presenting"):
        _present(session, steps)
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header("Story", width="content")
            st.button(
                "Present",
                type="primary",
                icon=":material/play_arrow:",
                disabled=not ready,
                on_click=session.set_option,
                args=["presenting", True],
            )
            preparing = st.toggle(
                "Prepare",
                help="Fit every position of each step's sliders now, so that nothing makes the room wait.",
            )
        if not ready:
            st.progress(len(steps) / len(story), "Fitting the steps")
        elif preparing:
            _prepare(session, steps)
        for position, shown in enumerate(gathered):
            _step(session, position, shown)
    if ready:
        with right:
            st.subheader("Share the story")
            whole = replace(
                session.view,
                story=tuple(step.view for step in steps),
                options=session.view.options | {"presenting": True},
            )
            link_maker(session, whole, steps, f"Story: {steps[0].title}")
            with st.container(horizontal=True):
                download("Download a report", lambda: report(steps), "story.html")
                bundle_button(session, whole, steps)


def _step(session: Session, position: int, shown: Shown | None) -> None:
    story = session.view.story

    def put(*steps: View, start: int = position, end: int = position + 1) -> None:
        now = session.view.story
        session.update(story=(*now[:start], *steps, *now[end:]))

    def edit(name: str, text: str) -> None:
        put(replace(session.view.story[position], **{name: text}))  # type: ignore[arg-type]

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"{position + 1}. "
                + (" · ".join(result.title for result in shown.results) if shown else "Fitting"),
                "quiet",
            )
            for label, first in (("Earlier", position - 1), ("Later", position)):
                swap = partial(put, *story[first : first + 2][::-1], start=first, end=first + 2)
                st.button(
                    label,
                    key=f"{label} {position}",
                    on_click=swap,
                    disabled=not 0 <= first < len(story) - 1,
                    size="small",
                )
            st.button(
                "Open", key=f"open {position}", on_click=_explore, args=[session, position], size="small"
            )
            st.button("Remove", key=f"drop {position}", on_click=put, size="small")
        for name, widget in (("title", st.text_input), ("caption", st.text_area)):
            options = {"placeholder": name.title(), "label_visibility": "collapsed"} | (
                {"height": 70} if name == "caption" else {}
            )
            controls.bound(
                widget,
                name.title(),
                key=f"{name} {position}",
                value=getattr(story[position], name),
                apply=partial(edit, name),
                **options,
            )


def _explore(session: Session, position: int) -> None:
    story = session.view.story
    session.current, session.destination = replace(story[position], story=story), story[position].page
    st.session_state.step = position


def _prepare(session: Session, steps: list[Shown]) -> None:
    jobs: dict[str, Job] = {}
    for step in steps:
        shape = Shape.of(step.dataset, step.prepared)
        for job in step.jobs:
            name, main = next(iter(METHODS[job.method].settings.items()))
            for stop in main.stops(shape) if main.stops else ():
                moved = replace(job, params=job.params | {name: main.kind(stop)})
                jobs[moved.key] = moved
    left = [job for job in jobs.values() if not workspace().runner.settled(job)]
    # Only an awaited fit runs the page again, and some of those left may have finished just now.
    awaited = list(islice((job for job in left if session.need(job) is None), 4))
    ready = len(jobs) - len(left) if awaited else len(jobs)
    st.progress(ready / max(len(jobs), 1), f"{ready:,} of {len(jobs):,} fits are ready")


def _present(session: Session, steps: list[Shown]) -> None:
    def published(content: bytes) -> str:
        return publish(content, sha256(content).hexdigest())

    def leave(news: dict[str, int]) -> None:
        session.set_option("presenting", False)
        st.session_state.step = 0
        if "explore" in news:
            _explore(session, news["explore"])

    slides = [slide(step, published) for step in steps]
    mount(
        "slides", "slides", leave, slides=slides, start=min(st.session_state.get("step", 0), len(steps) - 1)
    )
