"""Compare's components: each factorisation as basis × code = reconstruction (Lee and Seung 1999)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.figures import charts, equations
from eigenlens.figures.blocks import Block, Chart, Columns, Heading, Html, Problem, Text
from eigenlens.methods import METHODS
from eigenlens.workspace.projects.view import Panel, PanelKey
from eigenlens.workspace.scenes.context import Context, unfinished
from eigenlens.workspace.scenes.pictures import Fitted
from eigenlens.workspace.tasks.quality import TraceError

MOST_RANK, RANK_FOR_IMAGES, USUAL_RANK = 64, 16, 5
IMAGES_ACROSS = 3


def highest_rank(context: Context) -> int:
    return min(context.shape.rows, context.shape.columns, MOST_RANK)


def shared_rank(context: Context) -> int:
    most = highest_rank(context)
    usual = RANK_FOR_IMAGES if context.prepared.image_shape else min(USUAL_RANK, most // 2 + 1)
    return min(context.display.shared_rank or usual, most)


def factorisation_panels(context: Context) -> dict[PanelKey, Panel]:
    return {
        f"components {panel.method}": replace(panel, params=panel.params | {"rank": shared_rank(context)})
        for panel in context.display.factorisations
        if METHODS[panel.method].factorises
    }


def equation_blocks(context: Context, fits: Sequence[Fitted]) -> list[Block]:
    def equation(fitted: Fitted) -> list[Block]:
        if fitted.result:
            return [Html(equations.equation(fitted.result, row))]
        return (
            unfinished(context.fetcher, fitted.job, f"Fitting {fitted.title}")
            if fitted.job
            else [Problem(fitted.problem)]
        )

    row = int(np.argmax(context.selected))
    how = f"Row {context.prepared.row_ids[row]}, as each method builds it. Negative values are red."
    across = min(len(fits), IMAGES_ACROSS) if fits and context.prepared.image_shape else 1
    cells = [equation(fitted) for fitted in fits] + [[] for _ in range(-len(fits) % across)]
    lines = [Columns(cells[first : first + across]) for first in range(0, len(cells), across)]
    return [Text(f"{how} {context.presenter.equation_note(context.prepared.recipe.unit)}".strip()), *lines]


def error_blocks(context: Context, fits: Sequence[Fitted]) -> list[Block]:
    ready = [(each.job, each.result) for each in fits if each.job and each.result]
    if not ready:
        return []
    traced = {result.method.title: context.need(TraceError.of(job, context.shape)) for job, result in ready}
    curves = {title: (found.ranks, found.errors) for title, found in traced.items() if found}
    errors: list[Block] = [
        Heading("Error against rank"),
        Chart("errors", charts.curves(curves, "Share of variance missed", shared_rank(context))),
        Text("More curves follow as their fits finish." if context.awaited else ""),
    ]
    sparsity: list[Block] = [Heading("Sparsity"), Html(equations.sparsities([result for _, result in ready]))]
    return [Columns([errors, sparsity], [3, 2])]
