"""Intermediate results that several methods, or several settings of one, have in common."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, OnStep, Stage, Step
from eigenlens.methods.settings import Shape
from eigenlens.numerics.alignment import aligned
from eigenlens.numerics.neighbours import Graph, nearest_neighbours
from eigenlens.numerics.parallel import blocks
from eigenlens.numerics.rows import centred, column_means, project, unit_rows
from eigenlens.numerics.svd import LONGEST_GRAM, Decomposition, decompose, principal_scores, terms_to_keep

WIDEST_SPACE = 100
# In usual distances from the median: where one row rounds the others away in float32, and where it is put.
LOST_BEYOND, DRAWN_IN_TO = 1e6, 100
TOUCHING = 1e-10  # a squared distance that float32 rounding can open between equal rows of order 1


def leading_terms(X: Matrix, rank: int, stage: Stage, *, centre: bool, name: str = "") -> Decomposition:
    """X's decomposition with its first `rank` axes, or as many as stand above rounding."""
    count = terms_to_keep(X, rank)
    name = f"decomposition {name} {count} {centre}"
    found = stage(name, lambda: decompose(X, count, centre=centre))
    if found.blurred and len(found.axes) < rank:
        found = stage(f"careful {name}", lambda: decompose(X, count, centre=centre, careful=True))
    return replace(found, axes=found.axes[:rank])


def flat_view(fit: Fit, X: Matrix, stage: Stage) -> Array:
    """A fit's own view, or else the widest flat view of its scores, turned to face like the PCA."""
    flat = principal_scores(np.array(fit.scores, order="C"), 2) if fit.view is None else fit.view
    if fit.sample is not None:
        return flat
    terms = leading_terms(X, 2, stage, centre=True)
    return aligned(flat, project(X, terms.mean, terms.axes)[0]) if len(terms.axes) == 2 else flat


def rank_cap_notes(asked: int, rank: int) -> tuple[str, ...]:
    """The note on a rank that was capped at the numerical rank."""
    if rank == 0:
        raise InputError("The rows differ only by rounding, so there is no variation to analyse.")
    note = f"Rank {asked} was lowered to {rank}: the data has only {rank} independent directions."
    return (note,) if rank < asked else ()


def decomposition_cost(shape: Shape, params: Any) -> float:
    return 1e-11 * shape.rows * shape.columns * min(shape.rows, shape.columns, 200 if shape.sparse else 5000)


def decomposition_memory(shape: Shape, params: Any) -> float:
    """Past half the full rank, even the longest data is decomposed whole."""
    short = min(shape.rows, shape.columns)
    return 48 * (short if params.rank >= short // 2 else min(short, LONGEST_GRAM)) ** 2


@dataclass(frozen=True)
class Neighbourhood:
    graph: Graph
    unit: float
    """The graph's distances times this are the prepared data's."""
    start: Array
    """The first three principal scores, in the graph's numbering."""
    first_copies: Array
    """For each row in the original numbering, the first row that is identical to it."""
    notes: tuple[str, ...]


def neighbourhood(X: Matrix, metric: str, k: int, stage: Stage, on_step: OnStep) -> Neighbourhood:
    """At least k neighbours of every row. One graph serves every smaller k."""

    def search() -> Neighbourhood:
        on_step(Step("Finding neighbours", 0.0))
        space, unit, notes = search_space(X, metric, stage)
        # A perplexity above the default tends to be followed by more: search once for the slider's range.
        width = 90 if k <= 90 else max(k, 300 if len(space) <= 100_000 else k)
        graph = nearest_neighbours(
            space,
            min(width, len(space) - 1),
            on_share=lambda share: on_step(Step("Finding neighbours", share / 5)),
        )
        if graph.recall < 1:
            notes += (
                f"Neighbours were searched approximately: a check found {graph.recall:.0%} of the true ones.",
            )
        first_copies = _first_copies(X, np.sort(graph.order[graph.squared_distances[:, 0] < TOUCHING]))
        if repeats := np.count_nonzero(first_copies != np.arange(len(first_copies))):
            notes += (f"{repeats:,} of the rows repeat an earlier row exactly, and are drawn on top of it.",)
        return Neighbourhood(graph, unit, principal_scores(space, 3)[graph.order], first_copies, notes)

    return stage(f"neighbours {metric}", search, lambda found: found.graph.indices.shape[1] >= k)


def _first_copies(X: Matrix, suspects: Array) -> Array:
    first_copies = np.arange(X.shape[0])
    firsts: dict[bytes, int] = {}
    for part in blocks(len(suspects), max(1, 1_000_000 // X.shape[1])):
        for row, values in zip(suspects[part], dense(X[suspects[part]]), strict=True):
            first_copies[row] = firsts.setdefault(hashlib.sha1(values + 0.0).digest(), row)
    return first_copies


def _far_rows_drawn_in(X: Array) -> Array | None:
    """X about its median, with far rows moved nearer along their rays. None if there are none."""
    probe = X[:: -(-len(X) // 51)].astype(np.float64)
    centre = np.quantile(probe, 0.5, axis=0, method="lower")
    usual = np.quantile(np.abs(probe - centre).max(axis=1), 0.5)
    if not usual or max((X.max(axis=0) - centre).max(), (centre - X.min(axis=0)).max()) < LOST_BEYOND * usual:
        return None
    offsets = X - centre
    return offsets / np.maximum(np.abs(offsets).max(axis=1, keepdims=True) / (DRAWN_IN_TO * usual), 1)


def search_space(X: Matrix, metric: str, stage: Stage) -> tuple[Array, float, tuple[str, ...]]:
    """Dense float32 rows of order 1 whose Euclidean distances, times the unit, stand for X's."""
    cosine = metric == "cosine"
    X = unit_rows(X) if cosine else X
    name = "unit" if cosine else ""
    notes: tuple[str, ...] = ()
    if isinstance(X, np.ndarray) and not cosine and (nearer := _far_rows_drawn_in(X)) is not None:
        X, name = nearer, "drawn in"
        notes = ("Some rows lie so far out that they were drawn in to find the others' neighbours.",)
    if X.shape[1] > WIDEST_SPACE:
        terms = leading_terms(X, WIDEST_SPACE, stage, centre=not cosine, name=name)
        kept = np.sum(terms.singular_values[: len(terms.axes)] ** 2) / terms.column_squares.sum()
        if kept < 1 - 1e-6:
            notes += (
                f"Reduced {X.shape[1]:,} columns to {len(terms.axes)} principal components before finding "
                f"neighbours; they hold {kept:.0%} of the {'sum of squares' if cosine else 'variance'}.",
            )
        X = project(X, terms.mean, terms.axes)[0]
        X = unit_rows(X) if cosine else X
    X = dense(X)
    space = centred(X, column_means(X), X.dtype)
    unit = float(max(space.max(), -space.min())) or 1.0
    space /= unit
    return space.astype(np.float32, copy=False), unit, notes
