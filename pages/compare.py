"""Compare: two to six linked panels of any method and settings, and their quality on one scale."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eigenlens.analysis.comparison import quality_table, which_method
from eigenlens.analysis.measures import query_count
from eigenlens.figures import markup
from eigenlens.methods import METHODS
from eigenlens.workspace.projects.view import FEWEST_PANELS, MOST_PANELS, Panel
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.questions import HeldOut
from eigenlens.workspace.tasks.studies import Assess
from pages.parts.decompositions import decompositions
from pages.parts.questions.asking import questions
from pages.parts.questions.selection import selection
from pages.parts.state.loaded import Loaded, loaded
from pages.parts.widgets import controls
from pages.parts.widgets.panels import Fitted, fit_panels, picture, stop_button
from pages.parts.widgets.text import notes, say
from pages.parts.widgets.toolbar import legend, toolbar

ONE_ROW, TWO_ROWS = "clamp(320px, 100vh - 335px, 42vw)", "max(250px, 50vh - 215px)"


def page() -> None:
    data = loaded()
    with (strip := toolbar(data)):
        shown = controls.tabs("compare tab", ["Pictures", "Components"])
    if shown == "Components":
        decompositions(data)
    else:
        _pictures(data, strip)


def _pictures(data: Loaded, strip: DeltaGenerator) -> None:
    session = data.session
    panels = session.view.panels
    fitted = fit_panels(data, range(len(panels)))
    with strip:
        st.menu_button(
            "Add panel",
            list(METHODS),
            format_func=lambda key: METHODS[key].title,
            key="added",
            on_click=lambda: session.update(panels=(*panels, Panel(st.session_state.added))),
            disabled=len(panels) >= MOST_PANELS,
        )
    legend(data)
    across = len(panels) if len(panels) <= 4 else 3
    for first in range(0, len(panels), across):
        for column, each in zip(st.columns(across), fitted[first:], strict=False):
            with column.container(gap=None):
                _header(data, each)
                picture(data, each, height=ONE_ROW if len(panels) == across else TWO_ROWS)
    with st.container():
        selection(data)
    _quality(data, fitted)
    questions(data, fitted)


def _header(data: Loaded, fitted: Fitted) -> None:
    slot = fitted.slot
    method = METHODS[fitted.panel.method]
    with st.container(horizontal=True, vertical_alignment="center", height=38, border=False, wrap=False):
        st.subheader(method.title, width="content", help=None)
        st.space("stretch")
        stop_button(data, fitted)
        with st.popover(
            "Settings", type="tertiary", size="small", key=f"settings {slot}", on_change="rerun"
        ) as settings:
            if settings.open:
                _settings(data, fitted)
    controls.main_setting(data, slot)


def _settings(data: Loaded, fitted: Fitted) -> None:
    session, slot, panels = data.session, fitted.slot, data.session.view.panels
    controls.choice(
        "Method",
        {key: each.title for key, each in METHODS.items()},
        key=f"method {slot}",
        value=fitted.panel.method,
        apply=lambda key: session.set_panel(slot, method=key, params={}, axes=None, zoom=None),
    )
    controls.other_settings(data, slot)
    controls.shown_components(data, slot, fitted.latest)
    st.button(
        "Remove this panel",
        key=f"remove {slot}",
        on_click=lambda: session.update(panels=tuple(each for at, each in enumerate(panels) if at != slot)),
        disabled=len(panels) <= FEWEST_PANELS,
    )


def _quality(data: Loaded, fitted: list[Fitted]) -> None:
    st.subheader("How far to trust each picture")
    scored, unseen = [], []
    for each in fitted:
        if each.job and each.result and (quality := data.session.need(Assess(each.job, each.panel.axes))):
            scored.append((each.result, quality))
            held_out = data.session.hope(HeldOut(each.job)) if each.result.method.factorises else None
            unseen.append(held_out["error"] if held_out else float("nan"))
    ahead = [job for job in data.session.wishes.ahead if isinstance(job, Job)]
    data.session.wishes.ahead += [Assess(job) for job in ahead if job.seconds < 1]
    if scored:
        table = quality_table(scored, data.label, unseen)
        say(which_method(table) if len(scored) == len(fitted) else "", "answer")
        st.html(markup.quality(table))
    queries = query_count(data.prepared.values)
    sample = (
        f", on a seeded sample of {queries:,} of {data.shape.rows:,} rows"
        if data.shape.rows > queries
        else ""
    )
    waiting = " More rows follow as the fits finish." if data.session.wishes.awaited else ""
    st.caption(f"The pictures are measured as drawn, against the prepared data{sample}.{waiting}")
    notes(
        [f"{each.result.title}: {note}" for each in fitted if each.result for note in each.result.own_notes]
    )
