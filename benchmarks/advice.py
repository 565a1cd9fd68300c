"""How often the advice is right on planted problems, and what it says of real data."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import eigenlens as el
from benchmarks import planted, real_tables
from eigenlens.analysis.clusters import Clusters, found_clusters
from eigenlens.data.preparation import prepare
from eigenlens.numerics.parallel import serial_blas

FIRST_SEED = 1000
"""Thresholds were tuned on lower seeds."""
FILES = ("bbc_news.csv", "cbcl_faces.zip", "orl_faces.zip", "glove_50d.vec")


def clusters_in(data: Any) -> Clusters:
    dataset = el.load(data)
    with serial_blas():
        return found_clusters(dataset, prepare(dataset), lambda step: None)


def _is_real(table: Any, rows: Any, **keywords: Any) -> bool:
    return el.test_group(table, rows, **keywords).verdict == "real"


def false_alarms(kind: planted.Kind, seed: int) -> dict[str, bool]:
    """On independent columns. NMF, SVD and factor analysis decide between 0 and more as PCA does."""
    table = planted.noise(kind, seed)
    return {
        "has a rank": el.suggest_rank(table, "pca").rank > 0,
        "has clusters": clusters_in(table).count > 0,
        "best clump is real": _is_real(table, planted.best_looking_clump(table, seed)),
        "random label is real": _is_real(table, np.arange(len(table)) % 3 == 0, known_beforehand=True),
    }


def discoveries(kind: planted.Kind, seed: int) -> dict[str, bool]:
    factored, rank = planted.factors(kind, seed)
    clustered, groups = planted.clusters(kind, seed)
    advised, count = el.suggest_rank(factored, "pca").rank, clusters_in(clustered).count
    return {
        "factors found": advised > 0,
        "their number exactly": advised == rank,
        "clusters found": count > 0,
        "their count exactly": count == groups.max() + 1,
        "cluster is real": _is_real(clustered, groups == 0),
        "known label is real": _is_real(clustered, groups == 0, known_beforehand=True),
    }


def harder_problems(seed: int) -> dict[str, bool]:
    (X, rank), (mixed, parts) = planted.low_rank(seed, parts=False), planted.low_rank(seed, parts=True)
    return {
        "PCA finds a rank of 2 to 12 exactly": el.suggest_rank(X, "pca").rank == rank,
        "NMF finds it within one": abs(el.suggest_rank(mixed, "nmf").rank - parts) <= 1,
        "a cluster 6 to 9 deviations from the others is real": _is_real(*planted.overlapping_cluster(seed)),
    }


def _print_table(rows: Iterable[dict[str, Any]]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n| {' | '.join(row)} |\n|{' --- |' * len(row)}")
        cells = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in row.values())
        print(f"| {' | '.join(cells)} |", flush=True)


def _counts(trial: Callable[[int], dict[str, bool]], seeds: range) -> dict[str, int]:
    return pd.DataFrame(map(trial, seeds)).sum().to_dict()


def _ranks(data: Any, method: str, **settings: Any) -> str:
    advice = el.suggest_rank(data, method, **settings)
    return (
        f"{advice.rank} ({advice.predictive_rank})"
        if advice.predictive_rank > advice.rank
        else str(advice.rank)
    )


def _with_classes(name: str, table: pd.DataFrame, labels: pd.Series) -> dict[str, Any]:
    """Agreement is the adjusted Rand index. For NMF, each row goes to its leading part."""
    result = el.fit(table, "nmf", rank=min(labels.nunique(), table.shape[1]))
    own, found = labels.iloc[result.prepared.rows], clusters_in(table)
    largest = (labels == labels.mode()[0]).to_numpy()
    return {
        "Table": name,
        "Classes": labels.nunique(),
        "NMF's agreement": adjusted_rand_score(own, result.scores.argmax(axis=1)),
        "PCA's rank": _ranks(table, "pca"),
        "NMF's rank": _ranks(table, "nmf"),
        "Clusters": f"{found.count}, weak" if found.weak else found.count,
        "Their agreement": adjusted_rand_score(own, found.labels),
        "Largest class, as a label": el.test_group(table, largest, known_beforehand=True).verdict,
        "As a lasso": el.test_group(table, largest).verdict,
    }


def real(folder: Path | None) -> None:
    """Ranks are those to read, with the predictive rank in brackets where it is higher."""
    for tables in (real_tables.with_classes(folder), real_tables.from_r(real_tables.UNSEEN)):
        rows = [_with_classes(*each) for each in tables]
        means = pd.DataFrame(rows).select_dtypes(float).mean().to_dict()
        _print_table([*rows, dict.fromkeys(rows[0], "") | {"Table": "Mean"} | means])
    others: dict[str, Any] = {"bfi": real_tables.bfi()}
    if folder and (folder / "leukemia_expression.csv").exists():
        others["leukemia"] = real_tables.leukemia(folder)[1]
    others |= {name: el.load(folder / name) for name in FILES if folder and (folder / name).exists()}
    _print_table(
        {"Data": name}
        | {method: _ranks(data, method) for method in ("pca", "svd", "fa", "nmf")}
        | {'nmf, loss="kl"': _ranks(data, "nmf", loss="kl")}
        for name, data in others.items()
    )


def report(folder: Path | None, problems: int) -> None:
    real(folder)
    seeds = range(FIRST_SEED, FIRST_SEED + problems)
    for title, trial in (("Noise", false_alarms), ("Planted", discoveries)):
        _print_table(
            {f"{title}, of {problems}": name}
            | _counts(lambda seed, kind=kind, run=trial: run(kind, seed), seeds)
            for name, kind in planted.KINDS.items()
        )
    _print_table([_counts(harder_problems, seeds)])
