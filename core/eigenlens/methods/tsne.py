"""t-SNE (van der Maaten and Hinton 2008): a map that keeps each row near its nearest neighbours."""

from dataclasses import dataclass

from eigenlens.arrays import Array, Matrix
from eigenlens.methods import neighbour_maps as maps
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.settings import Setting, Shape, setting
from eigenlens.numerics.affinities import joint_probabilities
from eigenlens.numerics.embedding import embed

SETTLED_GAIN = 0.03  # of the divergence, over its last two readings; a smaller gain hardly moves a point
SMALL_DIVERGENCE = 0.1  # a nearly perfect map gains a large share of next to nothing


@dataclass(frozen=True)
class Parameters:
    perplexity: float = setting(maps.PERPLEXITY)
    steps: int = setting(maps.STEPS)
    exaggeration: float = setting(
        Setting(
            "Exaggeration",
            "How much harder neighbours pull in the first steps, which gathers the clusters.",
            default=12,
            kind=float,
            high=100,
            stops=lambda _: range(1, 33),
        )
    )
    metric: str = setting(maps.METRIC)
    dimensions: int = setting(maps.DIMENSIONS)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    near = maps.neighbour_probabilities(X, params.metric, params.perplexity, stage, on_step)
    P = joint_probabilities(near.indices, near.probabilities)
    start, original, first_copies = near.start[:, : params.dimensions], near.original, near.first_copies
    notes, details = near.notes, near.details
    del near  # about as large as P

    def report(step: int, Y: Array) -> None:
        on_step(
            Step(f"Step {step} of {params.steps}", 0.2 + 0.8 * step / params.steps, lambda: Y[original, :2])
        )

    Y, history = embed(
        P, start, steps=params.steps, exaggeration=params.exaggeration, seed=seed, on_step=report
    )
    earlier, last = history[-3, 1], history[-1, 1]
    converged = bool(earlier - last < SETTLED_GAIN * max(last, SMALL_DIVERGENCE))
    if not converged:
        notes += ("The map was still settling at the last step. More steps would change it.",)
    return Fit(
        scores=maps.oriented_map(Y, start, original, first_copies),
        axis_name="t-SNE ",
        history=history,
        objective_name="KL divergence",
        converged=converged,
        notes=notes,
        details=details,
    )


def _cost(shape: Shape, params: Parameters) -> float:
    pairs = shape.rows**2 if params.dimensions == 3 else 0
    return 0.1 + params.steps * (4e-9 * shape.rows * (params.perplexity + 30) + 1e-10 * pairs)


METHOD = Method(
    key="tsne",
    title="t-SNE",
    summary="A map that keeps each row near its nearest neighbours.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=maps.transform,
    cost=_cost,
    check=lambda shape, params: maps.refuse_large_3d(shape, params.dimensions),
    memory=lambda shape, params: maps.graph_memory(shape, 3 * params.perplexity),
    memory_remedy="Lower the perplexity, or keep fewer rows.",
    tables={"widths": maps.widths},
    units=maps.UNITS,
    fewest_rows=4,
)
