"""Ways to show text that may come from a user. Streamlit would read Markdown in it, and fetch its images."""

import re
from typing import Literal

import streamlit as st

from eigenlens.figures.blocks import Text


def say(text: str, style: Literal["", "quiet", "name", "answer"] = "", *, fit: bool = False) -> None:
    st.html(Text(text, style).html, width="content" if fit else "stretch")


def escaped(text: str) -> str:
    """For a label or a message that Streamlit takes as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def complain(text: str) -> None:
    st.error(escaped(text), icon=":material/error:")
