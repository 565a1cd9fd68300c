"""Gradient descent on t-SNE's objective, KL(P || Q) (van der Maaten and Hinton 2008).

Y is the map, dimensions x n in float32. Q is proportional to K = 1 / (1 + d²), with normaliser Z.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import blocks, kernel, map_blocks, run_all
from eigenlens.numerics.repulsion import depth, repulsion_tasks

START_SPREAD = 1e-4
LONGEST_MOVE = np.float32(5)
ONE = np.float32(1)
EXAGGERATED_STEPS = 100
EASING_STEPS = 50  # letting go of the exaggeration gradually ends lower than dropping it at once


class Objective:
    """The forces on a map. The gradient of its divergence from P is 4 (pull - (far + near) / normaliser)."""

    def __init__(self, P: csr_array, dimensions: int = 2) -> None:
        self.n = P.shape[0]
        self.edges = (
            P.indptr.astype(np.uint64),
            P.indices.astype(np.int32, copy=False).view(np.uint32),
            P.data,
        )
        pieces = 1 if P.nnz < 50_000 else 2 * -(-P.nnz // 800_000)
        self.rows = blocks(self.n, -(-self.n // pieces))
        parts = map_blocks(lambda part: xlogy(P.data[part], P.data[part]).sum(dtype=float), P.nnz, 1 << 18)
        self.entropy = -sum(parts)
        self.pull, self.far, self.near = np.zeros((3, dimensions, self.n), np.float32)
        self.xy = np.empty((self.n, 2), np.float32)
        self.normaliser = 1.0

    def evaluate(self, Y: Array, *, divergence: bool = False) -> float:
        """Find the forces at Y. Returns KL(P || Q) if asked, which costs about another step."""
        pushes = repulsion_tasks(Y, self.far, self.near)
        self.xy[:, 0], self.xy[:, 1] = Y[0], Y[1]
        graph = (*self.edges, self.xy.view(np.uint64).ravel(), depth(Y))
        pulls = [partial(_attract, *graph, rows.start, rows.stop, self.pull) for rows in self.rows]
        costs = [partial(_stretch, *graph, rows.start, rows.stop) for rows in self.rows if divergence]
        results = run_all(pushes + pulls + costs)
        self.normaliser = max(sum(results[: len(pushes)]), 1e-12)
        return sum(results[len(pushes + pulls) :]) + np.log(self.normaliser) - self.entropy


def embed(
    P: csr_array,
    start: Array,
    *,
    steps: int,
    exaggeration: float,
    seed: int,
    on_step: Callable[[int, Array], None] = lambda step, Y: None,
) -> tuple[Array, Array]:
    """Move `start` (n x 2 or 3) downhill. Returns the map and rows of (step, KL divergence)."""
    objective, n = Objective(P, start.shape[1]), len(start)
    rng = np.random.default_rng(seed)
    Y = np.ascontiguousarray(start.T * (START_SPREAD / max(start[:, 0].std(), 1e-300)), np.float32)
    velocity, gains = np.zeros_like(Y), np.ones_like(Y)
    history = []
    for step in range(steps):
        if step in (0, EXAGGERATED_STEPS):  # structureless data collapses under exaggeration: part it again
            Y += (rng.standard_normal(Y.shape) * START_SPREAD / 10).astype(np.float32)
        boost = exaggeration ** min(max(1 - (step - EXAGGERATED_STEPS) / EASING_STEPS, 0.0), 1.0)
        momentum = 0.8 if step < EXAGGERATED_STEPS else 0.9
        measured = step % 25 == 0
        divergence = objective.evaluate(Y, divergence=measured)
        if measured:
            history.append((step, divergence))
        forces = (objective.pull, objective.far, objective.near)
        _advance(Y, velocity, gains, *forces, boost, 1 / objective.normaliser, n / boost, momentum)
        on_step(step + 1, Y.T)
    history.append((steps, objective.evaluate(Y, divergence=True)))
    return Y.T, np.array(history)


@kernel
def _offset(xy: Array, i: int, j: int) -> tuple[np.float32, np.float32]:
    """Point i less point j. Both coordinates share one 64-bit word, since fetching them is the main cost."""
    here, there, high = xy[i], xy[j], np.uint64(32)
    dx = np.uint32(here).view(np.float32) - np.uint32(there).view(np.float32)
    return dx, np.uint32(here >> high).view(np.float32) - np.uint32(there >> high).view(np.float32)


@kernel
def _attract(
    starts: Array, others: Array, P: Array, xy: Array, z: Array | None, first: int, last: int, out: Array
) -> float:
    for i in range(first, last):
        pull_x = pull_y = pull_z = np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            j = others[edge]
            dx, dy = _offset(xy, np.uint32(i), j)
            spread = ONE + dx * dx + dy * dy
            if z is not None:
                spread += (z[i] - z[j]) ** 2
            strength = P[edge] / spread
            pull_x += strength * dx
            pull_y += strength * dy
            if z is not None:
                pull_z += strength * (z[i] - z[j])
        out[0, i], out[1, i] = pull_x, pull_y
        if z is not None:
            out[2, i] = pull_z
    return 0.0


def _stretch(
    starts: Array, others: Array, P: Array, xy: Array, z: Array | None, first: int, last: int
) -> float:
    """-Σ P log K over these rows."""
    logs = np.log(_spreads(starts, others, xy, z, first, last))
    return float((P[starts[first] : starts[last]] * logs).sum())


@kernel
def _spreads(starts: Array, others: Array, xy: Array, z: Array | None, first: int, last: int) -> Array:
    out = np.empty(starts[last] - starts[first], np.float32)
    base = starts[first]
    for i in range(first, last):
        for edge in range(starts[i], starts[i + 1]):
            dx, dy = _offset(xy, np.uint32(i), others[edge])
            out[edge - base] = ONE + dx * dx + dy * dy
            if z is not None:
                out[edge - base] += (z[i] - z[others[edge]]) ** 2
    return out


@kernel
def _advance(
    Y: Array,
    velocity: Array,
    gains: Array,
    pull: Array,
    far: Array,
    near: Array,
    boost: float,
    push: float,
    rate: float,
    momentum: float,
) -> None:
    """One step with momentum and a gain per coordinate (Jacobs 1988), then centre the map."""
    n = Y.shape[1]
    for axis in range(len(Y)):
        position, speed, gain = Y[axis], velocity[axis], gains[axis]
        total = np.float32(0)
        for i in range(n):
            slope = np.float32(boost) * pull[axis, i] - np.float32(push) * (far[axis, i] + near[axis, i])
            downhill = slope * speed[i] < 0
            gain[i] = (
                gain[i] + np.float32(0.2) if downhill else max(gain[i] * np.float32(0.8), np.float32(0.01))
            )
            move = np.float32(momentum) * speed[i] - np.float32(rate) * gain[i] * slope
            speed[i] = min(max(move, -LONGEST_MOVE), LONGEST_MOVE)
            position[i] += speed[i]
            total += position[i]
        for i in range(n):
            position[i] -= total / np.float32(n)
