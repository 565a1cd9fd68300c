"""What is that axis? Its name, the annotations that it follows, a target, and how NMF's parts split."""

from functools import partial

import streamlit as st

from eigenlens.analysis.axes import group_means, suggested_names
from eigenlens.figures import answers
from eigenlens.methods.result import Result
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.questions import Lineage, Relations, Target
from pages.parts.components import table
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.text import say

NAMED_AXES, MOST_ANNOTATIONS, MOST_TARGETS, MOST_COMPARED = 20, 20, 300, 12


def what_is_that_axis(data: Loaded, job: Job, result: Result) -> None:
    if result.components is not None:
        _names(data, result)
    left, right = st.columns(2, gap="medium")
    with left:
        _relations(data, job, result)
    with right:
        _target(data, job, result)
    if result.components is not None:  # a map's axes measure nothing
        _by_group(data.of(result), result)
    if result.share_of == "weight":
        most = int(result.method.settings["rank"].highest(data.shape))
        ranks = tuple(range(max(result.rank - 2, 1), min(result.rank + 2, most) + 1))
        st.markdown(f"**How the parts split, from rank {ranks[0]} to {ranks[-1]}**")
        if found := ask(Lineage(job, ranks), "Fitting the neighbouring ranks"):
            chart("lineage", answers.lineage(found["flows"], found["names"]), min(160 + 32 * ranks[-1], 900))


def _names(data: Loaded, result: Result) -> None:
    session = data.session

    def rename(index: int, text: str) -> None:
        session.current = session.view.with_name(result, index, text.strip())

    suggestions = [""] * result.rank if result.prepared.image_shape else suggested_names(result)
    if suggestions[0]:
        say(
            "; ".join(
                f"{key} is {name}" for key, name in zip(result.axis_keys[:3], suggestions, strict=False)
            )
            + ".",
            "answer",
        )
    with st.container(horizontal=True):
        for index, key in enumerate(result.axis_keys[:NAMED_AXES]):
            name = result.names.get(key, "")
            controls.bound(
                st.text_input,
                key,
                key=f"name {key}",
                value=name,
                apply=partial(rename, index),
                placeholder=suggestions[index] or "Name it",
                width=240,
            )
    st.caption("A name that you type follows its component when the rank moves.")


def _relations(data: Loaded, job: Job, result: Result) -> None:
    view, dataset = data.session.view, data.stored
    columns = [
        name
        for name in dict.fromkeys([*dataset.annotations, *view.roles])
        if view.role(dataset, name) == "label"
    ]
    found = (
        ask(Relations(job, tuple(columns[:MOST_ANNOTATIONS])), "Relating the axes to the labels")
        if columns
        else None
    )
    if found and len(shares := found["table"]):
        label, key = shares.stack().idxmax()
        say(
            f"{label} accounts for {shares.loc[label, key]:.0%} of the variance along {key}, "
            f"the strongest tie of any label.",
            "answer",
        )
        chart("relations", answers.relations(shares, result.axis_names), 90 + 34 * len(shares))


def _by_group(data: Loaded, result: Result) -> None:
    colours = data.colours
    if colours.ramp or not 2 <= sum(group.count > 0 for group in colours.groups) <= MOST_COMPARED:
        return
    say(f"Mean scores by {colours.title}, with 95% intervals. The colour chooses the groups.", "quiet")
    means, margins = group_means(result.scores[:, :NAMED_AXES], colours.codes)
    chart("by group", answers.by_group(means, margins, colours, result.axis_names[:NAMED_AXES]), 300)


def _target(data: Loaded, job: Job, result: Result) -> None:
    session, dataset = data.session, data.stored
    numeric = [
        *dataset.annotations.select_dtypes("number").columns.difference(list(dataset.ignored), sort=False)
    ]
    numeric += list(dataset.feature_names[:MOST_TARGETS]) if dataset.kind == "table" else []
    if not numeric:
        return
    target = str(session.view.options.get("target", ""))
    target = target if target in numeric and session.view.role(dataset, target) == "label" else ""

    def choose(name: str) -> None:
        session.earlier.append(session.view)
        view = session.view.with_role(dataset, target, None) if target else session.view
        session.current = view.with_role(dataset, name, "label") if name else view
        session.set_option("target", name)

    titles = {"": "None"} | {name: name for name in numeric}
    controls.choice(
        "A target to explain",
        titles,
        key="target",
        value=target,
        apply=choose,
        help="It leaves the features, so that the factors cannot just copy it.",
    )
    if target and (found := ask(Target(job, target), "Cross-validating")):
        best = found["table"]["R² alone"].idxmax()
        say(
            f"The {result.rank} axes explain {max(found['R²'], 0):.0%} of {target} in "
            f"held-out rows (R² {found['R²']:.2f}); {best} alone explains most.",
            "answer",
        )
        table(found["table"].set_axis(result.axis_names), 260, "%.2f")
