"""The part of a preparation that a data set can bear.

A project keeps its choices when its file is read another way or replaced, so some may name rows, columns or
labels that are not there. They wait, and apply again when those are back.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.lookup import has_column, labels
from eigenlens.data.tables.table import counted, listed

PURPOSES = {
    "log_columns": "to take logarithms of",
    "reverse_columns": "to reverse",
    "adjust_for": "to adjust for",
    "protect": "to protect",
}


def applicable(choices: Preparation, dataset: Dataset) -> tuple[Preparation, list[str]]:
    """The choices that apply, and a sentence on each kind that does not."""
    filters, notes = _filters(choices, dataset)
    excluded = pd.Index(choices.exclude_rows, dtype="str")
    present = excluded.isin(dataset.row_ids) if len(excluded) else excluded.notna()
    if len(absent := excluded[~present]):
        notes.append(f"Not in these data: {counted(len(absent), 'excluded row')}, {listed(absent)}.")
    dropped = tuple(name for name in choices.drop_columns if has_column(dataset, name))
    added = tuple(name for name in choices.add_columns if name in dataset.annotations)
    if lost := [
        name for name in (*choices.drop_columns, *choices.add_columns) if not has_column(dataset, name)
    ]:
        notes.append(f"Not in these data: {counted(len(lost), 'column')} with a chosen role, {listed(lost)}.")
    named: dict[str, Any] = {}
    for keyword, purpose in PURPOSES.items():
        names = getattr(choices, keyword)
        named[keyword] = tuple(name for name in names if has_column(dataset, name))
        if lost := [name for name in names if name not in named[keyword]]:
            notes.append(f"Not in these data: {counted(len(lost), 'column')} {purpose}, {listed(lost)}.")
    if lost := [name for name, _ in choices.column_codes if not has_column(dataset, name)]:
        notes.append(f"Not in these data: {counted(len(lost), 'column')} with missing codes, {listed(lost)}.")
    kept = replace(
        choices,
        keep_labels=filters,
        exclude_rows=tuple(excluded[present]),
        drop_columns=dropped,
        add_columns=added,
        column_codes=tuple(pair for pair in choices.column_codes if pair[0] not in lost),
        **named,
    )
    return kept, notes


def _filters(
    choices: Preparation, dataset: Dataset
) -> tuple[tuple[tuple[str, tuple[str, ...]], ...], list[str]]:
    filters, notes = [], []
    for name, wanted in choices.keep_labels:
        if not has_column(dataset, name):
            notes.append(f'The filter by "{name}" does not apply: these data have no such column.')
            continue
        present = set(labels(dataset, name).dropna())
        found = tuple(label for label in wanted if label in present)
        absent = listed(label for label in wanted if label not in present)
        if not found:
            notes.append(f'The filter by "{name}" does not apply: no row has {absent}.')
            continue
        filters.append((name, found))
        if absent:
            notes.append(f'No row has "{name}" {absent}, which the filter would keep.')
    return tuple(filters), notes
