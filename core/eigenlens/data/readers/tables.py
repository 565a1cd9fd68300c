"""The registry of formats that hold a table: how each is recognised, and what reads it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from eigenlens.data.readers import statistics, workbooks
from eigenlens.data.readers.cytometry import read_fcs
from eigenlens.data.readers.delimited import read_delimited
from eigenlens.data.readers.dialect import read_text, sniff
from eigenlens.data.readers.frames import read_feather, read_parquet
from eigenlens.data.readers.preambles import read_arff, read_gct, read_geo
from eigenlens.data.readers.records import read_json
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, refusing
from eigenlens.data.tables.table import Table
from eigenlens.errors import InputError


@dataclass(frozen=True)
class Format:
    read: Callable[[File, Reading], Table]
    suffixes: Collection[str] = ()
    starts: tuple[bytes, ...] = ()
    """A format that has a signature is known by that alone: exports often carry the wrong extension."""
    delimited: bool = False
    """It passes for delimited text when nothing is to be recognised."""


FORMATS = (
    Format(workbooks.read_workbook, workbooks.SUFFIXES, (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")),
    Format(read_parquet, (".parquet", ".pq"), (b"PAR1",)),
    Format(read_feather, (".feather", ".arrow"), (b"ARROW1", b"FEA1", b"\xff\xff\xff\xff")),
    Format(read_fcs, (".fcs",), (b"FCS2.", b"FCS3.")),
    Format(read_geo, (), (b"!Series_", b"!Sample_"), delimited=True),
    Format(read_gct, (".gct",), (b"#1.2", b"#1.3"), delimited=True),
    Format(read_arff, (".arff",), delimited=True),
    Format(read_json, (".json", ".jsonl", ".ndjson")),
    Format(statistics.read_statistics, statistics.SUFFIXES),
    Format(read_delimited, (".csv", ".tsv", ".tab", ".psv", ".dat", ".data")),
)
SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes)

_AS_A_TABLE = "Save it as CSV, xlsx, Parquet or .npy."
_UNREAD = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib", ".pt", ".rds", ".rdata", ".mat", ".loom"), _AS_A_TABLE),
    **dict.fromkeys((".pdf", ".docx"), "Save its table as CSV, or its text as .txt."),
    **dict.fromkeys((".heic", ".heif"), "It is a HEIC photo: export it as JPEG or PNG."),
}


def read_table(file: File, reading: Reading) -> Table:
    refuse_unread(file)
    if not file.read(1):
        raise InputError(f"{file.name} is empty. Choose a file that holds data.")
    with refusing(file.name):
        return _reader(file, reading)(file, reading)


def refuse_unread(file: File) -> None:
    if file.suffix in _UNREAD:
        raise InputError(f"{file.name} is in a format that is not read. {_UNREAD[file.suffix]}")


def holds_table(file: File, reading: Reading) -> bool:
    """Whether a text file is a table, and not a document a line."""
    if _reader(file, reading) is not read_delimited:
        return True
    text, _, whole = read_text(file, reading.encoding, whole=False)
    return sniff(text, complete=whole).is_table()


def _reader(file: File, reading: Reading) -> Callable[[File, Reading], Table]:
    start = file.read(64)
    # Of text, without a byte-order mark, a quote or the zeros of UTF-16.
    letters = start.replace(b"\0", b"").lstrip(b'\xef\xbb\xbf\xff\xfe" \r\n')
    formats = [each for each in FORMATS if reading.recognise or not each.delimited]
    signed = [each for each in formats if (letters if each.delimited else start).startswith(each.starts)]
    named = [each for each in formats if file.suffix in each.suffixes and not each.starts]
    return (signed + named)[0].read if signed or named else read_delimited
