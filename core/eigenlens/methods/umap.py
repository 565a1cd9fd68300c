"""UMAP (McInnes, Healy and Melville 2018) through umap-learn, on the neighbour graph that t-SNE uses."""

import warnings
from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Matrix
from eigenlens.methods import neighbour_maps as maps
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.settings import Setting, setting
from eigenlens.methods.stages import neighbourhood


@dataclass(frozen=True)
class Parameters:
    neighbours: int = setting(
        Setting(
            "Neighbours",
            "How many rows, itself included, each row is tied to. "
            "Few show fine detail, many the broad layout.",
            default=lambda shape: min(15, shape.rows - 1),
            low=2,
            high=lambda shape: min(shape.rows - 1, 500),
            stops=lambda shape: range(5, min(shape.rows, 91), 5) if shape.rows > 30 else range(2, shape.rows),
            why_high="{value} neighbours are too many for {rows} rows",
        )
    )
    min_dist: float = setting(
        Setting(
            "Least distance",
            "How tightly the map may pack neighbours.",
            default=0.1,
            kind=float,
            low=0,
            high=1,
            stops=lambda _: (0.0, 0.05, 0.1, 0.25, 0.5, 0.8),
        )
    )
    metric: str = setting(maps.METRIC)
    dimensions: int = setting(maps.DIMENSIONS)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    others = params.neighbours - 1
    near = neighbourhood(X, params.metric, others, stage, on_step)
    on_step(Step("Loading umap-learn, which is slow the first time"))
    from umap import UMAP

    on_step(Step("Laying out the map"))
    graph, n = near.graph, X.shape[0]
    squares = graph.squared_distances[:, :others]
    indices = np.column_stack([np.arange(n, dtype=np.int32), graph.indices[:, :others]])
    distances = np.column_stack(
        [np.zeros(n, np.float32), squares if params.metric == "cosine" else np.sqrt(squares)]
    )
    start = near.start[:, : params.dimensions]
    start = start + 1e-4 * start.std() * np.random.default_rng(seed).standard_normal(start.shape)
    with warnings.catch_warnings():
        # It warns that a seed means one thread, and a given graph no transform.
        warnings.simplefilter("ignore", UserWarning)
        model = UMAP(
            params.neighbours,
            params.dimensions,
            min_dist=params.min_dist,
            init=start.astype(np.float32),
            precomputed_knn=(indices, distances),
            force_approximation_algorithm=True,  # else small data's graph is ignored
            random_state=seed,
            compatibility_layout=True,
        )
        Y = model.fit_transform(start)  # given the graph, it only counts these rows
    return Fit(
        scores=maps.oriented_map(Y, start, np.argsort(graph.order), near.first_copies),
        axis_name="UMAP ",
        notes=near.notes,
    )


METHOD = Method(
    key="umap",
    title="UMAP",
    summary="A neighbour map like t-SNE's, with tighter clusters and wider gaps.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=maps.transform,
    cost=lambda shape, params: 30 + 3e-5 * shape.rows * params.neighbours,
    memory=lambda shape, params: maps.graph_memory(shape, 2 * params.neighbours),
    memory_remedy="Use fewer neighbours, or keep fewer rows.",
    units=maps.UNITS,
    fewest_rows=4,
)
