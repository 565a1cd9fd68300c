"""PCA: scores, variance, and what the components are made of."""

from eigenlens.figures import charts, frames
from eigenlens.figures.blocks import PICTURE_HEIGHT, Block, Chart, Columns, Control, Table, Text, notes
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import CAPTIONED_HEIGHT, Layout, row_beside_model
from eigenlens.workspace.scenes.pictures import Fitted, Picture, flat_picture, solid_picture

TABLES = {
    "loadings": {
        "loadings": (
            "Loadings",
            "are the eigenvectors times the square root of their eigenvalue. "
            "On standardised data each is the correlation of a column with a component.",
        ),
        "eigenvectors": (
            "Eigenvectors",
            "have length 1. A row's score is its centred values times these weights.",
        ),
    },
    "contributions": {
        "contributions": (
            "Columns' contributions:",
            "the percentage of each component that a column supplies.",
        ),
        "row_contributions": (
            "Rows' contributions:",
            "the percentage of each component's variance due to a row.",
        ),
    },
    "cos2": {
        "cos2": ("Columns' cos²:", "the share of a column's variance that each component shows."),
        "row_cos2": (
            "Rows' cos²:",
            "the share of a row's squared distance from the mean that each component shows.",
        ),
    },
}


def _picture(context: Context, fitted: Fitted) -> Picture:
    display, result, latest = context.display, fitted.result, fitted.latest
    if display.three_d and latest and latest.rank >= 3:
        axes = tuple(dict.fromkeys([*(latest.shown_axes(fitted.panel.axes) or ()), 0, 1, 2]))[:3]
        return solid_picture(context, fitted, latest, axes)
    overlays = []
    if result and len(axes := result.shown_axes(fitted.flat_axes) or ()) == 2:
        if display.ellipses:
            overlays.append(frames.ellipses(result.picture(axes), context.colours))
        if display.biplot:
            overlays.append(frames.biplot(result, axes))
    return flat_picture(context, fitted, overlays)


def _side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    tab = context.display.pca_side
    if tab == "variance":
        return [
            Chart(
                "scree",
                charts.scree(result.tables["variance"]["share"].to_numpy(), result.rank),
                PICTURE_HEIGHT,
            )
        ]
    if tab == "components":
        return context.presenter.components(result)
    if result.rank < 2:
        return [Text("The circle needs two components. Raise the rank.")]
    axes = result.shown_axes(fitted.flat_axes) or (0, 1)
    return [
        Chart(
            "circle", charts.correlation_circle(result, axes if len(axes) == 2 else (0, 1)), CAPTIONED_HEIGHT
        ),
        Text("Each column's correlation with the two components. Only those near the circle are shown well."),
    ]


def _details(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    return [*notes(result.own_notes), Control("details tabs"), *_tab(context, result)]


def _tab(context: Context, result: Result) -> list[Block]:
    tab = context.display.pca_details
    if tab in TABLES:
        tables = TABLES[tab].items()
        return [
            Columns([[Text(text, lead=lead), Table(result.tables[name])] for name, (lead, text) in tables])
        ]
    if tab == "distances":
        chart = Chart("distances", charts.distances(result, context.colours), 360)
        table = Table(result.tables["distances"].sort_values("from subspace", ascending=False))
        return [
            Text(
                f"From the subspace: what {result.rank} components miss of a row, in {result.unit}. "
                "Within it: how extreme its scores are, in standard deviations."
            ),
            Columns([[chart], [table]], [3, 2]),
        ]
    if tab == "reconstruction":
        return row_beside_model(context, result)
    return [
        Text(f"Units of {result.unit_of('variance')}."),
        Table(result.tables["variance"], digits="%.4g"),
    ]


PCA = Layout(_side, _details, _picture, "pca_side")
