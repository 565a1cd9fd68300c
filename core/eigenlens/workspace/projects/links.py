"""Links: a view together with the results that it shows, kept until the link is revoked.

A link's folder holds link.json, with the view and a list of tasks, and the result of the n-th task in the
folder n. Tasks are stored without versions, so a later release serves the same numbers rather than refit.
"""

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from eigenlens.errors import InputError
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import archive
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Link, Store
from eigenlens.workspace.tasks.fitting import Job, Prepare, Source, Task, adapter
from eigenlens.workspace.tasks.studies import Assess

MANIFEST = "link.json"
KEPT_KINDS: dict[str, type[Task[Any]]] = {kind.__name__: kind for kind in (Source, Prepare, Job, Assess)}


def open_cache(home: Path) -> Cache:
    store = Store(home)
    return Cache(store, kept=partial(_kept, store))


def make_link(
    store: Store, owner: str, view: View, results: Iterable[tuple[Task[Any], Path]], title: str
) -> str:
    """Keep a view with these tasks' stored results, and return the link's token."""
    token = store.token("link", secrets.token_hex())
    source = view.source
    with store.building(store.link_folder(token)) as draft:
        tasks: list[list[Any]] = []
        for task, folder in {task.key: (task, folder) for task, folder in results}.values():
            if not (folder / archive.TREE).exists():
                raise InputError("A result was cleared from the cache just now. Try again.")
            shutil.copytree(folder, draft / str(len(tasks)), copy_function=_link_or_copy)
            tasks.append([type(task).__name__, task.to_plain()])
        (draft / MANIFEST).write_text(json.dumps({"view": json.loads(view.to_json()), "tasks": tasks}))
    store.add_link(Link(token, owner, source.upload, source.annotations, title, time.time()))
    return token


def _link_or_copy(source: str, target: str) -> None:
    """Stored files never change, so a second name costs no space."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def linked_view(store: Store, token: str) -> View | None:
    if store.link(token) is None:
        return None
    manifest = json.loads((store.link_folder(token) / MANIFEST).read_text())
    return View.from_json(json.dumps(with_source(manifest["view"], link=token)))


def with_source(plain: Any, **changes: Any) -> Any:
    """A view or task as plain data, with these fields of each Source in it changed."""
    if isinstance(plain, list):
        return [with_source(item, **changes) for item in plain]
    if not isinstance(plain, dict):
        return plain
    return {
        name: value | changes
        if name in ("source", "of") and isinstance(value, dict)
        else with_source(value, **changes)
        for name, value in plain.items()
    }


def task_from(kind: str, plain: Mapping[str, Any], **source: Any) -> Task[Any]:
    changed = dict(plain) | source if kind == "Source" else with_source(plain, **source)
    task = adapter(KEPT_KINDS[kind]).validate_json(json.dumps(changed))
    if isinstance(task, Assess):
        return replace(task, job=task.job.completed())
    return task.completed() if isinstance(task, Job) else task


def _kept(store: Store, token: str) -> Mapping[str, Path]:
    folder = store.link_folder(token)
    return _folders_by_key(folder) if (folder / MANIFEST).exists() else {}


@lru_cache(maxsize=256)
def _folders_by_key(folder: Path) -> Mapping[str, Path]:
    tasks = json.loads((folder / MANIFEST).read_text())["tasks"]
    return {
        task_from(kind, plain, link=folder.name).key: folder / str(n) for n, (kind, plain) in enumerate(tasks)
    }
