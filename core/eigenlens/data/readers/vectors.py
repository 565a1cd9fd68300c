"""Matrices with no header of column names: arrays, word vectors, the Projector's TSVs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.readers.arrays import Stored, as_floats, read_matrix_market, read_npy, read_npz
from eigenlens.data.readers.dialect import read_text, sniff
from eigenlens.data.readers.folders import describes_data, skipped_note
from eigenlens.data.readers.images import as_images
from eigenlens.data.readers.tables import read_table
from eigenlens.data.readers.vector_labels import with_label_file, with_labels
from eigenlens.data.readers.word_vectors import binary_header, holds_word_vectors, read_word_vectors
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, refusing
from eigenlens.data.tables.cells import scan_rows
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import listed, positions
from eigenlens.errors import InputError

_ARRAY_READERS = {".npy": read_npy, ".npz": read_npz, ".mtx": read_matrix_market}
_WORD_SUFFIXES = (".vec", ".w2v", ".emb", ".glove")
SUFFIXES = frozenset({*_ARRAY_READERS, *_WORD_SUFFIXES})

_LABEL_SUFFIXES = (".tsv", ".txt", ".csv")
_MOST_FILES = 5  # a matrix, names for its rows and columns, and what is said about them


def claims(files: list[File]) -> bool:
    """Whether these files are for `read_vectors`."""
    return len(files) <= _MOST_FILES and bool(_matrix_files(files))


def read_vectors(files: list[File], reading: Reading) -> Dataset:
    """One matrix. Text files beside it label its rows or name its columns, by position."""
    found = _matrix_files(files)
    if len(found) != 1:
        raise InputError(
            f"Expected one file of vectors among {listed(file.name for file in files)}. Give one."
        )
    (main,) = found
    read = _read_tsv if main.suffix == ".tsv" else _ARRAY_READERS.get(main.suffix)
    with refusing(main.name):
        data = _to_dataset(read(main, reading), main.name) if read else read_word_vectors(main, reading)
    skipped = []
    for file in files:
        if file is main:
            continue
        if read and file.suffix in _LABEL_SUFFIXES and not describes_data(file):
            with refusing(file.name):
                data = with_label_file(data, file, reading)
        else:
            skipped.append(file.name)
    return replace(data, notes=(*data.notes, *skipped_note(skipped, "beside the vectors")))


def _matrix_files(files: list[File]) -> list[File]:
    if known := [file for file in files if file.suffix in SUFFIXES]:
        return known
    rest = [file for file in files if not describes_data(file)]
    if len(rest) == 1 and rest[0].suffix == ".bin" and binary_header(rest[0]):
        return rest
    try:
        if len(rest) == 1 and rest[0].suffix in ("", ".txt"):
            return rest if holds_word_vectors(rest[0]) else []
        pair = [file for file in rest if file.suffix == ".tsv"]
        if len(pair) == 2:
            return sorted(filter(_holds_only_numbers, pair), key=lambda file: file.size)[-1:]
    except InputError:  # not text, which the reader that takes the file will say
        pass
    return []


def _holds_only_numbers(file: File) -> bool:
    text, _, whole = read_text(file, None, whole=False)
    cells = scan_rows(sniff(text, complete=whole).rows[:20])
    return bool(cells.number.any(axis=0).sum() > 1 and not cells.word.any())


def _read_tsv(file: File, reading: Reading) -> Stored:
    table = with_numbers(read_table(file, replace(reading, header=False)), reading)
    return Stored(table.frame.to_numpy(np.float32, na_value=np.nan), notes=table.notes)


def _to_dataset(stored: Stored, name: str) -> Dataset:
    values, shape = stored.values, stored.values.shape
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} holds values of type {values.dtype}. Save plain real numbers instead.")
    stack = len(shape) == 3 or shape[3:] in ((1,), (3,))
    if 0 in shape or not (len(shape) == 2 or stack):
        raise InputError(
            f"The array in {name} has the shape {shape}. Save it as rows x features, or as a stack of images."
        )
    if isinstance(values, csr_array):
        values = csr_array((as_floats(values.data), values.indices, values.indptr), shape=shape)
        values.sum_duplicates()
    else:
        values = as_floats(values).reshape(shape[0], -1)
    ids, features = positions(shape[0]), positions(values.shape[1])
    data = Dataset(values, ids, features, pd.DataFrame(index=ids), "vectors", stored.notes, name)
    if stored.columns:
        columns = {key: _native(column) for key, column in stored.columns.items()}
        data = with_labels(data, pd.DataFrame(columns))
    data = replace(data, sheets=stored.choices)
    return as_images(data, shape[1:]) if stack else data


def _native(column: Array) -> Array:
    if column.dtype.kind == "S":
        return np.char.decode(column, errors="replace")
    return column.astype(float if column.dtype.kind == "f" else column.dtype.newbyteorder("="))
