"""NumPy's and SciPy's files. Sizes are checked from headers, and nothing is unpickled."""

import io
import math
import zipfile
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from eigenlens.arrays import Array, Matrix
from eigenlens.data.limits import check, check_shape
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError

_CELLS_A_ROW = 10  # even an empty sparse row costs memory, for its id


@dataclass(frozen=True)
class Stored:
    """What a file of arrays holds."""

    values: Matrix
    """Of any type and number of dimensions."""
    columns: dict[str, Array] = field(default_factory=dict)
    """Other arrays with one entry for each row."""
    notes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """The arrays that could be the values, the chosen one first."""


def read_npy(file: File, reading: Reading) -> Stored:
    return Stored(_array(file))


def read_npz(file: File, reading: Reading) -> Stored:
    """A SciPy sparse matrix, or else the largest array, unless `reading.sheet` names another."""
    with zipfile.ZipFile(file.path or io.BytesIO(file.read())) as archive:
        check("unpacked_bytes", sum(member.file_size for member in archive.infolist()), file.name)
        members = {
            member.filename[:-4]: File(file.name, member.file_size, partial(archive.open, member))
            for member in archive.infolist()
            if member.filename.endswith(".npy")
        }
        headers = {name: _header(member) for name, member in members.items()}
        if not {"format", "data", "shape"} <= set(members):
            return _choose(members, headers, file.name, reading.sheet)
        check_sparse(tuple(_array(members["shape"]).tolist()), math.prod(headers["data"][0]), file.name)
    matrix = sparse.load_npz(file.path or io.BytesIO(file.read()))
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # an index out of range would crash compiled code
    return Stored(sparse.csr_array(matrix))


def read_matrix_market(file: File, reading: Reading) -> Stored:
    from scipy.io import mminfo, mmread

    data = file.read().removeprefix(b"\xef\xbb\xbf").strip() + b"\n"
    rows, columns, entries, layout, *_ = mminfo(io.BytesIO(data))
    if entries > len(data):  # each takes a digit and a space; a symmetric array stores half
        raise InputError(
            f"{file.name} announces {entries:,} entries and has only {len(data):,} bytes. "
            "It is cut short: download or save it again."
        )
    if layout == "array":
        check_shape(rows, columns, file.name)
    else:
        check_sparse((rows, columns), entries, file.name)
    if not rows or not columns or b"\0" in data:  # SciPy's compiled reader survives neither
        raise ValueError("it holds no matrix")
    matrix = mmread(io.BytesIO(data), spmatrix=False)
    return Stored(matrix if layout == "array" else sparse.csr_array(matrix))


def _choose(
    members: dict[str, File],
    headers: dict[str, tuple[tuple[int, ...], np.dtype]],
    name: str,
    wanted: str | None,
) -> Stored:
    choices = [key for key, (shape, dtype) in headers.items() if len(shape) >= 2 and dtype.kind in "biuf"]
    if not choices:
        raise InputError(f"{name} holds no matrix of numbers. Save an array of rows x features in it.")
    if wanted is not None and wanted not in choices:
        raise InputError(f"{name} has no matrix {wanted!r}. Choose one of {listed(choices)}.")
    chosen = wanted or max(choices, key=lambda key: math.prod(headers[key][0]))
    rows = headers[chosen][0][0]
    columns = {
        key: _array(members[key]).ravel()
        for key, (shape, dtype) in headers.items()
        if key != chosen and shape in ((rows,), (rows, 1)) and dtype.kind in "biufUS"
    }
    notes = [f'The values are the array "{chosen}".'] if len(members) > 1 else []
    if unused := [key for key in members if key != chosen and key not in columns]:
        notes.append(f"Arrays that were not read: {listed(unused)}.")
    others = [key for key in choices if key != chosen and key not in columns]
    return Stored(_array(members[chosen]), columns, tuple(notes), (chosen, *others) if others else ())


def _header(file: File) -> tuple[tuple[int, ...], np.dtype]:
    with file.open() as stream:
        read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read(stream)
    if not dtype.hasobject:
        check("cells", math.prod(shape), file.name)
        if math.prod(shape) * dtype.itemsize > file.size:
            raise ValueError("it is cut short")
    return shape, dtype


def _array(file: File) -> Array:
    shape, dtype = _header(file)
    if dtype.hasobject:
        raise InputError(
            f"{file.name} holds pickled Python objects, which could run code when opened. "
            "Save an array of numbers instead."
        )
    check("columns", math.prod(shape[1:]), file.name)
    with file.open() as stream:
        return npy.read_array(stream, allow_pickle=False)


def check_sparse(shape: tuple[int, ...], entries: int, name: str) -> None:
    check("columns", shape[-1], name)
    check("cells", max(entries, shape[0] * min(shape[-1], _CELLS_A_ROW)), name)


def as_floats(values: Array) -> Array:
    """In single precision where that loses nothing."""
    return np.ascontiguousarray(values, np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)
