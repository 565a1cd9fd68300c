"""What one browser tab has open, and the address that opens it again.

`?p=` names a project, and opens only for its owner. `?s=` names a link, and opens for whoever has it. With
either, `v=` names a view.
"""

import hmac
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from eigenlens.errors import InputError
from eigenlens.workspace.projects.changes import Change
from eigenlens.workspace.projects.library import COMMAND_LINE, LATEST_VIEW, Library, Saved, read_view
from eigenlens.workspace.projects.links import Link, read_link
from eigenlens.workspace.projects.project import Data, Project
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import records
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Source, adapter
from eigenlens.workspace.tasks.sources import map_sources, with_results

GONE = (
    "This link leads nowhere: it was cut short or changed, it was revoked, "
    "or its data were deleted. Ask for a new one."
)
PRIVATE = "This address opens only in the browser that made it. Ask its owner for a link, made with Share."
OTHER_STEP = (
    "This step reads the file in another way than the project does now, so nothing was changed. "
    "Show the project as it is now, or go back to this step's data."
)
LEFT_STEP = (
    "The change went to the project, which is now shown with its own preparation. The step is as it was."
)
OTHER_TAB = "The data were changed in another tab, so nothing was done. This is how they are now."
EXPIRED = (
    "The view in this address was not used for a long time, and has expired. This is the last one saved."
)


@dataclass(frozen=True)
class Visitor:
    id: str
    member: bool = True
    """Has the server's key, or needs none. Anyone else can only explore what a link leads to."""


class Tab:
    """A saved project, or a link until its first change makes a project of it."""

    def __init__(self, library: Library, visitor: Visitor, opened: Saved | Link, view: View) -> None:
        self.library, self.visitor, self.opened = library, visitor, opened
        self.notice = ""
        """Something to tell the visitor, once."""
        self._view = view
        self._data: tuple[Project, object, Data] | None = None
        self._addressed: tuple[str, View, str] | None = None

    @property
    def saved(self) -> Saved | None:
        return self.opened if isinstance(self.opened, Saved) else None

    @property
    def project(self) -> Project:
        return self.opened.project if isinstance(self.opened, Saved) else self.opened.shows

    @property
    def link(self) -> str | None:
        """The link that these data are reached through, if they are."""
        return self.opened.history.link if isinstance(self.opened, Saved) else self.opened.token

    @property
    def holder(self) -> str:
        """The link or project whose end is the end of all that this tab was given."""
        return self.link or self.name

    @property
    def name(self) -> str:
        return self.opened.id if isinstance(self.opened, Saved) else self.opened.token

    @property
    def data(self) -> Data:
        """What the view shows."""
        project, step = self.project, (self._view.step, self._view.step_edited)
        if self._data is None or self._data[0] is not project or self._data[1] != step:
            self._data = project, step, project.data_of(self._view)
        return self._data[2]

    @property
    def view(self) -> View:
        data, view = self.data, self._view
        if (view.rows, view.space) != (data.rows_key, data.space_key):
            self._view = view.following(data.rows_key, data.space_key)
        return self._view

    @view.setter
    def view(self, view: View) -> None:
        self._view = view

    @property
    def own_project(self) -> Saved | None:
        """The visitor's project that these data belong to. Only they can make links to them."""
        if isinstance(self.opened, Saved):
            return None if self.link else self.opened
        origin = self.library.load(self.opened.project)
        return origin if owns(self.visitor, origin) else None

    def refresh(self) -> bool:
        """Take up what other tabs have changed, and return whether the project or link is still there."""
        store = self.library.store
        found = self.library.load(self.name) if self.saved else read_link(store, self.name)
        if found is None or not is_live(store, self.holder):
            return False
        self.opened = found
        return True

    def change(self, change: Change) -> None:
        change, view = self._as_seen(change), self.view
        if isinstance(link := self.opened, Link):
            if change.edit(link.shows) == link.shows:
                return
            self.opened = self._project_for(link)
            change = change if self.link else _apart_from(link, change)
        before = self.project.data
        self.opened = self.library.apply(self.name, change)
        self._follow(view, before)

    def _as_seen(self, change: Change) -> Change:
        """An edit means the data on the screen, which may be a step's, or no longer the project's."""
        seen, step = self.data, self.project.step(self.view.step)

        def edit(project: Project) -> Project:
            data, edited = project.data, change.edit(replace(project, data=seen)).data
            if edited == seen:
                return change.edit(project)
            if not seen.has_rows_of(data) and not (step and self.link):
                raise InputError(OTHER_STEP if step else OTHER_TAB)
            if step and self.link and (edited.prepare != seen.prepare or not seen.has_rows_of(data)):
                project = replace(project, data=data.prepared_as(seen))  # a recipient goes on from the step
            elif step and edited.prepare != seen.prepare and data.preparation != seen.preparation:
                self.notice = LEFT_STEP
            return change.edit(project)

        return Change(change.name, edit)

    def step_through(self, seen: Saved, by: int) -> None:
        """Undo with -1, redo with 1."""
        before, view = self.project.data, self.view
        self.opened = self.library.step_through(seen, by)
        self._follow(view, before)

    def _follow(self, view: View, before: Data) -> None:
        """An opened step stays up until the project is prepared in another way, and shows its new groups."""
        after = self.project.data
        if after.prepare != before.prepare or after.same_as(self.project.data_of(view)):
            self.view = replace(view, step=None, step_edited=False)
        elif after != before and view.step:
            self.view = replace(view, step_edited=True)

    def own(self) -> Saved:
        """Go from one's own link to the project that changes would go to."""
        if isinstance(self.opened, Link):
            self.opened = self._project_for(self.opened)
        return self.opened

    def _project_for(self, link: Link) -> Saved:
        """A link's owner works on in a project that does not depend on the link."""
        origin, shows = self.own_project, link.shows
        if origin is None:
            self.notice = "Your changes are kept in a project of your own, for as long as this link lasts."
            return self.library.create(self.visitor.id, shows, self.view, link=link.token)
        if shows.story:
            unchanged = [step.id for step in shows.story] == [step.id for step in origin.project.story]
        else:
            unchanged = origin.project.data.same_as(shows.data)
        if unchanged:
            return origin
        name = f"{origin.project.name}, from a link"
        saved = self.library.create(self.visitor.id, replace(with_results(shows, None), name=name), self.view)
        self.notice = (
            f'The project has changed since this link was made. Your work goes on in "{saved.project.name}".'
        )
        return saved

    def address(self) -> dict[str, str]:
        """Saves the view, and returns the query that opens it."""
        view, opened = self.view, self.opened
        if isinstance(opened, Link) and view.detached() == opened.view:
            return {"s": opened.token}
        if self._addressed is None or self._addressed[:2] != (self.name, view):
            self._addressed = self.name, view, self._save(view)
        return {"p" if self.saved else "s": self.name, "v": self._addressed[2]}

    def _save(self, view: View) -> str:
        store, content = self.library.store, adapter(View).dump_json(view)
        token = store.token("view", content.decode())
        (folder := store.folder("addresses", self.name)).mkdir(exist_ok=True)
        records.replace_file(folder / token, content, scratch=store.scratch, flush=False)
        if self.saved:
            self.library.save_file(self.name, LATEST_VIEW, content)
        return token


