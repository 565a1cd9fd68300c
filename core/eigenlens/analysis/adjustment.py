"""The first two principal components before and after an adjustment."""

from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Array, dense
from eigenlens.data.preparation import Prepared
from eigenlens.data.preparation.covariates import explained_share
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.numerics.svd import principal_scores

SAMPLED_CELLS, FEWEST_SAMPLED, MOST_SAMPLED = 4_000_000, 300, 1500


@dataclass(frozen=True, eq=False)
class BeforeAndAfter:
    rows: Array
    """Positions among the prepared rows: all, or a seeded sample."""
    before: Array
    after: Array
    """Each is rows x 2."""
    sentence: str


def before_and_after(prepared: Prepared) -> BeforeAndAfter:
    recipe, (count, width) = prepared.recipe, prepared.values.shape
    if recipe.adjustment is None:
        raise InputError("Nothing is adjusted for. Choose a label to adjust for.")
    most = int(np.clip(SAMPLED_CELLS // width, FEWEST_SAMPLED, MOST_SAMPLED))
    rows = np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
    design, effects = recipe.adjustment.design[rows], recipe.adjustment.effects
    after = dense(prepared.values[rows]).astype(float)
    before = after + design @ (effects if recipe.divisors is None else effects / recipe.divisors)
    if recipe.standardised:
        numeric = before[:, : len(recipe.kept)]
        numeric /= np.where(np.ptp(numeric, axis=0) > 0, numeric.std(axis=0, ddof=1), 1)
    first, second = principal_scores(before, 2), principal_scores(after, 2)
    was, now = (explained_share(design, picture) for picture in (first, second))
    sentence = (
        f"{listed(recipe.adjustment.names)} explained {was:.0%} of the first two principal components "
        f"before the adjustment, and {now:.0%} after it."
    )
    if len(rows) < count:
        sentence += f" A seeded sample: {len(rows):,} of {count:,} rows."
    return BeforeAndAfter(rows, first, second, sentence)
