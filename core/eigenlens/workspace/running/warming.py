"""Tiny fits that make numba compile its kernels, or load them from its disk cache, before anyone waits."""

import numpy as np
from scipy.sparse import csr_array

from eigenlens.api import compare, fit
from eigenlens.numerics.nmf import factorise
from eigenlens.numerics.repulsion import grid_tasks


def warm_up() -> None:
    """In the order in which a first visitor is likely to need them."""
    rng = np.random.default_rng(0)
    table = rng.random((24, 5))
    compare([fit(table, method, scale="standard", progress=False) for method in ("pca", "tsne", "nmf")])
    Y = 100 * rng.random((2, 50), np.float32)
    for task in grid_tasks(Y, np.empty_like(Y), np.empty_like(Y)):
        task()
    large = rng.random((2001, 500), np.float32)  # past the sizes at which work moves to float32
    compare([fit(large, "pca", progress=False), fit(table, "pca", progress=False)])
    factorise(large, 1, "frobenius")
    factorise(csr_array(table), 1, "kl")
