"""The original SNE (Hinton and Roweis 2002), whose Gaussian map crowds the rows that t-SNE spreads out."""

from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Array, Matrix
from eigenlens.methods import neighbour_maps as maps
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step, no_stage
from eigenlens.methods.settings import option, setting
from eigenlens.numerics.affinities import conditional_probabilities, joint_probabilities
from eigenlens.numerics.gaussian_sne import embed

MOST_ROWS = 2000


@dataclass(frozen=True)
class Parameters:
    perplexity: float = setting(maps.PERPLEXITY)
    variant: str = option(
        "Variant",
        "The original sums each row's own divergence. Symmetric SNE has one distribution over all pairs.",
        {"original": "original", "symmetric": "symmetric"},
    )
    steps: int = setting(maps.STEPS)
    metric: str = setting(maps.METRIC)
    dimensions: int = setting(maps.DIMENSIONS)


def fit(X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage) -> Fit:
    n, sample = X.shape[0], None
    notes: tuple[str, ...] = ()
    if n > MOST_ROWS:
        sample = np.sort(np.random.default_rng(seed).choice(n, MOST_ROWS, replace=False))
        X, stage = X[sample], no_stage
        notes = (f"SNE visits every pair of rows, so it maps a seeded sample: {MOST_ROWS:,} of {n:,} rows.",)
    near = maps.neighbour_probabilities(X, params.metric, params.perplexity, stage, on_step)
    symmetric = params.variant == "symmetric"
    P = (joint_probabilities if symmetric else conditional_probabilities)(near.indices, near.probabilities)

    def report(step: int, Y: Array) -> None:
        def picture() -> Array:
            placed = np.full((n, 2), np.nan)
            placed[slice(None) if sample is None else sample] = Y[near.original, :2]
            return placed

        on_step(Step(f"Step {step}", step / (step + 60), picture))

    start = near.start[:, : params.dimensions]
    Y, history, converged = embed(
        P, start, symmetric=symmetric, steps=params.steps, seed=seed, on_step=report
    )
    notes += near.notes
    if not converged:
        notes += ("The map was still settling at the last step.",)
    return Fit(
        scores=maps.oriented_map(Y, start, near.original, near.first_copies),
        sample=sample,
        axis_name="SNE ",
        history=history,
        objective_name="KL divergence" if symmetric else "Sum of KL divergences",
        converged=converged,
        notes=notes,
        details=near.details,
    )


METHOD = Method(
    key="sne",
    title="SNE",
    summary="The forerunner of t-SNE. Its Gaussian map has too little room, so groups crowd together.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=maps.transform,
    cost=lambda shape, params: 0.2 + 1e-6 * min(shape.rows, MOST_ROWS) ** 2,
    tables={"widths": maps.widths},
    units=maps.UNITS,
    fewest_rows=4,
)
