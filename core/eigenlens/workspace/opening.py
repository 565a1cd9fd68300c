"""Putting files from this computer into the store, for the command line."""

from collections.abc import Sequence
from pathlib import Path

from eigenlens.data.load import load
from eigenlens.data.preparation import prepare
from eigenlens.workspace.store import Store, default_home
from eigenlens.workspace.tasks import Source
from eigenlens.workspace.view import View

START_VIEW = "EIGENLENS_START_VIEW"
"""The environment variable that names the view a server opens with."""
COMMAND_LINE = "command line"
"""The owner of such uploads."""


def store_files(paths: Sequence[Path]) -> str:
    """Store files or folders that can be analysed, and return the token of their default view."""
    prepare(load(list(paths)))
    files = {
        file.relative_to(path.parent).as_posix(): file.read_bytes()
        for path in map(Path.resolve, paths)
        for file in (path.rglob("*") if path.is_dir() else [path])
        if file.is_file()
    }
    store = Store(default_home())
    view = View(Source(store.add_upload(COMMAND_LINE, files)))
    return store.save_view(view.source.upload, view.to_json())
