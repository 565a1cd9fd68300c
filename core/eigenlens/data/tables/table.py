"""A table between its file and its Dataset, and the naming of its rows and columns."""

import datetime
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Measure
from eigenlens.data.reading import Pivot
from eigenlens.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns that have no roles yet."""

    frame: pd.DataFrame
    """Unique string names over a default index."""
    name: str
    notes: tuple[str, ...] = ()
    row_names: str | None = None
    """The column that the format itself marks as the names of the rows."""
    separator: str | None = None
    decimal: str | None = None
    """The decimal mark, if the reader has seen proof of it."""
    vectors: Matrix | None = None
    """The numbers of a list column, which is then no longer in `frame`."""
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    about_columns: pd.DataFrame | None = None
    """What the file says of its columns, such as their wording. Indexed by their names."""
    labels: tuple[str, ...] = ()
    """Columns that are labels, whatever they hold."""
    aside: tuple[str, ...] = ()
    """Columns that the format declares to be no measurements."""
    measures: Measure | None = None
    samples_in_columns: bool = False
    """The format says so."""
    turned: bool = False
    pivot: Pivot | None = None
    answer_scales: tuple[tuple[str, ...], ...] = ()

    def noting(self, *notes: str, **changes: Any) -> Self:
        return replace(self, notes=(*self.notes, *notes), **changes)

    def find(self, wanted: str) -> str | None:
        """The column of this name, ignoring case and outer spaces unless it matches exactly."""
        return find_name(wanted, self.frame.columns.tolist())

    def column(self, wanted: str) -> str:
        found = self.find(wanted)
        if found is None:
            raise InputError(
                f"{self.name} has no column {wanted!r}. Choose one of {listed(self.frame.columns)}."
            )
        return found


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    if wanted in names:
        return wanted
    loose = as_text(wanted).casefold()
    return next((name for name in names if name.strip().casefold() == loose), None)


def column_names(header: Iterable[object]) -> tuple[list[str], list[str]]:
    """Unique names on one line each, and a note if some were repeated."""
    names = [" ".join(as_text(cell).split()) or f"column {place}" for place, cell in enumerate(header, 1)]
    names, repeated = made_unique(names)
    return names, [f"Repeated column names were numbered: {listed(repeated)}."] if repeated else []


def made_unique(names: list[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered as "a (2)", and those that were repeated."""
    taken = set(names)
    if len(taken) == len(names):
        return names, []
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        count = counts.get(name, 0) + 1
        while count > 1 and f"{name} ({count})" in taken:
            count += 1
        counts[name] = count
        unique.append(f"{name} ({count})" if count > 1 else name)
    return unique, [name for name, count in counts.items() if count > 1]


def positions(count: int) -> pd.Index:
    """The names "0", "1", ... for rows or features that have no others."""
    import pyarrow as pa

    return pd.Index(pd.array(pa.array(np.arange(count)).cast(pa.large_string()), dtype="str"))


def is_number(frame: pd.DataFrame) -> Array:
    """Which columns have a numeric type."""
    return np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)


def as_text(cell: object) -> str:
    """A cell as a person would type it; empty when it is missing."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, bytes):
        return cell[:200].decode(errors="replace")
    return str(cell)


def text_column(column: pd.Series) -> pd.Series:
    """A column as trimmed strings, NaN where it is blank."""
    if isinstance(column.dtype, pd.StringDtype) or (column.dtype.kind in "iu" and not column.hasnans):
        text = column.astype("str").str.strip()
        if not text.str.isascii().all():
            text = text.str.normalize("NFC").str.replace("\xa0", " ")
    else:
        text = pd.Series([as_text(cell) for cell in column], column.index, dtype="str", name=column.name)
    return text.mask(text == "")


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, quoted, for a note or a message."""
    texts = [str(item) for item in items]
    shown = ", ".join(f'"{text if len(text) <= 60 else text[:59] + "…"}"' for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
