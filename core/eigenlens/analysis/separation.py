"""How cleanly a set of rows parts from the rest, and the cleanest set that a search can find.

The measure is the normalised cut of the graph of nearest neighbours: the share of its ties that cross the
set's edge, over the share that would cross the edge of a random set. 0 is a clean break, and 1 is chance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from eigenlens.analysis.null import structureless
from eigenlens.arrays import Array

FEWEST_MEMBERS = 6
FEWEST_TIES, MOST_TIES = 15, 40
NULL_DRAWS = 6
CLEAR = 0.7
"""A real group's cut, over that of the best clump in data without groups. Noise scores from 0.85 up."""
LEAST_CUT = 0.005
"""A further margin. Where chance nearly gives clean breaks, as in yes/no data, one proves nothing."""
STARTS = 24
WALKS = (3, 12, 48)
"""Steps of a random walk after which its reach is tried as a clump. Long walks find loose, large ones."""
SIZE_RANGE = 1.5
"""Whoever picks a clump also picks its size, so the search may take this factor more rows or fewer."""


@dataclass(frozen=True)
class Separation:
    cut: float
    chance: Array
    """The least cut of a clump of about this size, in each draw of data without groups."""

    def bound(self, margin: float = CLEAR) -> float:
        """The cut that a group must stay under, to beat every draw, and their mean by this margin."""
        return max(min(margin * self.chance.mean(), self.chance.min()) - LEAST_CUT, 0)


def separation(
    points: Array, inside: Array, rng: np.random.Generator, tick: Callable[[], None]
) -> Separation:
    size, chance = _smaller_side(inside), []
    for draw in islice(structureless(points, rng), NULL_DRAWS):
        tick()
        chance.append(least_cut(neighbour_ties(draw, size, rng), size, rng))
    return Separation(own_cut(points, inside, rng), np.array(chance))


def own_cut(points: Array, inside: Array, rng: np.random.Generator) -> float:
    return normalised_cut(neighbour_ties(points, _smaller_side(inside), rng), inside)


def _smaller_side(inside: Array) -> int:
    return int(min(inside.sum(), (~inside).sum()))


def squared_distances(points: Array) -> Array:
    lengths = np.vecdot(points, points)
    squares = points @ (-2 * points.T)
    squares += lengths
    squares += lengths[:, None]
    return np.maximum(squares, 0, out=squares)


def neighbour_ties(points: Array, size: int, rng: np.random.Generator) -> Array:
    """Each row's nearest, for judging a set of this size.

    A large set gets more, so that piles of equal rows do not part it. Among equally near rows the choice is
    random, so that their order makes no clumps.
    """
    k = min(size - 1, int(np.clip(size // 4, FEWEST_TIES, MOST_TIES)))
    squares = squared_distances(points)
    squares += 1e-9 * squares.mean() * rng.random(squares.shape)
    np.fill_diagonal(squares, np.inf)
    return np.argpartition(squares, k - 1, axis=1)[:, :k]


def normalised_cut(ties: Array, inside: Array) -> float:
    return float(np.mean(inside[ties] != inside[:, None]) / _chance(inside.sum(), len(inside)))


def _chance(size: Array, count: int) -> Array:
    return 2 * size * (count - size) / (count * (count - 1))


def least_cut(ties: Array, size: int, rng: np.random.Generator) -> float:
    """Of clumps of about this size: each start's random walk ranks the rows, and every prefix is tried."""
    count, k = ties.shape
    tails, heads = np.repeat(np.arange(count), k), ties.ravel()
    graph = csr_array((np.ones(len(heads), np.float32), (tails, heads)), (count, count))
    graph = graph + graph.T
    walk = csr_array(graph / graph.sum(axis=1)[:, None])
    sizes = np.arange(int(np.ceil(size / SIZE_RANGE)), min(int(size * SIZE_RANGE), count // 2) + 1)
    reach = np.zeros((count, min(STARTS, count)), np.float32)
    reach[rng.permutation(count)[:STARTS], np.arange(reach.shape[1])] = 1
    least = np.inf
    for step in range(1, WALKS[-1] + 1):
        reach = (reach + walk @ reach) / 2
        if step not in WALKS:
            continue
        for places in np.argsort(np.argsort(-reach.T, kind="stable")):
            # A tie is cut from when its first end joins the clump until its second does.
            ends = places[tails], places[heads]
            changes = np.bincount(np.minimum(*ends), minlength=count)
            changes -= np.bincount(np.maximum(*ends), minlength=count)
            least = min(least, np.min(changes.cumsum()[sizes - 1] / len(heads) / _chance(sizes, count)))
    return float(least)
