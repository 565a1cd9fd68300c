"""What format 1 meant where it left a choice to a default.

Conversion writes these out, so that old views keep their points. Whoever changes a default adds the old value
here, or for a new setting of a method, as its `formerly`.
tests/workspace/test_format_1.py holds the points.
"""

from typing import Any

from eigenlens.data.dataset import Dataset
from eigenlens.methods.settings import Shape
from eigenlens.workspace.tasks.fitting import added_settings

PREPARATION = {"extremes": "keep", "square": "rows", "counts": "raw"}
"""Choices that format 1 did not have, at the values that give its results."""


def reading(stored: dict[str, Any]) -> dict[str, Any]:
    """With nothing recognised, no table turns by itself."""
    return stored | {"recognise": False, "transpose": stored.get("transpose") or None}


def preparation(stored: dict[str, Any], dataset: Dataset | None) -> dict[str, Any]:
    if stored["scale"] == "auto" and dataset:
        stored = stored | {"scale": "standard" if dataset.kind == "table" else "none"}
    return PREPARATION | stored


def settings(method: str, shape: Shape) -> dict[str, Any]:
    """Where a panel's controls started."""
    rows, columns = shape.rows, shape.columns
    half = min(rows, columns) // 2 + 1
    rank = {"rank": min(5, half)}
    maps = {"metric": shape.metric, "dimensions": 2}
    sne = maps | {"perplexity": max(min(30, (rows - 1) // 3), 1), "steps": 500}
    opening: dict[str, dict[str, Any]] = {
        "pca": rank,
        "svd": rank,
        "ica": rank,
        "nmf": rank | {"loss": "frobenius", "sparsity": 0},
        "lsa": {"rank": min(50, half)},
        "vq": {"rank": min(5, rows)},
        "tsne": sne | {"exaggeration": 12},
        "sne": sne | {"variant": "original"},
        "umap": maps | {"neighbours": min(15, rows - 1), "min_dist": 0.1},
        "kpca": {"width": 10, "rank": 2, "kernel": "rbf", "degree": 2},
        "fa": {
            "rank": min(5, max(columns // 4, 1), columns - 1, rows - 1),
            "estimator": "minres",
            "rotation": "oblimin",
            "correlation": "pearson",
        },
        "keyfeatures": {"label": "", "cut": "median"},
    }
    return opening[method] | added_settings(method)


def shared_rank(shape: Shape, images: bool) -> int:
    return 16 if images else min(5, min(shape.rows, shape.columns, 64) // 2 + 1)
