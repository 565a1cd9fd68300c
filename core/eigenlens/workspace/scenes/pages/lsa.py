"""LSA: documents and terms on one map, the poles of each dimension, and search by meaning."""

from eigenlens.errors import InputError
from eigenlens.figures import charts, frames
from eigenlens.figures.blocks import Block, Chart, Control, Problem, Table, Text, notes
from eigenlens.methods import lsa
from eigenlens.methods.result import Result
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pages.layout import Layout
from eigenlens.workspace.scenes.pictures import Fitted, Picture, flat_picture

MATCHES = 20


def shows_terms(context: Context) -> bool:
    return context.presenter.has_terms if context.display.terms is None else context.display.terms


def _picture(context: Context, fitted: Fitted) -> Picture:
    result = fitted.result
    if result and shows_terms(context) and len(axes := result.shown_axes(fitted.flat_axes) or ()) == 2:
        terms = frames.names(result.feature_names, lsa.term_positions(result)[:, axes])
        return flat_picture(context, fitted, [terms])
    return flat_picture(context, fitted)


def _side(context: Context, fitted: Fitted, result: Result) -> list[Block]:
    display = context.display
    try:
        if display.lsa_side == "values":
            return [Chart("values", charts.singular_values(result), 420)]
        if display.lsa_side == "similar":
            return _similar_terms(result, display.term.strip())
        if display.lsa_side == "search" and context.presenter.has_terms:
            return _search(context, result, display.query.strip())
    except InputError as error:
        return [Problem(str(error))]
    return context.presenter.components(result)


def _search(context: Context, result: Result, query: str) -> list[Block]:
    if not query:
        return []
    best = lsa.search(result, query).head(MATCHES)
    rows = result.prepared.rows[result.row_ids.get_indexer(best.index)]
    found = context.presenter.rows(rows, best.to_frame())
    return [
        Text(f'The closest in meaning to "{query}":'),
        *found,
        Control("select", ("Select them on the map", rows)),
    ]


def _similar_terms(result: Result, term: str) -> list[Block]:
    if not term:
        return []
    table = lsa.similar_terms(result, term).head(MATCHES).rename_axis("term").to_frame()
    return [Text(f'Used most like "{term}":'), Table(table, 360)]


LSA = Layout(_side, lambda context, fitted, result: notes(result.own_notes), _picture, "lsa_side")
