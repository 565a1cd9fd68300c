"""Times one tool on one matrix in a process of its own, and prints the figures as JSON."""

import json
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import kl_div
from sklearn.neighbors import NearestNeighbors

from eigenlens.arrays import Array, Matrix

Answer = tuple[Array, Array | None]
"""Scores and components."""


def ours(method: str, X: Matrix, **settings: Any) -> Answer:
    import eigenlens as el

    result = el.fit(X, method, progress=False, **settings)
    return result.scores, result.components


def scikit_learn(method: str, X: Matrix, rank: int = 2, loss: str = "frobenius") -> Answer:
    from sklearn import decomposition, manifold

    if method == "tsne":
        return manifold.TSNE(n_jobs=-1, random_state=0).fit_transform(X), None
    poisson = {"solver": "mu", "beta_loss": "kullback-leibler"} if loss == "kl" else {}
    model = (decomposition.PCA if method == "pca" else decomposition.NMF)(rank, random_state=0, **poisson)
    return model.fit_transform(X), model.components_


def intelex(method: str, X: Matrix) -> Answer:
    from sklearnex.manifold import TSNE

    return TSNE(n_jobs=-1, random_state=0).fit_transform(X), None


def opentsne(method: str, X: Matrix) -> Answer:
    from openTSNE import TSNE

    return np.asarray(TSNE(n_jobs=-1, random_state=0).fit(X)), None


TOOLS: dict[str, Callable[..., Answer]] = {
    "Eigenlens": ours,
    "scikit-learn": scikit_learn,
    "scikit-learn-intelex": intelex,
    "openTSNE": opentsne,
}


def quality(method: str, X: Matrix, scores: Array, H: Array, rank: int = 2, loss: str = "frobenius") -> float:
    """Neighbours kept for t-SNE, the loss for NMF, and for PCA the variance that the axes really hold."""
    if method == "tsne":
        rows = np.random.default_rng(0).permutation(len(X))[:10_000]
        true, drawn = (
            NearestNeighbors().fit(each).kneighbors(each[rows], 11, False)[:, 1:] for each in (X, scores)
        )
        return float((true[:, :, None] == drawn[:, None]).sum() / true.size)
    if method == "pca":
        centred = X - X.mean(axis=0, dtype=np.float64)
        return float(np.sum((centred @ H.T) ** 2) / np.vdot(centred, centred))
    total = 0.0
    for first in range(0, X.shape[0], 500):
        block, model = X[first : first + 500], scores[first : first + 500].astype(np.float64) @ H
        block = block.toarray() if sparse.issparse(block) else block
        total += (kl_div(block, model + 1e-12) if loss == "kl" else (block - model) ** 2).sum()
    return float(total)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best of up to five runs, within about six seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 6:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def main(tool: str, method: str, path: str, settings: dict[str, Any]) -> dict[str, float]:
    warnings.simplefilter("ignore")
    X = sparse.csr_array(sparse.load_npz(path)) if path.endswith(".npz") else np.load(path)
    TOOLS[tool](method, X[: 3000 if tool == "Eigenlens" else 300], **settings)  # imports and compiling
    seconds, (scores, components) = timed(lambda: TOOLS[tool](method, X, **settings))
    status = Path("/proc/self/status")
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1000 if status.exists() else np.nan
    return {"seconds": seconds, "peak": peak, "quality": quality(method, X, scores, components, **settings)}


if __name__ == "__main__":
    print(json.dumps(main(*json.loads(sys.argv[1]))))
