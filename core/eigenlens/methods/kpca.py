"""Kernel PCA (Schölkopf, Smola and Müller 1998): PCA after a curved lift of the rows.

Small data is exact. Large data is lifted through a seeded sample of landmarks (Williams and Seeger 2001).
Either way, scores = (kernel(x, landmarks) - its mean) @ coefficients.
Each axis's largest score is positive.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.sparse import issparse
from scipy.sparse.linalg import eigsh

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, option, setting
from eigenlens.methods.stages import rank_cap_notes
from eigenlens.numerics.parallel import map_blocks
from eigenlens.numerics.rows import centred, column_means, pair_distances, squared_lengths
from eigenlens.numerics.svd import decompose, signs

EXACT_ROWS, LANDMARKS = 3000, 1000


@dataclass(frozen=True)
class Parameters:
    width: float = setting(
        Setting(
            "Kernel width",
            "The RBF kernel's σ, as a percentile of the distances between rows. "
            "Narrow kernels follow curves.",
            default=10,
            kind=float,
            low=0.1,
            high=100,
            stops=lambda _: (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100),
        )
    )
    rank: int = setting(
        Setting(
            "Rank",
            "How many components to keep.",
            default=2,
            high=lambda shape: min(shape.rows, 100),
            stops=lambda shape: range(1, min(shape.rows, 20) + 1),
            why_high="Rank {value} is too high for {rows} rows",
        )
    )
    kernel: str = option(
        "Kernel",
        "RBF compares rows by distance. The polynomial kernel adds products of columns, and has no width.",
        {"rbf": "RBF", "polynomial": "polynomial"},
    )
    degree: int = setting(
        Setting("Degree", "Of the polynomial kernel.", 2, high=10, stops=lambda _: range(1, 7))
    )


def _kernel(X: Matrix, landmarks: Matrix, params: Parameters, origin: Array, unit: float) -> Array:
    """exp(-|x - y|² / 2 unit²), or (1 + x·y / unit²)^degree, with dense rows measured from `origin`."""

    def moved(rows: Matrix) -> Matrix:
        return (rows if issparse(rows) else centred(rows, origin, np.float64)) / unit

    pool = moved(landmarks).astype(X.dtype)
    lengths = squared_lengths(pool)
    out = np.empty((X.shape[0], landmarks.shape[0]), X.dtype)

    def fill(part: slice) -> None:
        rows = moved(X[part]).astype(X.dtype)
        products = dense(rows @ pool.T)
        if params.kernel == "polynomial":
            out[part] = (1 + products) ** params.degree
        else:
            products -= lengths / 2
            products -= squared_lengths(rows)[:, None] / 2
            np.exp(np.maximum(products, -40, out=products), out=out[part])

    map_blocks(fill, X.shape[0], 128)
    return out


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    on_step(Step("Lifting the rows"))
    n, rng = X.shape[0], np.random.default_rng(seed)
    exact = n <= EXACT_ROWS
    chosen = np.arange(n) if exact else np.sort(rng.choice(n, LANDMARKS, replace=False))
    origin = np.zeros(X.shape[1]) if issparse(X) else column_means(X)
    distances = pair_distances(X[chosen[:: -(-len(chosen) // 400)]])
    distances = distances[distances > 1e-6 * distances.max()] if distances.any() else np.ones(1)
    rbf = params.kernel == "rbf"
    unit = float(np.percentile(distances, params.width) if rbf else np.sqrt(np.mean(distances**2) / 2))
    K = _kernel(X, X[chosen], params, origin, unit)
    mean = column_means(K)
    on_step(Step("Decomposing", 0.4))
    coefficients, total = (
        _exact(K, mean, params.rank) if exact else _through_landmarks(K, chosen, params.rank)
    )
    notes = rank_cap_notes(params.rank, coefficients.shape[1])
    scores = _scores(K, mean, coefficients)
    flips = signs(scores.T)
    if not exact:
        notes += (
            f"Lifted through a seeded sample of landmarks: {LANDMARKS:,} of {n:,} rows. Every row is placed.",
        )
    return Fit(
        scores=scores * flips,
        axis_name="KPC",
        shares=(scores**2).sum(axis=0) / total,
        share_of="lifted variance",
        best_axes=(0, 1),
        notes=notes,
        details={
            "landmarks": chosen,
            "origin": origin,
            "unit": np.array([unit]),
            "mean": mean,
            "coefficients": coefficients * flips,
        },
    )


def _exact(K: Array, mean: Array, rank: int) -> tuple[Array, float]:
    shift = (mean - mean.mean() / 2).astype(K.dtype)
    lifted = K - shift - shift[:, None]
    if len(K) <= 200 + 10 * rank:
        values, vectors = scipy.linalg.eigh(lifted, subset_by_index=(len(K) - rank, len(K) - 1))
    else:
        values, vectors = eigsh(lifted, rank, which="LA", v0=np.random.default_rng(0).standard_normal(len(K)))
    kept = values > 100 * np.finfo(K.dtype).eps * max(values.max(), 1)
    return (vectors[:, kept] / np.sqrt(values[kept]))[:, ::-1].astype(np.float64), float(np.trace(lifted))


def _through_landmarks(K: Array, chosen: Array, rank: int) -> tuple[Array, float]:
    values, vectors = np.linalg.eigh(K[chosen].astype(np.float64))
    kept = values > 1e-5 * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    quick = whitening.astype(np.float32)
    lifted = np.vstack(map_blocks(lambda rows: K[rows].astype(np.float32) @ quick, len(K), 1024))
    terms = decompose(lifted, rank, centre=True)
    return whitening @ terms.axes.T, float(terms.column_squares.sum())


def _scores(K: Array, mean: Array, coefficients: Array) -> Array:
    return np.vstack(map_blocks(lambda rows: centred(K[rows], mean, np.float64) @ coefficients, len(K), 128))


def transform(result: Result, X: Matrix) -> Array:
    details = result.details
    K = _kernel(
        X,
        result.prepared.values[details["landmarks"]],
        result.params,
        details["origin"],
        details["unit"].item(),
    )
    return _scores(K, details["mean"], details["coefficients"])


METHOD = Method(
    key="kpca",
    title="Kernel PCA",
    summary="PCA after lifting the rows, so that curved structure comes apart.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    cost=lambda shape, params: 0.05 + 4e-8 * shape.rows * min(shape.rows, LANDMARKS),
    memory=lambda shape, params: 16 * shape.rows * (shape.rows if shape.rows <= EXACT_ROWS else LANDMARKS),
    memory_remedy="Keep fewer rows.",
    fewest_rows=3,
    units={"scores": "coordinates after the lift, with no unit", "shares": "shares of 1"},
    tables={
        "shares": lambda result: pd.DataFrame(
            {"share": result.shares}, pd.Index(result.axis_names, name="component")
        )
    },
)
