"""Labels for the rows of a bare matrix, matched by position as the Embedding Projector does."""

import csv
import re
from dataclasses import replace

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.columns import label_columns
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import Table, as_text, column_names, counted, made_unique
from eigenlens.errors import InputError

_UNNAMED = "label"


def with_label_file(data: Dataset, file: File, reading: Reading) -> Dataset:
    """A line for each row, with or without a header. Or a line for each column, which names the features."""
    rows, width = data.values.shape
    lines = re.split(r"\r\n?|\n", read_text(file, reading.encoding, whole=True)[0])
    while not lines[-1].strip() and len(lines) > rows:
        lines.pop()
    while not lines[0].strip() and len(lines) > rows:
        lines.pop(0)
    if len(lines) not in (rows, rows + 1):
        lines = [line for line in lines if line.strip()]
    frame = _cells(lines)
    if len(frame) == rows + 1:
        frame = frame.iloc[1:].set_axis(column_names(frame.iloc[0])[0], axis=1).reset_index(drop=True)
    elif len(frame) == rows:
        frame.columns = made_unique([_UNNAMED] * frame.shape[1])[0]
    elif len(frame) == width:
        names = pd.Index(made_unique(frame.iloc[:, 0].tolist())[0], dtype=str)
        return replace(data, feature_names=names, notes=(*data.notes, f"{file.name} names the features."))
    else:
        raise InputError(
            f"{file.name} has {counted(len(frame), 'line')} for {counted(rows, 'vector')}. "
            "Give one line for each vector, in the same order."
        )
    table = with_numbers(Table(frame, file.name), reading)
    notes = (*data.notes, f"The labels in {file.name} were matched by position.", *table.notes)
    return with_labels(replace(data, notes=notes), table.frame)


def with_labels(data: Dataset, frame: pd.DataFrame) -> Dataset:
    """`frame` as annotations. Its first column of nearly distinct text names the rows, if none has yet."""
    names = [
        name for name in frame if frame[name].dtype == "str" and frame[name].nunique() > 0.9 * len(frame)
    ]
    if names and data.id_name is None:
        id_name = "word" if names[0] == _UNNAMED or names[0].lower() in ("word", "words") else names[0]
        ids = pd.Index(made_unique([as_text(name) or "(blank)" for name in frame[names[0]]])[0], dtype=str)
        metric = "cosine" if id_name == "word" else data.metric
        data = replace(data, row_ids=ids, id_name=id_name, metric=metric)
        frame = frame.drop(columns=names[0])
    labels, notes = label_columns(frame)
    annotations = pd.concat([data.annotations.reset_index(drop=True), labels], axis=1).set_axis(data.row_ids)
    annotations.columns = made_unique(annotations.columns.tolist())[0]
    return replace(data, annotations=annotations, notes=(*data.notes, *notes))


def _cells(lines: list[str]) -> pd.DataFrame:
    """A row for each line, whatever it holds: in a vocabulary, a comma or a quote is a word."""
    marks = (mark for mark in ";," if all(re.search(f"{mark}(?! )", line) for line in lines))
    separator = "\t" if "\t" in lines[0] else next(marks, "\t")

    def split(line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=separator, strict=True))
        except csv.Error:
            return line.split(separator)

    frame = pd.DataFrame(map(split, lines), dtype=str).fillna("")
    return frame.loc[:, (frame != "").any()]
