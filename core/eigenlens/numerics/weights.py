"""The best non-negative weights of each row on fixed components H (rank x columns).

Both problems are convex and are solved row by row to convergence, so a row's weights do not depend on
its companions, nor, beyond rounding, on the guess that the search starts from.
"""

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix
from eigenlens.numerics.parallel import kernel, map_blocks


def least_squares_weights(X: Matrix, H: Array, guess: Array | None = None, penalty: float = 0) -> Array:
    """W >= 0 that minimises |X - WH|² + 2 penalty ΣW."""
    W = np.zeros((X.shape[0], len(H))) if guess is None else np.array(guess, np.float64, order="C")
    gram, columns = H @ H.T, np.ascontiguousarray(H.T)
    map_blocks(lambda rows: _solve_rows(gram, X[rows] @ columns - penalty, W[rows]), len(W), 256)
    return W


def poisson_weights(X: Matrix, H: Array, guess: Array | None = None) -> Array:
    """W >= 0 that minimises the Kullback-Leibler divergence of WH from X."""
    W = np.ones((X.shape[0], len(H))) if guess is None else np.array(guess, np.float64, order="C")
    columns, totals = np.ascontiguousarray(H.T), H.sum(axis=1)

    def solve(rows: slice) -> None:
        block = csr_array(X[rows])
        parts = block.indptr.astype(np.int64), block.indices.astype(np.int64), block.data.astype(np.float64)
        _newton_rows(*parts, columns, totals, W[rows])

    map_blocks(solve, len(W), 256)
    return W


@kernel
def _solve_rows(gram: Array, targets: Array, W: Array) -> None:
    factor = np.empty_like(gram)
    for i in range(len(W)):
        _solve(gram, targets[i], W[i], factor)


@kernel
def _solve(G: Array, b: Array, x: Array, factor: Array) -> None:
    """Minimise ½xᵀGx - bᵀx over x >= 0 by block principal pivoting (Kim and Park 2011), from x's support."""
    rank = len(x)
    free = x > 0
    chosen, z = np.empty(rank, np.int64), np.empty(rank)
    slack = 0.0
    for k in range(rank):
        slack = max(slack, 1e-11 * abs(b[k]))
    fewest, patience = rank + 1, 3
    for _ in range(50 + 20 * rank):
        size = 0
        for k in range(rank):
            if free[k] and G[k, k] > 0:
                chosen[size], z[size] = k, b[k]
                size += 1
        _cholesky_solve(G, chosen, size, z, factor)
        for k in range(rank):
            x[k] = 0
        for a in range(size):
            x[chosen[a]] = z[a]
        wrong = 0
        for k in range(rank):
            slope = -b[k]
            for other in range(rank):
                slope += G[k, other] * x[other]
            if x[k] < 0 if free[k] else slope < -slack:
                chosen[wrong] = k
                wrong += 1
        if wrong == 0:
            return
        patience = 3 if wrong < fewest else patience - 1
        fewest = min(fewest, wrong)
        for a in range(0 if patience >= 0 else wrong - 1, wrong):  # one swap at a time cannot cycle
            free[chosen[a]] = not free[chosen[a]]
    for k in range(rank):
        x[k] = max(x[k], 0)


@kernel
def _cholesky_solve(G: Array, chosen: Array, size: int, z: Array, L: Array) -> None:
    """Overwrite z with the solution of G[chosen, chosen] z' = z.

    A slight ridge settles dependent components.
    """
    for a in range(size):
        diagonal = G[chosen[a], chosen[a]]
        for c in range(a + 1):
            value = G[chosen[a], chosen[c]]
            for k in range(c):
                value -= L[a, k] * L[c, k]
            L[a, c] = value * L[c, c] if c < a else 1 / np.sqrt(max(value, 0.0) + 1e-12 * diagonal)
        for k in range(a):
            z[a] -= L[a, k] * z[k]
        z[a] *= L[a, a]
    for a in range(size - 1, -1, -1):
        z[a] *= L[a, a]
        for k in range(a):
            z[k] -= L[a, k] * z[a]


