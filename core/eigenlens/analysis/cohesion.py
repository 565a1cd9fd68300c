"""Whether a group stays together in t-SNE maps with other seeds and perplexities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from eigenlens.analysis.measures import NEIGHBOURS
from eigenlens.arrays import Array
from eigenlens.methods.neighbour_maps import PERPLEXITY
from eigenlens.methods.settings import Shape

TOGETHER = 0.8
"""A group that is drawn as one patch still loses some neighbours along its edge."""
MEASURED_ROWS = 2000


@dataclass(frozen=True)
class Cohesion:
    shares: tuple[float, ...]
    """For each map: the share of the group's nearest rows that are in it too, above what chance gives."""
    together: int
    """In how many of the maps it stays together."""
    sentence: str


def maps_to_try(shape: Shape) -> list[tuple[float, int]]:
    """Perplexities and seeds: the usual perplexity twice, a third of it, and double."""
    usual = PERPLEXITY.default_for(shape)
    values = (usual, usual, usual // 3, 2 * usual)
    return [(PERPLEXITY.nearest(value, shape), seed) for seed, value in enumerate(values, start=1)]


def cohesion(pictures: Sequence[Array], chosen: Array) -> Cohesion:
    shares = tuple(_share_inside(picture, chosen) for picture in pictures)
    together = sum(share >= TOGETHER for share in shares)
    sentence = (
        f"It stays together in {together} of {len(shares)} t-SNE maps with other seeds and perplexities. "
        "That alone proves nothing: clumps of noise recur too."
    )
    return Cohesion(shares, together, sentence)


def _share_inside(picture: Array, chosen: Array) -> float:
    members = np.flatnonzero(chosen)
    k = int(np.clip(len(members) // 2, 1, NEIGHBOURS))
    near = cKDTree(picture).query(picture[members[:: len(members) // MEASURED_ROWS + 1]], k + 1)[1][:, 1:]
    return float((chosen[near].mean() - chosen.mean()) / (1 - chosen.mean()))
