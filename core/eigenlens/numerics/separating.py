"""A smallest set of binary columns that keeps rows of different classes apart (the test cover problem)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import kernel

MOST_COLUMNS = 100
SEARCH_BUDGET = 3e8  # cells that the exact search may look at, about a second's work


@dataclass(frozen=True)
class Separation:
    columns: Array
    lower_bound: int
    exact: bool
    """No smaller set separates as much."""
    complete: bool
    """It separates all that the full set of columns does."""


def patterns(bits: Array) -> Array:
    """A number for each row, equal where the rows are."""
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    if not packed.shape[1]:
        return np.zeros(len(bits), np.int64)
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]


def colliding(groups: Array, classes: Array) -> Array:
    """Which rows share their group with a row of another class."""
    some = np.empty(groups.max(initial=0) + 1, classes.dtype)
    some[groups] = classes
    return np.bincount(groups, classes != some[groups])[groups] > 0


def separate(bits: Array, classes: Array, on_step: Callable[[str], None]) -> Separation:
    """Greedy first; then, within a budget, an exhaustive search for anything smaller."""
    whole = patterns(bits)
    # Equal rows of different classes cannot be parted. Each such pattern counts as a class of its own.
    classes = np.where(colliding(whole, classes), classes.max() + 1 + whole, classes)
    firsts = np.unique(whole, return_index=True)[1]
    bits, classes = bits[firsts].view(np.uint8), np.unique(classes[firsts], return_inverse=True)[1]
    bound = math.ceil(math.log2(classes.max() + 1))

    search = _Search(bits, classes)
    chosen: list[int] = []
    state = search.start()
    while len(state[0]) and len(chosen) < MOST_COLUMNS:
        on_step(f"Choosing column {len(chosen) + 1}")
        chosen.append(int(search.gains(*state).argmax()))
        state = search.split(*state, chosen[-1])
    if len(state[0]):
        return Separation(np.array(chosen), bound, exact=False, complete=False)
    for column in chosen[::-1]:  # later choices may have made an earlier one needless
        rest = [each for each in chosen if each != column]
        if not colliding(patterns(bits[:, rest]), classes).any():
            chosen = rest
    while len(chosen) > bound and search.budget > 0:
        on_step(f"Searching for {len(chosen) - 1} columns")
        smaller = search.within(len(chosen) - 1, *search.start(), np.ones(bits.shape[1], bool))
        if smaller is None:
            break
        chosen = smaller
    return Separation(
        np.array(chosen, int), bound, exact=len(chosen) == bound or search.budget > 0, complete=True
    )


class _Search:
    """A state is the rows still confused, sorted by group and class, and their groups."""

    def __init__(self, bits: Array, classes: Array) -> None:
        self.bits, self.classes, self.budget = bits, classes, SEARCH_BUDGET

    def start(self) -> tuple[Array, Array]:
        return self._confused(np.arange(len(self.bits)), np.zeros(len(self.bits), np.int64))

    def split(self, rows: Array, groups: Array, column: int) -> tuple[Array, Array]:
        return self._confused(rows, np.unique(2 * groups + self.bits[rows, column], return_inverse=True)[1])

    def _confused(self, rows: Array, groups: Array) -> tuple[Array, Array]:
        left = colliding(groups, self.classes[rows])
        rows, groups = rows[left], groups[left]
        order = np.lexsort((self.classes[rows], groups))
        return rows[order], groups[order]

    def gains(self, rows: Array, groups: Array) -> Array:
        """How many confused pairs each column would part."""
        return _pairs_parted(self.bits, rows, groups) - _pairs_parted(
            self.bits, rows, self._kinds(rows, groups)
        )

    def _kinds(self, rows: Array, groups: Array) -> Array:
        return groups * len(self.bits) + self.classes[rows]

    def within(self, most: int, rows: Array, groups: Array, allowed: Array) -> list[int] | None:
        """At most `most` allowed columns that finish the job. None if none do, or the budget ends."""
        if not len(rows):
            return []
        self.budget -= 20_000 + len(rows) * (self.bits.shape[1] + 100)
        changes = np.diff(self._kinds(rows, groups), prepend=-1) != 0
        if self.budget <= 0 or np.bincount(groups[changes]).max() > 2**most:
            return None
        # One of the columns that part the hardest pair must be in the set.
        pairs = np.flatnonzero(changes[1:] & (groups[1:] == groups[:-1]))
        parting = (self.bits[rows[pairs]] != self.bits[rows[pairs + 1]]) & allowed
        options = np.flatnonzero(parting.all(axis=0) if most == 1 else parting[parting.sum(axis=1).argmin()])
        allowed = allowed.copy()
        for column in options[np.argsort(-self.gains(rows, groups)[options], kind="stable")]:
            allowed[column] = False
            rest = self.within(most - 1, *self.split(rows, groups, column), allowed)
            if rest is not None:
                return [int(column), *rest]
            if self.budget <= 0:
                break
        return None


@kernel
def _pairs_parted(bits: Array, rows: Array, runs: Array) -> Array:
    """For each column, the pairs of rows within one run of equal `runs` that differ in it."""
    parted, ones = np.zeros(bits.shape[1], np.int64), np.zeros(bits.shape[1], np.int32)
    first = 0
    for i in range(len(rows)):
        last = i + 1 == len(rows) or runs[i + 1] != runs[i]
        if not (last and first == i):
            row = bits[rows[i]]
            for j in range(len(ones)):
                ones[j] += row[j]
            if last:
                for j in range(len(ones)):
                    parted[j] += ones[j] * (i + 1 - first - ones[j])
                    ones[j] = 0
        if last:
            first = i + 1
    return parted
