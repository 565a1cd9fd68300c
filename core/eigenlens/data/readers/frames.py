"""Tables whose columns come with names and types: DataFrames, Parquet and Feather."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.data.limits import check, check_shape
from eigenlens.data.readers.list_columns import from_list_column
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.grid import ROW_NAMES
from eigenlens.data.tables.table import Table, as_text, column_names, listed, text_column
from eigenlens.errors import InputError


def from_frame(frame: pd.DataFrame, name: str) -> Table:
    """A table of the frame's columns. An index of its own names the rows; a list column holds vectors."""
    check_shape(len(frame), frame.shape[1], name)
    header, index = [_joined(label) for label in frame.columns.tolist()], frame.index
    frame = frame.set_axis(range(len(header)), axis=1).reset_index(drop=True)
    has_names = index.name is not None or not index.equals(frame.index)
    if has_names:
        labels = index.map(_joined) if isinstance(index, pd.MultiIndex) else index
        frame = pd.concat([pd.DataFrame({-1: labels}), frame], axis=1)
        header.insert(0, ROW_NAMES if index.name is None or as_text(index.name) in header else index.name)
    names, notes = column_names(header)
    frame = frame.set_axis(names, axis=1)

    lists = {}
    for column, dtype in frame.dtypes.items():
        if dtype.kind == "c":
            raise InputError(f'"{column}" holds complex numbers. Use their real parts or their magnitudes.')
        if isinstance(dtype, pd.SparseDtype):
            frame[column] = frame[column].sparse.to_dense()
        elif isinstance(dtype, pd.CategoricalDtype):  # categories are labels, even if they are numbers
            frame[column] = text_column(frame[column]).astype("category")
        elif dtype.kind == "O" and not isinstance(dtype, pd.StringDtype) and _holds_lists(frame[column]):
            lists[column] = pa.array(frame[column], from_pandas=True)
    table = Table(frame, name, tuple(notes), names[0] if has_names else None)
    if lists and (split := _split_vectors(pa.table(lists))):
        vectors, rest = split
        used = [column for column in lists if column not in rest.column_names]
        return table.noting(
            f"The vectors are in {listed(used)}.", frame=frame.drop(columns=used), vectors=vectors
        )
    return table


def read_parquet(file: File, reading: Reading) -> Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(file.path or pa.BufferReader(file.read())) as parquet:
        facts = parquet.metadata
        check_shape(facts.num_rows, facts.num_columns, file.name)
        groups = [facts.row_group(place) for place in range(facts.num_row_groups)]
        check("unpacked_bytes", sum(group.total_byte_size for group in groups), file.name)
        cells = sum(group.column(place).num_values for group in groups for place in range(group.num_columns))
        check("cells", cells, file.name)  # a list column holds many a row
        return _from_arrow(parquet.read(), file)


def read_feather(file: File, reading: Reading) -> Table:
    """Arrow's file or stream. It declares no size, so the limits are checked batch by batch."""
    data = pa.py_buffer(file.read())
    if data[:4].to_pybytes() == b"FEA1":
        raise InputError(f"{file.name} is Feather of version 1. Save it again as Feather or Parquet.")
    if data[:6].to_pybytes() == b"ARROW1":
        source = pa.ipc.open_file(data)
        stored = map(source.get_batch, range(source.num_record_batches))
    else:
        stored = source = pa.ipc.open_stream(data)
    batches, rows, size = [], 0, 0
    for batch in stored:
        rows, size = rows + batch.num_rows, size + batch.nbytes
        check_shape(rows, batch.num_columns, file.name)
        check("unpacked_bytes", size, file.name)
        batch.validate(full=True)
        batches.append(batch)
    return _from_arrow(pa.Table.from_batches(batches, source.schema), file)


def _from_arrow(columns: pa.Table, file: File) -> Table:
    while any(pa.types.is_struct(kind) for kind in columns.schema.types):
        columns = columns.flatten()
    if (split := _split_vectors(columns)) is None:
        return from_frame(columns.to_pandas(), file.name)
    vectors, rest = split
    used = [name for name in columns.column_names if name not in rest.column_names]
    frame = rest.to_pandas() if rest.num_columns else pd.DataFrame(index=range(columns.num_rows))
    return from_frame(frame, file.name).noting(f"The vectors are in {listed(used)}.", vectors=vectors)


def _split_vectors(columns: pa.Table) -> tuple[np.ndarray, pa.Table] | None:
    if not any(pa.types.is_nested(kind) for kind in columns.schema.types):
        return None
    return from_list_column(columns)


def _holds_lists(column: pd.Series) -> bool:
    first = next(iter(column.dropna()), None)
    return (
        isinstance(first, list | tuple | np.ndarray)
        and len(first) > 1
        and isinstance(first[0], float | int | np.number)
    )


def _joined(label: object) -> str:
    """One name from the levels of a MultiIndex."""
    return " ".join(filter(None, map(as_text, label))) if isinstance(label, tuple) else as_text(label)
