"""The rank of PCA, ICA, SVD, LSA and factor analysis."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.analysis.gaps import mean_filled
from eigenlens.analysis.held_out import column_folds
from eigenlens.analysis.rank.findings import MOST_READABLE, Findings, Problem, least_error, row_folds
from eigenlens.analysis.rank.shuffling import (
    Shuffles,
    centred_observed,
    common_eigenvalues,
    eigenvalues,
    polychoric_eigenvalues,
    shuffles,
)
from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.methods.settings import MOST_RANK
from eigenlens.numerics.polychoric import MOST_LEVELS
from eigenlens.numerics.svd import decompose

MARGIN = 2.5
"""An eigenvalue counts when it is this many standard deviations above those of shuffled data."""
LOOSE_MARGIN, STRICT_MARGIN = 0.5, 5.0
RELATED, CLEARLY_RELATED = 2.5, 3.5
"""The surprise at which columns count as related. Noise passes the first about once in a hundred times."""
CLEAR_DROP = 1.3
"""The least ratio of one eigenvalue to the next that shows as a step in a scree plot."""
FEW = 6
"""A later step must also be as high as three of the next, since in smooth data every step is high."""
CLIFF, UNDER_CLIFF = 5, 0.1
"""After a fall by this factor, with at most this share of the variance left, the rest is noise."""
EXACT = 1e-9
"""An eigenvalue under this share of the first is rounding."""
UNMISTAKABLE, ALIKE_SPREADS = 1.5, 1.01
"""A first eigenvalue this far above every shuffle's, or columns this alike, need no second round."""
FACTOR_SHUFFLES, POLYCHORIC_SHUFFLES = 40, 12
WIDEST_FACTORED = 200
"""More columns leave little between factors and components."""


def centred(problem: Problem) -> Findings:
    Z = centred_observed(problem)
    found = shuffles(Z, problem, eigenvalues)
    surprise = _surprise(Z, problem, found)
    errors = _held_out_errors(problem)
    evidence = _evidence(found, problem.unit) | {"held-out error": errors.mean() / errors[0].mean()}
    predictive = least_error(errors, errors[0].mean())
    criteria = {"parallel analysis": found.rank(MARGIN), "held-out error": predictive}
    if surprise < RELATED:
        return Findings(0, criteria, evidence)
    values = found.observed[: min(len(Z) - 1, Z.shape[1])]
    # Covariances taken pair by pair have a tail of eigenvalues at 0, which would pass for an exact rank.
    spectrum = values if problem.gaps is None else eigenvalues(Z, None)[: len(values)]
    criteria["the noise threshold"] = _noise_threshold(spectrum, Z.shape)
    supported, reason = max(int(np.median(list(criteria.values()))), 1), ""
    cliff = _cliff(spectrum)
    if cliff > supported or (cliff and spectrum[cliff] < EXACT * spectrum[0]):
        criteria["the fall in the eigenvalues"] = supported = cliff
    rank = supported if len(set(criteria.values())) == 1 else _readable(values, supported, len(Z))
    if rank < supported:
        reason = "no later step in the eigenvalues stands out"
    weak = surprise < CLEARLY_RELATED
    remarks = _close_call(found) if rank == criteria["parallel analysis"] or not (reason or cliff) else ()
    return Findings(rank, criteria, evidence, max(predictive, rank), reason, weak, remarks)


def with_average_row(problem: Problem, found: Findings) -> Findings:
    """Without centring, the average row takes a component of its own, unless the others already span it."""
    if found.rank == 0 or found.rank >= problem.values.shape[1]:
        return found
    terms = decompose(problem.values, found.rank + 1, centre=True)
    axes, values = terms.axes[: found.rank], terms.singular_values
    noise = values[-1] if len(values) > found.rank else 1e-6 * values[0]
    apart = terms.mean - (axes @ terms.mean) @ axes
    uncertain = noise * (
        len(problem.values) ** -0.5 + np.linalg.norm(axes @ terms.mean / values[: len(axes)])
    )
    if np.linalg.norm(apart) <= 1.5 * uncertain:  # a margin, as `uncertain` is only a standard error
        return found
    return replace(
        found,
        rank=found.rank + 1,
        predictive_rank=found.predictive_rank + 1,
        criteria={name: rank + 1 for name, rank in found.criteria.items()},
        remarks=("Each count includes one for the average row.",),
    )


def factors(problem: Problem, correlation: str) -> Findings:
    """Parallel analysis of the common variance decides, as is the custom. The others count components."""
    Z = _standardised(centred_observed(problem), problem)
    standard = replace(problem, values=Z, unit=1)
    found = centred(standard)
    if found.rank == 0 or Z.shape[1] > min(WIDEST_FACTORED, len(Z)):
        return found
    if correlation == "polychoric":
        _refuse_long_scales(problem)
        common = shuffles(Z, standard, polychoric_eigenvalues, POLYCHORIC_SHUFFLES)
    else:
        common = shuffles(Z, standard, common_eigenvalues, FACTOR_SHUFFLES)
    supported = common.rank(MARGIN, granted=1)
    rank = supported if supported <= MOST_READABLE else min(supported, found.rank)
    return replace(
        found,
        rank=rank,
        predictive_rank=max(found.criteria["held-out error"], rank),
        criteria=found.criteria | {"parallel analysis": supported},
        evidence=found.evidence | _evidence(common, 1),
        reason=found.reason if rank < supported else "",
        remarks=_close_call(common),
    )


