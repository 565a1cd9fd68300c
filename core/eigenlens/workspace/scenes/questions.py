"""The answer to the question that is open below a picture."""

from collections.abc import Callable

from eigenlens.analysis.axes.group_means import group_means
from eigenlens.analysis.axes.lineage import Lineage, lineage_ranks
from eigenlens.analysis.axes.names import axis_names
from eigenlens.analysis.axes.relations import Relations
from eigenlens.analysis.axes.target import TargetFit
from eigenlens.analysis.clusters import Clusters
from eigenlens.analysis.outliers import Outliers
from eigenlens.analysis.placement import Placement
from eigenlens.analysis.rank import Advice
from eigenlens.figures import answers
from eigenlens.figures.blocks import Block, Chart, Columns, Control, Row, Table, Text
from eigenlens.methods.result import Result
from eigenlens.workspace.projects.view import Question
from eigenlens.workspace.scenes.context import Context, unfinished
from eigenlens.workspace.scenes.pictures import Picture, placing_task
from eigenlens.workspace.tasks.advice import SuggestPerplexity, SuggestRank
from eigenlens.workspace.tasks.axes import ExplainTarget, RelateAxes, TraceLineage
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.groups import FindClusters
from eigenlens.workspace.tasks.outliers import FindOutliers
from eigenlens.workspace.tasks.quality import Assess


def answer_blocks(context: Context, picture: Picture) -> list[Block]:
    question, fitted = context.display.question, picture.fitted
    if not (question and fitted.job and fitted.result):
        return []
    return _ANSWERS[question](context, picture, fitted.job, fitted.result)


def _how_many(context: Context, picture: Picture, job: Job, result: Result) -> list[Block]:
    def advised(advice: Advice) -> list[Block]:
        use = [Control("use setting", (picture.fitted.key, "rank", advice.rank))] if advice.rank else []
        figures = answers.criteria(advice.evidence, advice.rank)
        charts = [[Chart(f"criterion {number}", figure, 280)] for number, figure in enumerate(figures)]
        return [
            Row([Text(advice.sentence, "answer"), *use]),
            Text(advice.detail),
            *([Columns(charts)] if charts else []),
        ]

    if "perplexity" in result.method.settings:
        return _sweep(context, picture, job)
    if not result.method.advice:
        return [Text("This method has no rank to advise on.")]
    return context.show(
        SuggestRank.of(job.on_model.data, job.method, job.params), "Weighing the ranks", advised
    )


def _sweep(context: Context, picture: Picture, job: Job) -> list[Block]:
    task, maps, measured = SuggestPerplexity.of(job, context.shape), list[list[Block]](), 0
    for value, each in task.jobs.items():
        title, result = f"Perplexity {value:g}", context.result(each)
        if result and (quality := context.need(Assess(each))):
            figure = answers.small_map(result.picture(), context.colours_of(result), title)
            maps.append([Chart(f"sweep {value}", figure, 230), Text(quality.sentence)])
            measured += 1
        else:
            maps.append(unfinished(context.fetcher, each, title))
    advice = context.need(task, 0.1) if measured == len(maps) else None
    if advice is None:
        return [Row([]), Columns(maps)]
    use = Control("use setting", (picture.fitted.key, "perplexity", advice.perplexity))
    return [Row([Text(advice.sentence, "answer"), use]), Columns(maps)]


def _what_is_that_axis(context: Context, picture: Picture, job: Job, result: Result) -> list[Block]:
    blocks: list[Block] = []
    if result.components is not None:
        suggested = axis_names(result)
        blocks += [Text(suggested.sentence, "answer"), Control("name axes", (result, suggested.names))]
    blocks.append(Columns([_relations(context, job, result), _target(context, job, result)]))
    colours = context.colours_of(result)
    if not colours.ramp and (found := group_means(result, colours.codes, colours.title)):
        figure = answers.by_group(
            found.means, found.margins, colours, result.axis_names[: found.means.shape[1]]
        )
        blocks += [Text(found.sentence), Chart("by group", figure, 300)]
    if ranks := lineage_ranks(result, context.shape):

        def flows(found: Lineage) -> list[Block]:
            figure = answers.lineage(found.flows, found.names)
            return [
                Text("", "", lead=found.sentence),
                Chart("lineage", figure, min(160 + 32 * ranks[-1], 900)),
            ]

        blocks += context.show(TraceLineage(job, ranks), "Fitting the neighbouring ranks", flows)
    return blocks


