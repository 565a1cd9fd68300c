"""Refusing input that is too large. Each limit is a `max_` setting of the environment."""

from eigenlens.environment import environment, variable
from eigenlens.errors import InputError

UNITS_AND_REMEDIES = {
    "bytes": ("bytes", "Use a part of the data"),
    "unpacked_bytes": ("bytes when unpacked", "Use a part of the data"),
    "files": ("files", "Use fewer files"),
    "pixels": ("pixels", "Scale the image down"),
    "cells": ("cells", "Use fewer rows or columns"),
    "sheet_cells": ("cells in one sheet or JSON table", "Delete stray cells or keys, save it as CSV"),
    "memory": ("bytes of working memory", "Use fewer rows or columns"),
    "columns": ("columns", "Use fewer columns"),
}


def limit(name: str) -> int:
    """The limit in force, for a key of `UNITS_AND_REMEDIES`."""
    return getattr(environment(), f"max_{name}")


def check(name: str, amount: int, subject: str = "The data") -> None:
    """Refuse an amount above the limit. Call it before spending the memory."""
    if amount > limit(name):
        unit, remedy = UNITS_AND_REMEDIES[name]
        raise InputError(
            f"{subject} has at least {amount:,} {unit}, and the limit is {limit(name):,}. "
            f"{remedy}, or raise {variable(f'max_{name}')}."
        )


def check_shape(rows: int, columns: int, subject: str = "The data") -> None:
    """Refuse a dense table that is too wide or has too many cells."""
    check("columns", columns, subject)
    check("cells", rows * columns, subject)