@kernel
def _newton_rows(starts: Array, indices: Array, data: Array, columns: Array, totals: Array, W: Array) -> None:
    """Damped Newton steps on Σₖ wₖ totalsₖ - Σⱼ xⱼ log(w · columnsⱼ), over each row's stored cells."""
    rank = len(totals)
    factor = np.empty((rank, rank))
    for i in range(len(W)):
        x, w = data[starts[i] : starts[i + 1]], W[i]
        cells, mass, fitted = len(x), 0.0, 0.0
        basis = np.empty((rank, cells))
        for j in range(cells):
            mass += x[j]
            column = columns[indices[starts[i] + j]]
            for k in range(rank):
                basis[k, j] = column[k]
        for k in range(rank):
            fitted += w[k] * totals[k]
        for k in range(rank):  # at the optimum the model's total is the row's
            w[k] = (w[k] / fitted if fitted > 0 else 1.0) * mass
        if mass > 0:
            _newton(x, basis, totals, w, mass, factor)


@kernel
def _newton(x: Array, basis: Array, totals: Array, w: Array, mass: float, factor: Array) -> None:
    rank, cells = basis.shape
    model, change, slope, move = 1e-12 * x, np.empty(cells), np.empty(rank), np.empty(rank)
    scaled = np.empty_like(basis)
    _add_rows(basis, w, model)
    for _ in range(100):
        _direction(x, model, basis, totals, w, mass, slope, move, scaled, factor)
        descent = drift = 0.0
        for k in range(rank):
            descent -= slope[k] * move[k]
            drift += totals[k] * move[k]
        change[:] = 0
        _add_rows(basis, move, change)
        length = 1.0
        for j in range(cells):
            if change[j] < -0.9 * model[j]:  # keep every fitted cell positive
                length = min(length, -0.9 * model[j] / change[j])
        for _halving in range(30):
            rise = drift
            for j in range(cells):
                rise -= x[j] * change[j] / (model[j] + length * change[j])
            if rise <= 0.5 * descent:
                break
            length /= 2
        for k in range(rank):
            w[k] = max(w[k] + length * move[k], 0.0)
        for j in range(cells):
            model[j] += length * change[j]
        if descent < 1e-7 * mass:  # Newton squares the error, so the step just taken left far less
            return


@kernel
def _add_rows(basis: Array, amounts: Array, out: Array) -> None:
    for k in range(len(basis)):
        if amounts[k] != 0:
            for j in range(len(out)):
                out[j] += amounts[k] * basis[k, j]


@kernel
def _direction(
    x: Array,
    model: Array,
    basis: Array,
    totals: Array,
    w: Array,
    mass: float,
    slope: Array,
    move: Array,
    scaled: Array,
    factor: Array,
) -> None:
    """Fill in `slope`, and Newton's `move` that keeps w >= 0.

    A weight that its own slope and curvature would take past zero heads there and is left out of the
    equations (Bertsekas 1982), whose cost grows with the square of their number.
    """
    rank, cells = basis.shape
    roots = np.sqrt(x)
    weights, kept, size = roots / model, np.empty(rank, np.int64), 0
    for k in range(rank):
        pull = bend = 0.0
        for j in range(cells):
            value = weights[j] * basis[k, j]
            scaled[size, j] = value
            pull += roots[j] * value
            bend += value * value
        slope[k], move[k] = totals[k] - pull, -w[k]
        if slope[k] < w[k] * bend:
            kept[size] = k
            size += 1
    curvature = np.dot(scaled[:size], scaled[:size].T)
    target, best = np.empty(size), np.empty(size)
    for a in range(size):
        curvature[a, a] += 1e-9 * totals[kept[a]] ** 2 / mass
        best[a] = w[kept[a]]
    for a in range(size):
        target[a] = -slope[kept[a]]
        for b in range(size):
            target[a] += curvature[a, b] * best[b]
    _solve(curvature, target, best, factor)
    for a in range(size):
        move[kept[a]] += best[a]


def free_weights(X: Array, H: Array) -> Array:
    """W of any sign that minimises |X - WH|²."""
    return X @ np.linalg.pinv(H)


def nearest_weights(X: Array, H: Array) -> Array:
    """W with one 1 a row, at the nearest row of H."""
    mean = H.mean(axis=0)
    return np.eye(len(H))[(np.vecdot(H - mean, H - mean) - 2 * (X - mean) @ (H - mean).T).argmin(axis=1)]
