"""Which of its own rows a model fits worst, and which columns cause it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.distances import REFERENCE_ROWS, Yardstick
from eigenlens.analysis.sample import gaps_in
from eigenlens.arrays import Array
from eigenlens.methods.result import Result

LISTED_ROWS, ODDEST = 50, 6
CLEARLY_ODD = 3
"""Times the median distance: more than a row of Gaussian data reaches, unless the columns are very few."""
BEYOND_COUNTING = 1000


@dataclass(frozen=True, eq=False)
class Outliers:
    table: pd.DataFrame
    """The oddest rows first, by id: distances, "times the usual", "because of", and "position"."""
    selected: Array
    """The positions of the rows worth a look: those that are clearly odd, or else the oddest few."""
    selection: str
    """Names those rows, as in "the 3 past 3 times"."""
    sentence: str


def outliers(result: Result) -> Outliers:
    yardstick, X = Yardstick(result), result.prepared.values
    measured = _with_suspects(yardstick)
    # A repeat is as odd as the row that it repeats.
    originals = pd.Series(yardstick.originals)
    times = originals.map(yardstick.ratios(measured).max(axis=1)).nlargest(LISTED_ROWS)
    rows = times.index.to_numpy()
    table = measured.loc[originals[rows]].set_axis(rows)
    causes = yardstick.causes(X[rows], result.scores[rows], table, gaps_in(result.prepared, rows))
    table = table.assign(**{"times the usual": times, "because of": causes, "position": rows})
    clear = int((times >= CLEARLY_ODD).sum())
    selected = rows[: clear or ODDEST]
    selection = f"the {clear} past {CLEARLY_ODD} times" if clear else f"the {len(selected)} oddest"
    table = table.set_axis(result.row_ids[rows])
    return Outliers(table, selected, selection, _sentence(result, table))


def _with_suspects(yardstick: Yardstick) -> pd.DataFrame:
    """Adds to a sample the rows furthest from it. A row with no near neighbours has none in the sample."""
    reference = yardstick.reference
    others = np.setdiff1d(yardstick.distinct, reference.index)
    if not len(others):
        return reference
    X = yardstick.result.prepared.values
    bounds = np.median(yardstick.neighbours(X, among=reference.index.to_numpy())[1], axis=1)
    suspects = others[np.argsort(-bounds[others], kind="stable")[:REFERENCE_ROWS]]
    return pd.concat([reference, yardstick.own_distances(suspects)])


def _sentence(result: Result, table: pd.DataFrame) -> str:
    times, cause = table.iloc[0][["times the usual", "because of"]]
    how_far = f"over {BEYOND_COUNTING:,}" if times > BEYOND_COUNTING else f"{times:.1f}"
    sentence = f"{table.index[0]} is the oddest, at {how_far} times the usual distance"
    if not (result.prepared.image_shape or result.dataset.has_named_vectors):
        sentence += f": {cause}"
    if times < CLEARLY_ODD:
        return f"{sentence}. No row reaches {CLEARLY_ODD} times."
    return f"{sentence}."
