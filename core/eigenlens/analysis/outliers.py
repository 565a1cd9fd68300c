"""Which rows a model fits badly, and which columns cause it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.methods.neighbour_maps import nearest_fitted
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import map_blocks, serial_blas
from eigenlens.numerics.rows import column_means

LISTED_ROWS, REFERENCE_ROWS = 50, 2000


CLEARLY_ODD = 3
"""Times the median distance: beyond what a row of Gaussian data reaches in more than a few columns."""
ODDEST = 6


@dataclass(frozen=True, eq=False)
class Outliers:
    table: pd.DataFrame
    """The oddest rows first, by id: distances, "times the usual", "because of", and "position"."""
    selected: Array
    """The positions of the rows worth a look: those that are clearly odd, or else the oddest few."""
    selection: str
    """Names those rows, as in "the 3 past 3 times"."""
    sentence: str


def _residuals(result: Result, X: Matrix, scores: Array) -> Array:
    return dense(X) - scores @ result.model_basis - (0 if result.offset is None else result.offset)


def model_distances(result: Result, X: Matrix, scores: Array, own: Array | None = None) -> pd.DataFrame:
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


def reference_distances(result: Result) -> pd.DataFrame:
    """The fitted rows' own distances; without components, those of a seeded sample."""
    X, count = result.prepared.values, len(result.scores)
    if result.components is not None:
        return model_distances(result, X, result.scores)
    return _own_distances(result, np.sort(np.random.default_rng(0).permutation(count)[:REFERENCE_ROWS]))


def _own_distances(result: Result, rows: Array) -> pd.DataFrame:
    return model_distances(result, result.prepared.values[rows], result.scores[rows], rows).set_axis(rows)


def _with_suspects(result: Result, reference: pd.DataFrame) -> pd.DataFrame:
    """Adds to a sample the rows furthest from it. A row with no near neighbour has none in the sample."""
    if len(reference) == len(result.scores):
        return reference
    bounds = nearest_fitted(result, result.prepared.values, 1, among=reference.index.to_numpy())[1][:, 0]
    suspects = np.setdiff1d(np.argsort(-bounds, kind="stable")[:REFERENCE_ROWS], reference.index)
    return pd.concat([reference, _own_distances(result, suspects)]) if len(suspects) else reference


def main_causes(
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


def outliers(result: Result) -> Outliers:
    with serial_blas():
        reference = reference_distances(result)
        measured = _with_suspects(result, reference)
    times = _ratios(measured, reference).max(axis=1).nlargest(LISTED_ROWS)
    rows, table = times.index.to_numpy(), measured.loc[times.index]
    causes = main_causes(result, result.prepared.values[rows], result.scores[rows], table, reference)
    table = table.assign(**{"times the usual": times, "because of": causes, "position": rows})
    sentence = f"{result.row_ids[rows[0]]} is the oddest, at {times.iloc[0]:.1f} times the usual distance"
    if not (result.prepared.image_shape or result.dataset.has_named_vectors):
        sentence += f": {causes[0]}"
    clear = int((times >= CLEARLY_ODD).sum())
    selected = rows[: clear or ODDEST]
    selection = f"the {clear} past {CLEARLY_ODD} times" if clear else f"the {len(selected)} oddest"
    return Outliers(table.set_axis(result.row_ids[rows]), selected, selection, f"{sentence}.")
