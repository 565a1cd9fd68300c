"""The top of a method's own page: its picture on the left, and room on the right."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eigenlens.methods import METHODS
from pages.parts.questions.asking import questions
from pages.parts.questions.selection import selection
from pages.parts.state.loaded import Loaded, loaded
from pages.parts.widgets import controls
from pages.parts.widgets.panels import PAGE_HEIGHT, Fitted, fit_panels, stop_button
from pages.parts.widgets.toolbar import legend, toolbar

CAPTIONED_HEIGHT = f"calc({PAGE_HEIGHT} - 50px)"


@dataclass(frozen=True)
class MethodPage:
    data: Loaded
    fitted: Fitted
    strip: DeltaGenerator
    """The row of controls above the picture."""
    left: DeltaGenerator
    right: DeltaGenerator


def method_page(key: str) -> MethodPage:
    data = loaded()
    (fitted,) = fit_panels(data, [key])
    toolbar(data, METHODS[fitted.panel.method].title)
    legend(data)
    left, right = st.columns([4, 3], gap="medium")
    left = left.container(gap="xxsmall")
    with left.container(horizontal=True, vertical_alignment="center", gap="medium"):
        controls.main_setting(data, key)
        strip = st.container(horizontal=True, vertical_alignment="center", width="content")
        with st.container(
            horizontal=True, vertical_alignment="center", width=190, horizontal_alignment="right"
        ):
            stop_button(data, fitted)
            with st.popover("Settings", type="tertiary", key="settings"):
                st.caption(METHODS[fitted.panel.method].summary)
                controls.other_settings(data, key)
                controls.shown_components(data, key, fitted.latest)
    return MethodPage(data, fitted, strip, left, right)


def beside() -> DeltaGenerator:
    """A place that scrolls rather than grow taller than the picture."""
    return st.container(key="beside")


def follow_up(page: MethodPage, *, neighbours: bool = True) -> None:
    """Below the picture: the selected rows, and the questions that come next."""
    with st.container():
        selection(page.data, neighbours=neighbours)
    with st.container():
        questions(page.data, [page.fitted])
