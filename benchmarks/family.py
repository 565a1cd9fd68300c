"""Every other method through `el.fit`, on small data and at 70,000 rows, beside its nearest peer."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster, decomposition

import eigenlens as el
from benchmarks import data
from benchmarks.contender import timed
from eigenlens.analysis.groups import contrast
from eigenlens.data.preparation import prepare


def _umap(X: Any) -> Any:
    from umap import UMAP

    return UMAP(random_state=0).fit_transform(X)


PEERS: dict[str, Callable[[Any], Any] | None] = {
    "svd": decomposition.TruncatedSVD(10, random_state=0).fit_transform,
    # As many starts as ours.
    "vq": lambda X: cluster.KMeans(10, n_init=10 if len(X) < 2000 else 1, random_state=0).fit(X),
    "ica": decomposition.FastICA(10, random_state=0).fit_transform,
    "fa": decomposition.FactorAnalysis(10, random_state=0).fit_transform,
    "kpca": decomposition.KernelPCA(10, kernel="rbf", random_state=0).fit_transform,
    "umap": _umap,
    "sne": None,
    "keyfeatures": None,
}


def methods() -> None:
    warnings.simplefilter("ignore")
    print("| Method | Data | Eigenlens, s | Peer, s | Its time / ours |\n| --- | --- | --- | --- | --- |")
    cases = [(key, name, peer) for key, peer in PEERS.items() for name in ("digits", "fashion 70000")]
    for key, name, peer in [
        *cases,
        ("lsa", "docstrings", decomposition.TruncatedSVD(10, random_state=0).fit_transform),
    ]:
        X, settings = data.named(name), {} if key in ("umap", "sne", "keyfeatures") else {"rank": 10}
        ours = timed(partial(el.fit, X, key, progress=False, **settings))[0]
        too_large = key == "kpca" and X.shape[0] > 20_000  # scikit-learn would need a 20 GB kernel matrix
        theirs = np.nan if peer is None or too_large else timed(partial(peer, X))[0]
        print(
            f"| {key} | {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |".replace("nan", "–"),
            flush=True,
        )

    X = data.named("fashion 10000")
    one_fit = timed(partial(decomposition.NMF(20, random_state=0).fit, X))[0]
    for key in ("pca", "nmf"):
        seconds = timed(partial(el.suggest_rank, X, key))[0]
        print(
            f"\n- Rank advice for {key} on 10,000 x 784: {seconds:.2f} s, "
            f"{seconds / one_fit:.1f} of one scikit-learn NMF at rank 20"
        )
    dataset = el.load(data.fashion())
    seconds = timed(
        partial(contrast, dataset, prepare(dataset), np.arange(30_000), np.arange(30_000, 70_000))
    )[0]
    print(f"- Describing a selection of 30,000 of 70,000 x 784: {seconds:.3f} s")
