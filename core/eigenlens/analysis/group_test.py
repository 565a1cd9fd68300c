"""Whether one chosen group is more than a clump of noise."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial import cKDTree

from eigenlens.analysis.clusters import gaussian_like
from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.methods import tsne
from eigenlens.methods.method import OnStep, Stage, Step, no_stage
from eigenlens.methods.settings import Shape
from eigenlens.methods.stages import search_space
from eigenlens.numerics.neighbours import nearest_neighbours

Verdict = Literal["real", "not real", "cannot tell"]

CONTEXT_ROWS, SMALLEST_GROUP, NEIGHBOURS = 1200, 10, 10
NULL_MAPS = 4
MARGIN = 0.6
"""A real group's normalised cut is at most this share of the best clump's in structureless data."""


@dataclass(frozen=True)
class GroupTest:
    verdict: Verdict
    sentence: str
    detail: str = ""
    """The evidence, in a sentence."""


def group_test(
    dataset: Dataset, prepared: Prepared, chosen: Array, stage: Stage, on_step: OnStep
) -> GroupTest:
    """`chosen` has a boolean for each prepared row."""
    if min(chosen.sum(), (~chosen).sum()) < SMALLEST_GROUP:
        return GroupTest(
            "cannot tell", f"Too few rows to tell: the group and the rest each need {SMALLEST_GROUP}."
        )
    cut, chance = _cuts(search_space(prepared.values, dataset.metric, stage)[0], chosen, on_step)
    detail = (
        f"Its edge cuts {cut:.0%} of the neighbour ties that a random group's would. The best lasso in "
        f"noise cuts {chance:.0%}, and a real group stays under {MARGIN * chance:.0%}."
    )
    if cut < MARGIN * chance:
        return GroupTest("real", "It is real: it stands apart in the data itself.", detail)
    sentence = "It does not pass: it is not clearly more separate than clumps of structureless data."
    return GroupTest("not real", sentence, detail)


def _normalised_cut(neighbours: Array, inside: Array) -> float:
    return float(np.mean(inside[neighbours] != inside[:, None]) / (2 * inside.mean() * (1 - inside.mean())))


def _neighbours(X: Array, k: int) -> Array:
    graph = nearest_neighbours(X.astype(np.float32), k)
    return graph.order[graph.indices][np.argsort(graph.order)]


def _cuts(space: Array, chosen: Array, on_step: OnStep) -> tuple[float, float]:
    """How cleanly the chosen rows part from the rest, beside the best that lassos find in noise."""
    rng = np.random.default_rng(0)
    chosen = chosen if chosen.mean() <= 0.5 else ~chosen
    # Thin large data, but keep a small group large enough to judge, together with the rows around it.
    thinned = rng.permutation(len(space))[: max(CONTEXT_ROWS, int(60 / chosen.mean()))]
    reach = np.linalg.norm(space[thinned] - space[chosen].mean(axis=0), axis=1)
    rows = thinned[np.argsort(np.where(chosen[thinned], -1, reach), kind="stable")[:CONTEXT_ROWS]]
    X, inside = space[rows], chosen[rows]
    size, k = int(inside.sum()), min(NEIGHBOURS, int(inside.sum()) // 2)
    params = tsne.METHOD.resolve({"steps": 300}, Shape(*X.shape))
    chance = []
    for seed in range(NULL_MAPS):
        on_step(Step("Lassoing structureless data", seed / NULL_MAPS))
        cloud = gaussian_like(X, rng)
        ties, cuts = _neighbours(cloud, k), []
        for picture in (
            tsne.fit(cloud, params, seed=seed, on_step=lambda step: None, stage=no_stage).scores,
            cloud[:, :2],
        ):
            for members in cKDTree(picture).query(picture[rng.permutation(len(X))[:60]], size)[1]:
                cuts.append(_normalised_cut(ties, np.isin(np.arange(len(X)), members)))
        chance.append(min(cuts))
    return _normalised_cut(_neighbours(X, k), inside), min(chance)
