"""How many components the data support. See docs/advice.md for the criteria and their record."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from eigenlens.analysis.clusters import cluster_counts
from eigenlens.analysis.held_out import column_folds, squared_errors
from eigenlens.arrays import Array, Matrix, dense
from eigenlens.errors import InputError
from eigenlens.methods.method import OnStep, Step
from eigenlens.methods.settings import MOST_RANK
from eigenlens.numerics.common_factors import extract
from eigenlens.numerics.nmf import quick_components
from eigenlens.numerics.parallel import map_blocks
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.svd import column_squares, decompose
from eigenlens.numerics.weights import least_squares_weights

MOST_ROWS, MOST_COLUMNS = 5000, 1000
MARGIN = 2.5
"""An eigenvalue counts when it is this many standard deviations above those of shuffled data."""


@dataclass(frozen=True, eq=False)
class Advice:
    rank: int
    """0 means that the data show no structure."""
    sentence: str
    criteria: dict[str, int]
    """The rank that each criterion would choose."""
    evidence: pd.DataFrame
    """What the criteria measured, by rank."""
    detail: str = ""
    """How the advice was reached, where `sentence` does not say."""

    @property
    def mark(self) -> str:
        """A few words for the rank's slider."""
        return f"{self.rank} advised" if self.rank else "no structure found"

    def __repr__(self) -> str:
        return f"Advice({self.sentence!r})"


@dataclass(frozen=True)
class _Verdicts:
    rank: int
    criteria: dict[str, int]
    evidence: dict[str, pd.Series]
    remark: str = ""


def advise(X: Matrix, family: str, *, seed: int, on_step: OnStep) -> Advice:
    """`family` is a method's `advice`: "centred", "uncentred", "factors", "parts" or "prototypes"."""
    rng = np.random.default_rng(seed)
    sample = _sample(X, rng)
    if min(sample.shape) < 3 or len(sample) < 10:
        raise InputError(
            "Advice on the rank needs at least 10 rows and 3 columns that vary. Choose it by eye."
        )
    found = FAMILIES[family](sample, rng, lambda: on_step(Step("Weighing the ranks")))
    if found.rank >= MOST_RANK:
        found = replace(found, rank=MOST_RANK, remark=f"{found.remark} No higher rank is advised.")
    votes = ", ".join(f"{name} {rank}" for name, rank in found.criteria.items())
    if found.rank == 0:
        sentence = "No structure: these data do no better than structureless data of their kind."
    elif set(found.criteria.values()) == {found.rank}:
        sentence = f"Use {found.rank}. Every criterion agrees: {', '.join(found.criteria)}."
    else:
        sentence = f"Use about {found.rank}. The criteria differ: {votes}."
    part = ""
    if sample.size < 0.8 * X.shape[0] * X.shape[1]:
        part = f" Judged on a seeded sample of {sample.shape[0]:,} rows x {sample.shape[1]:,} columns."
    evidence = pd.DataFrame(found.evidence).sort_index().rename_axis("rank")
    return Advice(found.rank, sentence + found.remark + part, found.criteria, evidence)


