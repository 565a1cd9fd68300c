"""What a collection of files says about its members: their order, ids and labels."""

import posixpath
import re
from pathlib import PurePosixPath

import pandas as pd

from eigenlens.data.sources import File
from eigenlens.data.tables.table import counted, listed, made_unique


def describes_data(file: File) -> bool:
    """Whether this is the read-me or the licence that came with a download."""
    return PurePosixPath(file.name).stem.lower() in ("readme", "license", "licence", "copying")


def natural(name: str) -> list[str | int]:
    """A sort key under which "2" comes before "10"."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]


def describe(names: list[str], fallback: str) -> tuple[pd.DataFrame, str]:
    """Annotations indexed by file name, with "folder" if there are several; and a name for them all."""
    folders = [PurePosixPath(name).parts[:-1] for name in names]
    shared = PurePosixPath(posixpath.commonpath([posixpath.dirname(name) for name in names])).parts
    annotations = pd.DataFrame(index=pd.Index(made_unique(names)[0], dtype=str))
    if len(set(folders)) > 1:
        annotations["folder"] = pd.array(["/".join(parts[len(shared) :]) or None for parts in folders], str)
    return annotations, shared[-1] if shared else fallback


def skipped_note(names: list[str], reason: str) -> list[str]:
    return [f"Skipped {counted(len(names), 'file')} {reason}: {listed(names, 20)}."] if names else []
