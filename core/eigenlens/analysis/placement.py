"""Where new rows fall on a frozen model, and which of them it fits badly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.distances import Yardstick
from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.errors import InputError
from eigenlens.methods.result import Result

USUAL, MARGIN = 0.99, 1.15
"""A new row is flagged past this quantile of the fitted rows, with a margin since that is an estimate."""
EXPLAINED_ROWS = 500


@dataclass(frozen=True, eq=False)
class Placement:
    table: pd.DataFrame
    """By row id: scores, distances, "fits badly" and "because of"."""
    picture: Array
    """Where the rows fall in the result's picture."""
    sentence: str


def placement(result: Result, new: Dataset, axes: Sequence[int] | None = None) -> Placement:
    if result.method.transform is None:
        raise InputError(f"{result.method.title} cannot place new rows. Fit it again with them included.")
    X = result.prepared.recipe.apply(new)
    scores = result.method.transform(result, X)
    yardstick = Yardstick(result)
    distances = yardstick.distances(X, scores)
    # A model fits its own rows better than fresh ones, by about the share of its freedom that it used.
    used = 0 if result.components is None else min(result.rank / len(result.scores), 0.5)
    bound = MARGIN / (1 - used) * yardstick.reference.quantile(USUAL) + yardstick.rounding
    flagged = (distances > bound).any(axis=1).to_numpy()
    causes = np.full(len(scores), "", object)
    named = np.flatnonzero(flagged)[:EXPLAINED_ROWS]
    if len(named):
        causes[named] = yardstick.causes(X[named], scores[named], distances.iloc[named])
    table = pd.concat([pd.DataFrame(scores, columns=result.axis_names), distances], axis=1)
    table = table.assign(**{"fits badly": flagged, "because of": causes.astype(str)})
    if flagged.any():
        sentence = (
            f"{flagged.sum():,} of the {len(flagged):,} new rows lie further out than the fitted rows do."
        )
    else:
        sentence = "No new row lies further out than the fitted rows do."
    picture = result.picture_of(scores, axes) if result.view is None else result.picture_of_rows(X, axes)
    return Placement(table.set_axis(new.row_ids), picture, sentence)
