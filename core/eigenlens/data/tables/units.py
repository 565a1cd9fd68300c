"""Cells that hold more than a number: a unit, a footnote's mark, a duration, or the bytes of a file."""

import re

import pandas as pd

from eigenlens.data.reading import Reading
from eigenlens.data.tables.cells import MISSING
from eigenlens.data.tables.table import Table, is_number, listed, text_column

_NUMBER = r"[-+−]?(?:\d[\d.,' ]*\d|\d|[.,]\d+)"
_SIMPLE_UNIT = (
    r"[kmµμunpcd]?(?:g|m|s|l|L|mol)[23²³]?|[mµμunp]M|[kMGT]?(?:Hz|Wh?|Pa|J|B|bp|Da)|[mk]?V|mA|hPa|mmHg|m?bar|psi"
    r"|k?cal|lbs?|oz|ft|in|mi|mph|kph|ha|t|cc|h|hrs?|hours?|mins?|minutes|secs?|seconds|days?|weeks?|months?"
    r"|y|yrs?|years?|[°º] ?[CF]?|℃|ppm|ppb|bpm|rpm|dB|I?U|hp|Kg|KG|mAh|px"
)
_WITH_UNIT = rf"^({_NUMBER}) ?((?:{_SIMPLE_UNIT})(?:/(?:{_SIMPLE_UNIT}))?)$"
_WITH_MARK = rf"^({_NUMBER})(?: ?[*†‡]+| [cdefprsu]{{1,2}}| ?[(\[][a-z]{{1,2}}[)\]])$"
_MISSING = [word.lower() for word in MISSING]
_MOST_DOSES = 5  # a few recurring amounts, such as "10 mg", name the groups of a design
_PROBED_ROWS, _PROBED_CELLS = 300, 100_000


def with_bare_numbers(table: Table, reading: Reading) -> Table:
    """Units and marks come off, as text for `with_numbers`. Durations become seconds. Bytes are left out."""
    frame = table.frame.copy(deep=False)
    kept = {table.row_names, *(table.find(name) for name in (reading.id_column, reading.text_column) if name)}
    units, marked, durations, binary = [], [], [], []
    for name in _suspects(frame.loc[:, ~is_number(frame) & ~frame.columns.isin(list(kept))]):
        column = frame[name]
        if column.dtype.kind == "m":
            frame[name] = column.dt.total_seconds()
            durations.append(name)
        elif _holds_files(column):
            binary.append(name)
        elif (bare := _without_unit(text_column(column))) is not None:
            frame[name] = bare[0]
            units.append(f"{name} ({bare[1]})")
        elif (unmarked := _without_marks(text_column(column))) is not None:
            frame[name] = unmarked
            marked.append(name)
    found = {
        "Read as numbers, without their unit": units,
        "Read as numbers, without the flags after some": marked,
        "Durations were read as seconds": durations,
        "Left out, because they hold files such as images": binary,
    }
    notes = [f"{what}: {listed(names)}." for what, names in found.items() if names]
    return table.noting(*notes, frame=frame.drop(columns=binary)) if notes else table


def _suspects(frame: pd.DataFrame) -> list[str]:
    """One look at some rows of all columns spares a look at each of thousands."""
    count = max(10, min(_PROBED_ROWS, _PROBED_CELLS // max(frame.shape[1], 1)))
    rows = frame.iloc[:: max(1, len(frame) // count)].to_numpy(object)
    # In a narrow table, bare numbers that came as text may hide a flag in a row that was not probed.
    patterns = (
        [_WITH_UNIT, _WITH_MARK, _NUMBER] if frame.shape[1] <= _PROBED_ROWS else [_WITH_UNIT, _WITH_MARK]
    )
    pattern = re.compile("|".join(patterns))

    def suspect(cell: object) -> bool:
        if isinstance(cell, str):
            return bool(pattern.fullmatch(cell.strip().replace("\xa0", " ")))
        return isinstance(cell, bytes | pd.Timedelta)

    return [name for name, cells in zip(frame.columns, rows.T, strict=True) if any(map(suspect, cells))]


def _holds_files(column: pd.Series) -> bool:
    first = next(iter(column.dropna()), None)
    return isinstance(first, bytes) and b"\0" in first[:200]


def _filled(text: pd.Series) -> pd.Series:
    return text[text.notna() & ~text.str.lower().isin(_MISSING)]


def _without_unit(text: pd.Series) -> tuple[pd.Series, str] | None:
    filled = _filled(text)
    has_unit = filled.str.match(_WITH_UNIT)
    if not has_unit.any() or not (has_unit | filled.str.fullmatch(_NUMBER)).all():
        return None
    units = (
        filled[has_unit]
        .str.replace(_WITH_UNIT, r"\2", regex=True)
        .str.replace(r"(?<=\w\w)s$", "", regex=True)
    )
    unit = units.iloc[0]
    may_be_millions = len(unit) == 1 and not has_unit.all()  # as in 900000 and 1.2m
    are_doses = filled.nunique() <= min(_MOST_DOSES, len(filled) / 2)
    if units.nunique() > 1 or may_be_millions or are_doses:
        return None
    return text.str.replace(_WITH_UNIT, r"\1", regex=True), unit


def _without_marks(text: pd.Series) -> pd.Series | None:
    filled = _filled(text)
    marked = filled.str.match(_WITH_MARK).sum()
    if not 0 < marked <= filled.str.fullmatch(_NUMBER).sum():
        return None
    return text.str.replace(_WITH_MARK, r"\1", regex=True)
