"""A tree of dataclasses, arrays and tables as a folder of JSON, .npy and Parquet files. No pickle."""

import json
import shutil
import tempfile
import zlib
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.workspace.storage.classes import CLASSES

TREE, CHECKSUMS = "tree.json", "checksums.json"
INLINE_BYTES = 256_000  # smaller arrays are read outright, since each mapping holds a file open


class DamagedError(Exception):
    """The folder is missing, changed or not ours."""


def write(value: Any, folder: Path, *, scratch: Path) -> None:
    """Write in `scratch`, then rename: a reader sees all of it or nothing. An earlier value is replaced."""
    draft = Path(tempfile.mkdtemp(dir=scratch))
    try:
        (draft / "new").mkdir()
        (draft / "new" / TREE).write_text(json.dumps(_Writer(draft / "new").encode(value)))
        seal(draft / "new")
        folder.parent.mkdir(parents=True, exist_ok=True)
        if folder.exists():
            folder.rename(draft / "old")
        (draft / "new").rename(folder)
    except OSError:
        if not (folder / TREE).exists():  # else another process has just stored the same value
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def seal(folder: Path) -> None:
    """Record the checksum of each file."""
    checksums = {path.name: _checksum(path) for path in folder.iterdir() if path.name != CHECKSUMS}
    (folder / CHECKSUMS).write_text(json.dumps(checksums))


def is_sound(folder: Path) -> bool:
    try:
        checksums = json.loads((folder / CHECKSUMS).read_text())
        return all(_checksum(folder / name) == expected for name, expected in checksums.items())
    except (FileNotFoundError, ValueError):
        return False


def _checksum(path: Path) -> int:
    """A file is read only once for as long as it stays the same."""
    facts = path.stat()
    return _crc(path, facts.st_ino, facts.st_size, facts.st_mtime_ns)


@lru_cache(maxsize=10_000)
def _crc(path: Path, *_unchanged: int) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def read(folder: Path) -> Any:
    if not is_sound(folder):
        raise DamagedError("A checksum does not match.")
    try:
        return _decode(json.loads((folder / TREE).read_text()), folder)
    except (FileNotFoundError, ValueError, KeyError, TypeError, EOFError) as error:
        raise DamagedError(str(error)) from error


class _Writer:
    def __init__(self, folder: Path) -> None:
        self.folder, self.count = folder, 0

    def encode(self, value: Any) -> Any:
        match value:
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case tuple() | list():
                return [self.encode(item) for item in value]
            case dict():
                return {"dict": {key: self.encode(item) for key, item in value.items()}}
            case csr_array():
                return {"csr": self.encode((value.data, value.indices, value.indptr, value.shape))}
            case pd.Index():
                return {"index": self.encode((pd.DataFrame({"cells": value}), value.name))}
            case pd.Series():
                return {"series": self.encode((value.to_frame("cells"), value.name))}
            case pd.DataFrame():
                flat = value.set_axis([str(number) for number in range(value.shape[1])], axis=1)
                flat.to_parquet(self._next(".parquet"), index=None, compression=None)
                return {"table": [self.count, value.columns.tolist()]}
            case np.ndarray():
                np.save(self._next(".npy"), value, allow_pickle=False)
                return {"array": self.count}
        parts = {each.name: self.encode(getattr(value, each.name)) for each in fields(value)}
        return {CLASSES[type(value).__name__].__name__: parts}

    def _next(self, suffix: str) -> Path:
        self.count += 1
        return self.folder / f"{self.count}{suffix}"


def _decode(node: Any, folder: Path) -> Any:
    if isinstance(node, list):
        return tuple(_decode(item, folder) for item in node)
    if not isinstance(node, dict):
        return node
    ((tag, body),) = node.items()
    match tag:
        case "array":
            path = folder / f"{int(body)}.npy"
            return np.asarray(np.load(path, mmap_mode="c" if path.stat().st_size > INLINE_BYTES else None))
        case "table":
            return pd.read_parquet(folder / f"{int(body[0])}.parquet").set_axis(body[1], axis=1)
        case "csr":
            *parts, shape = _decode(body, folder)
            return csr_array(tuple(parts), shape)
        case "index" | "series":
            table, name = _decode(body, folder)
            return (pd.Index(table["cells"]) if tag == "index" else table["cells"]).rename(name)
    parts = {key: _decode(item, folder) for key, item in body.items()}
    return parts if tag == "dict" else CLASSES[tag](**parts)
