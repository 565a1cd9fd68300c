"""Vector quantisation: k-means written as a factorisation. Each row's code has one 1, at its nearest centre.

Components are the centres, ordered by how many rows they hold.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, setting
from eigenlens.numerics.parallel import library_threads
from eigenlens.numerics.rows import column_means, project
from eigenlens.numerics.svd import decompose
from eigenlens.numerics.weights import nearest_weights

MOST_STEPS = 300
TIE_BREAK = 1e-4  # the rows' weight in choosing the plane: too little to turn it from the prototypes
CHEAP_WORK = 2e7  # cells x rank x starts that take about a tenth of a second


@dataclass(frozen=True)
class Parameters:
    rank: int = setting(
        Setting(
            "Rank",
            "How many prototypes stand in for the rows.",
            default=2,
            high=lambda shape: min(shape.rows, 2000),
            stops=lambda shape: range(1, min(shape.rows, 50) + 1),
            opening=lambda shape: min(5, shape.rows),
            why_high="Rank {value} is too many prototypes for {rows} rows",
        )
    )


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    on_step(Step("Clustering"))
    starts = int(np.clip(CHEAP_WORK // (X.size * params.rank), 1, 10))  # more starts where they cost little
    with library_threads(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # too few distinct rows: noted below
        model = KMeans(params.rank, n_init=starts, max_iter=MOST_STEPS, random_state=seed).fit(
            _indexed_in_32_bits(X)
        )
    sizes = np.bincount(model.labels_, minlength=params.rank)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    centres = model.cluster_centers_[order].astype(np.float64)
    fewer = f"Rank {params.rank} was lowered to {len(order)}: the data has no more distinct rows."
    return Fit(
        scores=(model.labels_[:, None] == order).astype(np.float64),
        components=centres,
        baseline=column_means(X),
        axis_name="VQ",
        shares=sizes[order] / X.shape[0],
        share_of="rows",
        view=project(X, centres.mean(axis=0), _plane(X, centres))[0],
        view_caption=f"The rows, on the plane that best parts the {len(order)} prototypes.",
        converged=model.n_iter_ < MOST_STEPS,
        notes=(fewer,) if len(order) < params.rank else (),
    )


def _indexed_in_32_bits(X: Matrix) -> Matrix:
    if isinstance(X, np.ndarray):
        return X
    return type(X)((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)


def _plane(X: Matrix, centres: Array) -> Array:
    """Codes alone would stack every row on its prototype. A few rows complete the plane of under three."""
    sample = X[:: -(-X.shape[0] // 50)]
    mean = centres.mean(axis=0)
    around = (sample if isinstance(sample, np.ndarray) else sample.toarray()) - mean
    axes = decompose(np.vstack([centres - mean, TIE_BREAK * around]), 2, centre=False).axes
    return np.vstack([axes, np.zeros((2 - len(axes), len(mean)))])


def _view(result: Result, X: Matrix) -> Array:
    return project(X, result.basis.mean(axis=0), _plane(result.prepared.values, result.basis))[0]


def transform(result: Result, X: Matrix) -> Array:
    mean = result.basis.mean(axis=0)
    centres = result.basis - mean
    nearest = (np.vecdot(centres, centres) - 2 * project(X, mean, centres)[0]).argmin(axis=1)
    return np.eye(result.rank)[nearest]


def _members(result: Result) -> pd.DataFrame:
    return result.by_row(np.array(result.axis_names)[result.scores.argmax(axis=1)], ["prototype"])


METHOD = Method(
    key="vq",
    title="VQ",
    summary="Each row replaced by the nearest of a few prototypes (k-means).",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    coder=nearest_weights,
    advice="prototypes",
    cost=lambda shape, params: 0.2 + 2e-9 * shape.rows * min(shape.columns, 2000) * (params.rank + 10),
    view=_view,
    tables={"components": lambda result: result.by_feature(result.prototypes.T), "members": _members},
    units={"scores": "1 for the row's prototype", "components": "{restored}", "members": "names"},
)
