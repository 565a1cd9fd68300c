"""One way in for every source of data."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.limits import check, check_shape
from eigenlens.data.naming import named_by
from eigenlens.data.reading import Reading, Repeats
from eigenlens.data.sources import File, gather, refusing
from eigenlens.data.tables.answers import check_scales
from eigenlens.data.tables.table import Table, listed, positions
from eigenlens.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
Loadable: TypeAlias = (
    Dataset | PathLike | Sequence[PathLike] | pd.DataFrame | Array | sparse.sparray | sparse.spmatrix
)

_MOST_EXTRAS = 2  # files beside the data, such as a download's read-me and licence


def load(
    source: Loadable,
    *,
    annotations: PathLike | pd.DataFrame | Sequence[PathLike | pd.DataFrame] | None = None,
    transpose: bool | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    image_size: int | None = None,
    colour: bool = False,
    image_shape: tuple[int, ...] | None = None,
    recognise: bool = True,
    pivot: bool | None = None,
    pivot_rows: str | Sequence[str] = (),
    pivot_columns: str | Sequence[str] = (),
    pivot_values: str | None = None,
    pivot_repeats: Repeats = "mean",
    answer_order: Sequence[str] | Sequence[Sequence[str]] = (),
    day_first: bool | None = None,
    name_features_by: str | None = None,
) -> Dataset:
    """Read a file, a folder, several files, a DataFrame, an array or a sparse matrix. Rows are samples.

    What is left at None is worked out from the data, and the Dataset's notes say how.

    Parameters
    ----------
    source : path, list of paths, DataFrame, array, sparse matrix or Dataset
        A path may be a file, a folder or a ZIP. Of several tables, the one with the most numbers is the
        data, and the others are its annotations.
    annotations : path or DataFrame, or a list of them, optional
        Tables that describe the samples or the features, joined by id.
    transpose : bool, optional
        Whether the samples are the file's columns. By default they are if the file is an export that has
        them there, or if a table of annotations names them.
    id_column : str, optional
        The column that names the rows.
    text_column : str, optional
        The column to analyse as documents.
    sheet : str, optional
        The sheet of a workbook, the array of an .npz file, or the layer of an .h5ad file.
    encoding : str, optional
        Of a text file, such as "cp1251".
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    image_size : int, optional
        The longer side, in pixels, that images are brought to.
    colour : bool, default False
        Keep images in colour.
    image_shape : tuple of int, optional
        (height, width) or (height, width, 3). Declares each row of a table or array to be an image.
    recognise : bool, default True
        Recognise programs' exports, long tables, headers of several rows, answers in words, units, dates
        and unnamed ids. False reads a plain table.
    pivot : bool, optional
        Whether the table is long, with a row for each value, and is to be made wide.
    pivot_rows, pivot_columns : str or list of str, optional
        The columns of a long table that name the samples, and the features.
    pivot_values : str, optional
        Its column of numbers.
    pivot_repeats : {"mean", "median", "sum", "first", "last"}, default "mean"
        How several values for one cell combine.
    answer_order : list of str, or a list of such lists, optional
        Answers from low to high. Columns that hold only these become 1, 2, 3 and so on.
    day_first : bool, optional
        Whether 01/02/2024 is the first of February.
    name_features_by : str, optional
        One of `feature_annotations`, such as a gene's symbol or a question's wording.

    Returns
    -------
    Dataset
        The values, with their row ids, feature names, annotations and notes.

    Raises
    ------
    InputError
        If the source cannot be read or is past a limit. The message gives the cause and a remedy.

    Examples
    --------
    >>> frame = pd.DataFrame({"height": [1.6, 1.8, 1.7], "weight": [55.0, 80.5, 71.0]})
    >>> load(frame)
    Dataset('data', table, 3 rows x 2 features)
    """
    reading = Reading(
        transpose=transpose,
        id_column=id_column,
        text_column=text_column,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        header=header,
        image_size=image_size,
        colour=colour,
        image_shape=image_shape,
        recognise=recognise,
        pivot=pivot,
        pivot_rows=_names(pivot_rows),
        pivot_columns=_names(pivot_columns),
        pivot_values=pivot_values,
        pivot_repeats=pivot_repeats,
        answer_order=_scales(answer_order),
        day_first=day_first,
        name_features_by=name_features_by,
    )
    _check_reading(reading)
    if annotations is None:
        annotations = ()
    sheets = list(annotations) if isinstance(annotations, list | tuple) else [annotations]
    data = _joined(_read(source, reading, sheets), sheets, reading)
    if name_features_by is not None:
        data = named_by(data, name_features_by)
    if image_shape is not None and data.image_shape != tuple(image_shape):
        from eigenlens.data.readers.images import as_images

        data = as_images(data, tuple(image_shape))
    return data


def _names(given: Any) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def _scales(given: Sequence[Any]) -> tuple[tuple[str, ...], ...]:
    one_scale = any(isinstance(item, str) for item in given)
    return (_names(given),) if one_scale else tuple(map(_names, given))


def _check_reading(reading: Reading) -> None:
    check_scales(reading.answer_order)
    if reading.pivot_repeats not in get_args(Repeats):
        raise InputError(
            f"Repeats cannot combine by {reading.pivot_repeats!r}. Use one of {listed(get_args(Repeats))}."
        )
    if reading.decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark cannot be {reading.decimal!r}. Use "." or ",".')
    try:
        codecs.lookup(reading.encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {reading.encoding!r}. Use a name such as utf-8, cp1252 or shift_jis."
        ) from None


def _read(source: Any, reading: Reading, sheets: list[Any]) -> Dataset:
    """`sheets` are the tables to be joined later. They may tell which way round this one is."""
    if isinstance(source, Dataset):
        return _reread(source, reading)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "data", reading, sheets)
    if isinstance(source, str | os.PathLike):
        files = gather([source])
        data = _from_files(files, reading, sheets)
        return data if len(files) == 1 else replace(data, name=Path(source).resolve().name)
    if isinstance(source, list | tuple) and all(isinstance(item, str | os.PathLike) for item in source):
        return _from_files(gather(source), reading, sheets)
    if isinstance(source, np.ndarray) and source.dtype.names:
        return _from_frame(pd.DataFrame(source), "data", reading)
    if sparse.issparse(source) or isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return _reread(_from_matrix(source), reading)
    raise InputError(
        f"A {type(source).__name__} cannot be loaded. Give a path, DataFrame, array or sparse matrix."
    )


def _joined(data: Dataset, sheets: Sequence[Any], reading: Reading) -> Dataset:
    for sheet in sheets:
        from eigenlens.data.joining import annotated

        data = annotated(data, sheet, reading)
    return data


def _joined_if_possible(data: Dataset, table: Table, reading: Reading) -> Dataset:
    try:
        return _joined(data, [table], reading)
    except InputError as error:
        return replace(data, notes=(*data.notes, f"{table.name} is not joined. {error}"))


def _from_files(files: list[File], reading: Reading, sheets: list[Any]) -> Dataset:
    from eigenlens.data.readers import tables

    if len(files) == 1 and files[0].suffix in tables.SUFFIXES - {".tsv"}:  # spares the other readers' imports
        with refusing(files[0].name):
            return _from_table(tables.read_table(files[0], reading), reading, sheets)

    from eigenlens.data import together
    from eigenlens.data.readers import documents, images, vectors

    pictures = [file for file in files if file.suffix in images.SUFFIXES]
    texts = [file for file in files if file.suffix in documents.SUFFIXES]
    known = together.named_tables(files, reading)
    with refusing(files[0].name if len(files) == 1 else "One of the files"):
        if cells := _from_cells(files, reading):
            return cells
        if vectors.claims(files):
            return _turned(vectors.read_vectors(files, reading), reading)
        if pictures and len(pictures) >= max(len(texts), 2 * len(known)):
            return _turned(images.read_images(files, reading), reading)
        if len(files) == 1 and (not texts or _is_table(files[0], reading)):
            return _from_table(tables.read_table(files[0], reading), reading, sheets)
        found = sorted(known + together.text_tables(files, reading), key=lambda file: file.name)
        if len(found) > 1 and reading.recognise and len(files) - len(found) <= _MOST_EXTRAS:
            matrix, others = together.matrix_and_sheets(found, reading)
            data = _from_table(matrix.noting(*_unread(files, found)), reading, [*others, *sheets])
            for table in others:  # a text file may be a download's description
                certain = any(file.name == table.name for file in known)
                data = (
                    _joined(data, [table], reading) if certain else _joined_if_possible(data, table, reading)
                )
            return data
        if len(found) == 1 and len(files) - 1 <= _MOST_EXTRAS:
            table = tables.read_table(found[0], reading)
            return _from_table(table.noting(*_unread(files, found)), reading, sheets)
        if len(texts) > len(known):
            return _turned(documents.read_documents(files, reading), reading)
    tables.refuse_unread(files[0])
    raise InputError(
        f"These files do not make one data set: {listed(file.name for file in files)}. "
        "Give one table with any tables of annotations, or several images or text files."
    )


def _unread(files: list[File], read: list[File]) -> list[str]:
    others = [file.name for file in files if file not in read]
    return [f"Read {', '.join(file.name for file in read)}, and not {listed(others)}."] if others else []


def _is_table(file: File, reading: Reading) -> bool:
    from eigenlens.data.readers.tables import holds_table

    declared = reading.id_column or reading.text_column or reading.header is not None or reading.decimal
    return bool(declared) or holds_table(file, reading)


def _from_cells(files: list[File], reading: Reading) -> Dataset | None:
    """A single-cell matrix, if there is one. The tables beside it are joined where their ids match."""
    from eigenlens.data.readers import single_cell, tables

    containers = [file for file in files if file.suffix in single_cell.SUFFIXES]
    if reading.recognise and (triplets := single_cell.tenx_triplets(files)):
        data = single_cell.read_tenx(triplets, reading)
    elif len(containers) == 1 and (reading.recognise or len(files) == 1):
        data = single_cell.read_hdf5(containers[0], reading)
    else:
        return None
    turn = reading.transpose is not None and reading.transpose != data.turned
    data = _reread(data, replace(reading, transpose=turn))
    for file in files:
        if file.suffix in tables.SUFFIXES and not file.name.endswith(single_cell.LISTINGS):
            data = _joined_if_possible(data, tables.read_table(file, Reading()), reading)
    return data


def _from_frame(frame: pd.DataFrame, name: str, reading: Reading, sheets: Sequence[Any] = ()) -> Dataset:
    from eigenlens.data.readers.frames import from_frame

    with refusing("The DataFrame"):
        return _from_table(from_frame(frame, name), reading, sheets)


def _from_table(table: Table, reading: Reading, sheets: Sequence[Any]) -> Dataset:
    from eigenlens.data.tables.exports import as_exported
    from eigenlens.data.tables.pivot import pivoted
    from eigenlens.data.tables.roles import to_dataset
    from eigenlens.data.tables.transpose import transposed

    if table.vectors is not None or table.frame.empty:
        return _turned(to_dataset(table, reading), reading)
    table = pivoted(as_exported(table, reading) if reading.recognise else table, reading)
    turn = reading.transpose
    if turn is None and reading.recognise:
        turn = table.samples_in_columns or _named_by_sheets(table, reading, sheets)
    return to_dataset(*transposed(table, reading)) if turn else to_dataset(table, reading)


def _named_by_sheets(table: Table, reading: Reading, sheets: Sequence[Any]) -> bool:
    """Whether the tables of annotations show that the samples are in columns."""
    if not sheets or table.measures:
        return False
    from eigenlens.data.joining import read_sheet, samples_are_columns
    from eigenlens.data.tables.columns import find_id, row_ids
    from eigenlens.data.tables.transpose import holds_numbers

    id_name = find_id(table, reading.id_column and table.find(reading.id_column))
    ids = row_ids(table, id_name)[0] if id_name else pd.Index([], dtype="str")
    try:
        read = [read_sheet(sheet, Reading()) for sheet in sheets]
    except InputError:  # a bare list of labels, or a fault that joining will name
        return False
    return samples_are_columns(table.frame.columns[holds_numbers(table.frame)], ids, read)


def _from_matrix(source: Any) -> Dataset:
    """Wrap the numbers; an array of floats in C order is neither copied nor looked at."""
    with refusing("The array"):
        values: Any = source if sparse.issparse(source) else np.asarray(source)
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(
            f"The array has the shape {values.shape}. Reshape it to rows x features, with some of each."
        )
    if values.dtype.kind not in "biufO":
        raise InputError(
            f"The array holds {values.dtype} values. Use real numbers, or a DataFrame for labels."
        )
    dtype = np.float32 if values.dtype in (np.float16, np.float32) else np.float64
    if sparse.issparse(values):
        check("cells", values.nnz, "The matrix")
        values = sparse.csr_array(values, dtype=dtype)
        if not values.has_canonical_format:
            values = values.copy()
            values.sum_duplicates()
    else:
        check_shape(len(values), values.shape[1], "The array")
        try:
            values = np.ascontiguousarray(values, dtype=dtype)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The array holds more than numbers ({error}). Use a DataFrame for labels."
            ) from error
        if np.ma.is_masked(source):
            values = np.where(source.mask, np.nan, values)
    ids = positions(values.shape[0])
    return Dataset(values, ids, positions(values.shape[1]), pd.DataFrame(index=ids), "vectors")


def _reread(data: Dataset, reading: Reading) -> Dataset:
    """Apply the choices that still make sense once the file is gone."""
    if reading.id_column in (None, data.id_name) and reading.text_column is None:
        return _turned(data, reading)
    if not kind_of(data).named_columns:
        raise InputError(
            f"{data.name} holds {data.kind}, not a table. Choose no id column and no text column."
        )
    check_shape(len(data.row_ids), len(data.feature_names), data.name)
    features = pd.DataFrame(dense(data.values), data.row_ids, data.feature_names)
    frame = pd.concat([data.annotations, features], axis=1).rename_axis(data.id_name)
    again = _from_frame(frame if data.id_name else frame.reset_index(drop=True), data.name, reading)
    if not again.feature_names.equals(data.feature_names):
        return again
    return replace(again, feature_annotations=data.feature_annotations, measures=data.measures)


def _turned(data: Dataset, reading: Reading) -> Dataset:
    if not reading.transpose:
        return data
    if not kind_of(data).transposable:
        raise InputError(f"{data.name} holds {data.kind}, which cannot be transposed. Turn Transpose off.")
    values = data.values.T
    notes = [*data.notes, "Transposed: the columns are the samples."]
    if data.annotations.shape[1]:
        notes.append(f"These describe the features, and are not samples: {listed(data.annotations)}.")
    return replace(
        data,
        values=sparse.csr_array(values) if sparse.issparse(values) else np.ascontiguousarray(values),
        row_ids=data.feature_names,
        feature_names=data.row_ids,
        annotations=pd.DataFrame(data.feature_annotations, index=data.feature_names),
        feature_annotations=data.annotations if data.annotations.shape[1] else None,
        turned=not data.turned,
        measures=None,
        likely_labels=(),
        possible_dates=(),
        dates=(),
        notes=tuple(notes),
        id_name=None,
        photo_shape=None,
        original_size=None,
        ignored=(),
    )
