"""A person's work: data with all that was decided about it, and a story."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from eigenlens.data.dataset import Dataset
from eigenlens.data.examples import EXAMPLES
from eigenlens.data.preparation import Preparation
from eigenlens.methods.result import Result
from eigenlens.workspace.projects.names import ComponentName, matched
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage.records import digest
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE, Name, Prepare, Source, adapter
from eigenlens.workspace.tasks.sources import with_results

Role = Literal["feature", "label", "id", "ignored"]
MOST_STEPS = 50
PASTED = "pasted.txt"
"""The name of the upload that holds pasted cells."""


@dataclass(frozen=True)
class Group:
    """Rows that someone named. Groups of one label make a column, in which a later one wins a shared row."""

    label: str
    name: str
    rows: tuple[str, ...]
    """Their ids."""


@dataclass(frozen=True)
class RowWork:
    """All that names rows."""

    excluded: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()
    numbered: bool = False
    """The rows have no ids, so this holds for one file only."""


@dataclass(frozen=True)
class Data:
    """A data set, and every decision about it that a picture depends on."""

    source: Source
    preparation: Preparation = field(default_factory=Preparation)
    roles: dict[str, Role] = field(default_factory=dict)
    """Columns whose role was changed."""
    groups: tuple[Group, ...] = ()
    names: tuple[ComponentName, ...] = ()
    new_rows: Source | None = None
    model: Prepare | None = None
    """Earlier data whose fits were kept when they were replaced."""
    other_rows: dict[str, RowWork] = field(default_factory=dict)
    """The work on rows that another reading of the file gives, such as the transposed, for a return to it."""
    other_id_column: str | None = None
    """The id column that was chosen with Transpose the other way."""

    @cached_property
    def prepare(self) -> Prepare:
        return Prepare(self.source, self.preparation, self.model)

    @cached_property
    def key(self) -> str:
        return digest(adapter(Data).dump_json(self).decode())

    @cached_property
    def rows_key(self) -> str:
        """Equal for data whose rows are sure to be the same ones, in the same order."""
        reading = self.source.reading
        layout = (
            reading.recognise,
            reading.pivot,
            reading.pivot_rows,
            reading.pivot_columns,
            reading.pivot_values,
        )
        return digest(repr((self.source.upload, reading.transpose, reading.sheet, reading.header, layout)))

    @cached_property
    def space_key(self) -> str:
        """Equal for data whose pictures have the same coordinates."""
        return digest(self.rows_key + with_results(self.prepare, None).key)

    @property
    def own_labels(self) -> list[str]:
        return list(dict.fromkeys(group.label for group in self.groups))

    def labelled(self, dataset: Dataset) -> Dataset:
        """The data set with the labels that were made here among its annotations."""
        if not self.groups:
            return dataset
        columns = {label: np.full(len(dataset.row_ids), None) for label in self.own_labels}
        for group in self.groups:
            rows = dataset.row_ids.get_indexer(pd.Index(group.rows, dtype="str"))
            columns[group.label][rows[rows >= 0]] = group.name
        annotations = dataset.annotations.copy(deep=False)
        for label, names in columns.items():
            annotations[label] = pd.Series(names, dataset.row_ids, "str")
        return replace(dataset, annotations=annotations)

    def named(self, result: Result) -> Result:
        """The result with the names that were given to its components."""
        names = {result.axis_keys[index]: name.text for index, name in matched(self.names, result).items()}
        return replace(result, names=names) if names else result

    def role(self, dataset: Dataset, column: str) -> Role:
        if column == dataset.id_name:
            return "id"
        if column in self.roles:
            return self.roles[column]
        if column in self.preparation.add_columns:
            return "feature"
        if column in dataset.ignored or column in self.preparation.drop_columns:
            return "ignored"
        return "label" if column in dataset.annotations else "feature"

    def with_role(self, dataset: Dataset, column: str, role: Role | None) -> "Data":
        """The column in a new role, or with None back in the one that was guessed."""
        roles = {name: each for name, each in (self.roles | {column: role}).items() if each}
        dropped = [name for name in self.preparation.drop_columns if name != column]
        added = [name for name in self.preparation.add_columns if name != column]
        if role == "feature" and column in dataset.annotations:
            added.append(column)
        elif role not in (None, "feature") and column not in dataset.annotations:
            dropped.append(column)
        return replace(self.with_preparation(drop_columns=dropped, add_columns=added), roles=roles)

    def with_preparation(self, **changes: object) -> "Data":
        """A kept model follows every choice but those of rows, which name its own."""
        changed = replace(self.preparation, **changes)  # type: ignore[arg-type]
        model = self.model
        if model:
            own = model.preparation
            followed = replace(changed, exclude_rows=own.exclude_rows, keep_labels=own.keep_labels)
            model = replace(model, preparation=followed)
        return replace(self, preparation=changed, model=model)

    def snapshot(self) -> "Data":
        """Only what a picture depends on, for a step or a link."""
        return replace(self, other_rows={}, other_id_column=None)

    def has_rows_of(self, other: "Data") -> bool:
        """Whether an id names the same row in both."""
        return (self.source.upload, self.source.reading) == (other.source.upload, other.source.reading)

    def prepared_as(self, other: "Data") -> "Data":
        """These data with the other's preparation, or if that is of other rows, the other's in all."""
        if not self.has_rows_of(other):
            return other
        tables = tuple(dict.fromkeys([*self.source.tables, *other.source.tables]))
        source = replace(self.source, tables=tables)
        return replace(
            self, source=source, preparation=other.preparation, roles=other.roles, model=other.model
        )

    def same_as(self, other: "Data") -> bool:
        """Whether both give the same pictures, wherever their results are kept."""
        return with_results(self.snapshot(), None) == with_results(other.snapshot(), None)


@dataclass(frozen=True)
class Step:
    """A view in a story, with the data as they were when it was saved."""

    id: Name
    view: View
    data: Data


@dataclass(frozen=True)
class Project:
    name: str
    data: Data
    story: Annotated[tuple[Step, ...], Field(max_length=MOST_STEPS)] = ()
    dismissed_offers: tuple[str, ...] = ()
    """The kinds of offer that are not to be made again."""

    def step(self, step_id: str | None) -> Step | None:
        return next((step for step in self.story if step.id == step_id), None)

    def data_of(self, view: View) -> Data:
        """What the view shows: the project's data, or an opened step's.

        The step keeps the label that colours it. The others are the project's, as they are now.
        """
        step = self.step(view.step)
        if step is None:
            return self.data
        if not step.data.has_rows_of(self.data):
            return step.data
        if view.step_edited:
            return replace(
                step.data, groups=self.data.groups, names=self.data.names, new_rows=self.data.new_rows
            )
        saved = [group for group in step.data.groups if group.label == step.view.colour]
        others = [group for group in self.data.groups if not saved or group.label != step.view.colour]
        groups = self.data.groups if {*saved, *others} == set(self.data.groups) else (*saved, *others)
        return replace(step.data, groups=groups)


def project_name(store: Store, source: Source) -> str:
    """What a new project on these data is called."""
    if source.is_example:
        example = EXAMPLES.get(source.upload.removeprefix(EXAMPLE))
        return example.title if example else source.upload
    name = store.upload_name(source.upload)
    return "Pasted cells" if name == PASTED else name
