"""Answers in words, such as "Agree", as ordered numbers."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from eigenlens.data.reading import Reading
from eigenlens.data.tables.cells import MISSING
from eigenlens.data.tables.scales import BIPOLAR, SCALES, Scale
from eigenlens.data.tables.table import Table, is_number, listed, text_column
from eigenlens.errors import InputError

_NO_ANSWER = {"don't know", "do not know", "not sure", "no opinion", "not applicable", "no answer", "refused"}
_NO_ANSWER |= {
    "i don't know",
    "prefer not to say",
    "prefer not to answer",
    *(word.casefold().removesuffix(".") for word in MISSING),
}
_NUMBERED = re.compile(r"\(?(\d\d?)(?:\)|\s*[-–=:.(]|\s|$)\s*([^\d]*?)\)?")  # 5, "5 - Agree" or "5 (Agree)"
_FEWEST_ITEMS = 3  # one or two such columns among measurements are more likely labels
_FEWEST_STEPS = 3
_MOST_ANSWERS = 25
_PROBED_ROWS, _PROBED_CELLS = 2000, 200_000
_MOST_STRAYS = 0.1  # of the answers to an item


def with_answers(table: Table, reading: Reading) -> Table:
    """The table with its rating items as numbers from 1, and a note on each scale."""
    frame = table.frame
    kept = {table.row_names, *table.aside, *table.labels}
    kept |= {table.find(name) for name in (reading.id_column, reading.text_column) if name}
    known = {answer for scale in (*SCALES, *reading.answer_order) for answer in _numbering(scale)}
    words = frame.loc[:, ~is_number(frame) & ~frame.columns.isin(list(kept))]
    texts = {name: text_column(frame[name]) for name in _with_known_answers(words, known)}
    if not texts:
        return table
    given = {name: _without_strays(column, known) for name, column in texts.items()}
    given = {name: answers for name, answers in given.items() if answers}

    items: dict[Scale, list[str]] = {}
    for scale in reading.answer_order:
        items[scale] = _taken(scale, given)
    if reading.recognise:
        guessed = _guessed(given)
        count = sum(map(len, [*items.values(), *guessed.values()]))
        if count >= _FEWEST_ITEMS or (count == 2 and is_number(frame).sum() < 2):
            items |= guessed
    items = {scale: names for scale, names in items.items() if names}
    if not items:
        return table

    frame, notes, unanswered = frame.copy(deep=False), [], set()
    for scale, names in items.items():
        numbers = _numbering(scale)
        for name in names:
            frame[name] = (
                texts[name]
                .map({cell: numbers.get(_plain(cell)) for cell in texts[name].dropna().unique()})
                .astype(float)
            )
            unanswered |= set(texts[name][frame[name].isna()].dropna())
        order = " < ".join(scale)
        notes.append(f"Read as the numbers 1 to {len(scale)}, in the order {order}: {listed(names, 4)}.")
    if unanswered:
        notes.append(f"Answers that were read as missing: {listed(sorted(unanswered))}.")
    return replace(table.noting(*notes), frame=frame, answer_scales=tuple(items), measures="ratings")


def are_ratings(labels: Iterable[str]) -> bool:
    """Whether these value labels are the steps of a scale, and not the names of categories."""
    answers = set(_answers(labels))
    numbered = all(len(answer) == 1 or _NUMBERED.fullmatch(answer) for answer in answers)  # or grades
    return numbered or any(2 * len(answers & set(_numbering(scale))) > len(answers) for scale in SCALES)


def check_scales(scales: Iterable[Scale]) -> None:
    for scale in scales:
        if len(scale) < 2 or len({_plain(step) for step in scale}) < len(scale):
            raise InputError(
                f"The order of answers is {listed(scale)}. Give two or more different answers, lowest first."
            )


def _plain(answer: str) -> str:
    answer = unicodedata.normalize("NFKC", answer).replace("’", "'").replace("_", " ")
    return " ".join(answer.casefold().removesuffix(".").split())


def _with_known_answers(frame: pd.DataFrame, known: set[str]) -> list[str]:
    """The columns in which some evenly spaced rows show an answer, with or without its number."""
    count = max(10, min(_PROBED_ROWS, _PROBED_CELLS // max(frame.shape[1], 1)))
    rows = frame.iloc[:: max(1, len(frame) // count)].to_numpy(object)

    def is_known(cell: str) -> bool:
        plain = _plain(cell)
        numbered = _NUMBERED.fullmatch(plain)
        return plain in known or bool(numbered and numbered[2] in known)

    distinct = (set(map(str, cells)) for cells in rows.T)
    return [
        name
        for name, cells in zip(frame.columns, distinct, strict=True)
        if len(cells) <= _MOST_ANSWERS and any(map(is_known, cells))
    ]


def _without_strays(column: pd.Series, known: set[str]) -> dict[str, str]:
    """The column's answers. A few that no scale knows, such as a typing error, do not count."""
    counts = column.value_counts()
    answers = _answers(counts.index)
    usual = {plain: cell for plain, cell in answers.items() if plain in known or _NUMBERED.fullmatch(plain)}
    strays = sum(counts[cell] for plain, cell in answers.items() if plain not in usual)
    return usual if strays <= _MOST_STRAYS * counts.sum() else answers


