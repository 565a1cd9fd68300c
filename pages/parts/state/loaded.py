"""The data that a page shows, once it has been read and prepared."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.figures.colours import Colouring, colouring
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.tasks.fitting import Job, Task
from pages.parts.state.session import Halt, Session, current
from pages.parts.widgets.text import complain
from pages.server.routes import workspace

T = TypeVar("T")
RELIABILITY = "(reliability)"
"""Stands in for a column in a view's colour."""


@dataclass
class Loaded:
    session: Session
    stored: Dataset
    """As it was read. `dataset` adds the labels that were made in this view."""
    prepared: Prepared
    sample: str = ""
    """Names the sample, if `prepared` holds only some of the view's rows."""

    def result(self, job: Job) -> Result | None:
        """A finished job's result, with its components as this view names them."""
        view, result = self.session.view, workspace().result(job)
        return result and workspace().remember(f"{job.key} named {self._own}", lambda: view.named(result))

    def of(self, result: Result) -> "Loaded":
        """The rows that a result has scores for."""
        if result.sample is None:
            return self
        return Loaded(self.session, self.stored, result.prepared, f"{result.method.key} {result.seed}")

    @cached_property
    def _own(self) -> str:
        view = self.session.view
        return str(hash(repr((view.labels, view.names)))) if view.labels or view.names else ""

    @cached_property
    def dataset(self) -> Dataset:
        view = self.session.view
        return workspace().remember(
            f"{view.source.key} labelled {self._own}", lambda: view.labelled(self.stored)
        )

    @property
    def by_reliability(self) -> bool:
        return self.session.view.colour == RELIABILITY

    @cached_property
    def shape(self) -> Shape:
        return Shape.of(self.stored, self.prepared)

    @cached_property
    def label(self) -> str | None:
        view = self.session.view
        name = json.dumps(["label", view.colour, view.roles, self._own])
        return workspace().remember(view.source.key + name, lambda: [view.label(self.dataset)])[0]

    @property
    def colours_key(self) -> str:
        return f"{self.session.view.data.key} colours {self.label!r} {self.sample} {self._own}"

    @cached_property
    def colours(self) -> Colouring:
        def make() -> Colouring:
            return colouring(
                None if self.label is None else self.dataset.column(self.label), self.prepared.rows
            )

        return workspace().remember(self.colours_key, make)

    @property
    def selected(self) -> Array:
        """A boolean for each prepared row."""
        return unpack(self.session.view.selection, len(self.dataset.row_ids))[self.prepared.rows]

    @property
    def focus(self) -> int | None:
        """The selected row, if there is just one."""
        rows = np.flatnonzero(self.selected)
        return int(rows[0]) if len(rows) == 1 else None

    def select(self, chosen: Any) -> None:
        """Select these prepared rows, given as a mask or as positions."""
        rows = np.zeros(len(self.dataset.row_ids), bool)
        rows[self.prepared.rows[chosen]] = True
        self.session.update(selection=pack(rows))


def require(task: Task[T], doing: str, patience: float = 0.3) -> T:
    """The task's result, or else the page ends here with its progress or its error."""
    value = ask(task, doing, patience)
    if value is None:
        raise Halt
    return value


def ask(task: Task[T], doing: str, patience: float = 0.1) -> T | None:
    """The task's result, or else a line about its progress or its error."""
    session = current()
    value = session.need(task, patience)
    if value is None and not failed(task):
        st.html(f'<p class="el-text quiet">{doing}…</p><progress class="el-busy"></progress>')
    return value


def failed(task: Task[Any], key: str = "") -> bool:
    """Say why the task failed, if it did."""
    failure = workspace().runner.failure(task)
    if failure:
        complain(failure.message)
        if failure.passing:
            st.button(
                "Try again", key=f"retry {task.key}{key}", on_click=workspace().runner.retry, args=[task]
            )
    return failure is not None


def loaded() -> Loaded:
    session = current()
    prepared = session.need(session.view.data, 0.4)
    if prepared is None and workspace().runner.failure(session.view.data) and session.earlier:
        st.button("Undo the last change", icon=":material/undo:", on_click=session.undo, key="undo failure")
    prepared = prepared or require(session.view.data, "Preparing the data", 0)
    return Loaded(session, require(session.view.source, "Reading the data"), prepared)
