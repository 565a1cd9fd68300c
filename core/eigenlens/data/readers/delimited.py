"""CSV, TSV and other delimited text. A sample settles the layout; pandas parses the rest."""

import io
import re
import warnings
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.data.limits import check, check_shape
from eigenlens.data.readers.dialect import Sample, read_text, sniff
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.cells import MISSING
from eigenlens.data.tables.grid import from_body
from eigenlens.data.tables.layout import Layout, find_layout
from eigenlens.data.tables.names import names_id
from eigenlens.data.tables.table import Table, find_name, is_number, listed
from eigenlens.errors import InputError

_MISSING = {spelling for word in MISSING for spelling in (word, word.lower(), word.upper())}
_PLAIN_WORD = re.compile(r"(?i)(?!true|false|inf|nan)[^\W\d]")
_WIDE = 1000
_NO_DECIMAL = "\x01"


def read_delimited(file: File, reading: Reading) -> Table:
    text, encoding, whole = read_text(file, reading.encoding, whole=False)
    if whole:
        return _read(file, text, encoding, reading)
    if file.path is not None and encoding == "utf-8" and not re.search(r"\r(?!\n)|\0", text):
        try:  # pandas reads in parallel, but only UTF-8 and only from a path
            return _read(file, text, encoding, reading, file.path)
        except UnicodeDecodeError:
            pass
    text, encoding, _ = read_text(file, reading.encoding, whole=True)
    return _read(file, text, encoding, reading)


def _read(file: File, text: str, encoding: str, reading: Reading, path: Path | None = None) -> Table:
    if path is None:
        text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    sample = sniff(text, complete=path is None)
    check("columns", max(map(len, sample.rows), default=0), file.name)
    layout = find_layout(sample.rows, file.name, reading)
    header, width, notes = _fit_header(sample, layout, file.name)
    layout = replace(layout, body=layout.body[:, :width], notes=(*layout.notes, *notes))
    check_shape(text.count("\n") - layout.start if path is None else _count_lines(path), width, file.name)

    mark = reading.decimal or layout.body.decimal()
    # With no proof of the mark, every fraction comes back as text and is judged with its whole column.
    decimal = mark or ("." if sample.separator == "," else _NO_DECIMAL)
    options: dict[str, Any] = {
        "sep": r"\s+" if sample.separator == " " else sample.separator,
        "decimal": decimal,
        "names": range(width),
        # Skipping costs a fifth of the parse, so a large file gets it only if its sample has such spaces.
        "skipinitialspace": path is None or f"{sample.separator} " in text or "\n " in text,
    }
    source: Path | bytes
    if path is None:
        skipped = sample.lines[layout.start]
        source = text.split("\n", skipped)[-1].encode()
    else:
        source, skipped = path, 0
        options["skiprows"] = layout.start
    try:
        body = _parse(source, _text_columns(header, layout, decimal, reading), sample, options)
    except pd.errors.ParserError as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise _too_long(file.name, int(found[2]) + skipped, int(found[3]), int(found[1])) from error
        if "EOF inside string" in str(error):
            raise InputError(
                f'{file.name} has a quote (") that is never closed. Close or remove it.'
            ) from error
        raise
    table = from_body(body, header, layout, file.name, reading)
    notes = [] if encoding.startswith("utf-8") else [f"The text was read as {encoding}."]
    notes += _swallowed_rows(table.frame, sample.separator, width)
    notes += ["The numbers were read with a decimal comma."] if mark == "," else []
    return table.noting(*notes, separator=sample.separator, decimal=mark, encoding=encoding)


