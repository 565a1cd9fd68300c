"""Whether one group of rows is real.

A group picked from a picture was picked for looking separate, so it must beat the best clump that a search
finds in data without groups. A label known beforehand was not picked, and need only beat shuffled labels.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from eigenlens.analysis.sample import Sample, as_cloud, comparable_rows, screened
from eigenlens.analysis.separation import FEWEST_MEMBERS, own_cut, separation, squared_distances
from eigenlens.arrays import Array
from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.methods.method import OnStep, Step
from eigenlens.numerics.rows import column_means, project

Verdict = Literal["real", "not real", "cannot tell"]

MOST_ROWS, ENOUGH_MEMBERS = 1000, 60
"""Larger data is thinned, but never so far that the smaller side has fewer rows than the second."""
FEW_MEMBERS, FEW_ROWS = 10, 50
"""Below either, true groups often fail, so failing says little."""
CLOSE_CALL = 0.8
"""Between a real group's margin and the cuts that clumps of noise reach."""
SHUFFLES, SIGNIFICANCE = 999, 0.01
OVERLAPPING = 0.5
"""With a higher cut, a group is nearer to a random set of rows than to a clean break."""


@dataclass(frozen=True)
class GroupTest:
    verdict: Verdict
    sentence: str
    detail: str = ""
    """The evidence."""
    p_value: float | None = None
    """Of the permutation test, for a group known beforehand."""


def group_test(
    dataset: Dataset, prepared: Prepared, chosen: Array, on_step: OnStep, known_beforehand: bool | None = None
) -> GroupTest:
    """`chosen` has a boolean for each prepared row. By default, a label's rows are known beforehand."""
    if prepared.matrix in ("correlation", "covariance"):
        sentence = f"The rows of a {prepared.matrix} matrix are no observations, so they cannot be tested."
        return GroupTest("cannot tell", sentence)
    rng = np.random.default_rng(0)
    label = None if known_beforehand is False else _matching_label(dataset, prepared, chosen)
    known = bool(known_beforehand or label)
    too_few = GroupTest(
        "cannot tell", f"Too few rows to tell: the group and the rest each need {FEWEST_MEMBERS} that differ."
    )
    smaller = chosen if chosen.mean() <= 0.5 else ~chosen
    if smaller.sum() < FEWEST_MEMBERS:
        return too_few
    sample = _sample(prepared, smaller, rng, nearest=not known)
    inside = smaller[sample.rows]
    if min(inside.sum(), (~inside).sum()) < FEWEST_MEMBERS:
        return replace(too_few, detail=sample.note(prepared))
    points = as_cloud(comparable_rows(prepared, sample.rows, dataset.metric, rng))
    if known:
        found = _against_shuffled_labels(points, inside, label, rng)
    else:
        found = _against_clumps(points, inside, rng, on_step)
    return replace(found, detail=f"{found.detail} {sample.note(prepared)}".strip())


def _matching_label(dataset: Dataset, prepared: Prepared, chosen: Array) -> str | None:
    """Names the level of an annotation that holds exactly these rows, or exactly the others."""
    features = {*prepared.recipe.added, *(each.name for each in prepared.recipe.categories)}
    for name in dataset.annotations.columns.difference([*dataset.ignored, *features], sort=False):
        column = dataset.annotations[name]
        if not is_categorical(column):
            continue
        codes, levels = pd.factorize(column.iloc[prepared.rows])
        for side, words in ((chosen, "These rows"), (~chosen, "The other rows")):
            code = codes[side.argmax()]
            if code >= 0 and np.array_equal(codes == code, side):
                return f'{words} are those whose {name} is "{levels[code]}"'
    return None


def _sample(prepared: Prepared, smaller: Array, rng: np.random.Generator, *, nearest: bool) -> Sample:
    """Both sides thinned alike. Where too many others remain, `nearest` keeps those around the group."""
    share = max(MOST_ROWS / len(smaller), ENOUGH_MEMBERS / smaller.sum())
    members, others = (
        rng.permutation(np.flatnonzero(side))[: round(share * side.sum())] for side in (smaller, ~smaller)
    )
    if nearest and len(members) + len(others) > MOST_ROWS:
        X = prepared.values
        squares = project(X, column_means(X[members]), np.empty((0, X.shape[1])))[1]
        others = others[np.argsort(squares[others], kind="stable")]
    # Each side is screened alone, or a small group far from the rest would be taken for wild rows.
    first, second = (screened(prepared, rows) for rows in (members, others[: MOST_ROWS - len(members)]))
    return Sample(
        np.r_[first.rows, second.rows], np.r_[first.wild, second.wild], first.copies + second.copies
    )


def _is_small(inside: Array) -> bool:
    return len(inside) < FEW_ROWS or min(inside.sum(), (~inside).sum()) < FEW_MEMBERS


def _against_clumps(points: Array, inside: Array, rng: np.random.Generator, on_step: OnStep) -> GroupTest:
    found = separation(points, inside, rng, lambda: on_step(Step("Searching data without groups")))
    cut, usual, bound = found.cut, found.chance.mean(), found.bound()
    detail = (
        f"Its edge cuts {cut:.1%} as many ties between neighbours as a random group's would. In data with "
        f"the same columns but no groups, the best clump cuts {usual:.1%}; a real group, under {bound:.1%}."
    )
    if cut < bound:
        return GroupTest("real", "It is real: it stands apart in the data itself.", detail)
    if _is_small(inside):
        return GroupTest(
            "cannot tell", "Too few rows to tell: chance makes such clumps among so few.", detail
        )
    if cut < found.bound(CLOSE_CALL):
        sentence = "Too close to tell: it is only a little more separate than clumps that chance makes."
        return GroupTest("cannot tell", sentence, detail)
    sentence = "It is not a real group: data without groups have clumps about as separate."
    return GroupTest("not real", sentence, detail)


def _against_shuffled_labels(
    points: Array, inside: Array, label: str | None, rng: np.random.Generator
) -> GroupTest:
    """A permutation test of the energy distance (Székely and Rizzo 2004), which any difference raises."""
    distances = np.sqrt(squared_distances(points))
    weights = np.where(inside, 1 / inside.sum(), -1 / (~inside).sum())
    labellings = np.vstack([weights, rng.permuted(np.tile(weights, (SHUFFLES, 1)), axis=1)])
    energies = -np.vecdot(labellings @ distances, labellings)
    p_value = float(np.mean(energies >= energies[0] - 1e-9 * abs(energies[0])))
    detail = (
        f"{label or 'The group was known beforehand'}, so it was tested against {SHUFFLES} shuffles of the "
        f"rows: p = {p_value:.3f}. That holds only if it was not itself made from these columns."
    )
    verdict: Verdict
    if p_value <= SIGNIFICANCE:
        verdict, sentence = "real", "It is real: these rows differ from the others by more than chance."
        if own_cut(points, inside, rng) > OVERLAPPING:
            sentence += " But the two overlap widely, and are not separate clusters."
    elif _is_small(inside):
        verdict, sentence = (
            "cannot tell",
            "Too few rows to tell: among so few, chance gives such differences.",
        )
    elif p_value <= 5 * SIGNIFICANCE:
        verdict, sentence = (
            "cannot tell",
            "Too close to tell: the evidence of a difference is weak.",
        )
    else:
        verdict, sentence = "not real", "It is not a real group: it differs no more than shuffled rows do."
    return GroupTest(verdict, sentence, detail, p_value)
