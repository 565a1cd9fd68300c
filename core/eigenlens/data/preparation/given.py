"""A table that is already a correlation, covariance or distance matrix, and so holds no observations."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.filling import Filler
from eigenlens.data.preparation.inputs import Features
from eigenlens.data.preparation.lookup import numbers, require_columns
from eigenlens.data.preparation.prepared import Prepared
from eigenlens.data.preparation.recipe import Recipe
from eigenlens.data.preparation.selection import select
from eigenlens.data.preparation.square import ROUNDING, MatrixKind, embed

MOST_ROWS = 5000  # the points take a full eigendecomposition
FEWEST_APART = 0.8  # of the pairs; a table with more zeros holds links, not distances


@dataclass(frozen=True, eq=False)
class GivenMatrix:
    kind: MatrixKind
    cells: Array
    names: pd.Index
    """The column that stands for each row."""


def recognise(dataset: Dataset) -> GivenMatrix | None:
    """The data as such a matrix, if it is one. One triangle is enough."""
    values, ids, kind = dataset.values, dataset.row_ids, kind_of(dataset)
    if not isinstance(values, np.ndarray) or kind.pixels or dataset.photo_shape:
        return None
    names, width = dataset.feature_names, values.shape[1]
    if not 3 <= len(ids) <= MOST_ROWS or not width <= len(ids) <= width + len(dataset.ignored):
        return None
    if not ids.equals(names) and ids.isin([*names, *dataset.ignored]).all():
        names, values = ids, np.column_stack([numbers(dataset, name) for name in ids])
    elif width != len(ids):
        return None
    slack = ROUNDING * np.fmax.reduce(np.abs(values[0]), initial=0)
    if (np.abs(values[0] - values[:, 0]) > slack).any():  # spares other square data the passes below
        return None
    whole = np.where(np.isnan(values), values.T, values).astype(float)
    if not np.isfinite(whole).all() or np.abs(whole - whole.T).max() > ROUNDING * np.abs(whole).max():
        return None
    found = _kind(whole, named=kind.named_columns)
    return GivenMatrix(found, (whole + whole.T) / 2, names) if found else None


def _kind(matrix: Array, named: bool) -> MatrixKind | None:
    diagonal, beside = np.diag(matrix), matrix[~np.eye(len(matrix), dtype=bool)]
    if not diagonal.any():
        links = len(np.unique(beside)) < 3 or np.mean(beside > 0) < FEWEST_APART
        return None if links or beside.min() < 0 else "distance"
    if diagonal.min() <= 0 or not beside.any():
        return None
    if (np.abs(matrix) > (1 + ROUNDING) * np.sqrt(np.outer(diagonal, diagonal))).any():
        return None
    if np.abs(diagonal - 1).max() <= ROUNDING:
        return "correlation"
    return "covariance" if named else None  # a bare array may be any matrix to be decomposed


def _needs_rows(choices: Preparation) -> bool:
    return bool(choices.log or choices.add_columns or choices.top_columns or choices.normalise != "none")


def why_rows(matrix: GivenMatrix, choices: Preparation) -> str:
    """The note for a matrix that `prepare_matrix` has passed over."""
    cause = (
        "logarithms, row sizes and chosen or added columns apply to rows"
        if _needs_rows(choices)
        else f"no points could have these {matrix.kind}s"
    )
    return f"This looks like a {matrix.kind} matrix, but its rows are taken for observations: {cause}."


def prepare_matrix(dataset: Dataset, choices: Preparation, matrix: GivenMatrix) -> Prepared | None:
    """Its points, or None if it cannot be used as a matrix. What is set aside goes as a row and a column."""
    if _needs_rows(choices):
        return None
    draft = select(dataset, replace(choices, drop_columns=()))
    require_columns(dataset, choices.drop_columns, "Check the names of the columns to leave out.")
    draft.drop_rows(matrix.names[draft.rows].isin(choices.drop_columns), "on request", noun="column")
    cells, used = matrix.cells[np.ix_(draft.rows, draft.rows)], draft.rows
    if (embedded := embed(matrix.kind, cells, standardise=choices.scale == "standard")) is None:
        return None
    square, notes = embedded
    recipe = Recipe(
        source=Features(matrix.names, used, kind_of(dataset).named_columns, None),
        added=(),
        dtype="float64",
        sparse=False,
        missing_codes=choices.missing_codes,
        filler=Filler(cells.mean(axis=0)),
        normaliser=None,
        log=False,
        kept=np.arange(len(used)),
        categories=(),
        divisors=None,
        square=square,
    )
    names = matrix.names[used]
    return Prepared(square.points, used, draft.row_ids, names, (*draft.notes, *notes), None, recipe)
