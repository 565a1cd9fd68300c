"""Headers of several rows: a group over its items, or a name over its wording."""

import re
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.arrays import Array
from eigenlens.data.tables.cells import Cells

_MOST_ROWS = 12
_SENTENCE = 3  # words
_NO_RESULT = re.compile(r"(?i)[<>≤≥].*|n\.? ?[a-z]\.?|b?[dq]l|lo[dq]|not .*|failed|error|traces?")
_IMPORT_ID = '{"ImportId"'  # Qualtrics ends its header with a row of these
_PLACEHOLDERS = ("Response", "Open-Ended Response")  # SurveyMonkey's, under a question that has no items


@dataclass(frozen=True)
class Header:
    first: int
    end: int
    """The row after its last."""
    names: list[str]
    about: dict[str, list[str]]
    """What its other rows say of each column."""


def stacked_header(rows: list[list[str]], cells: Cells, numeric: Array, wide: Array) -> Header | None:
    """The rows of words just above the first numbers, if two or more of them head the columns."""
    kept = np.flatnonzero([any(row) or not _inside_header(rows, cells, at) for at, row in enumerate(rows)])
    header = _adjoining_rows([rows[at] for at in kept], cells[kept], numeric, wide[kept])
    return header and replace(header, first=int(kept[header.first]), end=int(kept[header.end]))


def _inside_header(rows: list[list[str]], cells: Cells, empty: int) -> bool:
    """An empty row parts a title from the table, unless the words below it cannot name the columns alone."""
    below = [at for at in range(empty, min(len(rows), _MOST_ROWS)) if any(rows[at])]
    if not below or cells.number[below[0]].any():
        return False
    row = rows[below[0]]
    return _has_repeats(row) or not any(row[1:]) or any(rows[at][0].startswith(_IMPORT_ID) for at in below)


def _adjoining_rows(rows: list[list[str]], cells: Cells, numeric: Array, wide: Array) -> Header | None:
    with_numbers = np.flatnonzero(wide & cells.number[:, numeric].any(1))
    if not with_numbers.size:
        return None
    width = cells.blank.shape[1]
    rows = [row + [""] * (width - len(row)) for row in rows[: with_numbers[0] + 50]]
    end = int(with_numbers[0])
    while end and 2 * _recurring(rows[end - 1], rows[end:]) >= max(width, 2):  # data that lack a number
        end -= 1
    last = end
    # pandas writes the name of its index in a row of its own, or leaves that row empty.
    index_row = last > 2 and not any(rows[last - 1][1:])
    last -= 2 if index_row else 1
    if last < 1 or _recurring(rows[last], rows[end:]):
        return None
    words = {rows[last][place] for place in np.flatnonzero(numeric & cells.word[last])}
    fills_gaps = not rows[last][0] and wide[last] and not all(rows[last - 1])
    if any(map(_NO_RESULT.fullmatch, words)):  # a sample in which nothing could be measured
        return None
    if len(words) < 2 and not fills_gaps and not (index_row and words):
        return None

    first = last
    while first and last - first < _MOST_ROWS and _heads(rows[first - 1], rows[first], cells[first - 1]):
        first -= 1
    if first == last:
        return None
    names, about = _combined(rows[first : last + 1])
    if index_row:
        names[0] = rows[end - 1][0]
    return Header(first, end, names, about)


def _recurring(row: list[str], below: list[list[str]]) -> int:
    """How many of its cells come again in their columns. A row that has any is a row of data."""
    return sum(bool(cell) and any(each[place] == cell for each in below) for place, cell in enumerate(row))


def _heads(upper: list[str], lower: list[str], cells: Cells) -> bool:
    """Whether the upper row belongs to the header, and is no title."""
    if not any(upper[1:]) or upper[0].endswith(":") or upper[0].startswith(("#", "!")) or cells.number.any():
        return False
    as_full = all(cell for cell, under in zip(upper[1:], lower[1:], strict=True) if under)
    return as_full or not lower[0] or _has_repeats(lower)


def _has_repeats(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(set(filled)) < len(filled)


def _combined(rows: list[list[str]]) -> tuple[list[str], dict[str, list[str]]]:
    """A row that tells all columns apart names them. Where none does, the rows join into names."""
    if rows[-1][0].startswith(_IMPORT_ID):
        return rows[0], {"wording": rows[-2]}
    used = [any(column) for column in zip(*rows, strict=True)]
    best = max(rows, key=lambda row: len(set(row[1:]) - {"", *_PLACEHOLDERS}))
    spread = [*(_spread(row, used) for row in rows[:-1]), rows[-1]]
    titled = len({row[0] for row in rows} - {""}) == len(rows) or not best[0]
    titles = [_title(row, number, titled, row is best) for number, row in enumerate(rows, 1)]
    complete = all(
        cell not in ("", *_PLACEHOLDERS) for cell, is_used in zip(best[1:], used[1:], strict=True) if is_used
    )
    if complete and not _has_repeats(best):
        about = {
            title: each for title, row, each in zip(titles, rows, spread, strict=True) if row is not best
        }
        return list(best), about
    parts = [
        [cell for cell in column if cell not in ("", *_PLACEHOLDERS)] for column in zip(*spread, strict=True)
    ]
    return [" ".join(dict.fromkeys(each)) for each in parts], dict(zip(titles, spread, strict=True))


def _spread(row: list[str], used: list[bool]) -> list[str]:
    """A group's name stands over its first column only."""
    cells = list(row)
    for place in range(2, len(cells)):
        if used[place] and not cells[place]:
            cells[place] = cells[place - 1]
    return cells


def _title(row: list[str], number: int, titled: bool, names_columns: bool) -> str:
    """The first cell, as in "tissue, liver, lung", where each row has one of its own."""
    if not names_columns and np.median([len(cell.split()) for cell in row]) >= _SENTENCE:
        return "wording"
    return row[0] if titled and row[0] else f"header row {number}"
