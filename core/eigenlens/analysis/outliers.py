"""Which rows a model fits badly, among its own and among new ones, and which columns cause it."""

from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.load import load
from eigenlens.errors import InputError
from eigenlens.methods.neighbour_maps import nearest_fitted
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import map_blocks, serial_blas
from eigenlens.numerics.rows import column_means

USUAL = 99
"""A row is flagged when it lies well past this percentile of the fitted rows."""
LISTED_ROWS, REFERENCE_ROWS = 50, 2000


def _residuals(result: Result, X: Matrix, scores: Array) -> Array:
    return dense(X) - scores @ result.model_basis - (0 if result.offset is None else result.offset)


def _distances(result: Result, X: Matrix, scores: Array, own: Array | None = None) -> pd.DataFrame:
    """From the model and within it; for a method with no components, from the nearest other fitted row."""
    if result.components is None:
        return pd.DataFrame({"from the nearest row": np.sqrt(nearest_fitted(result, X, 1, own)[1][:, 0])})
    away = map_blocks(
        lambda rows: np.linalg.norm(_residuals(result, X[rows], scores[rows]), axis=1),
        len(scores),
        max(1, 250_000 // X.shape[1]),
    )
    centred = scores - result.scores.mean(axis=0)
    precision = np.linalg.pinv(np.atleast_2d(np.cov(result.scores.T)), rcond=1e-10)
    within = np.sqrt(np.maximum(np.vecdot(centred @ precision, centred), 0))
    return pd.DataFrame({"from the model": np.concatenate(away), "within the model": within})


def _reference(result: Result) -> pd.DataFrame:
    """The fitted rows' own distances; without components, those of a seeded sample."""
    X, count = result.prepared.values, len(result.scores)
    if result.components is not None:
        return _distances(result, X, result.scores)
    return _own_distances(result, np.sort(np.random.default_rng(0).permutation(count)[:REFERENCE_ROWS]))


def _own_distances(result: Result, rows: Array) -> pd.DataFrame:
    return _distances(result, result.prepared.values[rows], result.scores[rows], rows).set_axis(rows)


def _with_suspects(result: Result, reference: pd.DataFrame) -> pd.DataFrame:
    """Adds to a sample the rows furthest from it. A row with no near neighbour has none in the sample."""
    if len(reference) == len(result.scores):
        return reference
    bounds = nearest_fitted(result, result.prepared.values, 1, among=reference.index.to_numpy())[1][:, 0]
    suspects = np.setdiff1d(np.argsort(-bounds, kind="stable")[:REFERENCE_ROWS], reference.index)
    return pd.concat([reference, _own_distances(result, suspects)]) if len(suspects) else reference


def _causes(
    result: Result, X: Matrix, scores: Array, distances: pd.DataFrame, reference: pd.DataFrame
) -> list[str]:
    """The columns that the model misses most, or for a row that it fits, those furthest from the mean."""
    gaps = dense(X) - column_means(result.prepared.values)
    if result.components is not None:
        ratios = _ratios(distances, reference).to_numpy()
        gaps = np.where(ratios[:, :1] >= ratios[:, 1:], _residuals(result, X, scores), gaps)
    strongest = np.argsort(-np.abs(gaps), axis=1, kind="stable")[:, :3]
    return [
        ", ".join(
            f"{result.feature_names[at]} {'high' if row[at] > 0 else 'low'}"
            for at in top
            if abs(row[at]) >= 0.4 * abs(row[top[0]])
        )
        for row, top in zip(gaps, strongest, strict=True)
    ]


def _ratios(distances: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    return distances / reference.median().clip(lower=1e-6 * reference.to_numpy().max() + 1e-300)


def odd_rows(result: Result) -> pd.DataFrame:
    """The strangest rows first, with their "position" and how many "times the usual" distance they lie."""
    with serial_blas():
        reference = _reference(result)
        measured = _with_suspects(result, reference)
    times = _ratios(measured, reference).max(axis=1).nlargest(LISTED_ROWS)
    rows, table = times.index.to_numpy(), measured.loc[times.index]
    causes = _causes(result, result.prepared.values[rows], result.scores[rows], table, reference)
    return table.assign(**{"times the usual": times, "because of": causes, "position": rows}).set_axis(
        result.row_ids[rows]
    )


def place(result: Result, new_rows: Any) -> pd.DataFrame:
    """New rows on the frozen model: their scores, their distances, and whether the model "fits badly"."""
    if result.method.transform is None:
        raise InputError(f"{result.method.title} cannot place new rows. Fit it again with them included.")
    dataset = load(new_rows)
    with serial_blas():
        X = result.prepared.recipe.apply(dataset)
        scores = result.method.transform(result, X)
        distances, reference = _distances(result, X, scores), _reference(result)
        # A model fits its own rows better than fresh ones, by about the share of its freedom that it used.
        used = 0 if result.components is None else min(result.rank / len(result.scores), 0.5)
        bound = 1.15 / (1 - used) * reference.quantile(USUAL / 100) + 1e-6 * reference.to_numpy().max()
        flagged = np.flatnonzero((distances > bound).any(axis=1))
        causes = np.full(len(scores), "", object)
        named = flagged[:500]
        if len(named):
            causes[named] = _causes(result, X[named], scores[named], distances.iloc[named], reference)
    table = pd.concat([pd.DataFrame(scores, columns=result.axis_names), distances], axis=1)
    return table.assign(
        **{"fits badly": np.isin(np.arange(len(scores)), flagged), "because of": causes.astype(str)}
    ).set_axis(dataset.row_ids)
