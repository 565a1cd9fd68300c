"""NMF with an L1 penalty on the weights: |X - WH|² + 2λ ΣW, with each row of H held at length 1.

Holding the length matters: otherwise H grows, W shrinks, and the penalty does nothing.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eigenlens.arrays import Array, Matrix
from eigenlens.numerics.nmf import Factors
from eigenlens.numerics.rows import squared_lengths
from eigenlens.numerics.weights import least_squares_weights

MOST_STEPS = 500
DISTINCT_ROWS, ROWS_A_PART = 3000, 300  # a sample of this size misses the best parts by about 1 / 300
PRECISE_WORK = 2e8  # cells x rank over this is the tolerance: the dearer a step, the sooner it stops
DISTINCT_SHARE = 0.02  # of the emptying penalty; on 50 labelled tables it cost 0.4% of the variance


def emptying_penalty(X: Matrix, H: Array) -> float:
    """The λ at which a typical row would use no component at all."""
    strongest = (X @ H.T.astype(X.dtype)).max(axis=1)
    return float(np.median(strongest[strongest > 0]))


def distinct(X: Matrix, start: Factors, on_step: Callable[[int], None]) -> Factors:
    """Factors that fit nearly as well, and whose rows lean on fewer parts.

    Many sets of parts fit a narrow table about equally. A light penalty picks one that points at the rows'
    groups. The weights are then found without it, so that they are not shrunk, and are what a new row gets.
    In long data the penalty works on a seeded sample, and its losses are scaled up to all the rows.
    """
    count, rank = start.W.shape
    size = max(DISTINCT_ROWS, ROWS_A_PART * rank)
    rows = np.random.default_rng(0).choice(count, size, replace=False) if count > size else np.arange(count)
    sample = X[rows]
    if not (sample @ start.H.T).any():
        return start
    tolerance = float(np.clip(sample.size * rank / PRECISE_WORK, 1e-5, 1e-2))
    penalty = DISTINCT_SHARE * emptying_penalty(sample, start.H)
    found = penalised(sample, replace(start, W=start.W[rows]), penalty, on_step, tolerance)
    W = least_squares_weights(X, found.H, start.W)
    total, sampled = (squared_lengths(each).sum(dtype=np.float64) for each in (X, sample))
    loss = total - np.vdot(W.T @ W, found.H @ found.H.T)
    history = np.vstack([found.history * (1, total / sampled), (len(found.history) + 1, max(loss, 0.0))])
    return Factors.in_order(W, found.H, history, start.converged and found.converged)


def penalised(
    X: Matrix, start: Factors, penalty: float, on_step: Callable[[int], None], tolerance: float = 1e-4
) -> Factors:
    """From the unpenalised factors, minimise exactly over W and over each row of H in turn."""
    total = squared_lengths(X).sum(dtype=np.float64)
    H = start.H.copy()
    W = least_squares_weights(X, H, start.W, penalty)
    losses: list[float] = []
    converged = False
    while not converged and len(losses) < MOST_STEPS:
        on_step(len(losses) + 1)
        products, gram = W.T.astype(X.dtype) @ X, W.T @ W
        for k in range(len(H)):
            direction = np.maximum(products[k] - gram[k] @ H + gram[k, k] * H[k], 0)
            if length := np.linalg.norm(direction):
                H[k] = direction / length
        W = least_squares_weights(X, H, W, penalty)
        losses.append(total - np.vdot(W.T @ W, H @ H.T))  # what the objective comes to at the best W
        converged = len(losses) > 3 and losses[-4] - losses[-1] <= tolerance * min(
            losses[-1], total - losses[-1]
        )
    return Factors.in_order(W, H, np.column_stack([np.arange(1, len(losses) + 1), losses]), converged)
