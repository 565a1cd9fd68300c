"""Where the table lies among the first rows of a file or sheet: under a title, a header, a row of units."""

import re
from dataclasses import dataclass, field

import numpy as np

from eigenlens.arrays import Array
from eigenlens.data.reading import Reading
from eigenlens.data.tables.cells import Cells, scan_rows
from eigenlens.data.tables.headers import Header, stacked_header
from eigenlens.data.tables.names import names_code
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError

SAMPLE_ROWS = 200
"""How many of the first rows `find_layout` needs at most."""

_YEARS = (1800, 2100)
_FEWEST_ON_A_SCALE = 8  # fewer numbers can run in order by chance
_MOSTLY_FRACTIONS = 0.8
_SELDOM_IN_ORDER = 0.1
_RULER = re.compile(r":?[-=]{3,}:?")
_UNIT = re.compile(r"[(\[].*[)\]]|.{0,6}[/%°µ²³].{0,6}|[kcmnd]?[mgsl]|mL|h|min|units?|years?|USD|EUR|[$€£]")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int
    """The first row of data."""
    body: Cells
    """The given rows from `start` on."""
    notes: tuple[str, ...]
    about: dict[str, list[str]] = field(default_factory=dict)
    """What further rows of the header say of each column."""


def find_layout(rows: list[list[str]], name: str, reading: Reading) -> Layout:
    """Find the header and the first row of data. `rows` holds trimmed text and may be ragged."""
    rows = [[] if all(_RULER.fullmatch(cell) for cell in row if cell) else row for row in rows]
    cells = scan_rows(rows)
    filled = (~cells.blank).sum(1)
    used = np.flatnonzero(filled)
    if not used.size:
        raise InputError(f"{name} is empty. Choose a file that holds a table.")
    lower = cells[used[len(used) // 3 :] if len(used) > 2 else used[-1:]]
    numeric = lower.number.sum(0) > lower.word.sum(0)
    span = int(np.percentile(filled[used], 75, method="lower" if len(used) > 2 else "higher"))
    wide = filled > span / 2

    if reading.recognise and reading.header is not False:
        stacked = stacked_header(rows, cells, numeric, wide)
        if stacked and not _holds_units(
            rows[stacked.end - 1], cells[stacked.end - 1], numeric, strictly=True
        ):
            return _under(stacked, rows, cells)

    top = _row_of_names(rows, cells, numeric, wide) if numeric.any() else None
    certain = top is not None
    if top is None:
        top = _first_row(rows, cells, numeric, wide)
    has_header, below = reading.header, used[used > top]
    if has_header is None:
        corner = not rows[top][0] and cells.word[top, numeric].any() and not cells.blank[below, 0].any()
        has_header = certain or (reading.recognise and corner) or _heads(rows, cells, numeric, top)

    notes = _skipped_above(rows[:top])
    if reading.header is None and not has_header:
        notes.append(
            "The first row looks like data, so the columns are numbered. If it holds names, turn Header on."
        )
    elif reading.header is None and not certain and numeric.any():
        notes.append(
            "The first row holds numbers but was read as the header. If it is data, turn Header off."
        )
    if not has_header:
        return Layout(None, top, cells[top:], tuple(notes))

    if (
        below.size > 1
        and not reading.transpose
        and (
            _holds_units(rows[below[0]], cells[below[0]], numeric)
            or (reading.recognise and _holds_dashes(rows[below[0]], numeric))
        )
    ):
        notes.append(f"Skipped a row of units under the header: {listed(filter(None, rows[below[0]]), 3)}.")
        below = below[1:]
    if not below.size:
        raise InputError(f"{name} has a header ({listed(rows[top], 3)}) but no data. Add rows under it.")
    header = rows[top]
    if top and filled[top - 1] > 1:  # a name merged over two rows is stored in the upper one
        upper = rows[top - 1] + [""] * len(header)
        header = [cell or upper[place] for place, cell in enumerate(header)]
    return Layout(header, int(below[0]), cells[below[0] :], tuple(notes))


def _under(header: Header, rows: list[list[str]], cells: Cells) -> Layout:
    starts = [
        ", ".join([cell for cell in row if cell][:3]) for row in rows[header.first : header.end] if any(row)
    ]
    notes = (*_skipped_above(rows[: header.first]), f"These rows make the header: {listed(starts)}.")
    return Layout(header.names, header.end, cells[header.end :], notes, header.about)


def _skipped_above(rows: list[list[str]]) -> list[str]:
    above = [next(filter(None, row)) for row in rows if any(row)]
    return [f"Skipped {counted(len(above), 'row')} above the table: {listed(above, 3)}."] if above else []


def _row_of_names(rows: list[list[str]], cells: Cells, numeric: Array, wide: Array) -> int | None:
    """The fullest row that has words where the rows below have numbers."""
    numbers, words = cells.number[:, numeric].sum(1), cells.word[:, numeric].sum(1)
    data = wide & (numbers > words) & np.array([not (row and row[0].endswith(":")) for row in rows])
    # One line of export details can pass for data; two full rows running are the table.
    full = data & (~cells.blank[:, numeric]).all(1)
    running = np.flatnonzero(full[:-1] & full[1:])
    end = running[0] if running.size else np.flatnonzero(data)[0] if data.any() else len(rows)
    candidates = np.flatnonzero((wide & (words >= numbers) & (words > 0))[:end])
    if not candidates.size:
        return None
    gaps = np.flatnonzero(cells.blank[: candidates[-1]].all(1))
    if gaps.size:
        candidates = candidates[candidates > gaps[-1]]
    best = max(candidates, key=lambda row: len({cell for cell in rows[row] if cell and cell[-1] != ":"}))
    if full[:best].any() and (~cells.blank[best]).sum() <= (~cells.blank[:best][full[:best]]).sum(1).max():
        return None  # stray words among the data
    return int(best)


def _first_row(rows: list[list[str]], cells: Cells, numeric: Array, wide: Array) -> int:
    """The first row that belongs to the table, with the sparse rows of data just above it."""
    in_table = [is_wide and not row[0].endswith(":") for is_wide, row in zip(wide, rows, strict=True)]
    top = int(np.argmax(in_table if any(in_table) else wide))
    while top and cells.number[top - 1, numeric].any() and not rows[top - 1][0].endswith(":"):
        top -= 1
    return top


def _heads(rows: list[list[str]], cells: Cells, numeric: Array, top: int) -> bool:
    """Whether a first row that is of the same type as the others is a header all the same."""
    first, rest = rows[top], rows[top + 1 :]
    if not numeric.any():
        return not any(
            row != first and any(cell and cell == other for cell, other in zip(first, row, strict=False))
            for row in rest
        )
    if not rest:
        return False
    if names_code(first[0]) or (cells.word[top, 0] and numeric[0]):
        return True
    if not first[0] and all(first[1:]) and not cells.blank[top + 1 :, 0].all():  # a corner over row names
        counter = np.array_equal(cells.point[top + 1 :, 0], range(len(rest)))
        if counter or not numeric[0]:
            return True
    corner = int(not first[0])
    values = cells.values()[top:, corner:][:, numeric[corner:]]
    return _numbers_are_names(values[0], values[1:], after_word=bool(cells.word[top, 0]))


def _numbers_are_names(names: Array, data: Array, *, after_word: bool) -> bool:
    """Sample numbers, years, column numbers and wavelengths each differ from the rows of data under them."""
    if len(names) < 2 or np.isnan(names).any():
        return False
    over_fractions = (names == names.round()).all() and (data > np.floor(data)).mean() > _MOSTLY_FRACTIONS
    if over_fractions and after_word and (names > 0).all() and len(set(names)) == len(names) > 2:
        return True
    with np.errstate(invalid="ignore"):
        steps, data_steps = np.diff(names), np.diff(data)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    years = _are_years(names).all() and _are_years(data).mean() < 0.5
    counts = len(names) > 2 and (steps == 1).all() and (data_steps != 1).any()
    in_order = (np.sign(data_steps) == np.sign(steps)).all(1).mean()
    scale = len(names) >= _FEWEST_ON_A_SCALE and in_order < _SELDOM_IN_ORDER
    return bool(years or scale or (counts and (over_fractions or names[0] == 0)))


def _are_years(values: Array) -> Array:
    return (values == values.round()) & (values >= _YEARS[0]) & (values <= _YEARS[1])


def _holds_units(row: list[str], cells: Cells, numeric: Array, *, strictly: bool = False) -> bool:
    """Unless `strictly`, any words over the numbers pass for units if the row has no id."""
    words = [row[place] for place in np.flatnonzero(cells.word & numeric)]
    if not words or cells.number[numeric].any():
        return False
    return all(_UNIT.fullmatch(word) for word in words) or (not strictly and len(words) > 1 and not row[0])


def _holds_dashes(row: list[str], numeric: Array) -> bool:
    """A row of units for columns that have none: no id or label, and dashes over the numbers."""
    filled = {place: cell for place, cell in enumerate(row) if cell}
    return not row[0] and not numeric[0] and all(numeric[at] and cell in "-–—" for at, cell in filled.items())
