"""Widgets that show a part of the view and write back to it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from eigenlens.errors import InputError
from eigenlens.methods import METHODS
from eigenlens.methods.result import Result
from eigenlens.methods.settings import SEED, Setting, Shape
from eigenlens.workspace.tasks.questions import Advise
from pages.parts.state.loaded import Loaded
from pages.parts.state.session import Slot, current


def bound(
    widget: Callable[..., Any],
    label: str,
    *args: Any,
    key: str,
    value: Any,
    apply: Callable[[Any], None],
    **options: Any,
) -> Any:
    """A widget whose value lives in the view, so that it survives page changes and follows a new address."""

    def changed() -> None:
        try:
            apply(st.session_state[key])
        except InputError as error:
            current().message = str(error)

    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    # The value is the default too: a browser that mounts the widget afresh starts from that.
    if widget is st.selectbox:
        options["index"] = args[0].index(value)
    else:
        options["default" if widget in (st.segmented_control, st.multiselect) else "value"] = value
    widget(label, *args, key=key, on_change=changed, **options)
    return value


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


def switch(label: str, name: str, default: bool = False, **options: Any) -> bool:
    """One of the view's display options."""
    session = current()
    value = bool(session.view.options.get(name, default))
    return bound(
        st.toggle, label, key=name, value=value, apply=lambda on: session.set_option(name, on), **options
    )


def tabs(name: str, titles: list[str]) -> str:
    """A row of titles, of which the page draws only the chosen one."""
    session = current()
    chosen = session.view.options.get(name)
    return bound(
        st.segmented_control,
        "Show",
        titles,
        key=name,
        value=chosen if chosen in titles else titles[0],
        apply=lambda title: session.set_option(name, title),
        required=True,
        label_visibility="collapsed",
    )


def main_setting(data: Loaded, slot: Slot, **options: Any) -> None:
    """The method's main control. A rank's slider gets a mark at the advised value, once that is known."""
    method = METHODS[data.session.panel(slot).method]
    name, described = next(iter(method.settings.items()))
    advice = data.session.hope(Advise(data.session.view.data, method.advice)) if method.advice else None
    note = ""
    if advice:
        note = f" :gray[· {advice.rank} advised]" if advice.rank else " :gray[· no structure found]"
    with st.container(gap=None):
        _setting(data, slot, name, note=note, **options)
        stops = described.stops_with(data.session.panel(slot).value(name, data.shape), data.shape)
        if advice and len(stops) > 1 and advice.rank in stops:
            place = stops.index(advice.rank) / (len(stops) - 1)
            st.html(f'<div class="el-mark"><i style="left: {place:.1%}"></i></div>')


def other_settings(data: Loaded, slot: Slot) -> None:
    session = data.session
    panel = session.panel(slot)
    method = METHODS[panel.method]
    for name in list(method.settings)[1:]:
        _setting(data, slot, name)
    if method.seeded:
        bound(
            st.number_input,
            SEED.title,
            0,
            int(SEED.highest(data.shape)),
            key=f"seed {slot}",
            value=panel.seed,
            apply=lambda seed: session.set_panel(slot, seed=seed),
            help=SEED.help,
        )


def _setting(data: Loaded, slot: Slot, name: str, **options: Any) -> None:
    session = data.session
    panel = session.panel(slot)
    described = METHODS[panel.method].settings[name]

    def apply(value: Any) -> None:
        session.set_panel(slot, params=session.panel(slot).params | {name: value})

    value = panel.value(name, data.shape)
    _widget(
        described,
        data.shape,
        key=f"{panel.method} {name} {slot}",
        value=value,
        apply=apply,
        help=described.help,
        **options,
    )


def _widget(described: Setting, shape: Shape, *, value: Any, note: str = "", **options: Any) -> None:
    if choices := described.choices_for(shape):
        if callable(described.choices):  # these may be users' words, which only a select box leaves alone
            choice(described.title, choices, value=value, **options)
        else:
            titles = {key: title[0].upper() + title[1:] for key, title in choices.items()}
            choice(
                described.title, titles, widget=st.segmented_control, value=value, required=True, **options
            )
        return
    stops = described.stops_with(value, shape)
    if not isinstance(stops, range):
        bound(st.select_slider, described.title, stops, value=stops[stops.index(value)], **options)
        return
    last = max(stops[-1], stops[0] + stops.step)
    bound(
        st.slider,
        described.title + note,
        stops[0],
        last,
        step=stops.step,
        value=int(value),
        disabled=len(stops) < 2,
        **options,
    )


def axes(data: Loaded, slot: Slot, names: list[str], shown: tuple[int, ...], prefix: str = "") -> None:
    """A choice of component for each axis of the picture."""

    def apply(position: int, index: int) -> None:
        swapped = [shown[position] if each == index else each for each in shown]
        swapped[position] = index
        data.session.set_panel(slot, axes=tuple(swapped), zoom=None)

    for position, (title, index) in enumerate(zip(("Across", "Up", "Depth"), shown, strict=False)):
        choice(
            title,
            dict(enumerate(names)),
            key=f"{prefix}axis {position} {slot}",
            value=index,
            apply=partial(apply, position),
        )


def shown_components(data: Loaded, slot: Slot, result: Result | None) -> None:
    """For a result with more than two components: which two to show, or a projection of all."""
    if result is None or result.rank <= 2:
        return
    shown = result.shown_axes(data.session.panel(slot).axes)
    if result.best_axes is None:
        bound(
            st.toggle,
            "Project all components",
            key=f"project {slot}",
            value=shown is None,
            apply=lambda on: data.session.set_panel(slot, axes=None if on else (0, 1), zoom=None),
        )
    if shown:
        axes(data, slot, result.axis_names, shown[:2])


def typed(label: str, name: str, **options: Any) -> str:
    """A text box whose content is part of the view."""
    session = current()
    value = str(session.view.options.get(name, ""))
    return bound(
        st.text_input,
        label,
        key=name,
        value=value,
        apply=lambda text: session.set_option(name, text),
        **options,
    ).strip()
