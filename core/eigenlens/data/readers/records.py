"""JSON and JSON Lines."""

import json
import re
from typing import Any

import pandas as pd

from eigenlens.data.limits import check, check_shape, limit
from eigenlens.data.readers.dialect import read_text
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.grid import from_rows
from eigenlens.data.tables.table import Table, positions
from eigenlens.errors import InputError

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def read_json(file: File, reading: Reading) -> Table:
    """Records, rows or columns, at the top or under one key. Nested objects become "a.b" columns."""
    text, encoding, _ = read_text(file, reading.encoding, whole=True)
    if text.count(",") > limit("sheet_cells"):  # parsed, each value is a Python object
        check("sheet_cells", _STRING.sub("", text).count(","), file.name)
    values = _values(text, file.name)
    one_document = len(values) == 1 and (file.suffix == ".json" or isinstance(values[0], list))
    return _table(values[0] if one_document else values, file.name, reading).noting(encoding=encoding)


def _values(text: str, name: str) -> list[Any]:
    """The JSON values that follow one another in the text."""
    decoder, values, place = json.JSONDecoder(), [], 0
    while place < len(text):
        if text[place].isspace():
            place += 1
            continue
        try:
            value, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name} is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
                "Correct it there, or export it again."
            ) from error
        values.append(value)
    return values


def _table(value: Any, name: str, reading: Reading) -> Table:
    if _list_of(value, dict):
        return from_frame(_records(value, name), name)
    if _list_of(value, list):
        return from_rows(value, name, reading)
    if isinstance(value, dict) and value:
        parts = list(value.values())
        if _list_of(value.get("data"), list) and "columns" in value:
            return from_frame(pd.DataFrame(value["data"], value.get("index"), value["columns"]), name)
        if tables := [part for part in parts if _list_of(part, dict)]:
            return _table(max(tables, key=len), name, reading)
        if _list_of(parts, list) and len(set(map(len, parts))) == 1 and len(parts) > 1:
            return from_frame(pd.DataFrame(value), name)
        if _list_of(parts, dict) and len(parts) > 1 and set(parts[0]) & set(parts[1]):
            return _keyed(value, name)
        if nested := [part for part in parts if isinstance(part, dict) or _list_of(part, list)]:
            return _table(max(nested, key=lambda part: len(str(part))), name, reading)
    raise InputError(f'{name} holds no table. Use a list of records, such as [{{"x": 1, "y": 2}}, ...].')


def _keyed(value: dict[str, dict[str, Any]], name: str) -> Table:
    """An object of objects: records by id, or columns by name. Columns have one type each."""
    frame = _records(list(value.values()), name).set_axis(list(value))
    if not frame.columns.str.isdecimal().all():
        texts = frame.map(lambda cell: isinstance(cell, str))
        mixed_rows, mixed_columns = (
            int((texts.any(axis=axis) & ~texts.all(axis=axis)).sum()) for axis in (1, 0)
        )
        if mixed_rows > mixed_columns or (mixed_rows == mixed_columns and len(frame) >= frame.shape[1]):
            return from_frame(frame, name).noting(
                "The outer keys were read as rows. If they are columns, transpose."
            )
    note = "The outer keys were read as columns. If they are rows, transpose."
    frame = frame.T.infer_objects()
    if frame.index.equals(positions(len(frame))):
        return from_frame(frame.reset_index(drop=True), name)
    return from_frame(frame, name).noting(note)


def _records(records: list[dict[str, Any]], name: str) -> pd.DataFrame:
    flat = [_flat(record) for record in records]
    width = len({key for record in flat for key in record})
    check_shape(len(flat), width, name)
    check("sheet_cells", len(flat) * width, name)
    return pd.DataFrame(flat)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key.strip()] = value
    return flat


def _list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
