"""Ways to show text that may come from a user. Streamlit would read Markdown in it, and fetch its images."""

import re
from collections.abc import Sequence
from html import escape
from typing import Literal

import streamlit as st

from eigenlens.figures import markup


def say(text: str, style: Literal["", "quiet", "name", "answer"] = "", *, fit: bool = False) -> None:
    st.html(f'<p class="el-text {style}">{escape(text)}</p>', width="content" if fit else "stretch")


def notes(texts: Sequence[str]) -> None:
    if texts:
        st.html(markup.sentences(texts))


def complain(text: str) -> None:
    st.error(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text), icon=":material/error:")
