"""The columns' spreads and sizes: which columns are kept, what they are divided by, and in what precision."""

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.preparation import matrices, rounding, units
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError

FAR_FROM_ZERO = 8  # standard deviations; sums of non-negative parts stay well under it
SQUARES_IN_FLOAT32 = 1e14  # beyond this size, or under its inverse, sums of squares leave the range
SQUARES_IN_FLOAT64 = 1e140
_FIRST_ROWS = 5
_FEW_CELLS = 50_000  # in wider rows, the columns average out the chance of a smaller sample


def evidence_of_one_unit(draft: Draft) -> str | None:
    """See `units.shared_unit`."""
    values = draft.values
    if not len(draft.names):
        return None

    def uncorrelated() -> bool:
        first = dense(values[:, : units.CORRELATED_COLUMNS])
        return units.is_diagonal(np.cov(first, rowvar=False), len(first))

    rows = matrices.sample_rows(*values.shape)
    if len(ordinary := np.setdiff1d(rows, draft.extreme_rows)) > 1:
        rows = ordinary
    return units.shared_unit(dense(values[rows]), draft.names, uncorrelated)


def rounding_columns(values: Matrix) -> Array:
    """A mask of the columns that are constant but for rounding."""
    if isinstance(values, csr_array):
        return np.zeros(values.shape[1], bool)
    suspects = np.flatnonzero(rounding.may_be_rounding(values[:_FIRST_ROWS]))
    for rows in (_FIRST_ROWS**3, len(values)):  # rare counts are often constant at first
        suspects = suspects[rounding.may_be_rounding(values[:rows, suspects])]
    found = np.zeros(values.shape[1], bool)
    found[suspects] = [rounding.is_rounding(values[:, column]) for column in suspects]
    return found


def choose_columns(
    draft: Draft, means: Array, most: int | None, *, standardise: bool
) -> tuple[Array | None, Array]:
    """Keeps the `most` most variable columns. Returns what to divide them by, and their means."""
    width = len(draft.names)
    top = min(most or width, width)
    if not standardise and top == width:
        return None, means
    deviations = matrices.column_deviations(draft.values, means)
    if huge := list(draft.names[~np.isfinite(deviations)]):
        raise _out_of_range(huge, "large")
    unwanted = np.ones(width, bool)
    unwanted[np.argsort(-deviations, kind="stable")[:top]] = False
    draft.drop_columns(unwanted, f"outside the {top:,} most variable")
    deviations, means = deviations[~unwanted], means[~unwanted]
    if not standardise:
        return None, means
    varying = matrices.varying_columns(draft.values, enough=top) & ~rounding_columns(draft.values)
    if tiny := list(draft.names[varying & (deviations < 1 / SQUARES_IN_FLOAT64)]):
        raise _out_of_range(tiny, "small")
    return np.where(varying, deviations, 1.0), means


def lies_far_from_zero(values: Matrix, means: Array) -> bool:
    """Whether the average row is so long, beside the rows' distances from it, that all point one way."""
    size = np.abs(means).max(initial=0)
    if isinstance(values, csr_array) or not size:
        return False
    rows = matrices.sample_rows(*values.shape)
    step = 1 if len(rows) * len(means) < _FEW_CELLS else 4
    with np.errstate(over="ignore"):
        spread = np.mean(np.sum(((values[rows[::step]] - means) / size) ** 2, axis=1))
    return bool(np.sum((means / size) ** 2) > FAR_FROM_ZERO**2 * spread)


def safe_to_square(draft: Draft, means: Array, *, standardised: bool) -> Matrix:
    """The draft's values, in float64 if float32 could not hold their squares."""
    values = draft.values
    first = np.abs(cells(values[:_FIRST_ROWS]))
    size = max(float(first.max(initial=0)), np.abs(means).max(initial=0))
    if standardised or not size or 1 / SQUARES_IN_FLOAT32 < size < SQUARES_IN_FLOAT32:
        return values
    if not 1 / SQUARES_IN_FLOAT64 < size < SQUARES_IN_FLOAT64:
        raise _out_of_range(list(draft.names[[np.abs(means).argmax()]]), "large" if size > 1 else "small")
    return values.astype(np.float64, copy=False)


def _out_of_range(names: list[str], how: str) -> InputError:
    return InputError(
        f"The values in {listed(names)} are too {how} to square. Use other units, or take logarithms first."
    )
