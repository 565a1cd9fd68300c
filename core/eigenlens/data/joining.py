"""Adds the columns of a second table to a Dataset's annotations."""

import os
import re
from dataclasses import replace

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.readers.dialect import read_text, sniff
from eigenlens.data.readers.frames import from_frame
from eigenlens.data.readers.tables import read_table
from eigenlens.data.readers.vector_labels import with_label_file
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File, gather, refusing
from eigenlens.data.tables.columns import label_columns
from eigenlens.data.tables.names import names_id
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import Table, counted, listed, made_unique, positions, text_column
from eigenlens.errors import InputError


def annotated(data: Dataset, source: pd.DataFrame | pd.Series | str | os.PathLike[str]) -> Dataset:
    """Join by id. Only vectors, which may have no ids, take a single column of labels by position."""
    rows = len(data.row_ids)
    numbered = data.id_name is None and data.row_ids.equals(positions(rows))
    kind = kind_of(data)
    unnamed = kind.pixels or data.feature_names[:1].tolist() == ["column 1"]
    bare = kind.positional_rows or (numbered and unnamed)
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = source.to_frame(source.name or "label") if isinstance(source, pd.Series) else source
        table = from_frame(frame, "the table of annotations")
    else:
        file, *others = gather([source])
        if others:
            raise InputError(f"The annotations are in {len(others) + 1} files. Give one table.")
        if bare and _one_label_a_line(file):
            with refusing(file.name):
                return with_label_file(data, file, Reading())
        table = read_table(file, Reading())
        if bare and table.frame.shape == (rows - 1, 1):  # the count tells that there is no header
            table = read_table(file, Reading(header=False))

    if bare and table.frame.shape[1] == 1:
        if len(table.frame) != rows:
            raise InputError(
                f"There are {len(table.frame):,} labels in {table.name} for {rows:,} vectors. "
                "Give one label for each vector, or add a column of ids."
            )
        table = with_numbers(table, Reading()).noting(f"The labels in {table.name} were matched by position.")
        return _extended(data, table.frame, table.notes[-1:])

    key, places = _match(data.row_ids, table, numbered)
    if key is None:
        own_ids = table.row_names is not None or any(map(names_id, table.frame.columns))
        if numbered and isinstance(source, pd.DataFrame | pd.Series) and len(source) == rows and not own_ids:
            return _extended(data, table.frame, ("The annotations were joined by their index, 0 to n - 1.",))
        raise InputError(
            f"No column of {table.name} holds the ids of {data.name} ({listed(data.row_ids[:3])}, ...). "
            "Give both tables the same ids, choose the id column, or transpose if the samples are in columns."
        )
    keys = text_column(table.frame[key])
    notes = [
        f'Joined {table.name} by "{key}": {counted(int(places.notna().sum()), "row")} of {rows:,} matched.'
    ]
    if places.hasnans:
        notes.append(f"Not in {table.name}: {listed(data.row_ids[places.isna()], 20)}.")
    if strangers := keys[~keys.isin(keys.reindex(places.dropna()))].dropna().tolist():
        notes.append(f"In {table.name} but not in the data: {listed(strangers, 20)}.")
    columns = with_numbers(replace(table, frame=table.frame.drop(columns=key)), Reading())
    notes += [f"In {table.name}: {note}" for note in columns.notes]
    return _extended(data, columns.frame.reindex(places.fillna(-1).astype(int)), tuple(notes))


def _one_label_a_line(file: File) -> bool:
    if file.suffix not in ("", ".txt", ".tsv", ".csv"):
        return False
    text, _, whole = read_text(file, None, whole=False)
    sample = sniff(text, complete=whole)
    if file.suffix == ".csv":
        return sample.separator not in ",;\t|"
    return "\t" not in text and (sample.separator == " " or not sample.is_table())


def _match(ids: pd.Index, table: Table, numbered: bool) -> tuple[str | None, pd.Series]:
    """The column that holds most of the ids, and the row of the table for each id."""
    best, best_places = None, pd.Series([], dtype=float)
    loose_ids = None
    for name in table.frame.columns[:50]:
        keys = text_column(table.frame[name]).dropna()
        if numbered and not (keys.is_unique and keys.isin(ids).all()):
            continue  # rows counted from 1 would all miss by one
        places = _lookup(ids, keys.drop_duplicates())
        if places.hasnans and not numbered:
            loose_ids = ids.map(_loose) if loose_ids is None else loose_ids
            places = places.fillna(
                _lookup(loose_ids, keys.drop_duplicates().map(_loose).drop_duplicates(keep=False))
            )
        if places.nunique() > best_places.nunique():
            best, best_places = name, places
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


def _extended(data: Dataset, columns: pd.DataFrame, notes: tuple[str, ...]) -> Dataset:
    labels, label_notes = label_columns(columns.reset_index(drop=True))
    taken = [*data.feature_names.tolist(), *data.annotations.columns]
    names = made_unique([*taken, *labels.columns])[0][len(taken) :]
    labels = labels.set_axis(names, axis=1).set_axis(data.row_ids)
    annotations = pd.concat([data.annotations, labels], axis=1)
    return replace(data, annotations=annotations, notes=(*data.notes, *notes, *label_notes))
