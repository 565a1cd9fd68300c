"""The projects of a store, each with its history. A change is on the disk before it is on the screen."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from eigenlens.data.tables.table import made_unique
from eigenlens.errors import InputError
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.links import read_link
from eigenlens.workspace.projects.project import Project
from eigenlens.workspace.projects.states import read_state, write_state
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import index, records
from eigenlens.workspace.storage.store import Store, link_or_copy
from eigenlens.workspace.tasks.fitting import adapter
from eigenlens.workspace.tasks.sources import map_sources, sources_in, uploads_in

COMMAND_LINE = "command line"
"""Owns what commands store, and what has lost its owner. No browser has this name."""
LATEST_VIEW, THUMBNAIL = "view.json", "thumbnail.png"


@dataclass(frozen=True)
class Entry:
    change: str
    state: str
    """The project after the change: see states.py."""


@dataclass(frozen=True)
class History:
    """The content of project.json."""

    owners: tuple[str, ...]
    link: str | None
    """For a recipient's work on someone else's data: the link that it ends with."""
    changed: float
    uploads: tuple[str, ...]
    """All that any state uses, with the fits of an opened bundle."""
    entries: tuple[Entry, ...]
    position: int = 0
    """The entry that holds now. Those after it have been undone."""


@dataclass(frozen=True)
class Saved:
    id: str
    history: History
    project: Project

    @property
    def to_undo(self) -> str | None:
        history = self.history
        return history.entries[history.position].change if history.position else None

    @property
    def to_redo(self) -> str | None:
        undone = self.history.entries[self.history.position + 1 :]
        return undone[0].change if undone else None


class Library:
    def __init__(self, store: Store, *, indexed: bool = True) -> None:
        """Without `indexed`, new projects are left for the next rebuilding of the index to find."""
        self.store, self._indexed = store, indexed

    def folder(self, project_id: str) -> Path:
        return self.store.folder("projects", project_id)

    def create(
        self, owner: str, project: Project, view: View, *, link: str | None = None, name: str | None = None
    ) -> Saved:
        """`name` is the id to give it, if not a random one. A project whose name is taken is numbered."""
        store = self.store
        project_id = name or store.new_token()
        with store.lock:
            if link and not store.folder("links", link).exists():
                raise InputError("This link has been revoked.")
            uploads = self._adopt(project)
            taken = {saved.project.name for saved in self.of(owner)} if self._indexed else set()
            project = replace(project, name=made_unique([*taken, project.name])[0][-1])
            with store.building(self.folder(project_id)) as draft:
                (draft / "states").mkdir()
                first = Entry("Open the data", write_state(store, draft / "states", project))
                self._write(draft, History((owner,), link, time.time(), uploads, (first,)))
                (draft / LATEST_VIEW).write_bytes(adapter(View).dump_json(view))
            if self._indexed:
                index.add(store, owner, project_id)
            return self._required(project_id)

    def load(self, project_id: str) -> Saved | None:
        found = records.read(self.folder(project_id) / index.PROJECT)
        if found is None:
            return None
        history = adapter(History).validate_json(json.dumps(found))
        state = history.entries[history.position].state
        return Saved(project_id, history, read_state(self.folder(project_id) / "states", state))

    def of(self, owner: str) -> list[Saved]:
        """The last changed first."""
        found = self._readable(index.children(self.store, owner))
        return [saved for saved in found if owner in saved.history.owners]

    def everyones(self) -> list[Saved]:
        return self._readable(name for name, _ in index.scan(self.store, "projects"))

    def _readable(self, ids: Iterable[str]) -> list[Saved]:
        found = []
        for project_id in ids:
            with suppress(records.DamagedRecordError):  # its own address says so
                found.append(self.load(project_id))
        return sorted(filter(None, found), key=lambda saved: -saved.history.changed)

    def on_upload(self, owner: str, upload: str) -> Saved | None:
        """The owner's latest project whose data is this file."""
        own = [saved for saved in self.of(owner) if not saved.history.link]
        return next((saved for saved in own if saved.project.data.source.upload == upload), None)

    def find_or_create(self, owner: str, project: Project, view: View, link: str | None = None) -> Saved:
        """A project of the owner's that holds just this work."""
        with self.store.lock:
            for saved in self.of(owner):
                if replace(saved.project, name=project.name) == project and saved.history.link == link:
                    return saved
            return self.create(owner, project, view, link=link)

    def apply(self, project_id: str, change: changes.Change) -> Saved:
        """A change that alters nothing leaves no entry."""
        with self.store.lock:
            saved = self._required(project_id)
            project, history = change.edit(saved.project), saved.history
            if project == saved.project:
                return saved
            uploads = tuple(sorted({*history.uploads, *self._adopt(project)}))
            entry = Entry(change.name, write_state(self.store, self.folder(project_id) / "states", project))
            entries = (*history.entries[: history.position + 1], entry)
            return self._update(saved, uploads=uploads, entries=entries, position=len(entries) - 1)

    def step_through(self, seen: Saved, by: int) -> Saved:
        """Undo with -1, redo with 1. Nothing happens if the change in question is no longer the one seen."""
        with self.store.lock:
            saved = self._required(seen.id)
            now, then = saved.history, seen.history
            position = now.position + by
            is_stale = (now.entries, now.position) != (then.entries, then.position)
            if is_stale or not 0 <= position < len(now.entries):
                return saved
            return self._update(saved, position=position)

    def admit(self, project_id: str, owner: str) -> None:
        """Make this visitor an owner too."""
        with self.store.lock:
            saved = self.load(project_id)
            if saved and owner not in saved.history.owners:
                self._write(
                    self.folder(project_id), replace(saved.history, owners=(*saved.history.owners, owner))
                )
                index.add(self.store, owner, project_id)

    def copy(self, project_id: str, owner: str) -> Saved:
        """The copy starts a history of its own, and has no links."""
        with self.store.lock:
            saved = self._required(project_id)
            project = replace(saved.project, name=f"Copy of {saved.project.name}"[: changes.LONGEST_NAME])
            copy = self.create(owner, project, self.latest_view(project_id), link=saved.history.link)
            if (picture := self.folder(project_id) / THUMBNAIL).exists():
                link_or_copy(str(picture), str(self.folder(copy.id) / THUMBNAIL))
            return copy

    def delete(self, project_id: str) -> None:
        """Remove the project with its links, and those of its files that no other project uses."""
        with self.store.lock:
            if (saved := self.load(project_id)) is None:
                return
            for token, link in list(index.scan(self.store, "links")):
                if link["project"] == project_id:
                    self.revoke(token)
            self.store.remove(project_id, "projects", "addresses")
            self._release(saved.history.uploads, computed_under=saved.history.uploads)

    def revoke(self, token: str) -> None:
        """End a link, with every address, result and recipient's project that was reached through it."""
        with self.store.lock:
            self.store.remove(token, "links", "addresses", "old addresses", "cache")
            for project_id, history in list(index.scan(self.store, "projects")):
                if history["link"] == token:
                    self.delete(project_id)

    def delete_table(self, upload: str) -> None:
        """Remove a joined table for good: from every project, step and history, with the links that show it.

        An upload's id differs between owners, so these are the projects of one person and their copies.
        """
        with self.store.lock:
            for token, link in list(index.scan(self.store, "links")):
                if (
                    upload in link["uploads"]
                    and (found := read_link(self.store, token))
                    and _joins(found.shows, upload)
                ):
                    self.revoke(token)
            users = [saved for saved in self.everyones() if upload in saved.history.uploads]
            for saved in users:
                self._forget_table(saved, upload)
            self._release(
                [upload], computed_under=[each for saved in users for each in saved.history.uploads]
            )

    def _forget_table(self, saved: Saved, upload: str) -> None:
        store, states = self.store, self.folder(saved.id) / "states"
        entries: list[Entry] = []
        position, used = 0, set()
        for number, entry in enumerate(saved.history.entries):
            project = map_sources(
                read_state(states, entry.state), lambda each: changes.without_table(each, upload)
            )
            used |= _files(project)
            state = write_state(store, states, project)
            if not entries or entries[-1].state != state:
                entries.append(Entry(entry.change, state))
            if number == saved.history.position:
                position = len(entries) - 1
        uploads = tuple(each for each in saved.history.uploads if each != upload or each in used)
        self._update(saved, uploads=uploads, entries=tuple(entries), position=position)

    def tables(self, saved: Saved) -> list[str]:
        """Every table that is joined in some state, in the order in which they came."""
        if len(saved.history.uploads) <= 1:
            return []
        states = self.folder(saved.id) / "states"
        found = [
            table
            for entry in saved.history.entries
            for source in sources_in(read_state(states, entry.state))
            for table in source.tables
        ]
        return list(dict.fromkeys(found))

    def latest_view(self, project_id: str) -> View:
        return read_view(self.folder(project_id) / LATEST_VIEW) or View()

    def save_file(self, project_id: str, name: str, content: bytes) -> None:
        """The latest view or the thumbnail, which a crash may cost."""
        with suppress(FileNotFoundError):  # the project has just been deleted
            records.replace_file(
                self.folder(project_id) / name, content, scratch=self.store.scratch, flush=False
            )

    def _required(self, project_id: str) -> Saved:
        if (saved := self.load(project_id)) is None:
            raise InputError("This project has been deleted.")
        return saved

    def _adopt(self, project: Project) -> tuple[str, ...]:
        files = tuple(sorted(_files(project)))
        for upload in files:
            self.store.adopt(upload)
        return files

    def _update(self, saved: Saved, **parts: object) -> Saved:
        history = replace(saved.history, changed=time.time(), **parts)  # type: ignore[arg-type]
        self._write(self.folder(saved.id), history)
        return self._required(saved.id)

    def _write(self, folder: Path, history: History) -> None:
        self.store.write(folder / index.PROJECT, adapter(History).dump_python(history, mode="json"))

    def _release(self, uploads: Iterable[str], computed_under: Iterable[str]) -> None:
        """Delete the files that nothing uses any more, and the cached results that may hold their content."""
        store = self.store
        used = {
            each
            for kind in ("projects", "links")
            for _, found in index.scan(store, kind)
            for each in found["uploads"]
        }
        unused = [
            upload
            for upload in uploads
            if upload not in used and any(store.folder(kind, upload).exists() for kind in ("uploads", "fits"))
        ]
        for upload in unused:
            store.remove(upload, "uploads", "fits", "old addresses")
        for name in computed_under if unused else ():
            store.remove(name, "cache")


def _joins(project: Project, table: str) -> bool:
    return any(table in source.tables for source in sources_in(project))


def _files(project: Project) -> set[str]:
    return uploads_in(project) | {source.results for source in sources_in(project) if source.results}


def read_view(path: Path) -> View | None:
    with suppress(FileNotFoundError, ValueError):
        return adapter(View).validate_json(path.read_bytes())
    return None
