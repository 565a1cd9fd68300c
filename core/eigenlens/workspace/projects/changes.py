"""The named edits to a project. Undo and Redo take one at a time.

An edit is a function of the project as it is when the edit is made, and finds its step or group by id. So it
never undoes what another tab or an earlier click did, and made twice it is made once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eigenlens.analysis.offers.offer import Offer, added_to
from eigenlens.data.dataset import Dataset
from eigenlens.data.tables.table import counted, listed, made_unique
from eigenlens.errors import InputError
from eigenlens.methods.result import Result
from eigenlens.workspace.projects.names import ComponentName, matched
from eigenlens.workspace.projects.project import MOST_STEPS, Data, Group, Project, Role, Step
from eigenlens.workspace.tasks.fitting import Source

LONGEST_NAME = 200


@dataclass(frozen=True)
class Change:
    name: str
    edit: Callable[[Project], Project]


def of_data(name: str, edit: Callable[[Data], Data]) -> Change:
    return Change(name, lambda project: replace(project, data=edit(project.data)))


def _of_story(name: str, edit: Callable[[tuple[Step, ...]], Iterable[Step]]) -> Change:
    return Change(name, lambda project: replace(project, story=tuple(edit(project.story))))


def rename(name: str) -> Change:
    if not (name := name.strip()[:LONGEST_NAME]):
        raise InputError("A project needs a name.")
    return Change(f'Rename the project to "{name}"', lambda project: replace(project, name=name))


def prepare(name: str, **choices: Any) -> Change:
    return of_data(name, lambda data: data.with_preparation(**choices))


def take_offer(offer: Offer, dataset: Dataset) -> Change:
    """For any offer but that to transpose, which is another reading of the file."""

    def edit(data: Data) -> Data:
        if "drop_columns" in offer.keywords or "add_columns" in offer.keywords:
            for column in offer.subjects:
                data = data.with_role(
                    dataset, column, "feature" if "add_columns" in offer.keywords else "label"
                )
            return data
        return data.with_preparation(**added_to(data.preparation, offer.keywords))

    return of_data(f"{offer.action} ({listed(offer.subjects, 2)})" if offer.subjects else offer.action, edit)


def dismiss_offer(offer: Offer) -> Change:
    def edit(project: Project) -> Project:
        return replace(project, dismissed_offers=tuple(sorted({*project.dismissed_offers, offer.kind})))

    return Change(f'Dismiss "{offer.action}"', edit)


def restore_offers() -> Change:
    return Change("Bring back the dismissed offers", lambda project: replace(project, dismissed_offers=()))


def set_column_codes(column: str, codes: Sequence[float]) -> Change:
    """With none, the column has no missing codes of its own."""

    def edit(data: Data) -> Data:
        return data.with_preparation(column_codes=dict(data.preparation.column_codes) | {column: codes})

    return of_data(f'Set the missing codes of "{column}"', edit)


def exclude(rows: Sequence[str]) -> Change:
    return of_data(
        f"Exclude {counted(len(rows), 'row')}",
        lambda data: data.with_preparation(exclude_rows=(*data.preparation.exclude_rows, *rows)),
    )


def bring_back(rows: Sequence[str]) -> Change:
    return of_data(
        f"Bring back {counted(len(rows), 'row')}",
        lambda data: data.with_preparation(exclude_rows=set(data.preparation.exclude_rows) - set(rows)),
    )


def filter_rows(column: str, labels: Sequence[str]) -> Change:
    """With no labels, the column's filter ends."""

    def edit(data: Data) -> Data:
        filters = dict(data.preparation.keep_labels) | {column: labels}
        return data.with_preparation(keep_labels={name: some for name, some in filters.items() if some})

    return of_data(f'Filter by "{column}"' if labels else f'End the filter by "{column}"', edit)


def set_role(dataset: Dataset, column: str, role: Role) -> Change:
    what = {"feature": "a feature", "label": "a label"}.get(role, role)
    return of_data(f'Make "{column}" {what}', lambda data: data.with_role(dataset, column, role))