def _relations(context: Context, job: Job, result: Result) -> list[Block]:
    def ties(found: Relations) -> list[Block]:
        if found.table.empty:
            return []
        figure = answers.relations(found.table, result.axis_names)
        return [Text(found.sentence, "answer"), Chart("relations", figure, 90 + 34 * len(found.table))]

    data, dataset = context.data, context.stored
    names = dict.fromkeys(
        [*dataset.annotations, *(name for name in data.roles if name in dataset.feature_names)]
    )
    labels = tuple(name for name in names if data.role(dataset, name) == "label")
    return context.show(RelateAxes(job, labels), "Relating the axes to the labels", ties) if labels else []


def _target(context: Context, job: Job, result: Result) -> list[Block]:
    def explained(found: TargetFit) -> list[Block]:
        return [Text(found.sentence, "answer"), Table(found.table.set_axis(result.axis_names), 260, "%.2f")]

    dataset, target = context.stored, context.display.target
    numeric = [name for name in dataset.annotations.select_dtypes("number") if name not in dataset.ignored]
    numeric += context.presenter.colouring_features
    if not numeric:
        return []
    if target not in numeric or context.data.role(dataset, target) != "label":
        return [Control("target", (numeric, ""))]
    return [
        Control("target", (numeric, target)),
        *context.show(ExplainTarget(job, target), "Cross-validating", explained),
    ]


def _is_it_real(context: Context, picture: Picture, job: Job, result: Result) -> list[Block]:
    def clusters(found: Clusters) -> list[Block]:
        keep = [Control("keep clusters", (found,))] if found.count else []
        return [Text(found.sentence, "answer"), Text(found.detail), *keep]

    quality = context.need(Assess(job, picture.axes), 0.2)
    words = [
        Text(quality.sentence if quality else "", "answer"),
        Control("colour by reliability"),
        *context.show(FindClusters(job.data), "Looking for clusters", clusters),
    ]
    shepard = [Chart("shepard", answers.shepard(quality.pairs))] if quality and len(quality.pairs) else []
    return [Columns([words, shepard], [2, 3])]


def _outliers(context: Context, picture: Picture, job: Job, result: Result) -> list[Block]:
    def listed(found: Outliers) -> list[Block]:
        select = Control("select", (f"Select {found.selection}", result.prepared.rows[found.selected]))
        rows = context.presenter.outliers(
            result, found.table["position"].to_numpy(), found.table.drop(columns="position")
        )
        return [Row([Text(found.sentence, "answer"), select]), *rows]

    return context.show(FindOutliers(job), "Measuring every row", listed)


def _new_rows(context: Context, picture: Picture, job: Job, result: Result) -> list[Block]:
    def placed(found: Placement) -> list[Block]:
        table = found.table.rename_axis("row")
        return [
            Row([Text(found.sentence, "answer"), Control("save new rows", (table, job))]),
            Text("New rows are drawn as crosses, in red where the model fits them badly."),
            Table(table.sort_values("fits badly", ascending=False, kind="stable"), 300),
        ]

    task = placing_task(context, picture.fitted)
    return [Control("new rows"), *(context.show(task, "Placing the new rows", placed) if task else [])]


_ANSWERS: dict[Question, Callable[[Context, Picture, Job, Result], list[Block]]] = {
    "rank": _how_many,
    "axes": _what_is_that_axis,
    "real": _is_it_real,
    "outliers": _outliers,
    "new rows": _new_rows,
}
