"""The fit of each panel, and its picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.figures import answers, frames
from eigenlens.figures.colours import share_codes, share_scale
from eigenlens.figures.style import Figure
from eigenlens.methods import METHODS
from eigenlens.methods.result import Result, describe
from eigenlens.workspace.projects.view import Panel, PanelKey
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.neighbours import MeasureReliability
from eigenlens.workspace.tasks.outliers import PlaceRows

QUICK_SECONDS = 0.15
"""Fits expected to take less are waited for, which spares the page a second run."""
RELIABILITY = "Share of its true neighbours drawn near"


@dataclass(frozen=True)
class Fitted:
    key: PanelKey
    panel: Panel
    title: str
    job: Job | None = None
    """None if the method refuses these data."""
    result: Result | None = None
    latest: Result | None = None
    """The result, or while it is being fitted, the one that the panel showed before."""
    problem: str = ""
    """Why there will be no result."""

    @property
    def flat_axes(self) -> tuple[int, ...] | None:
        return self.panel.axes and self.panel.axes[:2]


def fit_panels(context: Context, panels: Mapping[PanelKey, Panel]) -> list[Fitted]:
    """Ask for each panel's fit, the quickest first, and return what is ready."""
    planned = [_planned(context, key, panel) for key, panel in panels.items()]
    jobs = sorted((each.job for each in planned if each.job), key=lambda job: job.seconds)
    jobs = [job for job in jobs if not context.fetcher.is_stopped(job)]
    context.fetcher.start(jobs)
    context.fetcher.start([job for job in jobs if job.seconds < QUICK_SECONDS], QUICK_SECONDS)
    results = {job.key: context.result(job) for job in jobs}
    return [_with_result(context, each, results.get(each.job.key)) if each.job else each for each in planned]


def _planned(context: Context, key: PanelKey, panel: Panel) -> Fitted:
    method = METHODS[panel.method]
    try:
        job = panel.job(context.data.prepare, context.shape)
    except InputError as error:
        return Fitted(key, panel, method.title, problem=str(error))
    return Fitted(key, panel, describe(method, job.params, job.seed, context.shape.metric), job)


def _with_result(context: Context, fitted: Fitted, result: Result | None) -> Fitted:
    job, fetcher = fitted.job, context.fetcher
    assert job
    last = fetcher.latest(f"{fitted.key} {job.data.key} {job.method}", job, result is not None)
    if result:
        return replace(fitted, result=result, latest=result)
    if failure := fetcher.failure(job):
        return replace(fitted, problem=failure.message)
    return replace(fitted, latest=context.result(last) if isinstance(last, Job) else None)


@dataclass(frozen=True, eq=False)
class Picture:
    """What a panel draws. Without a figure, its fit is not ready or has a problem."""

    fitted: Fitted
    axes: tuple[int, ...] | None
    caption: str = ""
    figure: Figure | None = None
    """The frame with what is drawn over the points; in three dimensions, the points too."""
    points: Array | None = field(default=None, repr=False)
    """Of a flat picture: a pair for each prepared row."""
    codes: Array | None = field(default=None, repr=False)
    """The panel's own colours, if it has any."""

    @property
    def is_solid(self) -> bool:
        return self.figure is not None and self.points is None


def flat_picture(context: Context, fitted: Fitted, overlays: Sequence[Figure] = ()) -> Picture:
    job, result, axes = fitted.job, fitted.result, fitted.flat_axes
    if not (job and result):
        return Picture(fitted, axes)
    placing = placing_task(context, fitted)
    placed = context.need(placing) if placing else None
    if placed and placed.picture.shape[1] == 2:
        overlays = [*overlays, answers.newcomers(placed.picture, placed.table["fits badly"].to_numpy())]
    points = context.fetcher.remember(
        f"{job.key} points {axes}", lambda: frames.points(result, axes, context.count)
    )
    figure, caption = frames.frame(result, axes, overlays), frames.caption(result, axes)
    if job.data.model:
        caption = f"On the earlier data's model. {caption}"
    return Picture(fitted, axes, caption, figure, points, _reliability(context, job, axes))


def solid_picture(context: Context, fitted: Fitted, result: Result, axes: tuple[int, ...]) -> Picture:
    colours = context.colours_of(result)
    if context.view.by_reliability:
        colours = share_scale(RELIABILITY, len(result.scores))
        if fitted.job and fitted.result and (codes := _reliability(context, fitted.job, axes)) is not None:
            colours = replace(colours, codes=codes if result.sample is None else codes[result.sample])
    drawn = min(len(result.scores), frames.MOST_POINTS_IN_3D)
    caption = f"A seeded sample: {drawn:,} of {context.count:,} rows." if drawn < context.count else ""
    return Picture(
        fitted, axes, caption, frames.in_three_dimensions(result, axes, colours, context.selected_in(result))
    )


def placing_task(context: Context, fitted: Fitted) -> PlaceRows | None:
    """The task that puts the project's new rows on this panel's model."""
    new_rows, job = context.data.new_rows, fitted.job
    if not (new_rows and job):
        return None
    return PlaceRows(job.on_model, new_rows, fitted.flat_axes)


def _reliability(context: Context, job: Job, axes: tuple[int, ...] | None) -> Array | None:
    found = context.need(MeasureReliability(job, axes), 0.1) if context.view.by_reliability else None
    return share_codes(found.shares.to_numpy()) if found else None
