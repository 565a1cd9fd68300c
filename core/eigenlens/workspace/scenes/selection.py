"""The selected rows: what they are, what sets them apart, and whether they are a real group."""

import numpy as np
import pandas as pd

from eigenlens.analysis.group_test import GroupTest
from eigenlens.analysis.groups import Contrast
from eigenlens.analysis.neighbours import NearestRows
from eigenlens.figures.blocks import Block, Control, Folded, Html, Row, Text
from eigenlens.methods.settings import Shape
from eigenlens.workspace.scenes.context import Context
from eigenlens.workspace.selection import pack
from eigenlens.workspace.tasks.groups import DescribeGroup, JudgeGroup, MeasureCohesion
from eigenlens.workspace.tasks.neighbours import FindNearest


def selection_blocks(context: Context, *, neighbours: bool = True) -> list[Block]:
    rows = np.flatnonzero(context.selected)
    if not len(rows):
        return []
    blocks = context.presenter.rows(context.prepared.rows[rows])
    if len(rows) == 1:
        return blocks + _nearest(context, int(rows[0])) if neighbours else blocks
    if context.selected.all():
        return blocks
    blocks += [*_described(context), Control("test selection")]
    return blocks + _tested(context) if context.display.test_selection else blocks


def _nearest(context: Context, row: int) -> list[Block]:
    def rows(found: NearestRows) -> list[Block]:
        distances = pd.DataFrame({f"{context.dataset.metric} distance": found.distances})
        unit = Text(f"Distances are between rows in {context.prepared.recipe.unit}.")
        return [*context.presenter.rows(context.prepared.rows[found.rows], distances), unit]

    task = FindNearest(context.data.prepare, row)
    return [Text("", "", lead="Its nearest rows in the data"), *context.show(task, "Searching", rows)]


def _described(context: Context) -> list[Block]:
    def contrast(found: Contrast) -> list[Block]:
        return [
            Text(found.sentence, "answer"),
            Folded("What sets them apart", [Html(context.presenter.contrast(found))]),
        ]

    others = context.rows_in(context.display.versus) & ~context.selected
    blocks: list[Block] = []
    if context.display.versus:
        against = (
            f"Against the {others.sum():,} rows selected before."
            if others.any()
            else "Now select a second group."
        )
        blocks.append(Row([Text(against), Control("use the rest")]))
    task = DescribeGroup(context.data.prepare, pack(context.selected), pack(others))
    return blocks + context.show(task, "Comparing", contrast, 0.3)


def _tested(context: Context) -> list[Block]:
    data, group = context.data.prepare, pack(context.selected)

    def verdict(found: GroupTest) -> list[Block]:
        blocks: list[Block] = [Text(found.sentence, "answer"), Text(found.detail)]
        if found.verdict == "cannot tell":
            return blocks
        task = MeasureCohesion(data, group)
        doing, maps = (
            "Trying other seeds and perplexities",
            task.jobs(Shape.of(context.stored, context.prepared)),
        )
        for job in [job for job in maps if context.need(job) is None][:1]:
            return blocks + context.show(job, doing, lambda _: [], 0)
        return blocks + context.show(task, doing, lambda held: [Text(held.sentence, "")])

    return context.show(JudgeGroup(data, group), "Testing the group", verdict)
