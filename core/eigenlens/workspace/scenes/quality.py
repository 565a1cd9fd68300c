"""How far to trust the pictures of a scene."""

from collections.abc import Sequence

import numpy as np

from eigenlens.analysis.comparison import Comparison, comparison
from eigenlens.figures import markup
from eigenlens.figures.blocks import Block, Heading, Html, Text, notes
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.scenes.pictures import Fitted, Picture
from eigenlens.workspace.tasks.quality import Assess, MeasureHeldOut


def compared(context: Context, pictures: Sequence[Picture]) -> Comparison | None:
    """Of the pictures that have been measured so far."""
    scored, held_out = [], []
    for picture in pictures:
        job, result = picture.fitted.job, picture.fitted.result
        if job and result and (quality := context.need(Assess(job, picture.axes))):
            scored.append((result, quality))
            # The rows on a kept model are all unseen, so their reconstruction error is that figure already.
            wanted = result.method.factorises and job.data.model is None
            found = context.need_when_idle(MeasureHeldOut(job)) if wanted else None
            held_out.append(found.error if found else np.nan)
    return comparison(scored, context.label, held_out) if scored else None


def quality_blocks(found: Comparison | None, fits: Sequence[Fitted]) -> list[Block]:
    blocks: list[Block] = [Heading("How far to trust each picture")]
    expected = [each for each in fits if not each.problem]
    complete = found is not None and len(found.table) == len(expected)
    if found:
        blocks += [
            Text(found.sentence if complete else "", "answer"),
            Html(markup.quality(found.table, found.best)),
            Text(found.detail),
        ]
    if expected and not complete:
        blocks.append(Text("More rows follow as the fits finish."))
    return blocks + notes(
        [f"{each.title}: {note}" for each in fits if each.result for note in each.result.own_notes]
    )


def verdict(context: Context, fitted: Fitted, axes: tuple[int, ...] | None) -> list[Block]:
    """The measures of the one picture on a method's page."""
    job, result = fitted.job, fitted.result
    if not (job and result):
        return []
    blocks = notes(result.own_notes)
    if quality := context.need(Assess(job, axes), 0.1):
        measures = comparison([(result, quality)], context.label).table.iloc[0]
        blocks += [Heading("How far to trust it"), Html(markup.measures(measures))]
    return blocks
