"""word2vec and GloVe: a word and its numbers, as text or binary, perhaps under a line of two counts."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import counted, listed, made_unique, positions
from eigenlens.errors import InputError

_COUNTS = re.compile(r"(\d+) +(\d+)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SAMPLE_LINES = 50

Line = tuple[int, str]
"""A line's number and its text."""


def holds_word_vectors(file: File) -> bool:
    """Whether a text file is this format, and not a table or prose."""
    lines, counts = _lines(read_text(file, None, whole=False)[0])
    rows = [_fields(line) for _, line in lines[:_SAMPLE_LINES]]
    if not rows or (width := _usual_width(lines)) < 2:
        return False
    fitting = [len(row) > width and all(map(_NUMBER.fullmatch, row[-width:])) for row in rows]
    if not fitting[0] or np.mean(fitting) < 0.7:
        return False
    if counts:
        return counts[1] == width
    # A table without a header looks much the same, but seldom has distinct words before signed fractions.
    words = {row[0] for row in rows if not _NUMBER.fullmatch(row[0])}
    cells = [cell for row in rows for cell in row[1:]]
    fractions, negative = np.mean([("." in cell, cell[0] == "-") for cell in cells], axis=0)
    return bool(len(words) > 0.6 * len(rows) and fractions > 0.7 and negative > 0.1)


def read_word_vectors(file: File, reading: Reading) -> Dataset:
    if counts_line := binary_header(file):
        return _read_binary(file, counts_line)
    _, counts = _lines(read_text(file, reading.encoding, whole=False)[0])
    if counts:
        check_shape(*counts, file.name)
    text, encoding, _ = read_text(file, reading.encoding, whole=True)
    lines, counts = _lines(text)
    del text
    width = counts[1] if counts else _usual_width(lines)
    if not lines or not width:
        raise InputError(f"{file.name} holds no vectors. Give a word and its numbers on each line.")
    check_shape(len(lines), width, file.name)

    words = [_split(line, width, file.name)[0] for line in lines]
    return replace(_dataset(words, _numbers(lines, width, file.name), counts, file), encoding=encoding)


def binary_header(file: File) -> re.Match[bytes] | None:
    start = file.read(4096)
    found = re.match(rb"(\d+) (\d+) ?\r?\n", start)
    return found if found and re.search(rb"[\x00-\x08\x0e-\x1f]", start) else None


def _read_binary(file: File, header: re.Match[bytes]) -> Dataset:
    """Each word is followed by a space and its float32 numbers."""
    count, width = int(header[1]), int(header[2])
    check_shape(count, width, file.name)
    if not 0 < 4 * count * width < file.size:
        raise ValueError("it is cut short")
    data, place = file.read(), header.end()
    words, values = [], np.empty((count, width), np.float32)
    for row in range(count):
        end = data.index(b" ", place)
        words.append(data[place:end].lstrip(b"\n").decode(errors="replace"))
        values[row] = np.frombuffer(data, "<f4", width, end + 1)
        place = end + 1 + 4 * width
    return _dataset(words, values, (count, width), file)


def _dataset(words: list[str], values: Array, counts: tuple[int, int] | None, file: File) -> Dataset:
    (words, repeated), width = made_unique(words), values.shape[1]
    notes = [f"Read {counted(len(words), 'word vector')} of {counted(width, 'dimension')}."]
    if counts and counts[0] != len(words):
        notes.append(f"The first line announces {counted(counts[0], 'word')}, so the file may be incomplete.")
    if repeated:
        notes.append(f"Repeated words were numbered: {listed(repeated)}.")
    ids = pd.Index(words, dtype=str)
    data = Dataset(values, ids, positions(width), pd.DataFrame(index=ids), "vectors", tuple(notes), file.name)
    return replace(data, id_name="word", metric="cosine")


def _lines(text: str) -> tuple[list[Line], tuple[int, int] | None]:
    """The filled lines, and the header's counts. A word may be any space but the ASCII ones."""
    stripped = (line.strip(" \t\r") for line in text.split("\n" if "\n" in text else "\r"))
    lines = [(number, line.replace("\t", " ")) for number, line in enumerate(stripped, 1) if line]
    if lines and (counts := _COUNTS.fullmatch(lines[0][1])):
        return lines[1:], (int(counts[1]), int(counts[2]))
    return lines, None


def _fields(line: str) -> list[str]:
    return [field for field in line.split(" ") if field]


def _usual_width(lines: list[Line]) -> int:
    widths = Counter(len(_fields(line)) - 1 for _, line in lines[:_SAMPLE_LINES])
    return max(widths, key=widths.__getitem__, default=0)


def _split(line: Line, width: int, name: str) -> tuple[str, str]:
    """The word, which may hold spaces, and the text of its numbers."""
    number, text = line
    word, _, numbers = text.partition(" ")
    if numbers.count(" ") == width - 1:
        return word, numbers
    fields = _fields(text)
    if len(fields) <= width or (len(fields) > width + 1 and _is_fraction(fields[-width - 1])):
        raise InputError(
            f"Line {number:,} of {name} has {counted(len(fields) - 1, 'number')} after {listed([word])}, "
            f"and {width:,} were expected. Correct or remove that line."
        )
    return " ".join(fields[:-width]), " ".join(fields[-width:])


def _is_fraction(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field)) and not field.isdecimal()


def _numbers(lines: list[Line], width: int, name: str) -> Array:
    try:
        return np.loadtxt(
            (_split(line, width, name)[1] for line in lines), np.float32, comments=None, ndmin=2
        )
    except ValueError:
        for line in lines:
            fields = _split(line, width, name)[1].split(" ")
            if strays := [field for field in fields if not _NUMBER.fullmatch(field)]:
                raise InputError(
                    f"Line {line[0]:,} of {name} has {listed(strays[:1])} where a number belongs. "
                    "Write numbers with a decimal point, or remove that line."
                ) from None
        raise
