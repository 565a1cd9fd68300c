"""All that a view shows. Each part is worked out when it is first asked for, from what is ready by then."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from eigenlens.analysis.comparison import Comparison
from eigenlens.figures.blocks import Block
from eigenlens.figures.colours import Colouring, share_scale
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.workspace.projects.project import Data
from eigenlens.workspace.projects.view import Display, Panel, PanelKey, View
from eigenlens.workspace.scenes.adjustment import before_and_after_blocks, warning_blocks
from eigenlens.workspace.scenes.context import Context, unfinished
from eigenlens.workspace.scenes.fetching import Fetcher
from eigenlens.workspace.scenes.pages import components, fa, keyfeatures, lsa, maps, parts, pca, svd
from eigenlens.workspace.scenes.pages.layout import Layout, Section
from eigenlens.workspace.scenes.pictures import RELIABILITY, Fitted, Picture, fit_panels, flat_picture
from eigenlens.workspace.scenes.quality import compared, quality_blocks
from eigenlens.workspace.scenes.questions import answer_blocks
from eigenlens.workspace.scenes.selection import selection_blocks
from eigenlens.workspace.tasks.fitting import Task
from eigenlens.workspace.tasks.quality import Assess

LAYOUTS: dict[str, Layout] = {
    "pca": pca.PCA,
    "nmf": parts.NMF,
    "tsne": maps.SNE,
    "svd": svd.SVD,
    "lsa": lsa.LSA,
    "vq": parts.VQ,
    "ica": parts.ICA,
    "fa": fa.FA,
    "kpca": maps.KPCA,
    "umap": maps.UMAP,
    "keyfeatures": keyfeatures.KEY_FEATURES,
}
"""By page. Any other page is Compare."""


def compose(data: Data, view: View, fetcher: Fetcher, patience: float = 0.0) -> "Scene | list[Block]":
    """The scene, or while its data are not prepared, the blocks that say why."""
    model, found = data.model or data.prepare, list[Any]()
    tasks: list[Task[Any]] = [data.prepare, data.source, model, model.of]
    for task in tasks:
        if (value := fetcher.fetch(task, patience)) is None:
            return unfinished(fetcher, task, "Preparing the data")
        found.append(value)
    prepared, dataset, model_prepared, model_dataset = found
    return Scene(Context(data, view, fetcher, dataset, prepared, Shape.of(model_dataset, model_prepared)))


class Scene:
    def __init__(self, context: Context) -> None:
        view = context.view
        self.context, self.layout = context, LAYOUTS.get(view.page)
        self.shows_equations = self.layout is None and view.display.compare_tab == "components"
        self.shows_photo = view.page == "svd" and svd.is_whole_photo(context)

    @cached_property
    def fits(self) -> list[Fitted]:
        view, panels = self.context.view, dict[PanelKey, Panel]()
        if self.layout:
            panels[view.page] = view.panel(view.page)
        elif self.shows_equations:
            panels = components.factorisation_panels(self.context)
        else:
            panels.update(enumerate(view.panels))
        return fit_panels(self.context, panels)

    @property
    def results(self) -> list[Result]:
        return [each.result for each in self.fits if each.result]

    @property
    def title(self) -> str:
        methods = dict.fromkeys(each.title.partition(",")[0] for each in self.fits)
        return self.context.view.title or f"{', '.join(methods) or 'A view'} of {self.context.dataset.name}"

    @property
    def legend(self) -> Colouring:
        context = self.context
        return share_scale(RELIABILITY, context.count) if context.view.by_reliability else context.colours

    @cached_property
    def pictures(self) -> list[Picture]:
        """The linked panels."""
        if self.shows_equations or self.shows_photo:
            return []
        draw = self.layout.picture if self.layout else flat_picture
        return [draw(self.context, fitted) for fitted in self.fits]

    @cached_property
    def main(self) -> list[Block]:
        """What stands in place of linked panels."""
        if self.shows_photo:
            return svd.photo_blocks(self.context, self.fits[0])
        return components.equation_blocks(self.context, self.fits) if self.shows_equations else []

    @cached_property
    def side(self) -> list[Block]:
        return self._section(self.layout.side) if self.layout else []

    @property
    def side_was_chosen(self) -> bool:
        """Whether the side is on another tab than its first."""
        tabs = self.layout and self.layout.side_tabs
        return getattr(self.context.display, tabs) != getattr(Display(), tabs) if tabs else False

    @cached_property
    def selection(self) -> list[Block]:
        if not self.pictures:
            return []
        listed = self.layout is not None and self.layout.lists_neighbours
        return selection_blocks(self.context, neighbours=not listed)

    @property
    def warning(self) -> list[Block]:
        """What must be read before the pictures are."""
        return warning_blocks(self.context)

    @cached_property
    def measured(self) -> list[Picture]:
        """The pictures that the quality table is of. A fit that is shown in another way has its usual one."""
        return self.pictures or [Picture(fitted, None) for fitted in self.fits]

    @cached_property
    def comparison(self) -> Comparison | None:
        return compared(self.context, self.measured)

    @property
    def quality(self) -> list[Block]:
        return quality_blocks(self.comparison, self.fits)

    @property
    def asked(self) -> Picture:
        """The panel that the open question is about."""
        return self.pictures[min(self.context.display.asked_panel, len(self.pictures) - 1)]

    @cached_property
    def answer(self) -> list[Block]:
        return answer_blocks(self.context, self.asked) if self.pictures else []

    @cached_property
    def details(self) -> list[Block]:
        if self.layout:
            return self._section(self.layout.details)
        if self.shows_equations:
            return components.error_blocks(self.context, self.fits)
        return before_and_after_blocks(self.context)

    def _section(self, section: Section) -> list[Block]:
        (fitted,) = self.fits
        return section(self.context, fitted, fitted.latest) if fitted.latest else []

    @property
    def is_fitted(self) -> bool:
        """Whether every panel has its result, or the reason why it will have none."""
        return all(each.result or each.problem for each in self.fits)

    def spelled_out(self) -> View:
        """The view with no choice left to a default, so that it shows the same when defaults change."""
        context = self.context
        view = replace(context.view.detached(), colour=context.label or "")
        if self.shows_equations:
            panels = tuple(each.panel.spelled_out(context.data.prepare, context.shape) for each in self.fits)
            return view.with_display(factorisations=panels, shared_rank=components.shared_rank(context))
        for each in self.fits:
            view = view.with_panel(each.key, params=each.job.params if each.job else each.panel.params)
        return view

    def lasting_tasks(self) -> list[Task[Any]]:
        """Those whose results a link keeps. All else that it shows follows from them."""
        data = self.context.data
        jobs = [
            (each.fitted.job, each.axes) for each in self.measured if each.fitted.job and each.fitted.result
        ]
        measures = [Assess(job, axes) for job, axes in jobs if self.context.need(Assess(job, axes))]
        return [data.source, data.prepare, *(job for job, _ in jobs), *measures]
