"""Short names for samples that are named by their files."""

import os
import re

import pandas as pd

_PATH = re.compile(
    r"(?i).*[/\\].*\.\w{1,8}|(?:[a-z]:\\|/).*[/\\].+|.+\.(?:bam|raw|d|mzml|mzxml|cel|fcs|wiff|gz|sf)"
)
_BREAKS = "/\\._- "


def short_names(ids: pd.Index) -> pd.Index:
    """Paths without the folder and the ending that they all share. Other ids stay as they are."""
    if len(ids) < 2 or not all(map(_PATH.fullmatch, ids)):
        return ids
    paths = ids.tolist()
    prefix = os.path.commonprefix(paths)  # noqa: RUF071
    start = max(prefix.rfind("/"), prefix.rfind("\\")) + 1
    suffix = os.path.commonprefix([path[start:][::-1] for path in paths])  # noqa: RUF071
    cut = max(map(suffix.rfind, _BREAKS)) + 1
    short = [path[start : len(path) - cut] for path in paths]
    return pd.Index(short, dtype="str") if all(short) else ids
