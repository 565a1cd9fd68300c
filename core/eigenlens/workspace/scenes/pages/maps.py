"""SNE, UMAP and kernel PCA: pictures whose axes have no loadings."""

import numpy as np
import pandas as pd

from eigenlens.figures import charts, frames
from eigenlens.figures.blocks import Block, Chart, Columns, Control, Heading, Metric, Row, Text, notes
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import Layout
from eigenlens.workspace.scenes.pictures import Fitted, Picture, flat_picture, solid_picture
from eigenlens.workspace.scenes.quality import verdict

ROWS_AT_AN_END = 8
SOLID = (0, 1, 2)


def _map(context: Context, fitted: Fitted) -> Picture:
    result = fitted.result
    if result and result.rank == 3:
        return solid_picture(context, fitted, result, SOLID)
    if result and (row := _explained_row(context, result)) is not None:
        return flat_picture(
            context, fitted, [frames.spokes(result.picture(), row, result.details["neighbours"][row])]
        )
    return flat_picture(context, fitted)


def _explained_row(context: Context, result: Result) -> int | None:
    return context.focus(result) if "neighbours" in result.details else None


def _sne_side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    if (row := _explained_row(context, result)) is not None:
        return _neighbours(context, result, row)
    return [
        Heading(f"{result.objective_name}: {result.objective:,.3f}"),
        Text(
            "How far the map's neighbourhoods are from the data's. "
            "It only compares runs of one method and perplexity."
        ),
        Chart("divergence", charts.history(result), 300),
        Text("Click a point to see its true neighbours."),
        *notes(result.own_notes),
    ]


def _neighbours(context: Context, result: Result, row: int) -> list[Block]:
    width, entropy, chances = (result.details[name][row] for name in ("widths", "entropies", "probabilities"))
    metrics = [
        Metric("Width σ", f"{width:.3g}", "Of this row's Gaussian. It is small where the data are dense."),
        Metric(
            "Entropy", f"{entropy:.2f} bits", "The width is set so that 2 to this power is the perplexity."
        ),
        Metric(f"Held by these {len(chances)}", f"{chances.sum():.0%}", "Of all its probability."),
    ]
    rows = result.prepared.rows[result.details["neighbours"][row]]
    return [
        Text(f"True neighbours of {result.row_ids[row]}", "name"),
        Row(metrics),
        *context.presenter.rows(rows, pd.DataFrame({"probability": chances})),
    ]


def _umap_side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    caution = (
        "UMAP draws tighter clusters and wider gaps than t-SNE from the same neighbours. "
        "That is its style, not evidence that the groups are further apart."
    )
    return [Text(caution), *verdict(context, fitted, SOLID if result.rank == 3 else None)]


def _kpca_side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    how = (
        "The axes are curved in the data's own space, so they have no loadings. "
        "Read them by the rows at their ends."
    )
    return [Text(how), *verdict(context, fitted, fitted.flat_axes)]


def _ends(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    index = min(context.display.kpca_axis, result.rank - 1)
    name, scores = result.axis_names[index], result.scores[:, index]
    order = np.argsort(scores, kind="stable")
    ends = [
        context.presenter.rows(result.prepared.rows[rows], pd.DataFrame({name: scores[rows]}))
        for rows in (order[:ROWS_AT_AN_END], order[::-1][:ROWS_AT_AN_END])
    ]
    return [Heading("The ends of each axis"), Control("axis tabs", (result.axis_names,)), Columns(ends)]


SNE = Layout(_sne_side, picture=_map, lists_neighbours=True)
UMAP = Layout(_umap_side, picture=_map)
KPCA = Layout(_kpca_side, _ends)
