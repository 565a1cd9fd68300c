"""How strongly each row picks each of its neighbours (Hinton and Roweis 2002)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.numerics.parallel import kernel, map_blocks


@dataclass(frozen=True)
class Affinities:
    probabilities: Array
    """Rows x k: p(j | i), proportional to exp(-d² / 2σ²). Each row sums to 1."""
    widths: Array
    """Each row's σ."""
    entropies: Array
    """In bits: log2 of the perplexity, unless ties among a row's distances make that unreachable."""


def gaussian_affinities(squared_distances: Array, perplexity: float) -> Affinities:
    """Find each row's Gaussian width so that its distribution over its neighbours has this perplexity."""
    n, k = squared_distances.shape
    found = Affinities(np.empty((n, k), np.float32), np.empty(n), np.empty(n))

    def fill(rows: slice) -> None:
        gaps = squared_distances[rows] - squared_distances[rows].min(axis=1, keepdims=True)
        units = np.maximum(gaps.mean(axis=1), 1e-30)
        out = found.probabilities[rows], found.widths[rows], found.entropies[rows]
        _calibrate(np.ascontiguousarray(gaps / units[:, None]), units, np.log(perplexity), *out)

    map_blocks(fill, n, 1000)
    return found


@kernel
def _calibrate(
    distances: Array, units: Array, target: float, out: Array, widths: Array, entropies: Array
) -> None:
    """Newton's method on log β = -log 2σ², inside a shrinking bracket. `target` is the entropy in nats."""
    k = distances.shape[1]
    for i in range(len(distances)):
        row, weights = distances[i], out[i]
        unit = units[i]
        low, high, log_beta = -20.0, 30.0, 1.5
        for _ in range(60):
            beta = np.float32(np.exp(log_beta))
            total, first, second = 0.0, 0.0, 0.0
            for j in range(k):
                energy = min(beta * row[j], np.float32(60))
                weight = np.exp(-energy)
                weights[j] = weight
                total += weight
                first += weight * energy
                second += weight * energy * energy
            entropy = np.log(total) + first / total
            if abs(entropy - target) < 1e-5 or high - low < 1e-6:
                break
            if entropy > target:
                low = log_beta
            else:
                high = log_beta
            log_beta += (entropy - target) / max(second / total - (first / total) ** 2, 1e-12)
            if not low < log_beta < high:
                log_beta = (low + high) / 2
        for j in range(k):
            weights[j] /= np.float32(total)
        widths[i], entropies[i] = np.sqrt(unit / (2 * beta)), entropy / np.log(2)


def conditional_probabilities(indices: Array, probabilities: Array) -> csr_array:
    """p(j | i) as a matrix."""
    n, k = indices.shape
    starts = np.arange(0, n * k + 1, k, dtype=np.int32)
    return csr_array((probabilities.ravel(), indices.ravel(), starts), shape=(n, n))


def joint_probabilities(indices: Array, probabilities: Array) -> csr_array:
    """The symmetric P of t-SNE, (p(j | i) + p(i | j)) / 2n, which sums to 1."""
    conditional = conditional_probabilities(indices, probabilities)
    joint = conditional + conditional.T
    joint.data /= np.float32(2 * len(indices))
    return joint
