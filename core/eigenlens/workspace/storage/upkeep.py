"""Looking after a store: its size, its litter, and backups."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from eigenlens.environment import environment
from eigenlens.errors import InputError
from eigenlens.workspace.storage import index
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import HEADER, LASTING, TOKEN, Store, link_or_copy

DAY = 24 * 3600


def cache_cap() -> int:
    return int(environment().cache_gb * 1e9)


def usage(store: Store) -> dict[str, tuple[int, int]]:
    """The number of projects, uploads, links and cache entries, with their bytes."""
    patterns = {"projects": "projects/*", "uploads": "uploads/*", "links": "links/*", "cache": "cache/*/*"}
    found = {name: list(store.home.glob(pattern)) for name, pattern in patterns.items()}
    return {
        name: (
            len(folders),
            sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file()),
        )
        for name, folders in found.items()
    }


def clear_litter(store: Store) -> None:
    """Remove drafts, uploads that no project ever took up, and addresses that nobody has used for long.

    Each of those is known by where it lies or by its mark. Being absent from the index proves nothing.
    """
    for draft in _older(store.scratch.iterdir(), DAY):
        shutil.rmtree(draft, ignore_errors=True)
    with store.lock:
        for mark in _older(store.home.glob("trials/*"), DAY):
            store.remove(mark.name, "uploads", "cache")
            mark.unlink()
        for address in _older(store.home.glob("addresses/*/*"), environment().keep_days * DAY):
            address.unlink()
        for folder in list((store.home / "cache").iterdir()):  # a job can end after its data were deleted
            sources = [store.folder(kind, folder.name) for kind in ("uploads", "links", "fits")]
            if re.fullmatch(TOKEN, folder.name) and not any(map(Path.exists, sources)):
                store.remove(folder.name, "cache")
    index.rebuild(store)


def _older(paths: Iterable[Path], seconds: float) -> Iterator[Path]:
    for path in list(paths):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                yield path


def prune(cache: Cache, *, everything: bool = False) -> None:
    """Clear the litter, and cut the cache to its cap or, with `everything`, to nothing."""
    clear_litter(cache.store)
    if everything:
        cache.trim(0, spare_seconds=-1)
    else:
        cache.trim(cache_cap())


def back_up(store: Store, target: Path) -> None:
    """Copy users' data, as it is at one moment, to a new folder that is itself a store.

    Changes wait only while the files get second names. The slow copy then works from those.
    """
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty. Name a new folder.")
    with tempfile.TemporaryDirectory(dir=store.scratch) as moment:
        with store.lock:
            for name in (*LASTING, "trials"):
                shutil.copytree(store.home / name, Path(moment, name), copy_function=link_or_copy)
            for header in store.home.glob(f"{HEADER}*"):
                shutil.copy(header, moment)
        target.mkdir(parents=True, exist_ok=True)
        target.chmod(0o700)
        shutil.copytree(moment, target, dirs_exist_ok=True)
    index.rebuild(Store(target))
