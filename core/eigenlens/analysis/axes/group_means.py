"""Each group's mean score on each axis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from eigenlens.arrays import Array
from eigenlens.methods.result import Result

MOST_GROUPS, MOST_AXES = 12, 20
"""A chart of more cannot be read."""


@dataclass(frozen=True, eq=False)
class GroupMeans:
    means: pd.DataFrame
    """Groups x axes, in standard deviations from the mean of all rows."""
    margins: pd.DataFrame
    """Half the width of each mean's 95% interval, by Student's t."""
    sentence: str


def group_means(result: Result, groups: Array, title: str) -> GroupMeans | None:
    """`groups` has a code or label for each of the result's rows, and `title` says what they are.

    None for a map, whose axes measure nothing, and for one group or too many.
    """
    if result.components is None or not 2 <= pd.Series(groups).nunique() <= MOST_GROUPS:
        return None
    table = pd.DataFrame(result.scores[:, :MOST_AXES], columns=result.axis_keys[:MOST_AXES], dtype=np.float64)
    grouped = ((table - table.mean()) / table.std()).groupby(groups)
    margins = grouped.sem().mul(stdtrit(grouped.size() - 1, 0.975), axis=0)
    return GroupMeans(grouped.mean(), margins, f"Mean scores by {title}, with 95% intervals.")