def _refuse_long_scales(problem: Problem) -> None:
    answers = problem.values if problem.gaps is None else np.where(problem.gaps, np.nan, problem.values)
    if pd.DataFrame(answers).nunique().max() > MOST_LEVELS:
        raise InputError(
            f"Polychoric correlations need at most {MOST_LEVELS} different answers a column. Use Pearson's."
        )


def _standardised(Z: Array, problem: Problem) -> Array:
    counts = len(Z) if problem.gaps is None else np.sum(~problem.gaps, axis=0)
    return Z / np.sqrt(np.sum(Z**2, axis=0) / (counts - 1))


def _surprise(Z: Array, problem: Problem, found: Shuffles) -> float:
    """Taken on correlations, or one column of large values would hide how the others are related."""
    if found.observed[0] > UNMISTAKABLE * found.shuffled[:, 0].max():
        return np.inf
    spreads = np.linalg.norm(Z, axis=0)
    if spreads.max() < ALIKE_SPREADS * spreads.min():
        return found.surprise()
    return shuffles(_standardised(Z, problem), problem, eigenvalues).surprise()


def _evidence(found: Shuffles, unit: float) -> dict[str, pd.Series]:
    curves = {"eigenvalue": found.observed, "shuffled data's eigenvalue": found.threshold(MARGIN)}
    return {
        name: pd.Series(unit**2 * values[:MOST_RANK]).rename(lambda at: at + 1)
        for name, values in curves.items()
    }


def _close_call(found: Shuffles) -> tuple[str, ...]:
    strict, loose = found.rank(STRICT_MARGIN, granted=1), found.rank(LOOSE_MARGIN, granted=1)
    if strict == loose or strict > MOST_READABLE:
        return ()
    return (f"Parallel analysis is a close call between {strict} and {loose}.",)


def _noise_threshold(values: Array, shape: tuple[int, ...]) -> int:
    """Gavish and Donoho 2014, with the noise level taken from the median singular value."""
    ratio, roots = min(shape) / max(shape), np.sqrt(values)
    threshold = (0.56 * ratio**3 - 0.95 * ratio**2 + 1.82 * ratio + 1.43) * np.median(roots)
    return int(np.sum(roots > max(threshold, 1e-6 * roots[0])))


def _cliff(values: Array) -> int:
    """The rank after which next to nothing is left, or 0. The other criteria miss it among few columns."""
    most = min(len(values) - 1, max(len(values) // 2, 3))  # a later fall only shows columns made from others
    floored = np.maximum(values, 1e-12 * values[0])
    falls = floored[:most] / floored[1 : most + 1]
    falls[1 - values.cumsum()[:most] / values.sum() > UNDER_CLIFF] = 0
    steep = np.flatnonzero(falls >= max(CLIFF, falls.max() / 2))
    return int(steep[0]) + 1 if len(steep) else 0


def _readable(values: Array, supported: int, rows: int) -> int:
    """The last clear step in the eigenvalues. Components of about one size mix freely from sample to sample.

    An eigenvalue's standard error is √(2 / rows) of it (North and others 1982), and a step must span two.
    """
    if supported <= 2 or supported >= len(values):
        return supported
    ratios = values[:-1] / np.maximum(values[1:], EXACT * values[0])
    least = max(CLEAR_DROP, 1 + 2 * np.sqrt(2 / rows))

    def is_step(rank: int) -> bool:
        later = ratios[rank : rank + 5]
        stands_out = rank <= FEW or not len(later) or ratios[rank - 1] >= np.median(later) ** 3
        return ratios[rank - 1] >= least and stands_out

    if is_step(supported):
        return supported
    return max([2, *filter(is_step, range(1, min(supported, MOST_READABLE) + 1))])


def _held_out_errors(problem: Problem) -> pd.DataFrame:
    """Rows x ranks, all at once: nested components share one QR of the columns that are seen.

    A filled cell is neither scored nor shown, since it was made from the cells that are hidden.
    """
    X, gaps = problem.values, problem.gaps
    most, parts = min(int(0.75 * X.shape[1]), int(0.6 * len(X)), MOST_RANK), []
    plain = mean_filled(X, gaps)
    for test in row_folds(len(X)):
        terms = decompose(np.delete(plain, test, axis=0), most, centre=True)
        rows, errors = plain[test] - terms.mean, np.zeros((len(test), most + 1))
        for hidden in column_folds(X.shape[1], problem.rng):
            problem.tick()
            Q, R = np.linalg.qr(np.delete(terms.axes, hidden, axis=1).T)
            codes, steps = np.delete(rows, hidden, axis=1) @ Q, np.linalg.lstsq(R.T, terms.axes[:, hidden])[0]
            left = rows[:, hidden]
            for rank in range(most + 1):
                errors[:, rank] += np.vecdot(left if gaps is None else left * ~gaps[test][:, hidden], left)
                if rank < len(steps):
                    left = left - np.outer(codes[:, rank], steps[rank])
        parts.append(errors)
    return pd.DataFrame(np.vstack(parts))
