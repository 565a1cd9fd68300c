"""The rank of NMF: the most parts that recur in other rows, and how many predict."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from eigenlens.analysis.held_out import Coder, column_folds, part_coder, squared_errors
from eigenlens.analysis.rank.findings import MOST_READABLE, Findings, Problem, least_error, row_folds
from eigenlens.analysis.rank.linear import centred, with_average_row
from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.methods.nmf import Parameters, origin_of
from eigenlens.numerics.nmf import factorise, quick_components
from eigenlens.numerics.sparse_codes import emptying_penalty, penalised

STABLE = 0.9
"""The correlation at which two fits have found the same part (Everett 1983)."""
MOST_PARTS = 50
LADDER = (10, 20, 35, 50)
"""The ranks that are tried where the data have no sharp one."""
MOST_CELLS, FEWEST_ROWS = 1_500_000, 1000
HALVES_CELLS = 200_000
"""Smaller data is halved more often: that is cheap, and its halves differ more."""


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
    predictive = max(least_error(errors, search.variance), min(components.rank, search.most))
    if components.reason or predictive > linear.rank + 2:
        candidates, fallback = range(2, min(predictive, MOST_READABLE) + 1), None
    else:  # the data have a sharp rank, and only the parts beyond it must prove themselves
        candidates, fallback = range(components.rank, predictive + 1), min(predictive, linear.rank)
    stability = search.stabilities(candidates) if len(candidates) > 1 else pd.Series(dtype=float)
    stable = stability.index[stability >= STABLE]
    rank = int(stable.max()) if len(stable) else fallback or min(2, predictive)
    criteria = {"held-out error": least_error(errors, search.variance)}
    evidence = {"held-out error": errors.mean() / search.variance}
    remarks, reason = [], ""
    if len(stability):
        evidence["least stable part"] = stability
    if len(stable):
        criteria["stability"] = rank
        reason = "that is the most parts that all recur in different halves of the rows"
    elif fallback:
        criteria["the SVD's rank"] = linear.rank
    else:
        remarks.append(
            "At no rank do all parts recur in different halves of the rows, so read them with care."
        )
    if predictive == search.most > rank:
        remarks.append(f"The error was still falling at {predictive}, the highest rank tried.")
    reason = reason if rank < predictive else ""
    return Findings(rank, criteria, evidence, predictive, reason, components.weak, tuple(remarks))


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

    def fitted(self, X: Array, rank: int, at_random: bool = False) -> tuple[Array, Coder]:
        """The parts of these rows under the method's own settings, and how it codes other rows."""
        loss, sparsity, rng, tick = (
            self.params.loss,
            self.params.sparsity,
            self.problem.rng,
            self.problem.tick,
        )
        if loss != "kl" and not sparsity:
            return quick_components(X, rank, rng if at_random else None, tick), part_coder(
                loss, 0, X.shape[1]
            )
        seed = int(rng.integers(1, 2**32))
        found = factorise(X, rank, loss, seed=seed, at_random=at_random, on_step=lambda step: tick())
        penalty = sparsity / 100 * emptying_penalty(X, found.H) if sparsity else 0.0
        if penalty:
            found = penalised(X, found, penalty, lambda step: tick())
        return found.H, part_coder(loss, penalty, X.shape[1])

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

        near = range(likely - 2, likely + 3) if likely <= LADDER[1] else (5, *LADDER)
        errors = {
            rank: measured(rank) for rank in sorted({min(max(rank, 1), self.most) for rank in (2, *near)})
        }
        while least_error(pd.DataFrame(errors), self.variance) == max(errors) < self.most:
            higher = min(max(errors) + max(2, max(errors) // 5), self.most)
            errors[higher] = measured(higher)
        return pd.DataFrame(errors)

    def stabilities(self, ranks: range) -> pd.Series:
        """By rank: fits to halves of the rows each score all rows, and this is how well the worst part agrees."""
        X, rng = self.problem.values, self.problem.rng
        splits = [
            np.array_split(rng.permutation(len(X)), 2) for _ in range(4 if X.size <= HALVES_CELLS else 1)
        ]
        halves = [X[np.sort(half)] for split in splits for half in split]
        found = {}
        for rank in ranks:
            fits = [self.fitted(half, min(rank, len(half))) for half in halves]
            scores = [_standard(coder(X, basis)) for basis, coder in fits]
            found[rank] = np.median([_worst_match(*pair) for pair in combinations(scores, 2)])
        return pd.Series(found)


def _standard(scores: Array) -> Array:
    centred_scores = scores - scores.mean(axis=0)
    return centred_scores / np.maximum(np.linalg.norm(centred_scores, axis=0), 1e-300)


def _worst_match(first: Array, second: Array) -> float:
    correlations = first.T @ second
    return max(float(correlations[linear_sum_assignment(-correlations)].min()), 0)
