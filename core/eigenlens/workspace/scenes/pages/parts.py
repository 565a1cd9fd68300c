"""NMF, VQ and ICA: the components, how much of each every row uses, and one row rebuilt."""

import math
from collections.abc import Callable

import pandas as pd

from eigenlens.figures import charts
from eigenlens.figures.blocks import Block, Chart, Columns, Heading, Table, Text, notes
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import Layout, row_beside_model
from eigenlens.workspace.scenes.pictures import Fitted


def _layout(introduce: Callable[[Result], Text], beside_row: Callable[[Result], list[Block]]) -> Layout:
    def side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
        return [introduce(result), *context.presenter.components(result)]

    def details(context: Context, fitted: Fitted, result: Result) -> list[Block]:
        row = [Heading("One row and its reconstruction"), *row_beside_model(context, result)]
        return [
            *notes(result.own_notes),
            Heading("Weights"),
            Text(f"Each row's scores ({result.unit_of('scores')})."),
            Chart("weights", charts.weights(result, context.colours), min(150 + 24 * result.rank, 700)),
            Columns([row, beside_row(result)], [3, 2]),
        ]

    return Layout(side, details)


def _compression(result: Result) -> Text:
    rows, columns = result.prepared.values.shape
    share = (rows + columns) * result.rank / (rows * columns)
    held = f"hold {share:.{0 if share >= 1 else 1}%} as many numbers as the data."
    if share >= 1:
        return Text(f"Rank {result.rank} no longer compresses: the factors {held}", "warning")
    return Text(
        f"The factors {held} From rank {math.ceil(rows * columns / (rows + columns)):,} they no "
        "longer compress."
    )


def _loss(result: Result) -> list[Block]:
    return [Heading("Loss"), Chart("loss", charts.history(result), 340)]


def _prototypes(result: Result) -> Text:
    return Text(
        "Each prototype is the average of its rows; bars show how it differs from the overall average. "
        "k-means finds groups even where there are none."
    )


def _sizes(result: Result) -> list[Block]:
    return [
        Heading("Sizes"),
        Table(pd.DataFrame({"rows": result.scores.sum(axis=0)}, result.axis_names), digits="%d"),
    ]


def _patterns(result: Result) -> Text:
    return Text(
        "The pattern that each source adds to a row. Together they span the same space as PCA at this rank."
    )


def _sources(result: Result) -> list[Block]:
    return [
        Heading("Sources"),
        Text(
            "A source with excess kurtosis near 0 is nearly Gaussian, and ICA cannot pin its direction down."
        ),
        Table(result.tables["sources"]),
    ]


NMF = _layout(_compression, _loss)
VQ = _layout(_prototypes, _sizes)
ICA = _layout(_patterns, _sources)
