"""Learn: short lessons, one screen each, with one thing to drag."""

import json

import streamlit as st

from eigenlens.figures.blocks import PICTURE_HEIGHT
from eigenlens.lessons import LESSONS
from eigenlens.lessons.lesson import Lesson, Part
from eigenlens.workspace.tasks.lessons import Teach
from pages.parts.state.session import current
from pages.parts.widgets.blocks import ask
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.text import say


def page() -> None:
    session = current()
    keys = list(LESSONS)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        key = st.selectbox(
            "Lesson",
            keys,
            format_func=lambda key: f"{keys.index(key) + 1}. {LESSONS[key].title}",
            label_visibility="collapsed",
            width=340,
            key="lesson",
            persist_state="session",
        )
        lesson = LESSONS[key]
        titles = [part.title for part in lesson.parts]
        title = (
            st.segmented_control(
                "Part",
                titles,
                default=titles[0],
                required=True,
                label_visibility="collapsed",
                key=f"part {key}",
            )
            if len(titles) > 1
            else titles[0]
        )
        st.space("stretch")
        destination = lesson.page if session.opened else "projects"
        st.button("Try it on your own data", on_click=setattr, args=[session, "destination", destination])
    _part(key, lesson, titles.index(title))


def _part(key: str, lesson: Lesson, position: int) -> None:
    session, part = current(), lesson.parts[position]
    text, control = st.columns([3, 2], gap="large", vertical_alignment="center")
    text.markdown(part.introduction)
    with control:
        value = _control(part, f"{key} {position}")
    task = Teach(key, position, value)
    place = f"screen {key} {position}"
    found = session.requests.fetch(task, 0.4) or st.session_state.get(place) or ask(task, "Computing", 0)
    if not found:
        return
    st.session_state[place] = found  # stays up while the next is computed
    if not part.pick:
        session.requests.idle += [Teach(key, position, stop) for stop in part.stops]
    screen = json.loads(found["screen"])
    say(screen["reading"], "answer")
    for number, (column, block) in enumerate(
        zip(st.columns(len(screen["blocks"]), gap="medium"), screen["blocks"], strict=True)
    ):
        with column:
            if isinstance(block, str):
                st.html(block)
            else:
                chart(f"{place} {number}", block, PICTURE_HEIGHT, revision=place)


def _control(part: Part, key: str) -> object:
    if part.pick:
        return tuple(st.pills(part.control, part.stops, selection_mode="multi", default=part.start, key=key))
    return st.select_slider(part.control, part.stops, part.start, key=key)
