"""Bringing a store of format 1, or one that has lost its index, to today's format.

No upload or result moves, and the old index is replaced last, so a run that is cut short is simply run again.
"""

import json
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenlens.errors import InputError
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.format_1.views import Converter, Plain
from eigenlens.workspace.projects.library import COMMAND_LINE, Library
from eigenlens.workspace.projects.links import Link, read_link, write_link
from eigenlens.workspace.projects.project import Data, Project, project_name
from eigenlens.workspace.projects.tab import GONE, PRIVATE, Tab, Visitor, owns
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.running.failures import log
from eigenlens.workspace.storage import archive, index, records
from eigenlens.workspace.storage.store import FORMAT, Store
from eigenlens.workspace.tasks.fitting import EXAMPLE, Source, Task, Work
from eigenlens.workspace.tasks.kept import list_tasks, open_cache
from eigenlens.workspace.tasks.sources import uploads_in, with_results


def open_store(home: Path) -> Store:
    """The store, in today's format, with an index that agrees with its files."""
    store = Store(home)
    with store.lock, serial_blas():
        if store.index_format() != FORMAT:
            _migrate(store)
        index.rebuild(store)
    return store


def _migrate(store: Store) -> None:
    """Whatever has no known owner goes to the command line, where `eigenlens store projects` lists it."""
    owners = dict(store.query("SELECT id, owner FROM uploads") or [])
    links = {token: rest for token, *rest in store.query("SELECT token, owner, title, made FROM links") or []}
    views = store.query("SELECT token, upload, link, body FROM views ORDER BY used") or []
    if owners or links:
        log.warning("Bringing the store to format %d. This reads each upload once.", FORMAT)
    histories: dict[str, list[Plain]] = {}
    for token, upload, link, body in views:
        if (plain := _unpacked(body)) and _exists(store, upload, link):
            (folder := store.folder("old addresses", link or upload)).mkdir(exist_ok=True)
            owner = owners.get(upload) or owners.get(plain["source"]["annotations"])
            store.write(folder / f"{token}.json", {"owner": owner, "view": plain})
            if not link and upload in owners:
                histories.setdefault(upload, []).append(plain)
    # Until every link is done, the old index must stay: it alone knows their owners.
    library = Library(store, indexed=False)
    for upload, history in histories.items():
        for number, plain in reversed(list(enumerate(_worth_keeping(history)))):
            _make_project(library, owners[upload], plain, number)
    for folder in sorted((store.home / "links").iterdir(), key=lambda folder: -folder.stat().st_mtime):
        _convert_link(
            library, folder, *links.get(folder.name, (COMMAND_LINE, "A link", folder.stat().st_mtime))
        )
    used = {upload for _, history in index.scan(store, "projects") for upload in history["uploads"]}
    for upload in sorted(path.name for path in (store.home / "uploads").iterdir()):
        if upload not in used and not store.folder("trials", upload).exists():
            source = Source(upload)
            library.create(
                owners.get(upload, COMMAND_LINE), Project(project_name(store, source), Data(source)), View()
            )


def _worth_keeping(views: list[Plain]) -> list[Plain]:
    """The latest of an upload's views, and the last to hold each kind of work that it lacks.

    Format 1 started afresh when a file was uploaded again, and left the work behind in its older views.
    """
    kept = views[-1:]
    for kind in ("story", "labels", "names"):
        if not any(view[kind] for view in kept):
            kept += [view for view in views if view[kind]][-1:]
    return kept


def _unpacked(body: bytes) -> Plain | None:
    with suppress(zlib.error, ValueError):
        return json.loads(zlib.decompress(body))
    return None


def _exists(store: Store, upload: str, link: str | None) -> bool:
    if link:
        return store.folder("links", link).exists()
    return upload.startswith(EXAMPLE) or store.folder("uploads", upload).exists()


def _converted(store: Store, plain: Plain, link: str | None = None) -> tuple[Project, View]:
    work = Work(open_cache(store), lambda step: None)
    converter = Converter(work.obtain, lambda source: replace(source, results=link))
    return converter.project(project_name(store, Source(plain["source"]["upload"])), plain)


def _make_project(library: Library, owner: str, plain: Plain, number: int = 0) -> str:
    """An owner's projects on one upload are numbered from the latest. Returns the id."""
    project_id = library.store.token("format 1", owner, plain["source"]["upload"], str(number))
    if not library.folder(project_id).exists():
        project, view = _converted(library.store, plain)
        project = replace(project, name=f"{project.name}, earlier work") if number else project
        library.create(owner, project, view.with_display(slide=None), name=project_id)
    return project_id


def _convert_link(library: Library, folder: Path, owner: str, title: str, made: float) -> None:
    store, token = library.store, folder.name
    try:
        manifest = json.loads((folder / index.LINK).read_bytes())
        plain, listed = manifest["view"], manifest["tasks"]
    except (OSError, ValueError, KeyError):  # converted before, or damaged
        return
    work, places = Work(open_cache(store), lambda step: None), dict[str, Path]()

    def obtain(task: Task[Any]) -> Any:
        with suppress(KeyError, archive.DamagedError, OSError):
            return archive.read(places[task.key])
        return work.obtain(with_results(task, None))

    converter = Converter(obtain, lambda source: replace(source, results=token))
    tasks = []
    for number, (kind, stored) in enumerate(listed):
        tasks.append(converter.task(kind, stored))
        if (place := folder / str(number)).exists():
            archive.seal(place)
            places[tasks[-1].key] = place
    list_tasks(store, folder, token, tasks)
    shows, view = converter.project(project_name(store, Source(plain["source"]["upload"])), plain)
    project_id = _make_project(library, owner, plain)
    write_link(
        store, folder, Link(token, project_id, title, made, tuple(sorted(uploads_in(shows))), shows, view)
    )


def open_old_address(library: Library, visitor: Visitor, token: str, *, private_server: bool) -> Tab:
    """An address of format 1 held a whole state of the work. It opens as a project that holds just that."""
    store = library.store
    name = f"{store.folder('', token).name}.json"
    paths = list(store.home.glob(f"old addresses/*/{name}"))
    found = records.read(paths[0]) if paths else None
    if found is None:
        raise InputError(GONE)
    plain, owner = found["view"], found["owner"]
    link = plain["source"]["link"]
    if link and (source := read_link(store, link)) and owns(visitor, library.load(source.project)):
        link, owner = None, visitor.id  # work on one's own link does not end with it
    # On one's own computer, only one's own browser can have been given the address of a command's upload.
    own = owner in (None, visitor.id) or (owner == COMMAND_LINE and private_server)
    if not link and not (own and visitor.member):
        raise InputError(PRIVATE)
    with serial_blas():
        project, view = _converted(store, plain, link)
    if not link and library.on_upload(visitor.id, project.data.source.upload):
        project = replace(project, name=f"{project.name}, from an earlier address")
    return Tab(library, visitor, library.find_or_create(visitor.id, project, view, link), view)
