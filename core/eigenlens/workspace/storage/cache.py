"""Results that can be computed again, kept on disk under a size cap."""

import os
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenlens.workspace.storage import archive
from eigenlens.workspace.storage.store import Store

IN_USE_SECONDS = 60


class Cache:
    """Entries are named "<upload or link>/<key>", so deleting one folder removes all derived from it."""

    def __init__(self, store: Store, kept: Callable[[str], Mapping[str, Path]] = lambda name: {}) -> None:
        """`kept` gives the results that a link or a bundle holds. They are found here too, and never cut."""
        self.store, self.kept = store, kept
        self.folder = store.home / "cache"

    def place(self, key: str) -> Path:
        kept = self.kept(key.partition("/")[0]).get(key)
        return kept if kept and (kept / archive.TREE).exists() else self.folder / key

    def __contains__(self, key: str) -> bool:
        return (self.place(key) / archive.TREE).exists()

    def get(self, key: str) -> Any | None:
        """The stored value. A damaged entry counts as missing, and so is computed again."""
        if not self.touch(key):
            return None
        try:
            return archive.read(self.place(key))
        except archive.DamagedError:
            self._set_aside(self.place(key))
            return None

    def touch(self, key: str) -> bool:
        """Mark an entry as used just now, and return whether there is a sound one."""
        place = self.place(key)
        try:
            os.utime(place)
        except FileNotFoundError:
            return False
        if archive.is_sound(place):
            return True
        self._set_aside(place)
        return False

    @staticmethod
    def _set_aside(place: Path) -> None:
        with suppress(FileNotFoundError):
            (place / archive.TREE).replace(place / "damaged.json")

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

    def trim(self, cap: int, *, spare_seconds: float = IN_USE_SECONDS) -> bool:
        """Remove the least recently used entries until `cap` bytes are left, but none still in use.

        Returns whether the cache now fits.
        """
        entries = self.entries()
        total = sum(size for _, size, _ in entries)
        for used, size, folder in entries:
            if total <= cap or used > time.time() - spare_seconds:
                break
            shutil.rmtree(folder, ignore_errors=True)
            total -= size
        return total <= cap
