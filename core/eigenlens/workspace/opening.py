"""What the command line does with the store: put files in it, and fit their view in this process."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from eigenlens.api import progress_bar
from eigenlens.data.preparation import Preparation
from eigenlens.data.reading import Reading
from eigenlens.data.sources import gather as list_files
from eigenlens.errors import InputError
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.projects.links import make_link, open_cache
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.shown import Shown, gather
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store, default_home
from eigenlens.workspace.tasks.fitting import Source, Work

START_VIEW = "EIGENLENS_START_VIEW"
"""The environment variable that names the view a server opens with."""
COMMAND_LINE = "command line"
"""The owner of such uploads."""


def stored_view(cache: Cache, paths: Sequence[Path], **options: Any) -> View:
    """Store files or folders that can be analysed, and return their comparison.

    Takes the keywords of `fit`.
    """
    reading, preparation = (
        {each.name: options[each.name] for each in fields(kind) if options.get(each.name) is not None}
        for kind in (Reading, Preparation)
    )
    annotations, label, store = options.get("annotations"), options.get("label"), cache.store
    list_files([*paths, *filter(None, [annotations])])  # refuses what is absent or too large
    source = Source(_store(store, paths), Reading(**reading), annotations and _store(store, [annotations]))
    view = View(source, Preparation(**preparation), colour=label)
    work = Work(cache, lambda step: None)
    with serial_blas():
        work.obtain(view.data)
    if label and work.obtain(source).column(label) is None:
        raise InputError(f"There is no column {label!r}. See the columns with: eigenlens inspect")
    return view


def _store(store: Store, paths: Sequence[Path]) -> str:
    files = {
        file.relative_to(path.parent).as_posix(): file.read_bytes()
        for path in map(Path.resolve, paths)
        for file in (path.rglob("*") if path.is_dir() else [path])
        if file.is_file()
    }
    return store.add_upload(COMMAND_LINE, files)


def fitted_here(cache: Cache, view: View) -> Shown:
    with serial_blas(), progress_bar("Fitting") as on_step:
        shown = gather(view, Work(cache, on_step).obtain)
    assert shown is not None
    return shown


def shared(cache: Cache, view: View) -> str:
    """Fit the view, and return the token of a link to it."""
    shown = fitted_here(cache, view)
    results = [(task, cache.place(task.key)) for task in shown.tasks()]
    return make_link(cache.store, COMMAND_LINE, shown.view, results, shown.title)


def shared_sample(sample: pd.DataFrame, name: str, **options: Any) -> str:
    """Store a table, and return the token of a link to its PCA."""
    cache = open_cache(default_home())
    with TemporaryDirectory() as folder:
        sample.to_parquet(path := Path(folder, f"{name}.parquet"), index=False)
        return shared(cache, replace(stored_view(cache, [path], **options), page="pca"))
