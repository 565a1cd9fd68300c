"""The Share dialog: a link, files to take away, and steps for a story."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import streamlit as st

from eigenlens.errors import InputError
from eigenlens.workspace.exports import bundle, sheets
from eigenlens.workspace.exports.report import report
from eigenlens.workspace.exports.snippet import python_code
from eigenlens.workspace.projects.view import MOST_STEPS, View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.shown import Shown, gather_all
from eigenlens.workspace.storage.upkeep import keep_days
from pages.parts.state.session import Session, current
from pages.parts.widgets import controls
from pages.parts.widgets.text import complain
from pages.server.access import access, prefix
from pages.server.routes import workspace


def share_button() -> None:
    st.button("Share", type="primary", on_click=partial(setattr, current(), "sharing", True))


def share_dialog(session: Session) -> None:
    st.dialog("Share", width="medium", on_dismiss=partial(setattr, session, "sharing", False))(_content)(
        session
    )


def _content(session: Session) -> None:
    link, files, story = st.tabs(["Link", "Export", "Caption and story"], key="share tab")
    with story:
        _story(session)
    view = replace(session.view, story=())
    try:
        gathered = gather_all(view, session.need)
    except InputError as error:
        complain(str(error))
        return
    if gathered is None:
        for tab in (link, files):
            tab.info("The pictures are still being computed. This fills in when they are ready.")
        return
    view, (shown,) = gathered
    with link:
        link_maker(session, view, [shown], shown.title)
        download(
            "Download a report",
            lambda: report([shown]),
            "report.html",
            "One HTML file that opens with no server.",
        )
    with files:
        _files(session, view, shown)


def link_address(token: str) -> str:
    here = urlsplit(st.context.url or "")
    return f"{access().public_url or f'{here.scheme}://{here.netloc}{prefix()}'}/?s={token}"


def link_maker(session: Session, view: View, steps: list[Shown], title: str) -> None:
    if not session.manages(view.source):
        st.markdown(
            "To pass this view on, copy the address bar. "
            "Only whoever uploaded the data can make a lasting link."
        )
        return
    made: dict[str, str] = st.session_state.setdefault("links", {})
    body = view.to_json()

    def create() -> None:
        try:
            made[body] = workspace().share(session.visitor, view, steps, title)
        except Exception as error:
            st.session_state.link_failure = explain(error).message

    if body in made and workspace().store.link(made[body]):
        st.code(link_address(made[body]), language=None, wrap_lines=True)
    else:
        st.button("Create a link", type="primary", on_click=create)
    if failure := st.session_state.pop("link_failure", None):
        complain(failure)
    st.caption(
        "Whoever has the link sees exactly this, and can explore all of these data. "
        "It lasts until you revoke it on "
        f"the Data page. Uploads with no link are deleted after {keep_days():g} days without use."
    )
    if access().private:
        st.warning(
            "This server can be reached only from this computer, "
            "so a link opens only here. To share with others, "
            "start it with `eigenlens serve --host 0.0.0.0`, or send the report below."
        )


def download(label: str, make: Callable[[], bytes], name: str, help: str | None = None) -> None:
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:", help=help)


def _files(session: Session, view: View, shown: Shown) -> None:
    tables = {
        (at, name): f"{result.title}: {name.replace('_', ' ')}"
        for at, result in enumerate(shown.results)
        for name in result.tables
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at, name = st.selectbox("One table", tables, format_func=lambda key: f"{key[0] + 1}. {tables[key]}")
        result = shown.results[at]
        download(
            "CSV",
            lambda: BOM + sheets.as_csv(sheets.labelled(result, name)),
            f"{result.method.key}-{name}.csv",
        )
    with st.container(horizontal=True):
        if max(shown.prepared.values.shape) <= sheets.SHEET_ROWS:
            download("Workbook of all tables", lambda: sheets.as_workbook(shown.results), "tables.xlsx")
        if len(rows := shown.prepared.rows[np.flatnonzero(shown.selected)]):
            download(
                "Selected rows",
                lambda: BOM + sheets.as_csv(sheets.whole_rows(shown.dataset, rows)),
                "selection.csv",
            )
        bundle_button(session, view, [shown])
    st.caption("For a figure as SVG or PNG, point at it and use the two last buttons in its corner.")
    st.markdown("**The same numbers in Python**")
    st.code(python_code(shown, workspace().store), wrap_lines=True)


BOM = "\ufeff".encode()  # without it, Excel misreads every letter beyond ASCII


def bundle_button(session: Session, view: View, steps: list[Shown]) -> None:
    if session.manages(view.source):
        make = partial(bundle.write_bundle, workspace().cache, view, steps)
        download(
            "Bundle", make, f"view{bundle.SUFFIX}", "Data, view and fits. Upload it to any Eigenlens server."
        )


def _story(session: Session) -> None:
    view = session.view
    controls.bound(
        st.text_input, "Title", key="title", value=view.title, apply=lambda text: session.update(title=text)
    )
    controls.bound(
        st.text_area,
        "Caption",
        key="caption",
        value=view.caption,
        apply=lambda text: session.update(caption=text),
    )

    def add() -> None:
        session.update(story=(*session.view.story, replace(session.view, story=())), title="", caption="")

    st.button("Add this view to the story", on_click=add, disabled=len(view.story) >= MOST_STEPS)
    st.caption(f"Steps so far: {len(view.story)}. Order, share and present them on the Story page.")
