"""Small JSON files that cannot be computed again. Each has a checksum, and is written twice."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenlens.errors import InputError


class DamagedRecordError(InputError):
    """Both copies fail their checksum."""


def write(path: Path, value: Any, *, scratch: Path) -> None:
    """The folder must exist, so that a write never revives what was just deleted."""
    content = json.dumps(value)
    sealed = f'{{"checksum": "{digest(content)}", "content": {content}}}'.encode()
    for each in (path, _spare(path)):
        replace_file(each, sealed, scratch=scratch)


def read(path: Path) -> Any | None:
    """The value from the first sound copy, or None if there is no such record."""
    for each in (path, _spare(path)):
        if (value := _unsealed(each)) is not None:
            return value
    if path.exists() or _spare(path).exists():
        raise DamagedRecordError(
            f"The server's {path.name} and its copy are both damaged. Restore the store from a backup."
        )
    return None


def is_sound(path: Path) -> bool:
    """Whether both copies are."""
    return all(_unsealed(each) is not None for each in (path, _spare(path)))


def _unsealed(path: Path) -> Any | None:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        sealed = json.loads(path.read_bytes())
        if digest(json.dumps(sealed["content"])) == sealed["checksum"]:
            return sealed["content"]
    return None


def replace_file(path: Path, content: bytes, *, scratch: Path, flush: bool = True) -> None:
    """A reader sees the old content or the new, never a part. With `flush`, so does one after a power cut."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with (draft := Path(folder, "draft")).open("wb") as file:
            file.write(content)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _spare(path: Path) -> Path:
    return path.with_name(f"{path.name}.copy")
