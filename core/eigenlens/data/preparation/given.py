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
from eigenlens.data.tables.table import listed

MOST_ROWS = 5000  # the points take a full eigendecomposition
FEWEST_APART = 0.8  # of the pairs; a table with more zeros holds links, not distances


@dataclass(frozen=True, eq=False)
class GivenMatrix:
    kind: MatrixKind
    cells: Array
    """NaN where neither triangle has the cell."""
    names: pd.Index
    """The column that stands for each row."""


def recognise(dataset: Dataset) -> GivenMatrix | None:
    """The data as such a matrix, if it is one. One triangle is enough."""
    values, ids, kind = dataset.values, dataset.row_ids, kind_of(dataset)
    if not isinstance(values, np.ndarray) or kind.pixels or dataset.photo_shape:
        return None
    names, width = dataset.feature_names, values.shape[1]
    # A triangle's shortest columns were set aside as mostly empty, and its last may not be there at all.
    if not 3 <= len(ids) <= MOST_ROWS or not width <= len(ids) <= width + len(dataset.ignored) + 1:
        return None
    present = ids.isin([*names, *dataset.ignored])
    if (
        kind.named_columns
        and not ids.equals(names)
        and np.count_nonzero(~present) <= 1
        and names.isin(ids).all()
    ):
        names, values = ids, np.full((len(ids), len(ids)), np.nan)
        values[:, present] = np.column_stack([numbers(dataset, name) for name in ids[present]])
    elif width != len(ids):
        return None
    if _lopsided(values[0], values[:, 0]) or _lopsided(values, values.T):  # the first is nearly free
        return None
    whole = np.where(np.isnan(values), values.T, values).astype(float)
    beside = whole[~np.eye(len(whole), dtype=bool)]
    if np.isinf(whole).any() or np.mean(np.isnan(beside)) > 0.5:
        return None
    beside = beside[~np.isnan(beside)]
    np.fill_diagonal(whole, _diagonal(np.diag(whole), beside))
    found = _kind(whole, beside, named=kind.named_columns)
    return GivenMatrix(found, (whole + whole.T) / 2, names) if found else None


def _lopsided(cells: Array, mirrored: Array) -> bool:
    return bool((np.abs(cells - mirrored) > ROUNDING * np.nanmax(np.abs(cells), initial=0)).any())


def _diagonal(given: Array, beside: Array) -> Array:
    """Printed tables often leave the diagonal blank. It is filled in where only one value is possible."""
    known = np.unique(given[~np.isnan(given)])
    if len(known) == 1 and known[0] in (0, 1):
        return np.full(len(given), known[0])
    if not len(known) and (beside.min() < 0) != (np.abs(beside).max() > 1):
        return np.full(len(given), float(beside.min() < 0))
    return given.copy()


def _kind(matrix: Array, beside: Array, named: bool) -> MatrixKind | None:
    """Judged by the cells that are there. `beside` holds those off the diagonal."""
    diagonal = np.diag(matrix)
    if np.isnan(diagonal).all() and np.abs(beside).max() <= 1:
        return "correlation"
    if not np.nan_to_num(diagonal, nan=1).any():
        links = len(np.unique(beside)) < 3 or np.mean(beside > 0) < FEWEST_APART
        return None if links or beside.min() < 0 else "distance"
    if not (diagonal > 0).any() or (diagonal <= 0).any() or not beside.any():
        return None
    if (np.abs(matrix) > (1 + ROUNDING) * np.sqrt(np.outer(diagonal, diagonal))).any():
        return None
    if np.abs(diagonal - 1).max() <= ROUNDING:
        return "correlation"
    return "covariance" if named else None  # a bare array may be any matrix to be decomposed


def _needs_rows(choices: Preparation) -> bool:
    changed = choices.log or choices.log_columns or choices.reverse_columns or choices.adjust_for
    return bool(changed or choices.add_columns or choices.top_columns or choices.normalise != "none")


def why_rows(matrix: GivenMatrix, choices: Preparation) -> str:
    """The note for a matrix that `prepare_matrix` has passed over."""
    if _needs_rows(choices):
        cause = "logarithms, row sizes, adjustments and reversed, chosen or added columns apply to rows"
    elif (gaps := np.isnan(matrix.cells).any(axis=1)).any():
        cause = f"cells of {listed(matrix.names[gaps])} are missing. Fill them in, or leave those out"
    else:
        cause = f"no points could have these {matrix.kind}s"
    return f"This looks like a {matrix.kind} matrix, but its rows are taken for observations: {cause}."


def prepare_matrix(dataset: Dataset, choices: Preparation, matrix: GivenMatrix) -> Prepared | None:
    """Its points, or None if it cannot be used as a matrix. What is set aside goes as a row and a column."""
    if _needs_rows(choices):
        return None
    draft = select(dataset, replace(choices, drop_columns=()))
    require_columns(dataset, choices.drop_columns, "Check the names of the columns to leave out.")
    draft.drop_rows(matrix.names[draft.rows].isin(choices.drop_columns), "on request", noun="column")
    cells, used = matrix.cells[np.ix_(draft.rows, draft.rows)], draft.rows
    if np.isnan(cells).any():
        return None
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
