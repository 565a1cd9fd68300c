"""What commands do with the store: put files in it as a project, and fit its view in this process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from eigenlens.api import progress_bar
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.data.reading import Reading
from eigenlens.data.sources import gather
from eigenlens.errors import InputError
from eigenlens.figures.kinds import presenter
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.projects.library import COMMAND_LINE, Library, Saved
from eigenlens.workspace.projects.links import Link
from eigenlens.workspace.projects.project import Data, Project, project_name
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.scenes.fetching import InProcess
from eigenlens.workspace.scenes.scene import Scene, compose
from eigenlens.workspace.sharing import Shared, share
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import CheckTable, Source, Work


def stored_data(cache: Cache, paths: Sequence[Path], **options: Any) -> tuple[Data, View]:
    """Store files or folders that can be analysed, and return them with their comparison.

    Takes the keywords of `fit`, and `label`. Unlike a project, a command refuses choices that do not apply.
    """
    reading, preparation = (
        {each.name: options[each.name] for each in fields(kind) if options.get(each.name) is not None}
        for kind in (Reading, Preparation)
    )
    annotations, label, store = options.get("annotations"), options.get("label"), cache.store
    gather([*paths, *filter(None, [annotations])])  # refuses what is absent or too large
    tables = (_upload(store, [annotations]),) if annotations else ()
    data = Data(Source(_upload(store, paths), Reading(**reading), tables), Preparation(**preparation))
    work = Work(cache, lambda step: None)
    with serial_blas():
        dataset = work.obtain(data.source)
        if tables and not work.obtain(CheckTable(replace(data.source, tables=()), *tables)):
            if dataset.unjoined:
                raise InputError(f"The ids in {annotations} name the columns, not the rows. Use --transpose.")
            if "transpose" not in reading and data.source.reading.recognise:
                data = replace(data, source=replace(data.source, reading=Reading(**reading, transpose=True)))
                dataset = work.obtain(data.source)
        work.recall(data.prepare.key, lambda: prepare(dataset, data.preparation))
    if label and dataset.column(label) is None:
        raise InputError(f"There is no column {label!r}. See the columns with: eigenlens inspect")
    return data, View(colour=label)


def _upload(store: Store, paths: Sequence[Path]) -> str:
    files = {
        file.relative_to(path.parent).as_posix(): file.read_bytes()
        for path in map(Path.resolve, paths)
        for file in (path.rglob("*") if path.is_dir() else [path])
        if file.is_file()
    }
    return store.add_upload(COMMAND_LINE, files)


def served_project(cache: Cache, paths: Sequence[Path]) -> Saved:
    """The project on these files, with all the work that it has had before."""
    library, (data, _) = Library(cache.store), stored_data(cache, paths)
    view = View(presenter(Work(cache, lambda step: None).obtain(data.source)).first_page)
    project = Project(project_name(cache.store, data.source), data)
    return library.on_upload(COMMAND_LINE, data.source.upload) or library.create(COMMAND_LINE, project, view)


@contextmanager
def fitted_here(cache: Cache, data: Data, view: View) -> Iterator[Scene]:
    """A scene whose parts are computed in this process, as they are asked for."""
    with serial_blas(), progress_bar("Fitting") as on_step:
        work = Work(cache, on_step)
        work.obtain(data.prepare)
        scene = compose(data, view, InProcess(work))
        assert isinstance(scene, Scene)
        if not scene.results:
            raise InputError(" ".join(dict.fromkeys(each.problem for each in scene.fits)))
        yield scene


def shared_data(cache: Cache, data: Data, view: View) -> Link:
    """Fit the view, and make a link to it from a project of the command line's."""
    with fitted_here(cache, data, view) as scene:
        shared = Shared.of_view(project_name(cache.store, data.source), scene)
        saved = Library(cache.store).find_or_create(COMMAND_LINE, shared.project, view)
        return share(cache, saved.id, shared)


def shared_sample(cache: Cache, sample: pd.DataFrame, name: str, **options: Any) -> Link:
    """Store a table, and make a link to its PCA."""
    with TemporaryDirectory() as folder:
        sample.to_parquet(path := Path(folder, f"{name}.parquet"), index=False)
        return shared_data(cache, stored_data(cache, [path], **options)[0], View("pca"))
