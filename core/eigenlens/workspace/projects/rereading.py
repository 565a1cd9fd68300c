"""Carrying a project's work over to other rows: its file read another way, or another file."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.applicable import applicable
from eigenlens.data.tables.table import counted, listed, positions
from eigenlens.workspace.projects.changes import Change, of_data
from eigenlens.workspace.projects.project import Data, Project, RowWork, Step
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.storage.records import digest
from eigenlens.workspace.tasks.fitting import Source


def reread_source(data: Data, choices: Mapping[str, Any]) -> Source:
    """The source with these choices of its reading changed."""
    reading = replace(data.source.reading, **choices)
    if reading.transpose != data.source.reading.transpose:
        reading = replace(reading, id_column=data.other_id_column, name_features_by=None)
    if choices.keys() & {"pivot", "pivot_rows"}:  # the id column was one of the other table
        reading = replace(reading, id_column=None)
    return replace(data.source, reading=reading)


def reread(name: str, choices: Mapping[str, Any], before: Dataset, after: Dataset) -> Change:
    """`before` and `after` are the data set under the old reading and the new."""

    def edit(data: Data) -> Data:
        old, new = data.source, reread_source(data, choices)
        turned = before.turned != after.turned
        changed = replace(data, source=new)
        if turned:
            changed = replace(changed, other_id_column=old.reading.id_column)
        if after.id_name and after.id_name != before.id_name:
            changed = changed.with_role(before, after.id_name, None)
        if "name_features_by" in choices:
            changed = _with_features_renamed(changed, before, after)
        work = RowWork(data.preparation.exclude_rows, data.groups, _is_numbered(before))
        if _rows_name(before) == _rows_name(after) and len(before.row_ids) == len(after.row_ids):
            return _with_work(changed, _renamed(work, before, after))
        waiting = data.other_rows | {_rows_name(before): work}
        carried = RowWork() if turned or not _share_ids(before, after) else work
        work = waiting.pop(_rows_name(after), carried)
        return replace(_with_work(changed, work), other_rows=waiting)

    return of_data(name, edit)


def _rows_name(dataset: Dataset) -> str:
    pivoted_by = dataset.pivot and dataset.pivot.rows
    count = len(dataset.row_ids) if _is_numbered(dataset) else None
    return digest(repr((dataset.turned, dataset.sheets[:1], pivoted_by, count)))


def _is_numbered(dataset: Dataset) -> bool:
    return dataset.id_name is None and dataset.row_ids.equals(positions(len(dataset.row_ids)))


def _with_features_renamed(data: Data, before: Dataset, after: Dataset) -> Data:
    """Roles and choices of the preparation follow their features to other names."""
    names = dict(zip(before.feature_names, after.feature_names, strict=True))
    choices = {each.name: getattr(data.preparation, each.name) for each in fields(data.preparation)}
    renamed = {
        choice: [names.get(item, item) for item in items]
        for choice, items in choices.items()
        if isinstance(items, tuple) and choice != "exclude_rows" and any(item in names for item in items)
    }
    renamed["column_codes"] = [(names.get(name, name), codes) for name, codes in choices["column_codes"]]
    roles = {names.get(column, column): role for column, role in data.roles.items()}
    return replace(data.with_preparation(**renamed), roles=roles)


def _share_ids(before: Dataset, after: Dataset) -> bool:
    """Rows that are only numbered have other numbers, or are other rows, in other data."""
    return not (_is_numbered(before) or _is_numbered(after))


def _with_work(data: Data, work: RowWork) -> Data:
    return replace(data.with_preparation(exclude_rows=work.excluded), groups=work.groups)


def _renamed(work: RowWork, before: Dataset, after: Dataset) -> RowWork:
    """The same rows under other ids."""
    if before.row_ids.equals(after.row_ids):
        return work

    def renamed(ids: tuple[str, ...]) -> tuple[str, ...]:
        rows = before.row_ids.get_indexer(pd.Index(ids, dtype="str"))
        absent = pd.Index(ids, dtype="str")[rows < 0].difference(after.row_ids)  # these go on waiting
        return (*after.row_ids[rows[rows >= 0]], *absent)

    groups = tuple(replace(group, rows=renamed(group.rows)) for group in work.groups)
    return RowWork(renamed(work.excluded), groups)


def replacing_source(source: Source, upload: str, choices: Mapping[str, Any]) -> Source:
    """Another file, joined to the same tables and, but for these choices, read in the same way."""
    return Source(upload, replace(source.reading, **choices), source.tables)


def replace_data(
    upload: str,
    choices: Mapping[str, Any],
    read: Callable[[Source], Dataset],
    *,
    keep_model: bool,
    name: str | None = None,
) -> Change:
    """Put another file in the project and in every step of its story.

    `read` gives the data set of each of their sources, and of each with the new file in it. `name` is
    a new one for the project.
    """

    def moved(data: Data) -> Data:
        source = replacing_source(data.source, upload, choices)
        model = (data.model or data.prepare) if keep_model else None
        waiting = {key: work for key, work in data.other_rows.items() if not work.numbered}
        changed = replace(data, source=source, model=model, other_rows=waiting)
        return changed if _share_ids(read(data.source), read(source)) else _with_work(changed, RowWork())

    def moved_step(step: Step) -> Step:
        data = moved(step.data)
        view = moved_view(step.view, read(step.data.source), read(data.source))
        return Step(step.id, view if keep_model else view.unzoomed(), data)

    def edit(project: Project) -> Project:
        story = tuple(map(moved_step, project.story))
        return replace(project, name=name or project.name, data=moved(project.data), story=story)

    return Change("Replace the data, keeping the model" if keep_model else "Replace the data", edit)


def moved_view(view: View, before: Dataset, after: Dataset) -> View:
    """The view with its selections on the rows that have the same ids."""
    if not _share_ids(before, after):
        return view.unselected()

    def moved(selection: str) -> str:
        return pack(after.row_ids.isin(before.row_ids[unpack(selection, len(before.row_ids))]))

    return replace(view, selection=moved(view.selection)).with_display(versus=moved(view.display.versus))


def left_behind(project: Project, before: Dataset, after: Dataset) -> Iterator[str]:
    """What no longer applies if `after` replaces `before` as the project's data set."""
    data = project.data
    if (
        len(gone := before.feature_names.difference(after.feature_names, sort=False))
        and before.documents is None
    ):
        yield f"The new file lacks {counted(len(gone), 'feature')}: {listed(gone)}."
    if (
        len(fresh := after.feature_names.difference(before.feature_names, sort=False))
        and before.documents is None
    ):
        yield f"It adds {counted(len(fresh), 'feature')}, which a kept model leaves out: {listed(fresh)}."
    if _share_ids(before, after):
        yield from _absent_members(data, after)
    elif data.preparation.exclude_rows or data.groups:
        yield "The rows have no ids to match them by, so exclusions and named groups do not carry over."
        data = _with_work(data, RowWork())
    if any(work.numbered and (work.excluded or work.groups) for work in data.other_rows.values()):
        yield "Exclusions and groups made under another reading have no ids to carry them over."
    yield from applicable(data.preparation, after)[1]
    if lost := set(after.unjoined) - set(before.unjoined):
        yield f"No row of the new file is in {counted(len(lost), 'joined table')}."
    for number, step in enumerate(project.story, start=1):
        colour = step.view.colour
        if colour and colour not in step.data.own_labels and after.column(colour) is None:
            yield f'Step {number} was coloured by "{colour}", which the new file lacks.'


def _absent_members(data: Data, after: Dataset) -> Iterator[str]:
    for group in data.groups:
        if absent := int((~pd.Index(group.rows, dtype="str").isin(after.row_ids)).sum()):
            yield f'The new file lacks {absent:,} of the {counted(len(group.rows), "row")} of "{group.name}".'
