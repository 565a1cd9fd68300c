"""Dates, however they were written, as ISO 8601 text. That sorts in the order of time."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.arrays import Array

_SPREADSHEET_DAYS, _DIGITS = (20_000, 60_000), (18_000_101, 21_001_231)
_SECONDS, _MILLISECONDS = (3e8, 4e9), (3e11, np.inf)
_RECENT_DAYS = (36_526, 49_310)  # the years 2000 to 2034, as a spreadsheet counts
_DAY_OR_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]\d\d"


def holds_date_numbers(column: Array) -> bool:
    """Whether all values could be a spreadsheet's days, 20240131, or seconds or milliseconds since 1970."""
    return any(_within(column, span) for span in (_SPREADSHEET_DAYS, _DIGITS, _SECONDS, _MILLISECONDS))


def are_recent_days(low: Array, high: Array) -> Array:
    """For columns with these extremes."""
    return (_RECENT_DAYS[0] <= low) & (high <= _RECENT_DAYS[1])


def _within(column: Array, span: tuple[float, float]) -> bool:
    return bool(span[0] <= np.fmin.reduce(column) and np.fmax.reduce(column) <= span[1])


def iso_dates(column: pd.Series, day_first: bool | None) -> tuple[pd.Series | None, list[str]]:
    """The dates, or None unless every cell is one; and a note if day and month could be swapped."""
    notes: list[str] = []
    codes, distinct = pd.factorize(column)
    cells = pd.Series(distinct)
    if cells.dtype.kind in "iuf":
        times = _from_numbers(cells)
    elif cells.str.match(r"\d\d?:").any():  # times of day
        return None, notes
    else:
        parts = cells.str.extract(_DAY_OR_MONTH).dropna() if cells.str.match(_DAY_OR_MONTH).any() else None
        if parts is None:
            day_first = False
        elif day_first is None:
            day_first, notes = _day_comes_first(parts, cells, str(column.name))
        times = _from_text(cells, day_first)
    if times.hasnans or not len(times):
        return None, []
    unit = "D" if (times == times.dt.normalize()).all() else "s"
    text = pd.Series(pa.array(times.to_numpy().astype(f"datetime64[{unit}]")).cast(pa.string()), dtype="str")
    return pd.Series(text.array.take(codes, allow_fill=True), column.index), notes


def _day_comes_first(parts: pd.DataFrame, cells: pd.Series, name: str) -> tuple[bool, list[str]]:
    first, second = parts[0].astype(int), parts[2].astype(int)
    if first.max() > 12 or second.max() > 12:
        return bool(first.max() > 12), []
    day_first = bool((parts[1] != "/").all())
    order = "day" if day_first else "month"
    return day_first, [
        f'"{cells[parts.index[0]]}" in "{name}" is ambiguous: it was read with the {order} first. '
        f"If that is wrong, turn Day first {'off' if day_first else 'on'}."
    ]


def _from_text(cells: pd.Series, day_first: bool) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):  # that no one format fits
        times = pd.to_datetime(cells, errors="coerce", dayfirst=day_first, utc=True)
        if times.hasnans:
            times = pd.to_datetime(cells, errors="coerce", dayfirst=day_first, utc=True, format="mixed")
    return times.dt.tz_localize(None)


def _from_numbers(cells: pd.Series) -> pd.Series:
    numbers = cells.to_numpy(float)
    if _within(numbers, _SPREADSHEET_DAYS):
        return pd.to_datetime(cells, unit="D", origin="1899-12-30").dt.round("s")
    if _within(numbers, _DIGITS):
        return pd.to_datetime(cells.astype("int64").astype("str"), format="%Y%m%d", errors="coerce")
    return pd.to_datetime(cells, unit="s" if _within(numbers, _SECONDS) else "ms", errors="coerce")
