"""Adds the columns of a second table to the annotations of a Dataset's rows, or of its features."""

import os
import re
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.paths import short_names
from eigenlens.data.readers.dialect import read_text, sniff
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.readers.tables import read_table
from eigenlens.data.readers.vector_labels import with_label_file
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, gather, refusing
from eigenlens.data.tables.columns import holds_dates, label_columns
from eigenlens.data.tables.dates import iso_dates
from eigenlens.data.tables.names import names_feature, names_id
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import Table, counted, is_number, listed, made_unique, positions, text_column
from eigenlens.errors import InputError

Sheet: TypeAlias = Table | pd.DataFrame | pd.Series | str | os.PathLike[str]

_KEY_COLUMNS = 50  # the key is sought among this many


def annotated(data: Dataset, source: Sheet, reading: Reading) -> Dataset:
    """Join by id. Only vectors, which may have no ids, take a single column of labels by position."""
    rows = len(data.row_ids)
    numbered = data.id_name is None and data.row_ids.equals(positions(rows))
    kind = kind_of(data)
    unnamed = kind.pixels or data.feature_names[:1].tolist() == ["column 1"]
    bare = kind.positional_rows or (numbered and unnamed)
    plain = Reading(recognise=reading.recognise)
    if bare and isinstance(source, str | os.PathLike):
        file = _only_file(source)
        if _one_label_a_line(file):
            with refusing(file.name):
                return with_label_file(data, file, plain)
        table = read_table(file, plain)
        if table.frame.shape == (rows - 1, 1):  # the count tells that there is no header
            table = read_table(file, replace(plain, header=False))
    else:
        table = read_sheet(source, plain)

    if bare and table.frame.shape[1] == 1:
        if len(table.frame) != rows:
            raise InputError(
                f"There are {len(table.frame):,} labels in {table.name} for {rows:,} vectors. "
                "Give one label for each vector, or add a column of ids."
            )
        note = f"The labels in {table.name} were matched by position."
        return _extended(data, with_numbers(table, plain).frame, [note], reading)

    key, places = _match(data.row_ids, table, numbered, reading.recognise)
    if key is not None:
        return _extended(data, *_aligned(table, key, places, data.row_ids, "row"), reading)
    if kind.named_columns and (key := _key_for(data.feature_names, table)):
        return _with_feature_annotations(data, table, key)
    own_ids = table.row_names is not None or any(map(names_id, table.frame.columns))
    if numbered and isinstance(source, pd.DataFrame | pd.Series) and len(source) == rows and not own_ids:
        return _extended(
            data, table.frame, ["The annotations were joined by their index, 0 to n - 1."], reading
        )
    raise InputError(
        f"No column of {table.name} holds the ids of {data.name} ({listed(data.row_ids[:3])}, ...). "
        "Give both tables the same ids, or choose another id column."
    )


def read_sheet(source: Sheet, reading: Reading) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "label")
    if isinstance(source, pd.DataFrame):
        return from_frame(source, "the table of annotations")
    return read_table(_only_file(source), reading)


def samples_are_columns(columns: pd.Index, row_ids: pd.Index, sheets: list[Table]) -> bool:
    """Whether a sheet of samples names these columns, and none the rows. A codebook is no such sheet."""

    def lists_samples(sheet: Table, ids: pd.Index) -> bool:
        key = _key_for(ids, sheet)
        return key is not None and not names_feature(key) and "wording" not in sheet.frame.columns.str.lower()

    of_columns = any(lists_samples(sheet, columns) for sheet in sheets)
    return of_columns and not any(lists_samples(sheet, row_ids) for sheet in sheets)


def _only_file(path: str | os.PathLike[str]) -> File:
    file, *others = gather([path])
    if others:
        raise InputError(f"The annotations are in {len(others) + 1} files. Give one table.")
    return file


def _key_for(ids: pd.Index, table: Table) -> str | None:
    """The column that holds half of these ids, or half of whose cells are among them."""
    key, places = _best_key(ids, table, numbered=False, short=True)
    return key if 2 * places.nunique() >= max(min(len(ids), len(table.frame)), 3) else None


