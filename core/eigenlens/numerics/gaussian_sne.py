"""The original SNE (Hinton and Roweis 2002): Gaussian neighbours in the map as in the data.

The objective is Σᵢ KL(Pᵢ || Qᵢ), with q(j | i) proportional to exp(-|yᵢ - yⱼ|²). The symmetric form
(Cook et al. 2007) has one distribution over all pairs instead. Both visit every pair.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp, xlogy

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import map_blocks


def divergence(P: csr_array, Y: Array, *, symmetric: bool) -> tuple[float, Array]:
    """The objective at Y (n x d) and its gradient. P's rows each sum to 1; if symmetric, all of P does."""
    n = len(Y)
    squares = np.vecdot(Y, Y)
    probes, pool = np.column_stack([Y, np.ones(n), squares]), np.column_stack([2 * Y, -squares, -np.ones(n)])
    with_one = probes[:, :-1]

    def visit(rows: slice) -> tuple[Array, Array, Array]:
        """These rows' log normalisers, and their normalised kernel's sums of [y, 1] by row and by column."""
        closeness = probes[rows] @ pool.T
        np.fill_diagonal(closeness[:, rows], -np.inf)
        peaks = closeness.max(axis=1, keepdims=True)
        closeness -= peaks
        Q = np.exp(np.maximum(closeness, -100, out=closeness), out=closeness)
        sums = Q @ with_one
        logs = peaks[:, 0] + np.log(sums[:, -1])
        return logs, sums / sums[:, -1:], Q.T @ (with_one[rows] / sums[:, -1:])

    parts = map_blocks(visit, n, 64)
    logs, by_row = np.concatenate([part[0] for part in parts]), np.vstack([part[1] for part in parts])
    pulls = P @ with_one + P.T @ with_one
    if symmetric:
        normaliser = logsumexp(logs)
        pushes = 2 * by_row * np.exp(logs - normaliser)[:, None]
    else:
        normaliser, pushes = logs.sum(), by_row + sum(part[2] for part in parts)
    stretch = np.sum(Y * (pulls[:, -1:] * Y - pulls[:, :-1]))
    net = pulls - pushes
    return float(xlogy(P.data, P.data).sum() + stretch + normaliser), 2 * (net[:, -1:] * Y - net[:, :-1])


def embed(
    P: csr_array,
    start: Array,
    *,
    symmetric: bool,
    steps: int,
    seed: int,
    on_step: Callable[[int, Array], None],
) -> tuple[Array, Array, bool]:
    """L-BFGS from `start`. Returns the map, rows of (step, objective), and whether it converged."""
    P = P.astype(np.float64)
    weight = len(start) if symmetric else 1  # brings both objectives to one size for the optimiser
    Y = start / max(start[:, 0].std(), 1e-300) + 0.01 * np.random.default_rng(seed).standard_normal(
        start.shape
    )
    history = [(0, divergence(P, Y, symmetric=symmetric)[0])]

    def objective(flat: Array) -> tuple[float, Array]:
        value, gradient = divergence(P, flat.reshape(start.shape), symmetric=symmetric)
        return weight * value, weight * gradient.ravel()

    def report(intermediate_result: OptimizeResult) -> None:
        history.append((len(history), intermediate_result.fun / weight))
        on_step(len(history) - 1, intermediate_result.x.reshape(start.shape))

    options = {"maxiter": steps, "ftol": 1e-6}
    found = minimize(objective, Y.ravel(), jac=True, method="L-BFGS-B", callback=report, options=options)
    Y = found.x.reshape(start.shape)
    return Y - Y.mean(axis=0), np.array(history), found.nit < steps
