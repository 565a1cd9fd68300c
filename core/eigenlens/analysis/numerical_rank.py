"""How many singular values stand above rounding."""

from dataclasses import dataclass

from eigenlens.arrays import Matrix
from eigenlens.numerics.svd import decompose

LONGEST_FULL_SVD = 2500
"""With a longer short side, the whole decomposition takes minutes."""


@dataclass(frozen=True)
class NumericalRank:
    rank: int | None
    """None for data too large to decompose whole."""
    sentence: str


def numerical_rank(X: Matrix) -> NumericalRank:
    if min(X.shape) > LONGEST_FULL_SVD:
        return NumericalRank(None, "The data are too large to find their numerical rank.")
    rank = len(decompose(X, min(X.shape), centre=False, careful=True).axes)
    return NumericalRank(rank, f"The numerical rank is {rank:,}.")
