"""What becomes of missing cells: which rows and columns go, and how the rest are filled."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.filling import (
    Filler,
    located_codes,
    mark_missing,
    mark_missing_in,
    median_filler,
    model_filler,
)
from eigenlens.data.preparation.matrices import column_means, count_cells, gaps_of
from eigenlens.data.preparation.recipe import refuse_infinite
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError


def find_gaps(draft: Draft, choices: Preparation) -> Array:
    """Marks the missing codes, and sets aside what cannot be filled. Returns the means, NaN with gaps."""
    mark_codes(draft, choices)
    means = column_means(draft.values)
    if not np.isfinite(means).all():
        refuse_infinite(draft.values, draft.names)
        shape = draft.values.shape
        _drop_empty(draft, choices)
        means = means if draft.values.shape == shape else column_means(draft.values)
    if not len(draft.names) and not choices.add_columns:
        raise draft.refusal("There is no usable column of numbers.")
    return means


def fill_gaps(draft: Draft, choices: Preparation, means: Array, *, log: bool) -> tuple[Filler, Array]:
    """Makes the draft finite. Returns the filler for new rows, and the column means."""
    if not np.isfinite(means).all() and (filler := _fill(draft, choices, log)):
        return filler, column_means(draft.values)
    # Complete data should not pay for a model that only a gap in a new row would use.
    return median_filler(draft.values) if choices.missing == "median" else Filler(means), means


def mark_codes(draft: Draft, choices: Preparation) -> None:
    """Puts NaN in place of the numbers that mean missing."""
    if choices.missing_codes:
        _mark(draft, mark_missing(draft.values, choices.missing_codes), choices.missing_codes, "")
    if located := located_codes(choices.column_codes, draft.names):
        codes = sorted({code for _, some in located for code in some})
        where = f" in {listed(draft.names[column] for column, _ in located)}"
        _mark(draft, mark_missing_in(draft.values, located), codes, where)


def _mark(draft: Draft, marked: Matrix, codes: Sequence[float], where: str) -> None:
    if 0 in codes and isinstance(marked, csr_array):
        raise InputError("0 cannot be a missing code in sparse data. Remove it, or load the data as dense.")
    count = count_cells(marked, np.isnan)[1].sum() - count_cells(draft.values, np.isnan)[1].sum()
    draft.values = marked
    spelled = " or ".join(f"{code:.15g}" for code in codes)
    draft.notes.append(f"Read {counted(count, 'cell')} equal to {spelled}{where} as missing.")


def _drop_empty(draft: Draft, choices: Preparation) -> None:
    _, by_column = count_cells(draft.values, np.isnan)
    draft.drop_columns(by_column == len(draft.rows), "with no values")
    by_row, _ = count_cells(draft.values, np.isnan)
    if choices.missing == "drop":
        draft.drop_rows(by_row > 0, "with missing cells")
    elif len(draft.names):
        draft.drop_rows(by_row == len(draft.names), "with no values")


def _fill(draft: Draft, choices: Preparation, log: bool) -> Filler | None:
    gaps = gaps_of(draft.values)
    if not gaps.nnz:
        return None
    by_row, by_column = np.diff(gaps.indptr), np.bincount(gaps.indices, minlength=gaps.shape[1])
    filler = (
        model_filler(draft.values, log=log) if choices.missing == "model" else median_filler(draft.values)
    )
    how = f"from a model of rank {filler.model.rank}" if filler.model else "with column medians"
    if choices.missing == "model" and not filler.model:
        sparse = isinstance(draft.values, csr_array)
        how += ", as the data is sparse" if sparse else ", as no low-rank model predicted better"
    worst = draft.names[np.argsort(-by_column, kind="stable")[: np.count_nonzero(by_column)]]
    draft.notes.append(
        f"Filled {counted(by_row.sum(), 'missing cell')} in {counted(int(np.count_nonzero(by_row)), 'row')} "
        f"{how}. Columns with gaps: {listed(worst)}."
    )
    draft.filled = gaps
    draft.values = filler.fill(draft.values)
    return filler