def _aligned(
    table: Table, key: str, places: pd.Series, ids: pd.Index, noun: str
) -> tuple[pd.DataFrame, list[str]]:
    """The table's other columns in the order of the ids, and notes on the join."""
    keys = text_column(table.frame[key])
    notes = [f'Joined {table.name} by "{key}": {counted(int(places.count()), noun)} of {len(ids):,} matched.']
    if places.hasnans:
        notes.append(f"Not in {table.name}: {listed(ids[places.isna()], 20)}.")
    if strangers := keys[~keys.isin(keys.reindex(places.dropna()))].dropna().tolist():
        notes.append(f"In {table.name} but not in the data: {listed(strangers, 20)}.")
    columns = with_numbers(replace(table, frame=table.frame.drop(columns=key)), Reading())
    notes += [f"In {table.name}: {note}" for note in columns.notes]
    return columns.frame.reindex(places.fillna(-1).astype(int)).reset_index(drop=True), notes


def _with_feature_annotations(data: Dataset, table: Table, key: str) -> Dataset:
    """A gene may have several rows, one for each synonym, so the first one counts."""
    places = _best_key(data.feature_names, table, numbered=False, short=True)[1]
    columns, notes = _aligned(table, key, places, data.feature_names, "feature")
    about = pd.concat(
        [data.feature_annotations, label_columns(columns)[0].set_axis(data.feature_names)], axis=1
    )
    about.columns = made_unique(about.columns.tolist())[0]
    return replace(data, feature_annotations=about, notes=(*data.notes, *notes))


def _one_label_a_line(file: File) -> bool:
    if file.suffix not in ("", ".txt", ".tsv", ".csv"):
        return False
    text, _, whole = read_text(file, None, whole=False)
    sample = sniff(text, complete=whole)
    if file.suffix == ".csv":
        return sample.separator not in ",;\t|"
    return "\t" not in text and (sample.separator == " " or not sample.is_table())


def _best_key(ids: pd.Index, table: Table, numbered: bool, short: bool) -> tuple[str | None, pd.Series]:
    """The column that holds most of the ids, and the row of the table for each id.

    With `short`, an id that is a path also matches by the name that a screen shows for it.
    """
    best, best_places = None, pd.Series([], dtype=float)
    loose_ids = None
    for name in table.frame.columns[:_KEY_COLUMNS]:
        keys = text_column(table.frame[name]).dropna()
        if numbered and not (keys.is_unique and keys.isin(ids).all()):
            continue  # rows counted from 1 would all miss by one
        places = _lookup(ids, keys.drop_duplicates())
        if places.hasnans and not numbered:
            loose_ids = ids.map(_loose) if loose_ids is None else loose_ids
            places = places.fillna(
                _lookup(loose_ids, keys.drop_duplicates().map(_loose).drop_duplicates(keep=False))
            )
        if places.hasnans and short and (names := short_names(ids)) is not ids:
            places = places.fillna(_lookup(names, keys.drop_duplicates()))
        if places.nunique() > best_places.nunique():
            best, best_places = name, places
    return best, best_places


def _match(ids: pd.Index, table: Table, numbered: bool, short: bool) -> tuple[str | None, pd.Series]:
    """The best key, unless it gives an id two different rows."""
    best, best_places = _best_key(ids, table, numbered, short)
    if best is not None:
        distinct = table.frame.astype("str").drop_duplicates()
        keys = text_column(table.frame[best])
        clashes = keys[distinct.index].dropna().loc[lambda kept: kept.duplicated()]
        if len(clashes := clashes[clashes.isin(keys.reindex(best_places.dropna()))]):
            raise InputError(
                f'{table.name} has different rows for the same id in "{best}": {listed(clashes.unique())}. '
                "Keep one row for each id."
            )
    return best, best_places


def _lookup(ids: pd.Index, keys: pd.Series) -> pd.Series:
    return pd.Series(keys.index, keys.array, dtype=float).reindex(ids).reset_index(drop=True)


def _loose(key: str) -> str:
    """An id without its letter case, the zeros that spreadsheets drop, or the number of a repeat."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r" \(\d+\)$", "", key)).casefold()


def _extended(data: Dataset, columns: pd.DataFrame, notes: list[str], reading: Reading) -> Dataset:
    labels, label_notes = label_columns(columns.reset_index(drop=True))
    taken = [*data.feature_names.tolist(), *data.annotations.columns]
    names = made_unique([*taken, *labels.columns])[0][len(taken) :]
    labels = labels.set_axis(names, axis=1).set_axis(data.row_ids)
    dates = []
    for name in labels.columns[~is_number(labels)] if reading.recognise else ():
        if holds_dates(labels[name].dropna()):
            column, doubts = iso_dates(labels[name], reading.day_first)
            if column is not None:
                labels[name] = column
                dates.append(name)
                label_notes += doubts
    return replace(
        data,
        annotations=pd.concat([data.annotations, labels], axis=1),
        notes=(*data.notes, *notes, *label_notes),
        dates=(*data.dates, *dates),
    )
