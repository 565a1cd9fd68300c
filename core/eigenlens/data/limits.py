"""How large an input may be. Each limit has an EIGENLENS_MAX_* environment variable."""

import os
from typing import NamedTuple

import psutil

from eigenlens.errors import InputError


class _Limit(NamedTuple):
    default: int
    unit: str
    remedy: str


LIMITS = {
    "bytes": _Limit(2 * 1024**3, "bytes", "Use a part of the data"),
    "unpacked_bytes": _Limit(4 * 1024**3, "bytes when unpacked", "Use a part of the data"),
    "files": _Limit(200_000, "files", "Use fewer files"),
    "pixels": _Limit(120_000_000, "pixels", "Scale the image down"),
    "cells": _Limit(500_000_000, "cells", "Use fewer rows or columns"),
    "sheet_cells": _Limit(50_000_000, "cells in one sheet", "Delete stray cells, save it as CSV"),
    "memory": _Limit(
        psutil.virtual_memory().total // 2, "bytes of working memory", "Use fewer rows or columns"
    ),
    "columns": _Limit(200_000, "columns", "Use fewer columns"),
}


def limit(name: str) -> int:
    """The limit in force, for a key of `LIMITS`."""
    setting = os.environ.get(_variable(name), "").strip()
    if not setting:
        return LIMITS[name].default
    if not setting.isdecimal():
        raise InputError(f"{_variable(name)} is {setting!r}. Set it to a whole number, or unset it.")
    return int(setting)


def check(name: str, amount: int, subject: str = "The data") -> None:
    """Refuse an amount above the limit. Call it before spending the memory."""
    if amount > limit(name):
        _, unit, remedy = LIMITS[name]
        raise InputError(
            f"{subject} has at least {amount:,} {unit}, and the limit is {limit(name):,}. "
            f"{remedy}, or raise {_variable(name)}."
        )


def check_shape(rows: int, columns: int, subject: str = "The data") -> None:
    """Refuse a dense table that is too wide or has too many cells."""
    check("columns", columns, subject)
    check("cells", rows * columns, subject)


def _variable(name: str) -> str:
    return f"EIGENLENS_MAX_{name.upper()}"
