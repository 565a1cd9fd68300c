"""Which points of a picture are drawn among their true neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from eigenlens.analysis.gaps import redrawn
from eigenlens.analysis.neighbours import TrueNeighbours, true_neighbours
from eigenlens.methods.method import OnStep, no_stage
from eigenlens.methods.result import Result

DRAWN_NEAR = 30
"""Three times the true neighbours, since a flat picture cannot keep their exact order."""


@dataclass(frozen=True, eq=False)
class Reliability:
    shares: pd.Series
    """By row id: the share of its true neighbours that are drawn near it."""
    sentence: str

    def __repr__(self) -> str:
        return f"Reliability({self.sentence!r})"


def point_reliability(result: Result, axes: Sequence[int] | None, true: TrueNeighbours) -> Reliability:
    """`true` holds the neighbours among the result's own rows."""
    picture, count = result.picture(axes), true.rows.shape[1]
    near = max(min(DRAWN_NEAR, len(picture) // 4), count)
    reach = cKDTree(picture).query(picture, [near + 1])[0]
    gaps = np.linalg.norm(picture[true.rows] - picture[:, None], axis=2)
    shares = np.mean(gaps <= reach * (1 + 1e-9), axis=1)
    sentence = (
        f"On average, {shares.mean():.0%} of a row's {count} true neighbours are among its {near} nearest in "
        f"the picture. For {np.mean(shares < 0.5):.0%} of the rows it is under half."
    )
    if result.prepared.filled is not None:
        sentence += " Rows with gaps score lower, since their true neighbours are less sure."
    return Reliability(pd.Series(shares, result.row_ids, name="reliability"), sentence)


def observed_neighbours(result: Result, on_step: OnStep) -> TrueNeighbours:
    """Among the result's own rows. Filled cells are drawn afresh, so that no neighbour is owed to a guess."""
    X, filled = result.prepared.values, result.prepared.filled
    if filled is not None and isinstance(X, np.ndarray):
        X = redrawn(X, filled.toarray(), np.random.default_rng(0))
    return true_neighbours(X, result.dataset.metric, no_stage, on_step)
