"""How NMF's parts split as the rank grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from eigenlens.analysis.axes.names import axis_names
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape

RANKS_EACH_SIDE = 2
SHARPNESS = 8
"""Rows mix parts. This power of the cosine between two parts keeps a part to its true heirs."""
THINNEST_FLOW = 0.1
"""A parent that gives less than this share of a child's weight would only clutter the chart."""


@dataclass(frozen=True, eq=False)
class Lineage:
    flows: pd.DataFrame
    """The "weight" that a "child" draws from a "parent" of this "rank", one below its own."""
    names: dict[str, tuple[str, ...]]
    """The components' names, by rank."""
    sentence: str


def lineage_ranks(result: Result, shape: Shape) -> tuple[int, ...]:
    """The ranks around the result's own; none for a method whose components are no parts."""
    if result.share_of != "weight":
        return ()
    most = int(result.method.settings["rank"].highest(shape))
    return tuple(range(max(result.rank - RANKS_EACH_SIDE, 1), min(result.rank + RANKS_EACH_SIDE, most) + 1))


def lineage(results: Sequence[Result]) -> Lineage:
    """How each component draws on those of the rank below: the share of its rows' weight that they held."""
    flows = []
    for lower, higher in pairwise(results):
        held = lower.scores / np.maximum(lower.scores.sum(axis=1, keepdims=True), 1e-300)
        weights = (held.T @ higher.scores) * (lower.basis @ higher.basis.T) ** SHARPNESS
        weights *= higher.shares / np.maximum(weights.sum(axis=0), 1e-300)
        flows += [
            (lower.rank, parent, child, weights[parent, child])
            for parent, child in np.argwhere(weights > THINNEST_FLOW * weights.sum(axis=0))
        ]
    names = {
        str(result.rank): tuple(name or key for key, name in axis_names(result).names.items())
        for result in results
    }
    return Lineage(
        pd.DataFrame(flows, columns=["rank", "parent", "child", "weight"]),
        names,
        f"How the parts split, from rank {results[0].rank} to {results[-1].rank}.",
    )
