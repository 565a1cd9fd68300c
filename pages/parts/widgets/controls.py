"""Widgets that show a part of the view or the project, and write back to it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from eigenlens.errors import InputError
from pages.parts.state.session import current


def bound(
    widget: Callable[..., Any],
    label: str,
    *args: Any,
    key: str,
    value: Any,
    apply: Callable[[Any], None],
    **options: Any,
) -> Any:
    """A widget whose value lives elsewhere, so that it survives page changes and follows Undo.

    When the value is changed from elsewhere, a new widget takes this one's place. The browser may still send
    the old value, which on the same widget would count as the person's own change, and take that back.
    """
    if st.session_state.get(_widget_key(key), value) != value:
        renew(key)
    own_key = _widget_key(key)

    def changed() -> None:
        try:
            if own_key == _widget_key(key):
                apply(st.session_state[own_key])
        except InputError as error:
            current().error = str(error)

    if widget is st.selectbox:
        options["index"] = args[0].index(value)
    else:
        options["default" if widget in (st.segmented_control, st.multiselect) else "value"] = value
    widget(label, *args, key=own_key, on_change=changed, **options)
    return value


def _widget_key(key: str) -> str:
    return f"{key} {current().widgets[key]}"


def renew(key: str) -> None:
    current().widgets[key] += 1


def take_text(key: str) -> str:
    """What a bound text box holds, even if it was typed just now. The box starts afresh."""
    text = st.session_state.get(_widget_key(key), "")
    renew(key)
    return text


def choice(
    label: str,
    titles: Mapping[Any, str],
    *,
    key: str,
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> Any:
    """The browser knows options by their titles, so other titles make another widget."""
    key = f"{key} {hash(tuple(titles.values()))}"
    return bound(
        widget,
        label,
        list(titles),
        key=key,
        format_func=lambda value: titles.get(value, str(value)),
        **options,
    )


def switch(label: str, name: str, value: bool | None = None, **options: Any) -> bool:
    """A field of the view's `Display`. `value` is given for one whose default depends on the data."""
    session = current()
    value = getattr(session.view.display, name) if value is None else value
    return bound(
        st.toggle, label, key=name, value=value, apply=lambda on: session.set_display(**{name: on}), **options
    )


def tabs(name: str, titles: Mapping[Any, str], *, label: str = "Show", required: bool = True) -> Any:
    """A field of the view's `Display`, as a row of titles. Returns the id of the chosen one."""
    session = current()
    chosen = getattr(session.view.display, name)
    if required and chosen not in titles:
        chosen = next(iter(titles))
    return choice(
        label,
        titles,
        widget=st.segmented_control,
        key=name,
        value=chosen,
        apply=lambda value: session.set_display(**{name: value}),
        required=required,
        label_visibility="collapsed",
    )


def typed(label: str, name: str) -> None:
    """A field of the view's `Display`, as a text box."""
    session = current()
    value = getattr(session.view.display, name)
    bound(st.text_input, label, key=name, value=value, apply=lambda text: session.set_display(**{name: text}))
