"""Lessons on PCA: the best line, and the steps that find it."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.api import fit
from eigenlens.arrays import Array
from eigenlens.figures.style import ACCENT, MUTED, PALETTE, axis, figure, line, numbers
from eigenlens.lessons.lesson import Lesson, Part, Screen, dots, example, html_table, plane, space

STEPS = ("The data", "Standardise", "Covariance", "Eigenvectors", "Sort", "Project", "The same by SVD")


@cache
def _cloud(dimensions: int) -> Array:
    mixing = np.array([[1.5, 0.9, 0.5], [-0.3, 0.6, 0.5], [0.1, -0.15, 0.3]])[:dimensions, :dimensions]
    points = np.random.default_rng(4).standard_normal((45, dimensions)) @ mixing
    return points - points.mean(axis=0)


def _perpendiculars(points: Array, feet: Array) -> dict[str, Any]:
    ends = np.stack([points, feet, np.full_like(points, np.nan)], axis=1).reshape(-1, points.shape[1])
    return dots(ends) | {"mode": "lines", "line": {"color": PALETTE[2], "width": 1.5}}


def _axis(direction: Array, reach: float) -> dict[str, Any]:
    x, y = np.outer(direction, [-reach, reach])
    return line(x, y, PALETTE[1], 4)


def _turn(degrees: int) -> Screen:
    X, angles = _cloud(2), np.arange(181)
    directions = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    kept, total = (X @ directions.T).var(axis=0, ddof=1), X.var(axis=0, ddof=1).sum()
    along = directions[degrees]
    picture = [
        _axis(along, 6),
        _perpendiculars(X, np.outer(X @ along, along)),
        dots(X),
    ]
    curves = [
        line(angles, kept, ACCENT, name="Variance along the line"),
        line(angles, total - kept, PALETTE[2], name="Squared distance from it"),
        dots(
            np.array([[degrees, kept[degrees]], [degrees, total - kept[degrees]]]),
            PALETTE[1],
            13,
            showlegend=False,
        ),
    ]
    best = fit(X, "pca", rank=1).basis[0]
    return Screen(
        [
            plane(picture, reach=4.5),
            figure(
                curves,
                axis("Angle"),
                axis(rangemode="tozero"),
                showlegend=True,
                legend={"orientation": "h", "y": 1.1},
            ),
        ],
        f"Kept {kept[degrees]:.2f} + missed {total - kept[degrees]:.2f} = {total:.2f} at every angle. "
        f"PCA's first component is the best trade, at {np.degrees(np.arctan2(best[1], best[0])) % 180:.0f}°.",
    )


def _nested(name: str) -> Screen:
    X, rank = _cloud(3), ("A point", "A line", "A plane").index(name)
    axes = fit(X, "pca", rank=2).basis
    feet = X @ axes[:rank].T @ axes[:rank]
    traces = [dots(X, size=4), _perpendiculars(X, feet), dots(np.zeros((1, 3)), PALETTE[1], 7)]
    if rank >= 1:
        traces.append(
            dots(np.outer([-4.5, 4.5], axes[0]))
            | {"mode": "lines", "line": {"color": PALETTE[1], "width": 6}}
        )
    if rank == 2:
        x, y, z = map(numbers, (np.array([[-4.5, -2], [4.5, -2], [4.5, 2], [-4.5, 2]]) @ axes).T)
        traces.append(
            {
                "type": "mesh3d",
                "x": x,
                "y": y,
                "z": z,
                "i": [0, 0],
                "j": [1, 2],
                "k": [2, 3],
                "color": PALETTE[1],
                "opacity": 0.25,
            }
        )
    missed = np.sum((X - feet) ** 2) / np.sum(X**2)
    holds = (
        "The best point is the mean.",
        "The best line goes through the best point.",
        "The best plane holds the best line.",
    )
    return Screen(
        [space(traces, camera={"eye": {"x": 0.7, "y": -1.5, "z": 0.5}})],
        f"{holds[rank]} It misses {missed:.0%} of the variance. Drag the picture to turn it.",
    )


def _step(name: str) -> Screen:
    wine, columns = example("wine"), ["flavanoids", "proline"]
    raw = pd.DataFrame({column: wine.column(column) for column in columns})
    result, step = fit(raw, "pca", rank=2), STEPS.index(name)
    Z = ((raw - raw.mean()) / raw.std()).to_numpy()
    covariance, values = np.cov(Z.T), result.tables["variance"]["eigenvalue"].to_numpy()
    if step == 0:
        picture = figure([dots(raw.to_numpy())], axis(columns[0]), axis(columns[1]))
        return Screen(
            [picture, html_table(raw.agg(["mean", "std"]))],
            "Two measurements of 178 wines, in units that cannot be compared.",
        )
    traces, (x, y) = (
        [dots(result.scores if step >= 5 else Z, MUTED if 2 <= step < 5 else ACCENT)],
        ["PC1", "PC2"] if step >= 5 else columns,
    )
    if step in (2, 3):
        turns = np.linspace(0, 2 * np.pi, 25)[:-1] + np.pi / 4
        spokes = np.column_stack([np.cos(turns), np.sin(turns)])
        traces += [
            _perpendiculars(spokes, spokes @ covariance),
            dots(spokes, PALETTE[2], 5),
            dots(spokes @ covariance, PALETTE[2], 9),
        ]
    if step in (3, 4):
        traces += [_axis(vector, value) for value, vector in zip(values, result.basis, strict=True)]
    singular = fit(Z, "svd", rank=2).tables["singular_values"][["singular value"]]
    tables = [
        pd.DataFrame(Z, columns=columns).agg(["mean", "std"]).abs(),
        pd.DataFrame(covariance, columns, columns),
        result.tables["eigenvectors"].set_axis(["one", "other"], axis=1),
        result.tables["variance"],
        result.tables["scores"].head(6),
        singular.assign(
            **{"squared, over n − 1": singular["singular value"] ** 2 / (len(Z) - 1), "eigenvalue": values}
        ),
    ]
    readings = [
        "Less its mean and over its standard deviation, each column has the same say.",
        "The covariance matrix moves each point of a circle outward or inward, and turns most of them.",
        "Two directions are only stretched, never turned. They are the eigenvectors.",
        f"Each stretch is an eigenvalue, the variance along that direction. "
        f"The larger, {values[0]:.2f}, comes first.",
        "Measuring each row along the eigenvectors turns the cloud. Its new coordinates are uncorrelated.",
        "The SVD of the standardised table gives the same axes and variances, "
        "without forming the covariance.",
    ]
    return Screen([plane(traces, x, y, 3.3), html_table(tables[step - 1], 3)], readings[step - 1])


BEST_LINE = Lesson(
    "The best line",
    "pca",
    (
        Part(
            "Turn a line",
            "What a line keeps and what it misses always add up to the same.",
            "Angle",
            range(0, 181, 5),
            110,
            _turn,
        ),
        Part(
            "Point, line, plane",
            "The best fits of each dimension lie one inside the next.",
            "Fit",
            ("A point", "A line", "A plane"),
            "A line",
            _nested,
        ),
    ),
)
STEP_BY_STEP = Lesson(
    "PCA step by step",
    "pca",
    (Part("Steps", "From a table to its principal components.", "Step", STEPS, STEPS[0], _step),),
)
