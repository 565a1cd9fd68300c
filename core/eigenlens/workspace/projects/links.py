"""Links: a view with its data and the results that it shows, kept until the link is revoked."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from eigenlens.errors import InputError
from eigenlens.workspace.projects.project import Project
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import index, records
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import adapter
from eigenlens.workspace.tasks.kept import Located, keep
from eigenlens.workspace.tasks.sources import uploads_in, with_results


@dataclass(frozen=True)
class Link:
    token: str
    project: str
    """The id of the project that it was made from. Whoever owns that can revoke it."""
    title: str
    made: float
    uploads: tuple[str, ...]
    shows: Project
    view: View


def make_link(
    store: Store, project_id: str, shows: Project, view: View, results: Iterable[Located], title: str
) -> Link:
    """A project has one live link for the same view of the same data, however often it is asked for."""
    with store.lock:
        if found := link_showing(store, project_id, shows, view):
            return found
        if not store.folder("projects", project_id).exists():
            raise InputError("This project has been deleted.")
        token = store.new_token()
        uploads = tuple(sorted(uploads_in(shows)))
        link = Link(token, project_id, title, time.time(), uploads, with_results(shows, token), view)
        with store.building(store.folder("links", token)) as draft:
            keep(store, draft, token, results)
            write_link(store, draft, link)
        index.add(store, project_id, token)
    return link


def write_link(store: Store, folder: Path, link: Link) -> None:
    store.write(folder / index.LINK, adapter(Link).dump_python(link, mode="json"))


def link_showing(store: Store, project_id: str, shows: Project, view: View) -> Link | None:
    for link in links_of(store, project_id):
        if link.view == view and link.shows == with_results(replace(shows, name=link.shows.name), link.token):
            return link
    return None


def read_link(store: Store, token: str) -> Link | None:
    folder = store.folder("links", token)
    return _read(folder) if folder.exists() else None


@lru_cache(maxsize=256)
def _read(folder: Path) -> Link | None:
    found = records.read(folder / index.LINK)
    return adapter(Link).validate_json(json.dumps(found)) if found else None


def links_of(store: Store, project_id: str) -> list[Link]:
    """The newest first. One whose record is lost opens for nobody, and is left out."""
    links = []
    for token in index.children(store, project_id):
        try:
            links.append(read_link(store, token))
        except records.DamagedRecordError:
            continue
    return sorted(filter(None, links), key=lambda link: -link.made)
