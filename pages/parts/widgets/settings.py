"""The controls of a panel: its method's settings, and which components it shows."""

from functools import partial
from typing import Any

import streamlit as st

from eigenlens.methods import METHODS
from eigenlens.methods.settings import SEED, Setting, Shape
from eigenlens.workspace.projects.view import PanelKey
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pictures import Fitted
from eigenlens.workspace.tasks.advice import SuggestRank
from pages.parts.state.session import current
from pages.parts.widgets.controls import bound, choice


def main_setting(context: Context, fitted: Fitted) -> None:
    """The method's main control. A rank's slider gets a mark at the advised value, once that is known."""
    method, job = METHODS[fitted.panel.method], fitted.job
    name, described = next(iter(method.settings.items()))
    advice = None
    if job and method.advice:
        advice = context.fetcher.fetch_when_idle(SuggestRank.of(job.on_model.data, job.method, job.params))
    with st.container(gap=None):
        _setting(context, fitted, name, note=f" :gray[· {advice.mark}]" if advice else "")
        stops = described.stops_with(fitted.panel.value(name, context.shape), context.shape)
        if advice and len(stops) > 1 and advice.rank in stops:
            place = stops.index(advice.rank) / (len(stops) - 1)
            st.html(f'<div class="el-mark"><i style="left: {place:.1%}"></i></div>')


def other_settings(context: Context, fitted: Fitted) -> None:
    method = METHODS[fitted.panel.method]
    for name in list(method.settings)[1:]:
        _setting(context, fitted, name)
    if method.seeded:
        bound(
            st.number_input,
            SEED.title,
            0,
            int(SEED.highest(context.shape)),
            key=f"seed {fitted.key}",
            value=fitted.panel.seed,
            apply=lambda seed: current().set_panel(fitted.key, seed=seed),
            help=SEED.help,
        )
    _shown_components(fitted)


def _setting(context: Context, fitted: Fitted, name: str, note: str = "") -> None:
    panel = fitted.panel
    described = METHODS[panel.method].settings[name]
    _widget(
        described,
        context.shape,
        note,
        key=f"{panel.method} {name} {fitted.key}",
        value=panel.value(name, context.shape),
        apply=partial(current().set_setting, fitted.key, name),
        help=described.help,
    )


def _widget(described: Setting, shape: Shape, note: str, *, value: Any, **options: Any) -> None:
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
    label = described.title + note
    bound(
        st.slider,
        label,
        stops[0],
        last,
        step=stops.step,
        value=int(value),
        disabled=len(stops) < 2,
        **options,
    )


def axes(key: PanelKey, names: list[str], shown: tuple[int, ...], prefix: str = "") -> None:
    """A choice of component for each axis of the picture."""

    def apply(position: int, index: int) -> None:
        swapped = [shown[position] if each == index else each for each in shown]
        swapped[position] = index
        current().set_panel(key, axes=tuple(swapped), zoom=None)

    for position, (title, index) in enumerate(zip(("Across", "Up", "Depth"), shown, strict=False)):
        choice(
            title,
            dict(enumerate(names)),
            key=f"{prefix}axis {position} {key}",
            value=index,
            apply=partial(apply, position),
        )


def _shown_components(fitted: Fitted) -> None:
    """For a result with more than two components: which two to show, or a projection of all."""
    result = fitted.latest
    if result is None or result.rank <= 2:
        return
    shown = result.shown_axes(fitted.flat_axes)
    if result.best_axes is None:
        bound(
            st.toggle,
            "Project all components",
            key=f"project {fitted.key}",
            value=shown is None,
            apply=lambda on: current().set_panel(fitted.key, axes=None if on else (0, 1), zoom=None),
        )
    if shown:
        axes(fitted.key, result.axis_names, shown)