def set_target(dataset: Dataset, before: str, column: str) -> Change:
    """A target leaves the features, and the one before it returns to them. Either may be empty."""

    def edit(data: Data) -> Data:
        data = data.with_role(dataset, before, None) if before else data
        return data.with_role(dataset, column, "label") if column else data

    return of_data(f'Make "{column}" the target' if column else "Clear the target", edit)


def free_label(wanted: str, dataset: Dataset, taken: Sequence[str] = ()) -> str:
    """A name for a new label that hides none of the data set's columns."""
    return made_unique([*dataset.annotations, *dataset.feature_names, *taken, wanted])[0][-1]


def keep_groups(name: str, label: str, groups: Mapping[str, Iterable[str]]) -> Change:
    """A group whose name is taken grows that group."""
    made = [Group(label, each, tuple(rows)) for each, rows in groups.items()]
    return of_data(
        name, lambda data: replace(data, groups=(*(old for old in data.groups if old not in made), *made))
    )


def remove_group(label: str, name: str) -> Change:
    def edit(data: Data) -> Data:
        return replace(
            data, groups=tuple(old for old in data.groups if (old.label, old.name) != (label, name))
        )

    return of_data(f'Remove the group "{name}"', edit)


def name_component(result: Result, index: int, text: str) -> Change:
    """With no text, the component loses its name."""

    def edit(data: Data) -> Data:
        before = matched(data.names, result).get(index)
        others = tuple(name for name in data.names if name != before)
        return replace(data, names=(*others, ComponentName.of(result, index, text)) if text else others)

    key = result.axis_keys[index]
    return of_data(f'Name {key} "{text}"' if text else f"Clear the name of {key}", edit)


def place_rows(new_rows: Source | None) -> Change:
    return of_data(
        "Place new rows" if new_rows else "Remove the new rows", lambda data: replace(data, new_rows=new_rows)
    )


def join_table(upload: str, name: str) -> Change:
    def edit(data: Data) -> Data:
        tables = tuple(dict.fromkeys([*data.source.tables, upload]))
        return replace(data, source=replace(data.source, tables=tables))

    return of_data(f"Join {name}", edit)


def without_table(source: Source, upload: str) -> Source:
    return replace(source, tables=tuple(table for table in source.tables if table != upload))


def remove_table(upload: str, name: str) -> Change:
    return of_data(f"Remove {name}", lambda data: replace(data, source=without_table(data.source, upload)))


def refit() -> Change:
    return of_data("Refit on these data", lambda data: replace(data, model=None))


def prepare_as(step: Step) -> Change:
    return of_data(f"Go back to the data of {_called(step)}", lambda data: data.prepared_as(step.data))


def add_step(step: Step) -> Change:
    def edit(story: tuple[Step, ...]) -> Iterable[Step]:
        if any(each.id == step.id for each in story):
            return story
        if len(story) >= MOST_STEPS:
            raise InputError(f"A story holds {MOST_STEPS} steps. Remove one, or copy the project.")
        return (*story, step)

    return _of_story(f"Add {_called(step)}", edit)


def remove_step(step: Step) -> Change:
    return _of_story(f"Remove {_called(step)}", lambda story: (each for each in story if each.id != step.id))


def move_step(step: Step, position: int) -> Change:
    def edit(story: tuple[Step, ...]) -> Iterable[Step]:
        others = [each for each in story if each.id != step.id]
        moved = [each for each in story if each.id == step.id]
        return (*others[:position], *moved, *others[position:])

    return _of_story(f"Move {_called(step)}", edit)


def write_step(step: Step, part: str, text: str) -> Change:
    """`part` is "title" or "caption"."""
    changed: dict[str, Any] = {part: text}
    return _of_story(
        f"Edit a step's {part}",
        lambda story: (
            replace(each, view=replace(each.view, **changed)) if each.id == step.id else each
            for each in story
        ),
    )


def _called(step: Step) -> str:
    return f'the step "{step.view.title}"' if step.view.title else "a step"
