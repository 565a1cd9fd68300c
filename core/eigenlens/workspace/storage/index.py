"""Whose projects are which, and which links they have. The files are the truth: this only finds them fast."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from eigenlens.workspace.storage import records
from eigenlens.workspace.storage.store import FORMAT, INDEX, Store

PROJECT, LINK = "project.json", "link.json"
SCHEMA = f"""
CREATE TABLE children (parent TEXT NOT NULL, child TEXT NOT NULL, PRIMARY KEY (parent, child));
PRAGMA user_version = {FORMAT};
"""


def children(store: Store, parent: str) -> list[str]:
    """An owner's projects, or a project's links. Some may have been deleted since."""
    query = "SELECT child FROM children WHERE parent = ?"
    found = store.query(query, parent)
    if found is None:
        rebuild(store)
        found = store.query(query, parent)
    return [child for (child,) in found or []]


def add(store: Store, parent: str, child: str) -> None:
    """Call it once the child's files are written."""
    with store.lock:
        if store.query("REPLACE INTO children VALUES (?, ?)", parent, child) is None:
            rebuild(store)


def rebuild(store: Store) -> None:
    with store.lock, tempfile.TemporaryDirectory(dir=store.scratch) as scratch:
        rows = [(owner, name) for name, found in scan(store, "projects") for owner in found["owners"]]
        rows += [(found["project"], name) for name, found in scan(store, "links")]
        with closing(sqlite3.connect(draft := Path(scratch, INDEX))) as index, index:
            index.executescript(SCHEMA)
            index.executemany("REPLACE INTO children VALUES (?, ?)", rows)
        (store.home / f"{INDEX}-journal").unlink(missing_ok=True)
        draft.replace(store.home / INDEX)


def scan(store: Store, kind: str) -> Iterator[tuple[str, Any]]:
    """The name and record of each of the "projects" or "links" that can be read."""
    for folder in sorted((store.home / kind).iterdir()):
        with suppress(records.DamagedRecordError):
            if found := records.read(folder / (PROJECT if kind == "projects" else LINK)):
                yield folder.name, found
