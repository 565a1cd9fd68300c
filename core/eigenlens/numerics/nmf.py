"""Non-negative matrix factorisation: starts, the stopping rule, and the final form of the factors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells
from eigenlens.numerics.factors import svd_start
from eigenlens.numerics.hals import Hals
from eigenlens.numerics.poisson import Poisson
from eigenlens.numerics.rows import squared_lengths
from eigenlens.numerics.weights import least_squares_weights, poisson_weights

Loss = Literal["frobenius", "kl"]

MOST_STEPS = 3000
TRIAL_STEPS = 120
FAINT_LOSS = 2e-3  # of the sum of squares; float32 would lose the gains on a smaller loss
FEW_CELLS = 200_000  # up to here, float64 costs no time
SMALL_WORK = 8e6  # cells x rank that a few milliseconds a step can pay for


@dataclass(frozen=True)
class Factors:
    """X ≈ WH. Rows of H have length 1 (or are zero), and W's columns fall in length."""

    W: Array
    H: Array
    history: Array
    """Rows of (step, lowest loss so far)."""
    converged: bool

    @staticmethod
    def in_order(W: Array, H: Array, history: Array, converged: bool) -> "Factors":
        weights = np.linalg.norm(W, axis=0)
        order = np.argsort(-weights, kind="stable")
        return Factors(W[:, order], (H * (weights > 0)[:, None])[order], history, converged)


def best_weights(X: Matrix, H: Array, loss: Loss, guess: Array | None = None) -> Array:
    return (poisson_weights if loss == "kl" else least_squares_weights)(X, H, guess)


def factorise(
    X: Matrix,
    rank: int,
    loss: Loss,
    *,
    seed: int = 0,
    at_random: bool = False,
    rough: bool = False,
    on_step: Callable[[int], None] = lambda step: None,
) -> Factors:
    """Minimise |X - WH|², or the Kullback-Leibler divergence, over W, H >= 0.

    The loss has local minima. Small problems, where that matters most and costs least, try several starts
    and finish the best; the first few come from the SVD, and only the others use `seed`. `at_random` leaves
    out those from the SVD. `rough` stops sooner, for factors that will be taken further.
    """
    work = X.size * rank * (8 if isinstance(X, csr_array) else 1)
    small = work <= SMALL_WORK
    scaled, unit = _of_order_one(X, np.float64 if X.size <= FEW_CELLS else np.float32)
    W, H, captured = svd_start(scaled, rank)
    total = float(squared_lengths(scaled).sum(dtype=np.float64))
    if total - captured < FAINT_LOSS * total and scaled.dtype == np.float32:
        scaled, unit = _of_order_one(X, np.float64)
        W, H, _ = svd_start(scaled, rank)
        total = float(squared_lengths(scaled).sum())

    candidates = (_random_starts if at_random else _starts)(scaled, W, H, total, loss, seed)
    starts = islice(candidates, int(np.clip(SMALL_WORK // work, 1, 6)))
    runs = [_Run(solver, on_step) for solver in starts]
    # The higher the rank, the longer the tail of tiny gains, and the less any of them changes the parts.
    loose = (
        min(3e-3 * max(rank / 20, 1) ** 3, 0.04) if loss == "kl" else min(1e-4 * max(rank / 18, 1) ** 2, 1e-3)
    )
    if len(runs) > 1:
        for run in runs:
            run.descend(loose if rough else loose / 10, TRIAL_STEPS)
    best = min(runs, key=lambda run: run.history[-1][1] if run.history else 0)
    tolerance = loose / 100 if small else loose
    converged = best.descend(10 * tolerance if rough else tolerance, MOST_STEPS)

    lengths = np.linalg.norm(best.solver.H.astype(np.float64), axis=1)
    H = best.solver.H / np.where(lengths > 0, lengths, 1)[:, None]
    W = best_weights(X, H, loss, best.solver.W * lengths * unit)
    last_step, lowest = best.history[-1]
    best.history.append((last_step + 1, min(best.solver.loss_at(W / unit, H), lowest)))
    history = np.array(best.history) * (1, unit if loss == "kl" else unit**2)
    return Factors.in_order(W, H, history, converged)


def quick_components(X: Array, rank: int, rng: np.random.Generator | None, tick: Callable[[], None]) -> Array:
    """Components of length 1 from a single start: the usual one, or with `rng` a random one."""
    scaled, _ = _of_order_one(X, np.float32 if X.size > FEW_CELLS else np.float64)
    total = float(squared_lengths(scaled).sum(dtype=np.float64))
    starts = _starts(
        scaled, *svd_start(scaled, rank)[:2], total, "frobenius", int(rng.integers(2**32)) if rng else 0
    )
    run = _Run(next(islice(starts, 2, None) if rng else starts), lambda step: tick())
    run.descend(2e-4 if rank <= 20 else 2e-3, 300)
    H = run.solver.H.astype(np.float64)
    return H / np.maximum(np.linalg.norm(H, axis=1, keepdims=True), 1e-300)


def _of_order_one(X: Matrix, dtype: type) -> tuple[Matrix, float]:
    """X as `dtype`, divided by a unit if its size would overflow or underflow the solvers."""
    largest = float(cells(X).max())
    if 1e-2 <= largest <= 1e6:
        return X.astype(dtype, copy=False), 1.0
    return (X / largest).astype(dtype, copy=False), largest


def _starts(X: Matrix, W: Array, H: Array, total: float, loss: Loss, seed: int) -> Iterator[Hals | Poisson]:
    """Solvers at different starting points, the most promising first."""
    if loss == "kl":
        rough = Hals(X, W, H, total)  # its steps cost half as much and get further
        list(islice(rough, 10))
        yield Poisson(
            X, rough.W + 0.1 * rough.W.mean(axis=0), rough.H + 0.1 * rough.H.mean(axis=1, keepdims=True)
        )

    solver = partial(_solver, X, total, loss)
    yield solver(np.where(W > 0, W, 0.3 * W.mean()), np.where(H > 0, H, 0.3 * H.mean()))
    yield solver(W + 0.01 * W.mean(), H + 0.01 * H.mean())
    yield from _random_starts(X, W, H, total, loss, seed)


def _random_starts(
    X: Matrix, W: Array, H: Array, total: float, loss: Loss, seed: int
) -> Iterator[Hals | Poisson]:
    """Solvers at random factors of the same shapes and sizes as W and H."""
    rng = np.random.default_rng(seed)
    while True:
        yield _solver(
            X, total, loss, W.mean() * rng.exponential(size=W.shape), H.mean() * rng.exponential(size=H.shape)
        )


def _solver(X: Matrix, total: float, loss: Loss, W: Array, H: Array) -> Hals | Poisson:
    return Poisson(X, W, H) if loss == "kl" else Hals(X, W, H, total)


class _Run:
    """A solver with its history, which can be taken further."""

    def __init__(self, solver: Hals | Poisson, on_step: Callable[[int], None]) -> None:
        self.solver, self.on_step = solver, on_step
        self.steps = enumerate(solver, start=1)
        self.history: list[tuple[int, float]] = []

    def descend(self, tolerance: float, most_steps: int) -> bool:
        """Go on until the last few steps together gain less than `tolerance` of what is at stake."""
        solver, history = self.solver, self.history
        for step, loss in islice(self.steps, most_steps):
            self.on_step(step)
            if loss is None:
                continue
            history.append((step, max(loss, 0.0)))
            if loss <= 1e-11 * solver.total:
                return True
            earlier = history[-1 - solver.window][1] if len(history) > solver.window else np.inf
            if earlier - loss < tolerance * solver.stake(loss):
                return True
        return False
