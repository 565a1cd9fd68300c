"""Compare: two to six linked panels of any method and settings, and their quality on one scale."""

import numpy as np
import streamlit as st

from eigenlens.methods import METHODS
from eigenlens.workspace.projects.view import FEWEST_PANELS, MOST_PANELS, Panel
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.components import highest_rank, shared_rank
from eigenlens.workspace.scenes.pictures import Fitted
from eigenlens.workspace.scenes.scene import Scene
from pages.parts.inputs.offers import current_offers, offer_strip
from pages.parts.questions.asking import questions
from pages.parts.questions.selection import selection
from pages.parts.state.scenes import current_scene
from pages.parts.state.session import Halt, current
from pages.parts.widgets import settings
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.controls import bound, choice, tabs
from pages.parts.widgets.panels import legend, panel, stop_button
from pages.parts.widgets.toolbar import toolbar

ONE_ROW, TWO_ROWS = (
    "clamp(320px, 100vh - 335px - {above}px, 42vw)",
    "max(250px, 50vh - 215px - {above}px / 2)",
)
LINE_ABOVE = 62
"""The pixels that the offers, or a warning, take from the pictures, so that those stay on the screen."""
MOST_IN_ONE_ROW, ACROSS_IN_TWO_ROWS = 4, 3


def page() -> None:
    try:
        scene = current_scene()
    except Halt:
        if current().requests.failure(current().data.prepare):
            offer_strip(current_offers())
        raise
    with toolbar(scene.context):
        tabs("compare_tab", {"pictures": "Pictures", "components": "Components"})
        if not scene.shows_equations:
            _add_panel()
    if scene.shows_equations:
        _components(scene)
    else:
        _pictures(scene)


def _add_panel() -> None:
    session = current()
    panels = session.view.panels
    st.menu_button(
        "Add panel",
        list(METHODS),
        format_func=lambda key: METHODS[key].title,
        key="added",
        on_click=lambda: session.update(panels=(*panels, Panel(st.session_state.added))),
        disabled=len(panels) >= MOST_PANELS,
    )


def _pictures(scene: Scene) -> None:
    count = len(scene.pictures)
    offers = current_offers() if any(each.result or each.problem for each in scene.fits) else []
    with st.container(key="above"):
        offer_strip(offers)
        draw(scene.warning)
    above = LINE_ABOVE * sum(map(bool, [offers, scene.warning]))
    legend(scene)
    across = count if count <= MOST_IN_ONE_ROW else ACROSS_IN_TWO_ROWS
    for first in range(0, count, across):
        for column, picture in zip(st.columns(across), scene.pictures[first:], strict=False):
            with column.container(gap=None):
                _header(scene.context, picture.fitted)
                panel(picture, (ONE_ROW if count == across else TWO_ROWS).format(above=above))
    with st.container():
        selection(scene)
    with st.container():
        draw(scene.details)
    with st.container():
        draw(scene.quality)
    questions(scene)


def _header(context: Context, fitted: Fitted) -> None:
    with st.container(horizontal=True, vertical_alignment="center", height=38, border=False, wrap=False):
        st.subheader(METHODS[fitted.panel.method].title, width="content")
        st.space("stretch")
        stop_button(fitted)
        with st.popover(
            "Settings", type="tertiary", size="small", key=f"settings {fitted.key}", on_change="rerun"
        ) as popover:
            if popover.open:
                _settings(context, fitted)
    settings.main_setting(context, fitted)


def _settings(context: Context, fitted: Fitted) -> None:
    session, panels = current(), context.view.panels

    def remove() -> None:
        session.update(panels=tuple(each for at, each in enumerate(panels) if at != fitted.key))
        st.session_state[f"settings {fitted.key}"] = False

    choice(
        "Method",
        {key: each.title for key, each in METHODS.items()},
        key=f"method {fitted.key}",
        value=fitted.panel.method,
        apply=lambda key: session.set_panel(fitted.key, method=key, params={}, axes=None, zoom=None),
    )
    settings.other_settings(context, fitted)
    st.button(
        "Remove this panel",
        key=f"remove {fitted.key}",
        on_click=remove,
        disabled=len(panels) <= FEWEST_PANELS,
    )


def _components(scene: Scene) -> None:
    session, context = current(), scene.context
    draw(scene.warning)
    chosen = {each.method: each for each in context.display.factorisations}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        bound(
            st.slider,
            "Rank",
            1,
            highest_rank(context),
            key="shared rank",
            value=shared_rank(context),
            apply=lambda rank: session.set_display(shared_rank=rank),
        )
        choice(
            "Methods",
            {key: method.title for key, method in METHODS.items() if method.factorises},
            widget=st.segmented_control,
            selection_mode="multi",
            key="factorisations",
            value=list(chosen),
            apply=lambda keys: session.set_display(
                factorisations=tuple(chosen.get(key, Panel(key)) for key in keys)
            ),
        )
        st.button(
            "Another row",
            key="Another row",
            on_click=lambda: session.select(
                context, np.random.default_rng().choice(context.prepared.rows, 1)
            ),
        )
    with st.container():
        draw(scene.main)
    draw(scene.details)
