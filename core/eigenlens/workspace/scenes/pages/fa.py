"""Factor analysis: loadings, whether the data suit it, and how well the model fits."""

from eigenlens.analysis.factorability import factorability
from eigenlens.data.kinds import kind_of
from eigenlens.figures import markup
from eigenlens.figures.blocks import Block, Columns, Html, Metric, Row, Table, Text, notes
from eigenlens.methods.fa import SALIENT
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import Layout
from eigenlens.workspace.scenes.pictures import Fitted

LISTED_COLUMNS = 300
TABLES = {
    "factor_correlations": ("The factors' correlations,", "in the model."),
    "score_correlations": ("The scores' correlations.", "Scores are estimates, so these differ."),
    "reliability": ("Reliability", f"of the items that load mainly, and at least {SALIENT}, on each factor."),
    "communalities": ("Communalities:", "the share of each column that the factors explain."),
}


def _side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    verdict = Text(factorability(result).sentence, "answer")
    if not kind_of(context.dataset).named_columns or context.shape.columns > LISTED_COLUMNS:
        return [verdict, *context.presenter.components(result)]
    tables = result.tables
    return [
        verdict,
        Html(
            markup.loadings(tables["loadings"], tables["communalities"]["communality"], SALIENT), scrolls=True
        ),
    ]


def _details(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    metrics = [Metric(each.title, each.value, each.meaning) for each in factorability(result).statistics]
    tables: list[list[Block]] = [
        [Text(text, lead=lead), Table(result.tables[name], 300, "%.3g")]
        for name, (lead, text) in TABLES.items()
    ]
    return [*notes(result.own_notes), Row(metrics), Columns(tables[:2]), Columns(tables[2:])]


FA = Layout(_side, _details)
