"""Results that can be computed again, kept on disk under a size cap."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenlens.workspace import archive
from eigenlens.workspace.store import Store

IN_USE_SECONDS = 60


class Cache:
    """Entries are named "<upload>/<key>", so deleting an upload's folder removes all derived from it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.folder = store.home / "cache"

    def __contains__(self, key: str) -> bool:
        return (self.folder / key / archive.TREE).exists()

    def get(self, key: str) -> Any | None:
        """The stored value. A damaged entry counts as missing, and is removed."""
        if key not in self:
            return None
        try:
            value = archive.read(self.folder / key)
        except archive.DamagedError:
            shutil.rmtree(self.folder / key, ignore_errors=True)
            return None
        self.touch(key)
        return value

    def touch(self, key: str) -> None:
        with suppress(FileNotFoundError):
            os.utime(self.folder / key)

    def put(self, key: str, value: Any) -> None:
        archive.write(value, self.folder / key, scratch=self.store.scratch)

    def entries(self) -> list[tuple[float, int, Path]]:
        """When each entry was last used, its bytes and its folder; the stalest first."""
        found = []
        for entry in self.folder.glob("*/*"):
            with suppress(FileNotFoundError):
                found.append(
                    (entry.stat().st_mtime, sum(file.stat().st_size for file in entry.iterdir()), entry)
                )
        return sorted(found)

    def trim(self, cap: int, *, spare_seconds: float = IN_USE_SECONDS) -> None:
        """Remove the least recently used entries until `cap` bytes are left, but none still in use."""
        entries = self.entries()
        total = sum(size for _, size, _ in entries)
        for used, size, folder in entries:
            if total <= cap or used > time.time() - spare_seconds:
                return
            shutil.rmtree(folder, ignore_errors=True)
            total -= size
