"""One way in for every source of data."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.limits import check, check_shape
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, gather, refusing
from eigenlens.data.tables.table import Table, listed, positions
from eigenlens.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
Loadable: TypeAlias = (
    Dataset | PathLike | Sequence[PathLike] | pd.DataFrame | Array | sparse.sparray | sparse.spmatrix
)


def load(
    source: Loadable,
    *,
    annotations: PathLike | pd.DataFrame | None = None,
    transpose: bool = False,
    id_column: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    image_size: int | None = None,
    colour: bool = False,
    image_shape: tuple[int, ...] | None = None,
) -> Dataset:
    """Read a file, a folder, several files, a DataFrame, an array or a sparse matrix. Rows are samples.

    What is left at None is worked out from the data, and the Dataset's notes say how.

    Parameters
    ----------
    source : path, list of paths, DataFrame, array, sparse matrix or Dataset
        A path may be a file, a folder or a ZIP.
    annotations : path or DataFrame, optional
        A second table of labels, joined by id.
    transpose : bool, default False
        The samples are the file's columns.
    id_column : str, optional
        The column that names the rows.
    text_column : str, optional
        The column to analyse as documents.
    sheet : str, optional
        The sheet of a workbook, or the array of an .npz file.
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
    )
    _check_reading(reading)
    data = _read(source, reading)
    if annotations is not None:
        from eigenlens.data.joining import annotated

        data = annotated(data, annotations)
    if image_shape is not None and data.image_shape != tuple(image_shape):
        from eigenlens.data.readers.images import as_images

        data = as_images(data, tuple(image_shape))
    return data


def _check_reading(reading: Reading) -> None:
    if reading.decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark cannot be {reading.decimal!r}. Use "." or ",".')
    try:
        codecs.lookup(reading.encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {reading.encoding!r}. Use a name such as utf-8, cp1252 or shift_jis."
        ) from None


def _read(source: Any, reading: Reading) -> Dataset:
    if isinstance(source, Dataset):
        return _reread(source, reading)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "data", reading)
    if isinstance(source, str | os.PathLike):
        files = gather([source])
        data = _from_files(files, reading)
        return data if len(files) == 1 else replace(data, name=Path(source).resolve().name)
    if isinstance(source, list | tuple) and all(isinstance(item, str | os.PathLike) for item in source):
        return _from_files(gather(source), reading)
    if isinstance(source, np.ndarray) and source.dtype.names:
        return _from_frame(pd.DataFrame(source), "data", reading)
    if sparse.issparse(source) or isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return _reread(_from_matrix(source), reading)
    raise InputError(
        f"A {type(source).__name__} cannot be loaded. Give a path, DataFrame, array or sparse matrix."
    )


def _from_files(files: list[File], reading: Reading) -> Dataset:
    from eigenlens.data.readers import tables

    if len(files) == 1 and files[0].suffix in tables.SUFFIXES - {".tsv"}:  # spares the other readers' imports
        with refusing(files[0].name):
            return _from_table(tables.read_table(files[0], reading), reading)

    from eigenlens.data.readers import documents, images, vectors

    pictures = [file for file in files if file.suffix in images.SUFFIXES]
    texts = [file for file in files if file.suffix in documents.SUFFIXES]
    sheets = [file for file in files if file.suffix in tables.SUFFIXES]
    with refusing(files[0].name if len(files) == 1 else "One of the files"):
        if vectors.claims(files):
            return _turned(vectors.read_vectors(files, reading), reading)
        if pictures and len(pictures) >= max(len(texts), 2 * len(sheets)):
            return _turned(images.read_images(files, reading), reading)
        if len(files) == 1 and (not texts or _holds_table(files[0], reading)):
            return _from_table(tables.read_table(files[0], reading), reading)
        if len(sheets) == 1 and len(files) <= 3:  # a download, with its read-me and licence
            note = (
                f"Read {sheets[0].name}, and not {listed(file.name for file in files if file not in sheets)}."
            )
            return _from_table(tables.read_table(sheets[0], reading).noting(note), reading)
        if len(texts) > len(sheets):
            return _turned(documents.read_documents(files, reading), reading)
    raise InputError(
        f"These files do not make one data set: {listed(file.name for file in files)}. "
        "Give one table, with a second one as its annotations, or several images or text files."
    )


def _holds_table(file: File, reading: Reading) -> bool:
    """Whether a lone text file is a table, and not a document a line."""
    from eigenlens.data.readers.dialect import read_text, sniff

    if reading.id_column or reading.text_column or reading.header is not None or reading.decimal:
        return True
    text, _, whole = read_text(file, reading.encoding, whole=False)
    return sniff(text, complete=whole).is_table()


def _from_frame(frame: pd.DataFrame, name: str, reading: Reading) -> Dataset:
    from eigenlens.data.readers.frames import from_frame

    with refusing("The DataFrame"):
        return _from_table(from_frame(frame, name), reading)


def _from_table(table: Table, reading: Reading) -> Dataset:
    from eigenlens.data.tables.roles import to_dataset
    from eigenlens.data.tables.transpose import transposed

    if reading.transpose and table.vectors is None and len(table.frame):
        return to_dataset(*transposed(table, reading))
    return _turned(to_dataset(table, reading), reading)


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
    features = pd.DataFrame(data.values, data.row_ids, data.feature_names)
    frame = pd.concat([data.annotations, features], axis=1).rename_axis(data.id_name)
    return _from_frame(frame if data.id_name else frame.reset_index(drop=True), data.name, reading)


def _turned(data: Dataset, reading: Reading) -> Dataset:
    if not reading.transpose:
        return data
    if not kind_of(data).transposable:
        raise InputError(f"{data.name} holds {data.kind}, which cannot be transposed. Turn transpose off.")
    values = data.values.T
    notes = [*data.notes, "Transposed: the columns are the samples."]
    if data.annotations.shape[1]:
        notes.append(f"Left out, because they describe features once transposed: {listed(data.annotations)}.")
    return replace(
        data,
        values=sparse.csr_array(values) if sparse.issparse(values) else np.ascontiguousarray(values),
        row_ids=data.feature_names,
        feature_names=data.row_ids,
        annotations=pd.DataFrame(index=data.feature_names),
        notes=tuple(notes),
        id_name=None,
        photo_shape=None,
        original_size=None,
        ignored=(),
    )