def _sample(X: Matrix, rng: np.random.Generator) -> Array:
    """Dense, in shuffled row order, and without constant columns. Of sparse data, the fullest columns."""
    rows = X[rng.permutation(X.shape[0])[:MOST_ROWS]]
    mean = column_means(rows)
    varying = np.flatnonzero(column_squares(rows, mean) > 1e-20 * rows.shape[0] * mean**2)
    if isinstance(rows, csr_array):
        varying = varying[np.argsort(-np.bincount(rows.indices, minlength=len(mean))[varying], kind="stable")]
    else:
        varying = rng.permutation(varying)
    most = max(MOST_COLUMNS, min(20_000, 2_000_000 // rows.shape[0]) * (rows.shape[0] <= MOST_COLUMNS))
    return np.ascontiguousarray(dense(rows[:, np.sort(varying[:most])]), np.float64)


def _by_rank(values: Array, first: int = 1) -> pd.Series:
    return pd.Series(values[: MOST_RANK + 1]).rename(lambda position: position + first)


def _spectrum(Z: Array) -> Array:
    gram = Z.T @ Z if len(Z) >= Z.shape[1] else Z @ Z.T
    return np.maximum(np.linalg.eigvalsh(gram.astype(np.float64))[::-1], 0) / (len(Z) - 1)


def _common_spectrum(Z: Array) -> Array:
    """Eigenvalues of the correlations, with one factor's communalities on the diagonal."""
    R = (Z.T @ Z).astype(np.float64) / (len(Z) - 1)
    return np.linalg.eigvalsh(R - np.diag(extract(R, 1, "minres", lambda step: None).uniquenesses))[::-1]


def _parallel(
    Z: Array, spectrum: Callable[[Array], Array], rng: np.random.Generator, tick: Callable[[], None]
) -> _Verdicts:
    """Horn 1965, with each column shuffled on its own."""
    observed, columns = spectrum(Z), np.ascontiguousarray(Z.T, np.float32)
    streams = rng.spawn(int(np.clip(2e9 // (Z.size * min(Z.shape)), 8, 40)))

    def shuffled(which: slice) -> Array:
        tick()
        return spectrum(streams[which.start].permuted(columns, axis=1).T)

    null = np.array(map_blocks(shuffled, len(streams), 1))
    usual, spread = null.mean(axis=0), null.std(axis=0, ddof=1)
    rank, loose, strict = (
        int(np.cumprod(observed > usual + margin * spread).sum()) for margin in (MARGIN, 0.5, 2 * MARGIN)
    )
    close = f" Parallel analysis is a close call between {strict} and {loose}." * (
        loose != strict and rank <= 20
    )
    evidence = {
        "eigenvalue": _by_rank(observed),
        "shuffled data's eigenvalue": _by_rank(usual + MARGIN * spread),
    }
    return _Verdicts(rank, {"parallel analysis": rank}, evidence, close)


def _noise_threshold(eigenvalues: Array, shape: tuple[int, ...]) -> int:
    """Gavish and Donoho 2014, with the noise level taken from the median singular value."""
    ratio, values = min(shape) / max(shape), np.sqrt(eigenvalues)
    threshold = (0.56 * ratio**3 - 0.95 * ratio**2 + 1.82 * ratio + 1.43) * np.median(values)
    return int(np.sum(values > max(threshold, 1e-6 * values[0])))


def _least(errors: pd.DataFrame) -> int:
    """The lowest rank whose error (rows x ranks) is within a standard error of the least."""
    excess = errors.sub(errors[errors.mean().idxmin()], axis=0)
    return int(excess.columns[excess.mean() <= excess.sem() + 1e-9 * errors.mean().iloc[0]].min())


def _row_folds(count: int) -> list[Array]:
    """Every row of small data is held out once; of larger data, one fifth."""
    return np.array_split(np.arange(count), 5)[: int(np.clip(3000 // count, 1, 5))]


def _held_out_pca(X: Array, rng: np.random.Generator, tick: Callable[[], None]) -> pd.DataFrame:
    """All ranks at once: nested components share one QR of the columns that are seen."""
    most, parts = min(int(0.75 * X.shape[1]), int(0.6 * len(X)), MOST_RANK), []
    for test in _row_folds(len(X)):
        terms = decompose(np.delete(X, test, axis=0), most, centre=True)
        rows, errors = X[test] - terms.mean, np.zeros((len(test), most + 1))
        for hidden in column_folds(X.shape[1], rng):
            tick()
            Q, R = np.linalg.qr(np.delete(terms.axes, hidden, axis=1).T)
            codes, steps = np.delete(rows, hidden, axis=1) @ Q, np.linalg.lstsq(R.T, terms.axes[:, hidden])[0]
            left = rows[:, hidden]
            for rank in range(most + 1):
                errors[:, rank] += np.vecdot(left, left)
                left = left - np.outer(codes[:, rank], steps[rank]) if rank < len(steps) else left
        parts.append(errors)
    return pd.DataFrame(np.vstack(parts))


def _centred(
    X: Array,
    rng: np.random.Generator,
    tick: Callable[[], None],
    spectrum: Callable[[Array], Array] = _spectrum,
) -> _Verdicts:
    Z = X - X.mean(axis=0)
    shuffling, errors = _parallel(Z, spectrum, rng, tick), _held_out_pca(X, rng, tick)
    criteria = shuffling.criteria | {
        "the noise threshold": _noise_threshold(_spectrum(Z), Z.shape),
        "held-out error": _least(errors),
    }
    if shuffling.rank == 0 and criteria["held-out error"] == 0:
        rank = 0
    else:
        rank = int(np.median(list(criteria.values())))
    evidence = shuffling.evidence | {"held-out error": errors.mean() / errors[0].mean()}
    return _Verdicts(rank, criteria, evidence, shuffling.remark)


def _uncentred(X: Array, rng: np.random.Generator, tick: Callable[[], None]) -> _Verdicts:
    """Without centring, the average row takes a component of its own, unless the others already span it."""
    found = _centred(X, rng, tick)
    if found.rank == 0:
        return found
    terms = decompose(X, found.rank + 1, centre=True)
    axes, weakest = terms.axes[: found.rank], terms.singular_values[-1]
    apart = terms.mean - (axes @ terms.mean) @ axes
    uncertain = weakest * np.linalg.norm(axes @ terms.mean / terms.singular_values[: len(axes)])
    extra = int(np.linalg.norm(apart) > 1.5 * (weakest / len(X) ** 0.5 + uncertain))
    criteria = {name: rank + extra for name, rank in found.criteria.items()}
    return _Verdicts(
        found.rank + extra, criteria, found.evidence, " That includes one for the average row." * extra
    )


def _factors(X: Array, rng: np.random.Generator, tick: Callable[[], None]) -> _Verdicts:
    """Parallel analysis of the common variance decides, as is the custom. The others count components."""
    standard = X / X.std(axis=0, ddof=1)
    if X.shape[1] > 200:  # so many columns leave little between factors and components
        return _centred(standard, rng, tick)
    found = _centred(standard, rng, tick, _common_spectrum)
    return _Verdicts(
        found.rank and found.criteria["parallel analysis"], found.criteria, found.evidence, found.remark
    )


def _parts(X: Array, rng: np.random.Generator, tick: Callable[[], None]) -> _Verdicts:
    """NMF needs about as many parts as the SVD needs components, so the search is closest there."""
    linear = _uncentred(X, rng, tick)
    if linear.rank == 0:
        return linear
    X = X[: max(1000, 1_500_000 // X.shape[1])] - np.minimum(X.min(axis=0), 0)
    most = min(int(0.75 * X.shape[1]), int(0.6 * len(X)), 50)
    near = range(linear.rank - 2, linear.rank + 3) if linear.rank <= 20 else (5, 10, 20, 35, 50)
    errors, stability = {}, {}
    folds, tests = column_folds(X.shape[1], rng), _row_folds(len(X))[:3]

    def measure(rank: int) -> None:
        bases = [quick_components(np.delete(X, test, axis=0), rank, None, tick) for test in tests]
        errors[rank] = np.concatenate(
            [
                squared_errors(X[test], H, least_squares_weights, folds)
                for test, H in zip(tests, bases, strict=True)
            ]
        )
        restarts = [
            quick_components(np.delete(X, tests[0], axis=0), rank, rng, tick)
            for _ in range(2 if rank <= 20 else 1)
        ]
        stability[rank] = np.mean([_likeness(bases[0], H) for H in restarts])

    for rank in sorted({min(max(rank, 1), most) for rank in (2, *near, *range(3, min(near[0], 5)))}):
        measure(rank)
    while _least(table := pd.DataFrame(errors)) == max(errors) < most:  # the best so far may not be the best
        measure(min(max(errors) + max(2, max(errors) // 5), most))
    criteria = {
        "held-out error": _least(table),
        "stability": max((rank for rank, value in stability.items() if value >= 0.95), default=1),
    }
    baseline = np.sum(X.var(axis=0))
    evidence = {"held-out error": table.mean() / baseline, "stability over restarts": pd.Series(stability)}
    capped = f" The error was still falling at {most}, the highest rank tried." * (
        criteria["held-out error"] == most
    )
    return _Verdicts(criteria["held-out error"], criteria, evidence, capped)


def _likeness(first: Array, second: Array) -> float:
    cosines = first @ second.T
    return float(cosines[linear_sum_assignment(-cosines)].mean())


def _prototypes(X: Array, rng: np.random.Generator, tick: Callable[[], None]) -> _Verdicts:
    rank, table = cluster_counts(X, rng, tick)
    return _Verdicts(rank, {"the silhouette": rank}, dict(table.items()))


FAMILIES = {
    "centred": _centred,
    "uncentred": _uncentred,
    "factors": _factors,
    "parts": _parts,
    "prototypes": _prototypes,
}
