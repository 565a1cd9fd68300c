"""Getting data in: the invitation to upload, and the trial that new data must pass."""

import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from eigenlens.data.dataset import Dataset
from eigenlens.data.examples import EXAMPLES
from eigenlens.errors import InputError
from eigenlens.workspace.exports import bundle
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.running.failures import explain
from eigenlens.workspace.tasks.fitting import EXAMPLE, Source
from pages.parts.inputs.library import library
from pages.parts.inputs.reading import reading_options
from pages.parts.state.loaded import ask
from pages.parts.state.session import Halt, current
from pages.server.routes import workspace

FORMATS = "Tables (CSV, TSV, Excel, Parquet, JSON, SPSS, Stata), images, text or vectors. A ZIP works too."


def welcome() -> None:
    with st.columns([1, 6, 1])[1]:
        st.space("small")
        st.title("See the hidden structure in your data")
        st.markdown(
            "Drop in a file and get PCA, NMF and t-SNE side by side, "
            "with a measure of how far to trust each picture."
        )
        if current().member:
            invitation()
        else:
            st.info(
                "This server needs its access key. "
                "Open the address that it printed when it started, or a shared link."
            )


def invitation() -> None:
    uploader("Upload your data", accept_multiple_files=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(FORMATS)
        with st.popover("Open a folder", type="tertiary"):
            uploader("Upload a folder", accept_multiple_files="directory")
        with st.popover("Paste cells", type="tertiary"), st.form("paste", border=False, clear_on_submit=True):
            st.text_area("Cells copied from a spreadsheet", key="pasted", height=200, width=420)
            st.form_submit_button(
                "Read them", on_click=lambda: _open({"pasted.txt": st.session_state.pasted.encode()})
            )
    library()
    st.subheader("Or try an example")
    examples = list(EXAMPLES.items())
    for first in range(0, len(examples), 3):
        for column, (key, example) in zip(
            st.columns(3, border=True), examples[first : first + 3], strict=False
        ):
            with column.container(gap="xsmall"):
                st.button(
                    example.title,
                    on_click=_try,
                    args=[Source(EXAMPLE + key)],
                    help=example.credit,
                    width="stretch",
                )
                st.caption(example.description)


def uploader(label: str, then: Callable[[str], None] | None = None, **options: Any) -> None:
    """Hands the files on, and empties itself, so that the server keeps no second copy in memory."""
    key = f"{label} {st.session_state.get('uploads', 0)}"

    def received() -> None:
        files = st.session_state[key]
        files = files if isinstance(files, list) else [files]
        st.session_state.uploads = st.session_state.get("uploads", 0) + 1
        if any(files):
            _open({file.name: file.getbuffer() for file in files}, then)

    st.file_uploader(label, key=key, on_change=received, label_visibility="collapsed", **options)


def _open(files: Mapping[str, bytes | memoryview], then: Callable[[str], None] | None = None) -> None:
    session, store = current(), workspace().store
    if not session.member:
        return
    try:
        if then:
            then(store.add_upload(session.visitor, files))
        elif len(files) == 1 and next(iter(files)).lower().endswith(bundle.SUFFIX):
            session.candidate = workspace().open_link(
                bundle.open_bundle(store, session.visitor, *files.values())
            )
        else:
            _try(Source(store.add_upload(session.visitor, files)))
    except (InputError, OSError, sqlite3.Error) as error:
        session.message = explain(error).message


def _try(source: Source) -> None:
    current().candidate = View(source)


def try_candidate() -> None:
    """Adopt the data on trial once it is ready."""
    session = current()
    candidate = session.candidate
    if candidate is None:
        return
    if ask(candidate.data, "Reading the data", 0.5):
        same = session.current is not None and session.view.source.upload == candidate.source.upload
        reread = same and candidate.source != session.view.source and not candidate.source.link
        session.earlier = [*session.earlier, session.view] if same else []
        session.current, session.candidate, session.new_rows = candidate, None, None
        if not reread:
            dataset = workspace().get(candidate.source)
            session.destination = "svd" if dataset and dataset.photo_shape else candidate.page
        return
    if workspace().runner.failure(candidate.data) is None:
        st.button("Cancel", on_click=lambda: setattr(session, "candidate", None))
        raise Halt
    with st.container(horizontal=True):
        st.button("Dismiss", on_click=lambda: setattr(session, "candidate", None))
        dataset = workspace().get(candidate.source)
        with st.popover("Read it another way"):
            reading_options(candidate, dataset, "trial")
        if (
            dataset
            and len(dataset.feature_names) < 2
            and (added := _with_categories(candidate, dataset)) != candidate
        ):
            st.button("Use its categories as features", on_click=lambda: setattr(session, "candidate", added))


def _with_categories(view: View, dataset: Dataset) -> View:
    for name, column in dataset.annotations.items():
        if view.role(dataset, name) == "label" and column.nunique() <= min(len(column) // 2, 50):
            view = view.with_role(dataset, name, "feature")
    return view


def join_annotations(upload: str | None) -> None:
    session = current()
    session.candidate = replace(session.view, source=replace(session.view.source, annotations=upload))
