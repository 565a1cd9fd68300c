"""SVD: its forms, the singular values, the error at each rank, and a photo compressed."""

import streamlit as st

from eigenlens.workspace.scenes.scene import Scene
from pages.parts.inputs.trials import reread
from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.state.session import current
from pages.parts.widgets.blocks import draw
from pages.parts.widgets.controls import bound, tabs
from pages.parts.widgets.settings import main_setting
from pages.parts.widgets.text import say
from pages.parts.widgets.toolbar import caption, share_button


def page() -> None:
    scene = current_scene()
    if scene.shows_photo:
        _photo(scene)
    else:
        method_page(
            scene,
            side_controls=lambda: tabs("svd_side", {"values": "Singular values", "components": "Components"}),
        )


def _photo(scene: Scene) -> None:
    tab, source = current().tab, scene.context.data.source
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        say(tab.project.name, "name", fit=True)
        main_setting(scene.context, scene.fits[0])
        if tab.own_project and not source.is_example:
            bound(
                st.toggle,
                "Colour",
                key="in colour",
                value=source.reading.colour,
                apply=lambda on: reread("Read in colour" if on else "Read in grey", colour=on),
            )
        share_button()
    caption(scene.context)
    with st.container():
        draw(scene.main)
    draw(scene.details)
