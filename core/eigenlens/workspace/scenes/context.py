"""A view with its data read and prepared: what every part of a scene starts from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import Prepared
from eigenlens.figures.blocks import Block, Control, Problem, Waiting
from eigenlens.figures.colours import Colouring, colouring
from eigenlens.figures.kinds import presenter
from eigenlens.figures.kinds.presenter import Presenter
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.project import Data
from eigenlens.workspace.projects.view import Display, View
from eigenlens.workspace.scenes.fetching import Fetcher
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job, Task

T = TypeVar("T")


def unfinished(fetcher: Fetcher, task: Task[Any], doing: str) -> list[Block]:
    """Why there is no result: the task failed, or it is still running."""
    failure = fetcher.failure(task)
    if failure is None:
        return [Waiting(doing)]
    return (
        [Problem(failure.message), Control("retry", (task,))]
        if failure.passing
        else [Problem(failure.message)]
    )


@dataclass
class Context:
    data: Data
    view: View
    fetcher: Fetcher
    stored: Dataset
    """As it was read. `dataset` adds the labels that were made in the project."""
    prepared: Prepared
    shape: Shape
    """What settings depend on: the prepared data's, or a kept model's."""
    awaited: list[Task[Any]] = field(default_factory=list)
    """What was asked for, and has neither a result nor a failure yet."""

    def need(self, task: Task[T], patience: float = 0.0) -> T | None:
        return self._noted(task, self.fetcher.fetch(task, patience))

    def need_when_idle(self, task: Task[T]) -> T | None:
        return self._noted(task, self.fetcher.fetch_when_idle(task))

    def _noted(self, task: Task[T], value: T | None) -> T | None:
        if value is None and self.fetcher.failure(task) is None:
            self.awaited.append(task)
        return value

    def show(
        self, task: Task[T], doing: str, blocks: Callable[[T], list[Block]], patience: float = 0.1
    ) -> list[Block]:
        """The blocks of the task's result, or else a line on its progress or its error."""
        value = self.need(task, patience)
        return unfinished(self.fetcher, task, doing) if value is None else blocks(value)

    def result(self, job: Job) -> Result | None:
        """A job's result, with the project's labels and its names for components."""
        fit = self.need(job)
        if fit is None:
            return None
        # The ids change when a damaged file is read again.
        key = f"{job.key} result {id(fit.scores)} {id(self.stored)} {id(self.prepared)} {self.data.key}"
        return self.fetcher.remember(
            key, lambda: self.data.named(job.result(fit, self.dataset, self.prepared))
        )

    @property
    def display(self) -> Display:
        return self.view.display

    @cached_property
    def dataset(self) -> Dataset:
        return self.fetcher.remember(
            f"{self.data.key} {id(self.stored)}", lambda: self.data.labelled(self.stored)
        )

    @property
    def presenter(self) -> Presenter:
        return presenter(self.dataset)

    @property
    def count(self) -> int:
        return len(self.prepared.rows)

    @property
    def shows_names(self) -> bool:
        return self.presenter.shows_names if self.display.names is None else self.display.names

    @cached_property
    def label(self) -> str | None:
        """The column that colours the points."""
        colour, dataset = self.view.colour, self.dataset
        if colour == "":
            return None
        if colour is not None and (colour in dataset.annotations or colour in dataset.feature_names):
            return colour
        ignored = [name for name in self.stored.annotations if self.data.role(dataset, name) == "ignored"]
        key = f"{self.data.key} default label"
        return self.fetcher.remember(key, lambda: [default_label(self.stored.annotations, ignored)])[0]

    @cached_property
    def colours(self) -> Colouring:
        def make() -> Colouring:
            column, codes = self.dataset.column(self.label or ""), self.data.preparation.missing_codes
            if self.label is None or column is None:
                return colouring(None, self.prepared.rows)
            if codes and self.label in self.dataset.feature_names:
                column = column.mask(column.isin(np.array(codes, column.dtype)))
            return colouring(column, self.prepared.rows)

        return self.fetcher.remember(f"{self.data.key} colours {self.label!r}", make)

    def colours_of(self, result: Result) -> Colouring:
        """For the rows that the result has scores for."""
        return (
            self.colours
            if result.sample is None
            else replace(self.colours, codes=self.colours.codes[result.sample])
        )

    def rows_in(self, selection: str) -> Array:
        """A boolean for each prepared row."""
        return unpack(selection, len(self.stored.row_ids))[self.prepared.rows]

    @cached_property
    def selected(self) -> Array:
        return self.rows_in(self.view.selection)

    def selected_in(self, result: Result) -> Array:
        return self.selected if result.sample is None else self.selected[result.sample]

    def focus(self, result: Result | None = None) -> int | None:
        """The selected row if there is just one, among the prepared rows or a result's."""
        rows = np.flatnonzero(self.selected_in(result) if result else self.selected)
        return int(rows[0]) if len(rows) == 1 else None
