"""Which perplexity to use: the best of a few maps."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.measures import Quality
from eigenlens.methods.neighbour_maps import PERPLEXITY
from eigenlens.methods.settings import Shape

SWEEP = (5, 15, 30, 60, 100)
WEIGHTS = {"neighbours_kept": 2, "distance_correlation": 1}
"""Neighbours count double, since keeping them is what these maps are for."""


@dataclass(frozen=True, eq=False)
class PerplexityAdvice:
    perplexity: float
    evidence: pd.DataFrame
    """By perplexity: "neighbours_kept" and "distance_correlation"."""
    sentence: str

    def __repr__(self) -> str:
        return f"PerplexityAdvice({self.sentence!r})"


def perplexities_to_try(shape: Shape) -> tuple[float, ...]:
    """The sweep, brought within what this many rows allow."""
    allowed = {float(PERPLEXITY.nearest(value, shape)) for value in (0, *SWEEP)}
    return tuple(sorted(allowed)[-len(SWEEP) :])


def best_perplexity(qualities: Mapping[float, Quality]) -> PerplexityAdvice:
    """Each measure counts as a share of its best value."""
    evidence = pd.DataFrame(
        {name: [getattr(quality, name) for quality in qualities.values()] for name in WEIGHTS},
        pd.Index(list(qualities), name="perplexity"),
    )
    measured = evidence.fillna(0)
    best = float(((measured / np.maximum(measured.max(), 1e-9)) @ pd.Series(WEIGHTS)).idxmax())
    sentence = (
        f"Perplexity {best:g} does best, counting neighbours kept twice as much as distances. "
        "Trust what all these maps share."
    )
    return PerplexityAdvice(best, evidence, sentence)
