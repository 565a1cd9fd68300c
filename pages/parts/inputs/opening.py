"""Starting a project: from files, pasted cells, a bundle or an example."""

from functools import partial
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.examples import EXAMPLES
from eigenlens.figures.kinds import presenter
from eigenlens.workspace.exports import bundle
from eigenlens.workspace.projects.project import PASTED, Data, Project, project_name
from eigenlens.workspace.projects.rereading import reread_source
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.tasks.fitting import EXAMPLE, Source
from pages.parts.inputs.reading import reading_options
from pages.parts.inputs.trials import cancel_button, tried
from pages.parts.inputs.uploads import Files, file_picker, stored
from pages.parts.state.session import current
from pages.server.lifespan import workspace

FORMATS = "A table with any sample sheets, an instrument's export, images, text or vectors. A ZIP works too."
MOST_CATEGORIES, EXAMPLES_ACROSS = 50, 3


def invitation() -> None:
    def pasted() -> None:
        with current().reporting():
            _open({PASTED: st.session_state.pasted.encode()})

    file_picker("Upload your data", _open, accept_multiple_files=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(FORMATS)
        with st.popover("Open a folder", type="tertiary"):
            file_picker("Upload a folder", _open, accept_multiple_files="directory")
        with st.popover("Paste cells", type="tertiary"), st.form("paste", border=False, clear_on_submit=True):
            st.text_area("Cells copied from a spreadsheet", key="pasted", height=200, width=420)
            st.form_submit_button("Read them", on_click=pasted)


def examples() -> None:
    st.subheader("Or try an example")
    listed = list(EXAMPLES.items())
    for first in range(0, len(listed), EXAMPLES_ACROSS):
        for column, (key, example) in zip(
            st.columns(EXAMPLES_ACROSS, border=True), listed[first:], strict=False
        ):
            with column.container(gap="xsmall"):
                st.button(
                    example.title,
                    on_click=_open_upload,
                    args=[EXAMPLE + key],
                    help=example.credit,
                    width="stretch",
                )
                st.caption(example.description)


def _open(files: Files) -> None:
    session = current()
    if len(files) == 1 and next(iter(files)).lower().endswith(bundle.SUFFIX):
        session.open(bundle.open_bundle(workspace().library, session.visitor.id, *files.values()))
    else:
        _open_upload(stored(files))


def _open_upload(upload: str) -> None:
    """Data that a project already holds open that project, with all its work."""
    session = current()
    session.clear_messages()
    saved = workspace().library.on_upload(session.visitor.id, upload)
    if saved is None:
        start_afresh(upload)
        return
    session.open(saved)
    if len(saved.history.entries) > 1 or saved.project.story or saved.project.data != Data(Source(upload)):
        session.notice = f'You have worked on these data before. This is your project "{saved.project.name}".'
        session.notice_offer = "Start a new project", partial(start_afresh, upload)


def start_afresh(upload: str) -> None:
    _try(Data(Source(upload)))


def _try(data: Data) -> None:
    current().trial = partial(_trial, data)


def _trial(data: Data) -> None:
    session = current()
    prepared = tried(data.prepare, "Reading the data")
    dataset = workspace().get(data.source)
    if prepared and dataset:
        library = workspace().library
        name = project_name(library.store, data.source)
        session.open(
            library.create(session.visitor.id, Project(name, data), View(presenter(dataset).first_page))
        )
        return

    def reread(_: str, **choices: Any) -> None:
        _try(Data(reread_source(data, choices)))

    with st.container(horizontal=True):
        cancel_button("Dismiss")
        with st.popover("Read it another way"):
            reading_options(data.source, dataset, reread, on_trial=True)
        if dataset and len(dataset.feature_names) < 2 and (added := _with_categories(data, dataset)) != data:
            st.button("Use its categories as features", on_click=_try, args=[added])


def _with_categories(data: Data, dataset: Dataset) -> Data:
    for name, column in dataset.annotations.items():
        if data.role(dataset, name) == "label" and column.nunique() <= min(len(column) // 2, MOST_CATEGORIES):
            data = data.with_role(dataset, name, "feature")
    return data