def _answers(cells: Iterable[str]) -> dict[str, str]:
    """From each plain form to its spelling in the file."""
    return {_plain(cell): cell for cell in cells if _plain(cell) not in _NO_ANSWER}


@lru_cache(maxsize=256)
def _numbering(scale: Scale) -> dict[str, int]:
    return {_plain(answer): number for number, step in enumerate(scale, 1) for answer in step.split(" = ")}


def _taken(scale: Scale, given: dict[str, dict[str, str]]) -> list[str]:
    """Remove from `given` the columns that hold only answers of this scale, and return their names."""
    known = _numbering(scale).keys()
    names = [name for name, answers in given.items() if answers.keys() <= known]
    for name in names:
        del given[name]
    return names


def _guessed(given: dict[str, dict[str, str]]) -> dict[Scale, list[str]]:
    items: dict[Scale, list[str]] = {}
    left = dict(given)
    for known in SCALES if given else ():
        names = _taken(known, dict(left))
        spellings = {plain: cell for name in names for plain, cell in given[name].items()}
        if len({_numbering(known)[plain] for plain in spellings}) >= _FEWEST_STEPS:
            items[_in_use(known, spellings)] = _taken(known, left)
    numbered = [name for name, answers in left.items() if _is_numbered(answers)]
    for name in numbered:  # items with the same words at their ends share a scale
        words = {plain for plain in left[name] if not plain.isdecimal()}
        alike = [other for other in numbered if words & left[other].keys()]
        scale = _by_number({cell for other in alike for cell in left[other].values()})
        items.setdefault(scale, []).append(name)
    return items


def _in_use(known: Scale, spellings: dict[str, str]) -> Scale:
    """The steps that were chosen. Between opposites, a step that nobody chose stays if its mirror was."""
    chosen = [[spellings[each] for each in step.split(" = ") if each in spellings] for step in known]
    steps = []
    for step, answers, mirror in zip(known, chosen, reversed(chosen), strict=True):
        if answers:
            steps.append(" = ".join(answers))
        elif mirror and known in BIPOLAR:
            mirrored = known[len(known) - 1 - known.index(step)].split(" = ").index(_plain(mirror[0]))
            steps.append(step.split(" = ")[mirrored].capitalize())
    return tuple(steps)


def _is_numbered(answers: Collection[str]) -> bool:
    found = [_NUMBERED.fullmatch(answer) for answer in answers]
    words = [each[2] for each in found if each and each[2]]
    return all(found) and any(word in _numbering(scale) for word in words for scale in SCALES)


def _by_number(answers: set[str]) -> Scale:
    steps: dict[int, list[str]] = {}
    for answer in sorted(answers):
        if found := _NUMBERED.fullmatch(_plain(answer)):
            steps.setdefault(int(found[1]), []).append(answer.replace(" = ", " =\xa0"))
    return tuple(" = ".join(steps.get(number, [str(number)])) for number in range(min(steps), max(steps) + 1))
