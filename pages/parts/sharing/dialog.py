"""The Share dialog: a link, files to take away, and a step for the story."""

from dataclasses import replace
from functools import partial

import streamlit as st

from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.project import Step
from eigenlens.workspace.scenes.scene import Scene, compose
from eigenlens.workspace.sharing import Shared
from pages.parts.sharing.files import exports, report_button
from pages.parts.sharing.links import link_maker
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.controls import bound, take_text
from pages.parts.widgets.text import complain
from pages.server.lifespan import workspace


def share_dialog() -> None:
    session, drawn = current(), False

    def content() -> None:
        nonlocal drawn
        if drawn:  # Streamlit runs only the dialog for a click inside it, but the page saves and fetches
            st.rerun()
        drawn = True
        scene = compose(session.tab.data, session.view, session.requests)
        if isinstance(scene, Scene):
            _content(scene)
        else:
            draw(scene)

    st.dialog("Share", width="medium", on_dismiss=partial(setattr, session, "sharing", False))(content)()


def _content(scene: Scene) -> None:
    session = current()
    shared = Shared.of_view(session.tab.project.name, scene)
    with st.container():
        if session.error:
            complain(session.error)
    link, files, story = st.tabs(["Link", "Export", "Caption and story"], key="share tab")
    with story:
        _story(scene, shared)
    if not (scene.is_fitted and scene.results):
        for tab in (link, files):
            with tab:
                _no_picture(scene)
        return
    complete = shared.is_complete()
    with link:
        link_maker(shared)
        report_button(shared, "report.html", complete)
    with files:
        exports(scene, shared, complete)


def _no_picture(scene: Scene) -> None:
    if scene.is_fitted:
        complain(
            " ".join(
                ["This view has no picture to share.", *dict.fromkeys(each.problem for each in scene.fits)]
            )
        )
    elif any(each.job and current().requests.is_stopped(each.job) for each in scene.fits):
        st.info("A fit was stopped. Run it again, or remove its panel, to share this view.")
    else:
        st.info("The pictures are still being computed. This fills in when they are ready.")


def _story(scene: Scene, shared: Shared) -> None:
    session, view = current(), scene.context.view
    step_id = st.session_state.setdefault("next step", workspace().store.new_token())

    def add() -> None:
        if st.session_state.pop("next step", None) != step_id:  # the same click again
            return
        saved = replace(shared.view, title=take_text("title"), caption=take_text("caption"))
        step = Step(step_id, saved, shared.project.data)
        session.change(changes.add_step(step), title="", caption="")

    for part, widget in (("title", st.text_input), ("caption", st.text_area)):
        bound(widget, part.title(), key=part, value=getattr(view, part), apply=partial(_write, part))
    st.button("Add this view to the story", on_click=add)
    st.caption(
        f"Steps so far: {len(session.tab.project.story)}. Order, share and present them on the Story page."
    )


def _write(part: str, text: str) -> None:
    current().update(**{part: text})
