"""Text formats that say something about the table before it starts: GEO's series matrix, GCT and ARFF."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.data.limits import check
from eigenlens.data.readers.delimited import read_delimited
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import Table, made_unique
from eigenlens.errors import InputError

_GEO_TABLE = re.compile(
    r'^"?!series_matrix_table_begin[^\n]*\n(.*?)(?=^"?!series_matrix_table_end|\Z)', re.M | re.S
)
_GEO_ROW = re.compile(r'^"?!Sample_.*', re.M)


def read_geo(file: File, reading: Reading) -> Table:
    """The lines on the samples become their labels, where the samples differ."""
    text, encoding = _text(file, reading)
    found = _GEO_TABLE.search(text)
    if found is None or len(found[1].strip().split("\n", 1)) < 2:
        raise InputError(
            f"{file.name} describes its samples but holds no values. "
            "GEO keeps the counts of a sequencing study among the series' supplementary files: use those."
        )
    table = _delimited(found[1], file.name, reading)
    samples = table.frame.columns[1:]
    separator = table.separator or "\t"
    about: dict[str, dict[str, str]] = {}
    for key, *cells in csv.reader(_GEO_ROW.findall(text, 0, found.start()), delimiter=separator):
        for sample, cell in zip(samples, cells, strict=False):
            name = re.sub(r"^!Sample_|_ch1$", "", key)
            if name.startswith("characteristics") and ": " in cell:  # samples may list them in any order
                name, cell = cell.split(": ", 1)
            if cell and cell != sample and not name.startswith(("supplementary", "relation")):
                about.setdefault(name, {}).setdefault(sample, cell)
    labels = pd.DataFrame(about, index=samples, dtype="str")
    return replace(table, about_columns=labels.loc[:, labels.nunique(dropna=False) > 1], encoding=encoding)


def read_gct(file: File, reading: Reading) -> Table:
    """Version 1.2 has one column of descriptions. Version 1.3 counts its columns and rows of annotations."""
    text, encoding = _text(file, reading)
    _, sizes, rest = text.split("\n", 2)
    details, annotations = [*map(int, re.findall(r"\d+", sizes)), 1, 0][2:4]
    header, *rows, body = rest.split("\n", annotations + 1)
    table = _delimited(f"{header}\n{body}", file.name, reading)
    columns = table.frame.columns
    about = {row[0]: row[1 : len(columns)] for row in csv.reader(rows, delimiter=table.separator or "\t")}
    return table.noting(
        "Recognised as GCT.",
        row_names=columns[0],
        aside=tuple(columns[1 : details + 1]),
        about_columns=pd.DataFrame(about, index=columns[1:], dtype="str") if about else None,
        samples_in_columns=True,
        measures="expression",
        encoding=encoding,
    )


def read_arff(file: File, reading: Reading) -> Table:
    """Weka's format. A nominal attribute is a label, even if its values are numbers."""
    from scipy.io.arff import loadarff

    text, encoding = _text(file, reading)
    check("sheet_cells", text.count(","), file.name)
    if re.search(r"(?im)^\s*\{|^\s*@attribute\s.*\s(string|relational)\s*$", text):
        raise InputError(
            f"{file.name} is a sparse ARFF file or has string attributes. Save it as CSV from Weka."
        )
    # SciPy keeps nominal values as ASCII, so other letters pass through it as escapes.
    escaped = re.sub(r"[^\x00-\x7f]", lambda letter: f"&#{ord(letter[0])}#", text)
    records, facts = loadarff(io.StringIO(re.sub(r"(?m)^[ \t]+|[ \t]+$", "", escaped)))
    frame = pd.DataFrame(records)
    for name, kind in zip(facts.names(), facts.types(), strict=True):
        if kind == "nominal":
            labels = frame[name].map(lambda cell: _unescaped(cell.decode()))
            frame[name] = labels.replace("?", np.nan).astype("category")
    names = made_unique([_unescaped(name) for name in facts.names()])[0]
    return from_frame(frame.set_axis(names, axis=1), file.name).noting(encoding=encoding)


def _unescaped(text: str) -> str:
    return re.sub(r"&#(\d+)#", lambda code: chr(int(code[1])), text)


def _text(file: File, reading: Reading) -> tuple[str, str]:
    text, encoding, _ = read_text(file, reading.encoding, whole=True)
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip(), encoding


def _delimited(text: str, name: str, reading: Reading) -> Table:
    data = text.encode()
    return read_delimited(
        File(name, len(data), lambda: io.BytesIO(data)), replace(reading, encoding=None, header=True)
    )
