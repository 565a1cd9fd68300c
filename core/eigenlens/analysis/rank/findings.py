"""What the criteria are given, and what they find."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array

MOST_READABLE = 12
"""Where the data have no sharp rank, nobody reads more components than this one by one."""
NEGLIGIBLE = 1e-4
"""A gain of this share of the variance is not worth a component, however sure it is."""


@dataclass(frozen=True, eq=False)
class Problem:
    values: Array
    """A dense float64 sample, in shuffled row order."""
    gaps: Array | None
    """True for each cell that was filled."""
    rng: np.random.Generator
    tick: Callable[[], None]
    unit: float = 1.0
    """What the prepared values were divided by, so that float32 holds their squares."""


@dataclass(frozen=True, eq=False)
class Findings:
    rank: int
    """How many to read. 0 if the columns are no more related than shuffled ones."""
    criteria: dict[str, int]
    evidence: dict[str, pd.Series]
    predictive_rank: int = 0
    reason: str = ""
    """Why `rank` is the number to read, where the criteria alone would ask for more."""
    weak: bool = False
    remarks: tuple[str, ...] = ()


def row_folds(count: int) -> list[Array]:
    """Every row of small data is held out once; of larger data, one fifth."""
    return np.array_split(np.arange(count), 5)[: int(np.clip(3000 // count, 1, 5))]


def least_error(errors: pd.DataFrame, variance: float) -> int:
    """The lowest rank whose error (rows x ranks) is within a standard error of the least."""
    excess = errors.sub(errors[errors.mean().idxmin()], axis=0)
    return int(excess.columns[excess.mean() <= excess.sem() + NEGLIGIBLE * variance].min())