def _fit_header(sample: Sample, layout: Layout, name: str) -> tuple[list[str] | None, int, list[str]]:
    """The header laid over the columns of data, their number, and notes on rows that do not fit."""
    header, notes = layout.header, []
    rows = {sample.lines[place] + 1: row for place, row in enumerate(sample.rows) if place >= layout.start}
    width = max(len(header or []), *map(len, rows.values()))
    rows = {line: row for line, row in rows.items() if any(row)}
    lengths = sorted(map(len, rows.values()))
    usual = lengths[len(lengths) // 2]
    expected = usual if header is None else len(header)
    longer = {line: row for line, row in rows.items() if any(row[expected:])}
    if longer:
        one_short = lengths[0] == lengths[-1] == expected + 1
        if header is None or not one_short or len({row[0] for row in rows.values()}) < len(rows):
            line, row = next(iter(longer.items()))
            raise _too_long(name, line, len(row), expected)
        header = ["", *header]
        notes.append(
            "The header is one name short, so the first column was read as row names, as R writes them."
        )
    needed = min(usual, len(header or []) or usual)
    if shorter := [line for line, row in rows.items() if 1 < len(row) < needed]:
        notes.append(f"Some lines have too few cells, first line {shorter[0]}; their last cells are missing.")
    return header, width, notes


def _swallowed_rows(frame: pd.DataFrame, separator: str, width: int) -> list[str]:
    """Two stray quotes make one cell of the lines between them, with the separators of whole rows."""
    for name in frame.columns[~is_number(frame)][:20]:
        column = frame[name].astype("str")
        for cell in column[column.str.contains("\n", regex=False)].head(1000):
            whole_rows = cell.count(separator) == cell.count("\n") * (width - 1)
            if whole_rows and (
                separator == "\t" or re.search(rf"{re.escape(separator)}-?[\d.]+$", cell, re.M)
            ):
                return [
                    f'A cell in "{name}" seems to hold other rows, through a stray quote: {listed([cell])}.'
                ]
    return []


def _too_long(name: str, line: int, found: int, expected: int) -> InputError:
    return InputError(
        f"Line {line} of {name} has {found} cells, where {expected} are expected. "
        "Put quotes around cells that contain the separator, or give every column a name."
    )


def _text_columns(header: list[str] | None, layout: Layout, decimal: str, reading: Reading) -> list[int]:
    """The columns that pandas must leave as they are typed."""
    cells, header = layout.body, header or []
    as_text = cells.word.any(0) | cells.padded.any(0) | cells.with_unit.any(0)
    if as_text.size <= _WIDE:  # only gaps so far, which may be those of a label
        as_text |= (~cells.number).all(0)
    other_mark = {".": cells.point, ",": cells.comma}.get(decimal)
    if other_mark is not None:
        as_text |= (cells.number & np.isnan(other_mark)).any(0)
    chosen = {find_name(name, header) for name in (reading.id_column, reading.text_column) if name}
    named = [place for place, name in enumerate(header) if name in chosen or names_id(name)]
    return sorted({*np.flatnonzero(as_text).tolist(), *named})


def _parse(
    source: Path | bytes, text_columns: list[int], sample: Sample, options: dict[str, Any]
) -> pd.DataFrame:
    """Numbers where pandas finds nothing else, and every other column as it was typed."""

    def read(**more: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(source) if isinstance(source, bytes) else source,
            header=None,
            index_col=False,
            keep_default_na=False,
            compression=None,
            **options | more,
        )

    columns = options["names"]
    if len(text_columns) > max(len(columns) / 2, _WIDE):
        return read(dtype="str", na_values=[""])

    # "NA" is a missing number but a good label, so each column needs its own spellings. Options by
    # column cost time for every column, though: in a wide file it is cheaper to read a label twice.
    wide = len(columns) > _WIDE
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        if wide:
            body = read(converters=dict.fromkeys(text_columns, str), na_values=_MISSING)
        else:
            seen = [*_MISSING.intersection(chain(*sample.rows)), "", "NA", "NaN", "nan"]
            missing = dict.fromkeys(columns, seen) | {place: [""] for place in text_columns}
            # pandas is faster without a dtype, and plain words need none.
            last = sample.rows[-1] + [""] * len(columns)
            forced = [place for place in text_columns if not _PLAIN_WORD.match(last[place])]
            body = read(dtype=dict.fromkeys(forced, "str") or None, na_values=missing)
    again = ~is_number(body)
    again[text_columns] = [
        body[place].dtype != "str" or (wide and body[place].hasnans) for place in text_columns
    ]
    if late := np.flatnonzero(again).tolist():
        text = read(dtype="str", na_values=[""], usecols=late)
        body = pd.concat([body.drop(columns=late), text], axis=1)[body.columns]
    return body


def _count_lines(path: Path) -> int:
    lines, block = 0, np.empty(1 << 18, np.uint8)
    with path.open("rb") as stream:
        while size := stream.readinto(block.data):
            lines += int(np.count_nonzero(block[:size] == ord("\n")))
    return lines
