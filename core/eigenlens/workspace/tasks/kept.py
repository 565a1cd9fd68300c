"""Results that are kept for good: a link's, and those that came in a bundle.

A folder holds results.json, which lists tasks, and the result of the n-th task in the folder n. The tasks are
listed without versions, so a later release serves the same numbers rather than fit again.
"""

import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from eigenlens.errors import InputError
from eigenlens.workspace.storage import archive, records
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store, link_or_copy
from eigenlens.workspace.tasks.fitting import Job, Prepare, Source, Task, adapter
from eigenlens.workspace.tasks.quality import Assess
from eigenlens.workspace.tasks.sources import with_results

MANIFEST = "results.json"
KINDS: dict[str, type[Task[Any]]] = {kind.__name__: kind for kind in (Source, Prepare, Job, Assess)}

Located = tuple[Task[Any], Path]
"""A task, and the folder of its result."""


def open_cache(store: Store) -> Cache:
    return Cache(store, kept=partial(_kept, store))


def keep(store: Store, draft: Path, name: str, results: Iterable[Located]) -> None:
    """Put these results in the draft of the folder that will have this name."""
    distinct = {task.key: (task, folder) for task, folder in results}.values()
    for number, (_, folder) in enumerate(distinct):
        if not archive.is_sound(folder):
            raise InputError("A result was cleared from the cache just now. Try again.")
        shutil.copytree(folder, draft / str(number), copy_function=link_or_copy)
    list_tasks(store, draft, name, [task for task, _ in distinct])


def list_tasks(store: Store, folder: Path, name: str, tasks: Iterable[Task[Any]]) -> None:
    listed = [[type(task).__name__, with_results(task, name).to_plain()] for task in tasks]
    store.write(folder / MANIFEST, listed)


def task_from(kind: str, plain: Mapping[str, Any]) -> Task[Any]:
    task = adapter(KINDS[kind]).validate_json(json.dumps(plain))
    if isinstance(task, Assess):
        return replace(task, job=task.job.completed())
    return task.completed() if isinstance(task, Job) else task


def _kept(store: Store, name: str) -> Mapping[str, Path]:
    for kind in ("links", "fits"):
        if (folder := store.folder(kind, name)).exists():
            with suppress(records.DamagedRecordError):  # then the results are computed again
                return _folders_by_key(folder)
    return {}


@lru_cache(maxsize=256)
def _folders_by_key(folder: Path) -> Mapping[str, Path]:
    listed = records.read(folder / MANIFEST) or []
    return {task_from(kind, plain).key: folder / str(number) for number, (kind, plain) in enumerate(listed)}
