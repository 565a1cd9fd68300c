"""A view with its data and fits at hand: what links, reports, bundles and presentations are made from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from eigenlens.analysis.measures import Quality
from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job, Task
from eigenlens.workspace.tasks.studies import Assess

Get = Callable[[Task[Any]], Any]
"""A task's result, or None while it is not ready."""


@dataclass(frozen=True)
class Shown:
    view: View
    """With every setting written out, so that it means the same when defaults change."""
    dataset: Dataset
    prepared: Prepared
    panels: tuple[Panel, ...]
    jobs: tuple[Job, ...]
    results: tuple[Result, ...]
    qualities: tuple[Quality, ...]

    @property
    def selected(self) -> Array:
        return unpack(self.view.selection, len(self.dataset.row_ids))[self.prepared.rows]

    @property
    def title(self) -> str:
        methods = dict.fromkeys(result.method.title for result in self.results)
        return self.view.title or f"{', '.join(methods)} of {self.dataset.name}"

    def tasks(self) -> Iterator[Task[Any]]:
        yield self.view.source
        yield self.view.data
        yield from self.jobs
        yield from (Assess(job, panel.axes) for job, panel in zip(self.jobs, self.panels, strict=True))


def gather(view: View, get: Get) -> Shown | None:
    """Asks for everything that the view shows, and returns it once all is ready."""
    prepared = get(view.data)
    dataset = prepared and get(view.source)
    if dataset is None:
        return None
    shape = Shape.of(dataset, prepared)
    view = view.spelled_out(shape)
    planned = []
    for panel, exactly in view.shown_panels(shape, images=bool(prepared.image_shape)):
        try:
            planned.append((panel, view.job(panel, shape, **exactly)))
        except InputError:  # the page shows this refusal in place of a picture
            continue
    if not planned:
        raise InputError("This view has no picture to show. Choose a method that suits the data.")
    fits = [get(job) for _, job in planned]
    qualities = [
        fit and get(Assess(job, panel.axes)) for (panel, job), fit in zip(planned, fits, strict=True)
    ]
    if not all(qualities):
        return None
    results = [
        view.named(job.result(fit, dataset, prepared)) for (_, job), fit in zip(planned, fits, strict=True)
    ]
    panels, jobs = zip(*planned, strict=True)
    return Shown(view, view.labelled(dataset), prepared, panels, jobs, tuple(results), tuple(qualities))


def gather_all(view: View, get: Get) -> tuple[View, list[Shown]] | None:
    """The view spelled out, and what it shows followed by each step of its story."""
    own, *steps = (gather(each, get) for each in (replace(view, story=()), *view.story))
    ready = [each for each in (own, *steps) if each]
    if own is None or len(ready) <= len(steps):
        return None
    return replace(own.view, story=tuple(each.view for each in ready[1:])), ready
