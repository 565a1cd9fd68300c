"""What adjusting for a label did, and whether it took the colour's differences with it."""

from eigenlens.analysis.adjustment import BeforeAndAfter
from eigenlens.data.preparation.adjusting import confounding
from eigenlens.figures import samples
from eigenlens.figures.blocks import Block, Chart, Columns, Heading, Text
from eigenlens.figures.colours import colouring
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.tasks.preparing import CompareAdjustment

CHART_HEIGHT = 260


def warning_blocks(context: Context) -> list[Block]:
    """A line if the adjustment is confounded with the label that colours the points."""
    label = context.label
    if not (label and context.prepared.recipe.adjustment):
        return []
    protected = label in context.data.preparation.protect
    warning = context.fetcher.remember(
        f"{context.data.key} confounding {label!r}",
        lambda: confounding(context.dataset, context.prepared, label, protected=protected),
    )
    return [Text(warning, "warning")] if warning else []


def before_and_after_blocks(context: Context) -> list[Block]:
    """A pair of pictures coloured by what was adjusted for, and another by the page's colour."""
    adjustment, prepared = context.prepared.recipe.adjustment, context.prepared
    if adjustment is None:
        return []

    def blocks(found: BeforeAndAfter) -> list[Block]:
        rows, ids, charts = prepared.rows[found.rows], prepared.row_ids[found.rows], list[list[Block]]()
        for label in dict.fromkeys(filter(None, [adjustment.names[0], context.label])):
            colours = colouring(context.dataset.column(label), rows)
            for when, points in (("Before", found.before), ("After", found.after)):
                drawn = samples.scatter(points, colours, ids, f"{when}, by {label}")
                charts.append([Chart(f"adjustment {len(charts)}", drawn, CHART_HEIGHT)])
        return [Text(found.sentence), Columns(charts)]

    task = CompareAdjustment(context.data.prepare)
    return [Heading("Before and after the adjustment"), *context.show(task, "Comparing", blocks, 0)]
