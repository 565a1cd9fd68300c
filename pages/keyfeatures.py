"""Key features: the mean pattern, the signature, the best splitters, and a smallest separating set."""

import streamlit as st

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound


def page() -> None:
    method_page(current_scene(), controls={"decoder columns": _decoder_columns})


def _decoder_columns(offered: list[str], chosen: list[str]) -> None:
    bound(
        st.multiselect,
        "Try a set of your own",
        offered,
        key="decoder columns",
        value=chosen,
        apply=lambda names: current().set_display(decoder_columns=tuple(names)),
        placeholder="The chosen set",
    )
