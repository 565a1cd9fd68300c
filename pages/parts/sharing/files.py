"""Files to take away."""

from dataclasses import replace

import streamlit as st

from eigenlens.workspace.exports import bundle, tables
from eigenlens.workspace.exports.snippet import python_code
from eigenlens.workspace.exports.spreadsheets import BOM, SHEET_ROWS, as_csv, as_workbook
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.sharing import Shared
from pages.parts.state.session import current
from pages.parts.widgets.buttons import download
from pages.server.lifespan import workspace

LONGEST_SHOWN_CODE = 20_000


def report_button(shared: Shared, name: str, complete: bool) -> None:
    download(
        "Download a report", shared.report, name, "One HTML file that opens with no server.", ready=complete
    )


def bundle_button(shared: Shared) -> None:
    """The whole project, which opens on what is being shared."""
    tab = current().tab
    if tab.own_project:
        whole = replace(shared, project=tab.project, view=replace(shared.view, step=tab.view.step))
        what = "The project's data, work and story, with these fits. Upload it to any Eigenlens server."
        name = f"project{bundle.SUFFIX}"
        download("Bundle", lambda: whole.bundle(workspace().cache), name, what, ready=shared.is_fitted)


def exports(scene: Scene, shared: Shared, complete: bool) -> None:
    _one_table(scene)
    with st.container(horizontal=True):
        if max(scene.context.prepared.values.shape) <= SHEET_ROWS:
            download(
                "Workbook of all tables",
                lambda: as_workbook(tables.all_tables(scene)),
                "tables.xlsx",
                ready=complete,
            )
        if scene.context.selected.any():
            download("Selected rows", lambda: BOM + as_csv(tables.selected_rows(scene)), "selection.csv")
        bundle_button(shared)
    st.caption("For a figure as SVG or PNG, point at it and use the two last buttons in its corner.")
    code = python_code(scene, workspace().store)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The same numbers in Python**")
        download("Script", code.encode, "analysis.py")
    if len(code) <= LONGEST_SHOWN_CODE:
        st.code(code, wrap_lines=True)


def _one_table(scene: Scene) -> None:
    pictures = scene.measured
    titles = {
        (at, name): f"{at + 1}. {picture.fitted.title}: {name.replace('_', ' ')}"
        for at, picture in enumerate(pictures)
        for name in tables.table_names(picture)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at, name = st.selectbox("One table", titles, format_func=titles.__getitem__)
        file = f"{pictures[at].fitted.panel.method}-{name}.csv"
        download("CSV", lambda: BOM + as_csv(tables.table(pictures[at], name)), file)
