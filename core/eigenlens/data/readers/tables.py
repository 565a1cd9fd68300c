"""Picks the reader for a file that holds a table."""

from eigenlens.data.readers.delimited import read_delimited
from eigenlens.data.readers.frames import read_parquet, read_statistics
from eigenlens.data.readers.records import read_json
from eigenlens.data.readers.workbooks import read_workbook
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, refusing
from eigenlens.data.tables.table import Table
from eigenlens.errors import InputError

_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".dat", ".data"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".sav", ".zsav", ".dta"), read_statistics),
}
_SIGNATURES = {b"PK\x03\x04": read_workbook, b"\xd0\xcf\x11\xe0": read_workbook, b"PAR1": read_parquet}
_UNSUPPORTED = (
    ".pkl",
    ".pickle",
    ".joblib",
    ".pt",
    ".rds",
    ".rdata",
    ".mat",
    ".h5",
    ".h5ad",
    ".pdf",
    ".docx",
)

SUFFIXES = frozenset(_READERS)


def read_table(file: File, reading: Reading) -> Table:
    """Exports often carry the wrong extension, so the first bytes have the last word."""
    if file.suffix in _UNSUPPORTED:
        raise InputError(
            f"{file.name} is in a format that is not read. Save it as CSV, xlsx, Parquet or .npy."
        )
    start = file.read(4)
    if not start:
        raise InputError(f"{file.name} is empty. Choose a file that holds data.")
    reader = _READERS.get(file.suffix, read_delimited)
    reader = _SIGNATURES.get(start, read_delimited if reader is read_workbook else reader)
    with refusing(file.name):
        return reader(file, reading)
