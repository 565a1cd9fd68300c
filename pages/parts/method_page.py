"""A method's own page: its picture on the left, more on the right, and the rest below."""

from collections.abc import Callable

import streamlit as st

from eigenlens.methods import METHODS
from eigenlens.workspace.scenes.scene import Scene
from pages.parts.questions.asking import questions
from pages.parts.questions.selection import select_button, selection
from pages.parts.widgets import settings
from pages.parts.widgets.blocks import Controls, draw
from pages.parts.widgets.panels import legend, panel, stop_button
from pages.parts.widgets.toolbar import toolbar

Part = Callable[[], object]


def method_page(
    scene: Scene,
    *,
    switches: Part = lambda: None,
    side_controls: Part = lambda: None,
    controls: Controls | None = None,
) -> None:
    """`switches` go above the picture and `side_controls` beside it. `controls` draws those in the scene."""
    context, (fitted,), (picture,) = scene.context, scene.fits, scene.pictures
    method = METHODS[fitted.panel.method]
    controls = {"select": select_button(context), **(controls or {})}
    toolbar(context, method.title)
    with st.container(key="above"):
        draw(scene.warning)
    legend(scene)
    left, right = st.columns([4, 3], gap="medium")
    with left.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            settings.main_setting(context, fitted)
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                switches()
            with st.container(
                horizontal=True, vertical_alignment="center", width=190, horizontal_alignment="right"
            ):
                stop_button(fitted)
                with st.popover("Settings", type="tertiary", key="settings"):
                    st.caption(method.summary)
                    settings.other_settings(context, fitted)
        panel(picture)
        if picture.is_solid and picture.axes and fitted.latest and fitted.latest.components is not None:
            with st.container(horizontal=True):
                settings.axes(fitted.key, fitted.latest.axis_names, picture.axes, prefix="solid")
    with right:
        side_controls()
        draw(scene.side, controls)
    with st.container():
        selection(scene)
    with st.container():
        questions(scene)
    draw(scene.details, controls)
