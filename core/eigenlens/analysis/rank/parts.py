"""The rank of NMF: the most parts that recur in other rows, and how many predict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from eigenlens.analysis.held_out import Coder, column_folds, part_coder, squared_errors
from eigenlens.analysis.rank.findings import MOST_READABLE, Findings, Problem, least_error, row_folds
from eigenlens.analysis.rank.linear import centred, with_average_row
from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.methods.nmf import Parameters, origin_of
from eigenlens.numerics.nmf import Factors, quick_components
from eigenlens.numerics.poisson import Poisson
from eigenlens.numerics.rows import unit_rows
from eigenlens.numerics.sparse_codes import emptying_penalty, penalised
from eigenlens.numerics.svd import decompose
from eigenlens.numerics.weights import least_squares_weights

STABLE = 0.9
"""The correlation at which two fits have found the same part (Everett 1983)."""
OPPOSED = 0.1
"""The share of the first component's squared weights that makes a second pole."""
MOST_PARTS, NEARBY = 50, 2
POISSON_STEPS, ROUGH = 40, 1e-3
"""Enough for parts to take their shape, though not for the loss to settle."""
SPARSE = 0.2
"""With a smaller share of cells above zero, the Poisson solver is quicker on a sparse matrix."""
LADDER = (10, 20, 35, 50)
"""The ranks that are tried where the data have no sharp one."""
MOST_CELLS, FEWEST_ROWS = 1_500_000, 1000
SPLITS, HALVES_CELLS = 4, 200_000
"""Larger data cannot afford every split at every rank."""


