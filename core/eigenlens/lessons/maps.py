"""Lessons on curved maps: what perplexity does, and lifting two rings."""

import numpy as np

from eigenlens.api import fit
from eigenlens.arrays import Array
from eigenlens.figures.style import PALETTE, axis, figure, line, numbers
from eigenlens.lessons.lesson import Lesson, Part, Screen, dots, example, grouped, plane, space
from eigenlens.numerics.affinities import gaussian_affinities

PERPLEXITIES = (2, 5, 10, 20, 30, 50, 80)


def _clusters() -> tuple[Array, Array]:
    """One tight, one wide, and one far away."""
    groups = np.repeat([0, 1, 2], 80)
    noise = np.random.default_rng(0).standard_normal((240, 2))
    return np.array([[0, 0], [9, 0], [34, 4]])[groups] + noise * np.array([0.4, 2.2, 1])[groups, None], groups


def _gaussian(perplexity: int) -> Screen:
    X = _clusters()[0][80:160]
    squares = np.sum((X[1:] - X[0]) ** 2, axis=1)
    found = gaussian_affinities(squares[None].astype(np.float32), perplexity)
    chances, width, turns = found.probabilities[0], found.widths[0], np.linspace(0, 2 * np.pi, 90)
    sized = {"marker": {"color": PALETTE[0], "size": numbers(4 + 55 * np.sqrt(chances))}}
    ring = line(X[0, 0] + width * np.cos(turns), X[0, 1] + width * np.sin(turns), PALETTE[1])
    bars = {"type": "bar", "y": numbers(np.sort(chances)[::-1]), "x0": 1, "marker": {"color": PALETTE[0]}}
    return Screen(
        [
            plane([dots(X[1:]) | sized, ring, dots(X[:1], PALETTE[1], 12)]),
            figure([bars], axis("Neighbour, nearest first"), axis("Probability")),
        ],
        f"The Gaussian widens to σ = {width:.2f}, where the entropy is {found.entropies[0]:.2f} bits. "
        "2 to that power is the perplexity: the number of neighbours that count.",
    )


def _crowding(perplexity: int) -> Screen:
    digits = example("digits")
    X, groups = digits.values[:600], digits.annotations["digit"][:600].astype(int).to_numpy()
    maps = [
        plane(grouped(fit(X, key, perplexity=perplexity).scores, groups), title)
        for key, title in (("sne", "SNE"), ("tsne", "t-SNE"))
    ]
    return Screen(
        [*maps],
        "A Gaussian map has no room for all of a row's middling neighbours, "
        "so SNE crowds. t-SNE's heavy tails make room.",
    )


def _sizes(perplexity: int) -> Screen:
    X, groups = _clusters()
    Y = fit(X, "tsne", perplexity=perplexity).scores
    before, after = (
        points[groups == 1].std(axis=0).mean() / points[groups == 0].std(axis=0).mean() for points in (X, Y)
    )
    return Screen(
        [plane(grouped(X, groups), "The data"), plane(grouped(Y, groups), "t-SNE")],
        f"In the data the orange cluster is {before:.1f} times as wide as the blue, "
        f"and in the map {after:.1f} times. "
        "Do not read sizes or gaps from a map.",
    )


def _lift(percent: int) -> Screen:
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 150)
    turns, radii = (
        rng.uniform(0, 2 * np.pi, 300),
        np.array([0.3, 1])[groups] + 0.04 * rng.standard_normal(300),
    )
    X = radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    heights = percent / 100 * radii**2
    level = (heights[groups == 0].max() + heights[groups == 1].min()) / 2
    sheet = {
        "type": "mesh3d",
        "x": [-1.2, 1.2, 1.2, -1.2],
        "y": [-1.2, -1.2, 1.2, 1.2],
        "z": [level] * 4,
        "i": [0, 0],
        "j": [1, 2],
        "k": [2, 3],
        "color": "gray",
        "opacity": 0.25,
    }
    lifted = space(
        [*grouped(np.column_stack([X, heights]), groups, 3), sheet],
        aspectmode="cube",
        zaxis={"range": [-0.2, 1.3]},
        camera={"eye": {"x": 1.4, "y": 1.4, "z": 0.5}},
    )
    reading = (
        "With height x² + y², a plane parts them. Kernel PCA makes such a lift for you."
        if percent
        else "No line parts the rings."
    )
    return Screen(
        [lifted, plane(grouped(fit(X, "kpca").scores, groups), "Kernel PCA 1", "Kernel PCA 2")], reading
    )


PERPLEXITY = Lesson(
    "What perplexity does",
    "tsne",
    (
        Part(
            "One point",
            "Each point spreads its attention over its neighbours with a Gaussian.",
            "Perplexity",
            PERPLEXITIES[:-1],
            10,
            _gaussian,
        ),
        Part(
            "SNE and t-SNE",
            "600 handwritten digits, with the same neighbours on both sides.",
            "Perplexity",
            PERPLEXITIES,
            30,
            _crowding,
        ),
        Part(
            "Sizes and gaps",
            "Each point sets its own width, so dense and sparse clusters come out alike.",
            "Perplexity",
            PERPLEXITIES,
            20,
            _sizes,
        ),
    ),
)
RINGS = Lesson(
    "Going up a dimension",
    "kpca",
    (
        Part(
            "Lift",
            "Two rings that no line can part. Give them a third dimension.",
            "Lift, in percent",
            range(0, 101, 10),
            60,
            _lift,
        ),
    ),
)
