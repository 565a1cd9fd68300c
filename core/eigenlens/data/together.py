"""Tables that are given together: a matrix with its sample sheets, or a file of counts for each sample."""

import pandas as pd

from eigenlens.data.paths import short_names
from eigenlens.data.readers import tables
from eigenlens.data.readers.folders import describes_data
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import Table, counted, listed, made_unique, text_column
from eigenlens.data.tables.transpose import holds_numbers
from eigenlens.errors import InputError

_OF_PROGRAMS = (".arff", ".arrow", ".fcs", ".feather", ".gct", ".sas7bdat", ".xpt")
_TEXT_SUFFIXES = (".txt", ".raw", ".counts", ".count")


def named_tables(files: list[File], reading: Reading) -> list[File]:
    """Those whose extension says so, without the copies of a CSV file in a program's own format."""
    copied = {file.name.removesuffix(".csv") for file in files if file.suffix == ".csv"}

    def counts(file: File) -> bool:
        if file.suffix in _OF_PROGRAMS:
            return reading.recognise and file.name.rpartition(".")[0] not in copied
        return file.suffix in tables.SUFFIXES

    return list(filter(counts, files))


def text_tables(files: list[File], reading: Reading) -> list[File]:
    """The text files, if all of them hold tables. Otherwise they are documents."""
    texts = [file for file in files if file.suffix in _TEXT_SUFFIXES and not describes_data(file)]
    try:
        return texts if reading.recognise and all(tables.holds_table(file, reading) for file in texts) else []
    except InputError:  # empty or no text, which the reader of documents will say
        return []


def matrix_and_sheets(files: list[File], reading: Reading) -> tuple[Table, list[Table]]:
    """The table with the most numbers is the matrix. The reading is for that one alone."""
    read = [_read(file, reading) for file in files]
    narrow = [file for file, table in zip(files, read, strict=True) if table.frame.shape[1] == 2]
    bound, samples = _one_file_a_sample(narrow)
    if bound is not None:
        return bound, [table for file, table in zip(files, read, strict=True) if file not in samples]
    place = max(range(len(files)), key=lambda at: holds_numbers(read[at].frame).sum() * len(read[at].frame))
    matrix = read.pop(place)
    if alike := [table.name for table in read if table.frame.columns.equals(matrix.frame.columns)]:
        raise InputError(
            f"{listed([matrix.name, *alike])} have the same columns, so they do not make one data set. "
            "Put their rows in one file, or give one table and a second of annotations."
        )
    if reading != Reading():
        matrix = tables.read_table(files[place], reading)
    return matrix, read


def _read(file: File, reading: Reading) -> Table:
    """A choice that mends the matrix, such as its encoding, may be what it takes to read it at all."""
    try:
        return tables.read_table(file, Reading())
    except InputError:
        return tables.read_table(file, reading)


def _one_file_a_sample(files: list[File]) -> tuple[Table | None, list[File]]:
    """Files of two columns, the same features and their counts, side by side; and which files those were."""
    if len(files) < 3:
        return None, []
    frames = {file: tables.read_table(file, Reading()).frame for file in files}
    features = text_column(max(frames.values(), key=len).iloc[:, 0])
    samples = [
        file
        for file, frame in frames.items()
        if holds_numbers(frame)[1] and text_column(frame.iloc[:, 0]).equals(features)
    ]
    if len(samples) < 3:
        return None, []
    names = [name.lstrip("/") for name in short_names(pd.Index([f"/{file.name}" for file in samples]))]
    names = made_unique(["feature", *names])[0]
    frame = pd.concat([features, *(frames[file].iloc[:, 1] for file in samples)], axis=1).set_axis(
        names, axis=1
    )
    note = f"Read {counted(len(samples), 'file')}, each as a sample."
    return Table(frame, "samples", (note,), "feature", samples_in_columns=True), samples