def parts(problem: Problem, params: Parameters) -> Findings:
    """NMF needs about as many parts as the SVD needs components, so the search starts there."""
    if params.sparsity and params.loss == "kl":
        raise InputError(
            "The sparsity penalty works with the squared error only. Set it to 0, or change the loss."
        )
    origin = origin_of(problem.values, params.origin)
    if origin is not None:
        problem = replace(problem, values=problem.values - origin)
    components = centred(problem)
    if components.rank == 0:
        return components
    linear = with_average_row(problem, components)
    rows = slice(max(FEWEST_ROWS, MOST_CELLS // problem.values.shape[1]))
    gaps = None if problem.gaps is None else problem.gaps[rows]
    search = _Search(replace(problem, values=problem.values[rows], gaps=gaps), params)
    errors = search.errors_from(linear.predictive_rank if linear.reason else linear.rank)
    best = least_error(errors, search.variance)
    fewest = min(max(components.rank, _fewest_parts(problem.values)), search.most)
    predictive = max(best, fewest)
    evidence = {"held-out error": errors.mean() / search.variance}
    found = Findings(predictive, {"held-out error": best}, evidence, predictive, weak=components.weak)
    sharp = not components.reason and predictive <= linear.rank + NEARBY
    if not sharp and predictive > 2:
        found = _most_stable(found, search.stabilities(range(2, min(predictive, MOST_READABLE) + 1)))
    elif predictive > fewest:  # only the parts beyond the sharp rank must prove themselves
        stability = search.stabilities(range(fewest, predictive + 1))
        if stability.max() >= STABLE:
            found = _most_stable(found, stability)
        else:
            found = _as_components(found, min(predictive, max(linear.rank, fewest)))
    else:
        found = _as_components(found, fewest)
    if best == search.most > found.rank:
        remark = f"The error was still falling at {best}, the highest rank tried."
        found = replace(found, remarks=(*found.remarks, remark))
    return found


def _fewest_parts(X: Array) -> int:
    """One part cannot rise in some columns and fall in others."""
    axis = decompose(X, 1, centre=True).axes[0]
    return 2 if min(np.sum(axis[axis < 0] ** 2), np.sum(axis[axis > 0] ** 2)) > OPPOSED else 1


def _as_components(found: Findings, rank: int) -> Findings:
    return replace(found, rank=rank, criteria=found.criteria | {"the principal components": rank})


def _most_stable(found: Findings, stability: pd.Series) -> Findings:
    stable = stability.index[stability >= STABLE]
    if len(stable):
        rank = int(stable.max())
        reason = "that is the most parts that all recur in different halves of the rows"
    else:
        rank = int(stability.idxmax())
        reason = (
            "there the parts recur best in different halves of the rows. Not all do, so this advice is weak"
        )
    return replace(
        found,
        rank=rank,
        criteria=found.criteria | {"stability": rank},
        evidence=found.evidence | {"stability of the worst part": stability},
        reason="" if len(stable) and rank == found.predictive_rank else reason,
    )


@dataclass(frozen=True, eq=False)
class _Search:
    problem: Problem
    params: Parameters

    @property
    def most(self) -> int:
        rows, columns = self.problem.values.shape
        return min(int(0.75 * columns), int(0.6 * rows), MOST_PARTS)

    @property
    def variance(self) -> float:
        X, gaps = self.problem.values, self.problem.gaps
        return float(np.sum((X - X.mean(axis=0)) ** 2, where=True if gaps is None else ~gaps) / len(X))

    def fitted(self, X: Array, rank: int) -> tuple[Array, Coder]:
        """Roughly the parts of these rows under the method's own settings, and how it codes other rows."""
        tick, penalty = self.problem.tick, 0.0
        H = quick_components(X, rank, None, tick)
        if self.params.loss == "kl":
            H = _poisson_parts(X, H, tick)
        elif self.params.sparsity:
            penalty = self.params.sparsity / 100 * emptying_penalty(X, H)
            start = Factors(least_squares_weights(X, H), H, np.empty((0, 2)), True)
            H = penalised(X, start, penalty, lambda step: tick(), ROUGH).H
        return H, part_coder(self.params.loss, penalty)

    def errors_from(self, likely: int) -> pd.DataFrame:
        """Held-out rows x ranks: those around the likely one, and then more while the error still falls."""
        X, gaps = self.problem.values, self.problem.gaps
        folds, tests = column_folds(X.shape[1], self.problem.rng), row_folds(len(X))[:3]

        def measured(rank: int) -> Array:
            errors = []
            for test in tests:
                basis, coder = self.fitted(np.delete(X, test, axis=0), rank)
                errors.append(
                    squared_errors(X[test], basis, coder, folds, None if gaps is None else gaps[test])
                )
            return np.concatenate(errors)

        near = range(likely - NEARBY, likely + NEARBY + 1) if likely <= LADDER[1] else (5, *LADDER)
        errors = {
            rank: measured(rank) for rank in sorted({min(max(rank, 1), self.most) for rank in (2, *near)})
        }
        while least_error(pd.DataFrame(errors), self.variance) == max(errors) < self.most:
            higher = min(max(errors) + max(2, max(errors) // 5), self.most)
            errors[higher] = measured(higher)
        return pd.DataFrame(errors)

    def stabilities(self, ranks: range) -> pd.Series:
        """By rank: how well the worst part's scores of all rows agree, between fits to halves of them."""
        small = self.problem.values.size <= HALVES_CELLS
        halves = self._halves(SPLITS if small else 1)
        found = pd.Series({rank: self._agreement(halves, rank) for rank in ranks})
        if small:
            return found
        # One split can be lucky, so the rank that would win must pass on the others too.
        others = [self._halves(1) for _ in range(SPLITS - 1)]
        for rank in found.index[::-1]:
            for halves in others:
                if found[rank] >= STABLE:
                    found[rank] = min(found[rank], self._agreement(halves, rank))
            if found[rank] >= STABLE:
                break
        return found

    def _halves(self, splits: int) -> list[Array]:
        rng, count = self.problem.rng, len(self.problem.values)
        return [np.sort(half) for _ in range(splits) for half in np.array_split(rng.permutation(count), 2)]

    def _agreement(self, halves: list[Array], rank: int) -> float:
        X = self.problem.values
        fits = [self.fitted(X[half], min(rank, len(half))) for half in halves]
        scores = [_standard(coder(X, basis)) for basis, coder in fits]
        return float(np.median([_worst_match(*pair) for pair in combinations(scores, 2)]))


def _poisson_parts(X: Array, H: Array, tick: Callable[[], None]) -> Array:
    """From those of the squared error. Zeros are raised a little, since the updates could never move them."""
    W = least_squares_weights(X, H)
    values = X.astype(np.float32)
    solver = Poisson(
        csr_array(values) if np.mean(X > 0) < SPARSE else values,
        W + 0.1 * W.mean(axis=0),
        H + 0.1 * H.mean(axis=1, keepdims=True),
    )
    for _ in islice(solver, POISSON_STEPS):
        tick()
    return unit_rows(solver.H.astype(np.float64))


def _standard(scores: Array) -> Array:
    centred_scores = scores - scores.mean(axis=0)
    return centred_scores / np.maximum(np.linalg.norm(centred_scores, axis=0), 1e-300)


def _worst_match(first: Array, second: Array) -> float:
    correlations = first.T @ second
    return max(float(correlations[linear_sum_assignment(-correlations)].min()), 0)
