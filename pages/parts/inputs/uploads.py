"""Receiving files."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.parts.state.session import current
from pages.server.lifespan import workspace

Files = Mapping[str, bytes | memoryview]
LATEST = "latest upload"


def file_picker(label: str, then: Callable[[Files], None], **options: Any) -> None:
    """Hands the files on, and empties itself, so that the server keeps no second copy in memory."""
    key = f"{label} {st.session_state.get('uploads', 0)}"

    def received() -> None:
        session, files = current(), st.session_state[key]
        files = files if isinstance(files, list) else [files]
        st.session_state.uploads = st.session_state.get("uploads", 0) + 1
        if any(files) and session.visitor.member:
            with session.reporting():
                then({file.name: file.getbuffer() for file in files})

    st.file_uploader(label, key=key, on_change=received, label_visibility="collapsed", **options)


def uploader(label: str, then: Callable[[str], None], **options: Any) -> None:
    """Stores the files, and hands on the id of the upload."""
    file_picker(label, lambda files: then(stored(files)), **options)


def stored(files: Files) -> str:
    upload = workspace().store.add_upload(current().visitor.id, files)
    if upload != st.session_state.get(LATEST):
        discard_refused()
    st.session_state[LATEST] = upload
    return upload


def discard_refused() -> None:
    """Delete this tab's latest upload, if no project took it up."""
    if upload := st.session_state.pop(LATEST, None):
        workspace().store.discard(upload)
