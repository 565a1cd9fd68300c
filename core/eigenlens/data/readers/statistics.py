"""The files of SPSS, Stata and SAS."""

import io
from collections import Counter
from collections.abc import Callable
from typing import Any

import pandas as pd

from eigenlens.data.limits import check_shape
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.answers import are_ratings
from eigenlens.data.tables.table import Table, listed

_READERS = {
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
    ".sav": "read_sav",
    ".zsav": "read_sav",
}
SUFFIXES = frozenset(_READERS)

_FEWEST_STEPS = 5  # of a rating scale that the file does not declare
_FEWEST_ITEMS = 3  # that share their value labels
_DAY = 86_400
_SPSS_TO_1960 = 11_903_760_000  # seconds
_LONGEST = 290 * 365 * _DAY  # pandas' times reach this far from 1960


def read_statistics(file: File, reading: Reading) -> Table:
    """A variable with value labels is a category, unless it is a rating scale."""
    import pyreadstat

    data = file.read()

    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        return getattr(pyreadstat, _READERS[file.suffix])(
            io.BytesIO(data), encoding=reading.encoding, **options
        )

    _, facts = read(metadataonly=True)
    check_shape(facts.number_rows or 0, facts.number_columns or 0, file.name)
    notes: list[str] = []
    try:
        frame, facts = read()
    except (OverflowError, ValueError):
        frame, notes = _without_impossible_dates(read)

    categories = []
    sharing = Counter(tuple(labels.items()) for labels in facts.variable_value_labels.values())
    for name, labels in facts.variable_value_labels.items():
        measure = facts.variable_measure.get(name)
        scale = measure != "nominal" and len(labels) >= _FEWEST_STEPS
        if scale and reading.recognise:
            scale = sharing[tuple(labels.items())] >= _FEWEST_ITEMS or are_ratings(map(str, labels.values()))
        scale = scale or measure in ("scale", "ordinal")
        if not scale and all(code in labels for code in frame[name].dropna().unique()):
            frame[name] = frame[name].map(labels).astype("category")
            categories.append(name)
    if categories:
        notes.append(f"Read as labels, by their value labels: {listed(categories)}.")
    table = from_frame(frame, file.name)
    return table.noting(
        *notes, about_columns=pd.DataFrame({"wording": facts.column_labels}, table.frame.columns)
    )


def _without_impossible_dates(
    read: Callable[..., tuple[pd.DataFrame, Any]],
) -> tuple[pd.DataFrame, list[str]]:
    """One date past the year 9999 stops pyreadstat. Such dates become missing."""
    frame, facts = read(disable_datetime_conversion=True)
    notes = []
    for name, layout in facts.original_variable_types.items():
        if (
            not str(layout)
            .upper()
            .startswith(("%T", "%D", "DATE", "ADATE", "EDATE", "SDATE", "YYMMDD", "MMDDYY"))
        ):
            continue
        try:
            frame[name] = read(usecols=[name])[0][name]
        except (OverflowError, ValueError):
            frame[name] = _dates(frame[name], str(layout))
            notes.append(f'Dates that are out of range were read as missing, in "{name}".')
    return frame, notes


def _dates(numbers: pd.Series, layout: str) -> pd.Series:
    """Stata counts days or milliseconds from 1960, and SAS days or seconds. SPSS counts seconds from 1582."""
    if layout.startswith("%"):
        seconds = numbers / 1000 if layout.lower().startswith("%tc") else numbers * _DAY
    elif numbers.median() > _SPSS_TO_1960 / 2:
        seconds = numbers - _SPSS_TO_1960
    else:
        seconds = numbers if layout.upper().startswith("DATETIME") else numbers * _DAY
    return pd.to_datetime(seconds.where(seconds.abs() < _LONGEST), unit="s", origin="1960-01-01")
