"""The states of one project, as records named by their content.

Any long part, such as a group's ids or a step, is a record of its own. The states of a history share those,
so a change costs about as much space as it changes.
"""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from eigenlens.workspace.projects.project import Project
from eigenlens.workspace.storage import records
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import adapter

LONGEST_INLINE = 4000
REFERENCE = "$part"


def write_state(store: Store, folder: Path, project: Project) -> str:
    """Returns the name to read it by."""

    def stored(content: str) -> str:
        name = records.digest(content)
        if not records.is_sound(path := folder / f"{name}.json"):
            store.write(path, json.loads(content))
        return name

    def split(plain: Any) -> Any:
        if isinstance(plain, dict):
            plain = {key: split(value) for key, value in plain.items()}
        elif isinstance(plain, list):
            plain = [split(item) for item in plain] if _nests(plain) else plain
        else:
            return plain
        content = json.dumps(plain)
        return plain if len(content) <= LONGEST_INLINE else {REFERENCE: [stored(content)]}

    return stored(json.dumps(split(adapter(Project).dump_python(project, mode="json"))))


@lru_cache(maxsize=64)
def read_state(folder: Path, name: str) -> Project:
    def part(name: str) -> Any:
        found = records.read(folder / f"{name}.json")
        if found is None:
            raise records.DamagedRecordError(
                "A part of this project is missing. Restore the store from a backup."
            )
        return joined(found)

    def joined(plain: Any) -> Any:
        if isinstance(plain, list):
            return [joined(item) for item in plain] if _nests(plain) else plain
        if not isinstance(plain, dict):
            return plain
        if isinstance(plain.get(REFERENCE), list):  # a column of that name has no list for its value
            return part(*plain[REFERENCE])
        return {key: joined(value) for key, value in plain.items()}

    return adapter(Project).validate_json(json.dumps(part(name)))


def _nests(items: list[Any]) -> bool:
    """False for a list of ids, which may be very long."""
    return bool(items) and not isinstance(items[-1], str)
