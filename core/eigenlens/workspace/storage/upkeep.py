"""Looking after a store: its size, what has expired, and backups."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from eigenlens.errors import InputError
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store

DAY = 24 * 3600


def keep_days() -> float:
    return float(os.environ.get("EIGENLENS_KEEP_DAYS", 30))


def cache_cap() -> int:
    return int(float(os.environ.get("EIGENLENS_CACHE_GB", 10)) * 1e9)


def usage(store: Store) -> dict[str, tuple[int, int]]:
    """The number of uploads, links and cache entries, with their bytes."""
    patterns = {"uploads": "uploads/*", "links": "links/*", "cache": "cache/*/*"}
    found = {name: list(store.home.glob(pattern)) for name, pattern in patterns.items()}
    return {
        name: (
            len(folders),
            sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file()),
        )
        for name, folders in found.items()
    }


def expire(store: Store) -> None:
    """Remove unused uploads and addresses that have no link, and what a killed server half wrote."""
    before = time.time() - keep_days() * DAY
    with store.database() as index:
        stale = index.execute(
            "SELECT id, owner FROM uploads WHERE used < ? "
            "AND NOT EXISTS (SELECT * FROM links WHERE id IN (upload, annotations))",
            [before],
        ).fetchall()
        index.execute("DELETE FROM views WHERE used < ?", [before])
        known = {name for (name,) in index.execute("SELECT id FROM uploads UNION SELECT token FROM links")}
    for upload, owner in stale:
        store.delete_upload(upload, owner)
    for folder in [*store.scratch.iterdir(), *store.home.glob("uploads/*"), *store.home.glob("links/*")]:
        with suppress(FileNotFoundError):
            if folder.name not in known and folder.stat().st_mtime < time.time() - DAY:
                shutil.rmtree(folder, ignore_errors=True)


def prune(cache: Cache, *, everything: bool = False) -> None:
    """Expire, and cut the cache to its cap or, with `everything`, to nothing."""
    expire(cache.store)
    cache.trim(0, spare_seconds=-1) if everything else cache.trim(cache_cap())


def back_up(store: Store, target: Path) -> None:
    """Copy users' data to a new folder that is itself a store. Safe while a server runs.

    The index goes first: files are written before it names them, so all that it names is there to copy.
    """
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty. Name a new folder.")
    target.mkdir(parents=True, exist_ok=True)
    target.chmod(0o700)
    with store.database() as index, closing(sqlite3.connect(target / "index.sqlite")) as copy:
        index.backup(copy)
    for folder in [*store.home.glob("uploads/*"), *store.home.glob("links/*")]:
        try:
            shutil.copytree(folder, target / folder.relative_to(store.home))
        except OSError:
            if folder.exists():  # else its owner has just deleted it
                raise
