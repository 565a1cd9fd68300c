"""The states of one project, as records named by their content.

Each `Data` is a record of its own, and so is any long part, such as the ids of a group. The states of a
history and the steps of a story share those, so a change costs about as much as it changes.
"""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from eigenlens.workspace.projects.project import Data, Project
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

    def stored_data(data: Data) -> str:
        if not records.is_sound(path := folder / f"data-{data.key}.json"):
            store.write(path, split(adapter(Data).dump_python(data, mode="json")))
        return path.stem

    plain = adapter(Project).dump_python(
        project, mode="json", exclude={"data": True, "story": {"__all__": {"data"}}}
    )
    for owner, data in zip(
        [plain, *plain["story"]], [project.data, *(step.data for step in project.story)], strict=True
    ):
        owner["data"] = stored_data(data)
    return stored(json.dumps(split(plain)))


@lru_cache(maxsize=64)
def read_state(folder: Path, name: str) -> Project:
    plain = _part(folder, name)
    for owner in (plain, *plain["story"]):
        owner["data"] = read_data(folder, owner["data"])
    return adapter(Project).validate_python(plain)


@lru_cache(maxsize=64)
def read_data(folder: Path, name: str) -> Data:
    return adapter(Data).validate_json(json.dumps(_part(folder, name)))


def _part(folder: Path, name: str) -> Any:
    def joined(plain: Any) -> Any:
        if isinstance(plain, list):
            return [joined(item) for item in plain] if _nests(plain) else plain
        if not isinstance(plain, dict):
            return plain
        if isinstance(plain.get(REFERENCE), list):  # a column of that name has no list for its value
            return _part(folder, *plain[REFERENCE])
        return {key: joined(value) for key, value in plain.items()}

    found = records.read(folder / f"{name}.json")
    if found is None:
        raise records.DamagedRecordError(
            "A part of this project is missing. Restore the store from a backup."
        )
    return joined(found)


def _nests(items: list[Any]) -> bool:
    """False for a list of ids, which may be very long."""
    return bool(items) and not isinstance(items[-1], str)