def open_address(library: Library, visitor: Visitor, query: Mapping[str, str]) -> Tab:
    """Raises InputError, with what to tell the visitor, if the address does not open for them."""
    opened = read_link(library.store, query["s"]) if "s" in query else library.load(query["p"])
    if opened is None:
        raise InputError(GONE)
    if isinstance(opened, Saved) and not owns(visitor, opened):
        raise InputError(PRIVATE)
    usual = library.latest_view(opened.id) if isinstance(opened, Saved) else opened.view
    tab = Tab(library, visitor, opened, usual)
    if "v" in query:
        path = library.store.folder("addresses", tab.name) / library.store.folder("", query["v"]).name
        if view := read_view(path):
            os.utime(path)
            tab.view = view
        else:
            tab.notice = EXPIRED
    if not tab.refresh():
        raise InputError(GONE)
    return tab


def _apart_from(link: Link, change: Change) -> Change:
    """A step that was made on a link's data refers to the link's results, and its owner's must not."""

    def apart(source: Source) -> Source:
        return replace(source, results=None) if source.results == link.token else source

    return Change(change.name, lambda project: map_sources(change.edit(project), apart))


def owns(visitor: Visitor, saved: Saved | None) -> bool:
    return (
        saved is not None
        and visitor.id in saved.history.owners
        and (visitor.member or saved.history.link is not None)
    )


def is_live(store: Store, holder: str) -> bool:
    """Whether this link has not been revoked, or this project not deleted."""
    return store.folder("links", holder).exists() or store.folder("projects", holder).exists()


def claim_token(store: Store, what: str) -> str:
    """An address with this gives its visitor that project, or with COMMAND_LINE all that commands made."""
    return store.token("claim", what)


def claim(library: Library, visitor: Visitor, query: Mapping[str, str]) -> None:
    def claims(what: str) -> bool:
        return hmac.compare_digest(query.get("claim", "").encode(), claim_token(library.store, what).encode())

    if claims(COMMAND_LINE):
        for saved in library.of(COMMAND_LINE):
            library.admit(saved.id, visitor.id)
    elif "p" in query and claims(query["p"]):
        library.admit(query["p"], visitor.id)
