"""Which points of a picture are drawn among their true neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from eigenlens.analysis.neighbours import TrueNeighbours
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
    return Reliability(pd.Series(shares, result.row_ids, name="reliability"), sentence)
