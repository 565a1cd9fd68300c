"""The start of a text file, and how its lines divide into cells."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

from eigenlens.data.sources import File, decode
from eigenlens.data.tables.layout import SAMPLE_ROWS
from eigenlens.errors import InputError

_SAMPLE_SIZE = 1 << 17
_FEWEST_LINES = 10
_SEPARATORS = ("\t", ";", "|", ",", " ")  # on a tie, the one that is least likely inside a cell
_ONE_COLUMN = "\x1f"
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\d{1,3}([.,]\d{3})+([.,]\d+)?|[.,]\d+)([eE][-+]?\d+)?")
_UNSPLIT = re.compile(r"[\t;|]|,(?![ \d])|(?<!\d),\d")  # a comma may end a phrase or lie in a number
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


@dataclass(frozen=True)
class Sample:
    separator: str
    rows: list[list[str]]
    """The first rows, trimmed."""
    lines: list[int]
    """How many lines come before each row."""

    def is_table(self) -> bool:
        """Whether these are rows of a table, as opposed to lines of prose."""
        rows = [row[:50] for row in self.rows if any(row)]
        rows = rows[len(rows) // 3 :]
        cells = [cell for row in rows for cell in row]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(len(cells), 1)
        if self.separator in (" ", _ONE_COLUMN):
            return numbers >= 0.4
        even = _evenness(rows)
        if self.separator == "\t" or numbers >= 0.2:
            return even > 0.5
        top = next(row for row in self.rows if any(row))
        return even > 0.9 and all(len(cell.split()) <= 2 for cell in top)


def read_text(file: File, encoding: str | None, *, whole: bool) -> tuple[str, str, bool]:
    """The text or its first lines, the encoding, and whether that is all of the file."""
    data = file.read(None if whole else _SAMPLE_SIZE)
    while len(data) < file.size and data.count(b"\n") <= _FEWEST_LINES:
        data, before = file.read(4 * len(data)), len(data)
        if len(data) == before:
            break
    if not data.strip():
        raise InputError(f"{file.name} is empty. Choose a file that holds data.")
    whole = len(data) >= file.size
    if not whole:  # end between two characters, whatever their width
        end = data.rfind(b"\n")
        data = data[: end - end % 2 if b"\0" in data else end + 1]
    text, used = decode(data, encoding)
    if encoding is not None and codecs.lookup(used).name != codecs.lookup(encoding).name:
        raise InputError(
            f"{file.name} is not written in {encoding}. Choose another encoding, such as {used}."
        )
    start = text[:4000]
    if len(_CONTROL.findall(start)) > max(4, len(start) // 20):
        raise InputError(
            f"{file.name} is not text, nor a format that is known by that extension. "
            "Save it as CSV, xlsx or Parquet, or choose its encoding."
        )
    return text, used, whole


def sniff(text: str, *, complete: bool = True) -> Sample:
    """Split the first rows at the separator that gives the most even rows and the cleanest cells."""
    end = 0
    for _ in range(_FEWEST_LINES):
        end = text.find("\n", end) + 1 or len(text)
    end = text.find("\n", max(end - 1, _SAMPLE_SIZE)) + 1 or len(text)
    complete, text = complete and end == len(text), text[:end]
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):
        return _split("\n" + text[declared.end() :], declared[1], complete)
    one_column = _split(text, _ONE_COLUMN, complete)
    lines = [row[0] for row in one_column.rows if row]
    if len(lines) > 1 and not re.search(r"[,;|\t ]", lines[0]) and all(map(_NUMBER.fullmatch, lines[1:])):
        return one_column  # of numbers with a decimal comma
    samples = [_split(text, separator, complete) for separator in _SEPARATORS if separator in text]
    return max([one_column, *samples], key=_score)


def _split(text: str, separator: str, complete: bool) -> Sample:
    source = io.StringIO(text, newline=None)
    lines = (line.replace("\t", " ").strip() + "\n" for line in source) if separator == " " else source
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [0]
    for row in reader:
        rows.append([cell.strip() for cell in row])
        starts.append(reader.line_num)
        if len(rows) > SAMPLE_ROWS:
            break
    if not complete and len(rows) > 2:
        rows.pop()  # the sample may end inside it
    return Sample(separator, rows, starts)


def _score(sample: Sample) -> float:
    rows = [row for row in sample.rows if any(row)]
    if not rows:
        return 1  # nothing but this separator
    divided = [row for row in rows if len(row) > 1]
    # A title may outnumber a short table, but then the table is at the end.
    if not divided or (2 * len(divided) < len(rows) and not all(len(row) > 1 for row in rows[-3:])):
        return 0
    cells = [cell for row in divided[:50] for cell in row[:20]]
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    if sample.separator == " " and sum(numbers) < len(cells) / 5:
        return 0
    clean = sum(
        number or not _UNSPLIT.search(cell[:200]) for cell, number in zip(cells, numbers, strict=True)
    )
    even = _evenness(divided) * len(divided) / len(rows)
    return even * (0.1 + clean / len(cells)) * (0.7 if sample.separator == " " else 1)


def _evenness(rows: list[list[str]]) -> float:
    return max(Counter(map(len, rows)).values(), default=0) / max(len(rows), 1)
