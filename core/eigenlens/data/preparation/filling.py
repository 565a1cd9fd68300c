"""Filling missing cells, in the same way for the fitted rows and for new ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.preparation.lowrank import LowRank, fit_low_rank
from eigenlens.data.preparation.matrices import blocks, count_cells, signed_exp, signed_log, with_cells

_SAMPLE_CELLS = 1_000_000
_LEAST_SAMPLE = 100
ColumnCodes = tuple[tuple[int, tuple[float, ...]], ...]


@dataclass(frozen=True, eq=False)
class Filler:
    """A value for each column, or a model whose guesses are held inside each column's observed range."""

    defaults: Array
    model: LowRank | None = None
    low: Array | None = None
    high: Array | None = None
    log: bool = False
    """The model describes the logarithms."""

    def fill(self, values: Matrix) -> Matrix:
        """A copy of `values` with no NaN."""
        filled = cells(values).copy()
        if isinstance(values, csr_array):
            gaps = np.isnan(filled)
            filled[gaps] = self.defaults[values.indices[gaps]]
            return with_cells(values, filled)
        holed = np.flatnonzero(count_cells(values, np.isnan)[0])
        for part in blocks(len(holed), values.shape[1] * (self.model.rank if self.model else 1)):
            rows = values[holed[part]]
            filled[holed[part]] = np.where(np.isnan(rows), self._guess(rows.astype(float)), rows)
        return filled

    def _guess(self, rows: Array) -> Array:
        if self.model is None:
            return self.defaults
        guesses = signed_exp(self.model.predict(signed_log(rows))) if self.log else self.model.predict(rows)
        return np.clip(guesses, self.low, self.high)


def median_filler(values: Matrix) -> Filler:
    """Every column needs at least one value."""
    rows, width = values.shape
    if isinstance(values, csr_array):
        # A column that is mostly zeros has median zero, so only the others are made dense.
        wanted = np.flatnonzero(2 * np.bincount(values.indices, minlength=width) >= rows)
    else:
        wanted = np.arange(width)
    medians = np.zeros(width)
    chosen = values[:, wanted].tocsc() if isinstance(values, csr_array) else values
    for part in blocks(len(wanted), rows):
        medians[wanted[part]] = np.nanmedian(dense(chosen[:, part].T), axis=1)
    return Filler(medians)


def model_filler(values: Matrix, *, log: bool) -> Filler:
    """A low-rank model from a seeded sample of rows; medians if it is no better, or the data is sparse."""
    plain = median_filler(values)
    if isinstance(values, csr_array):
        return plain
    rows, width = values.shape
    size = min(rows, max(_LEAST_SAMPLE, _SAMPLE_CELLS // width))
    sample = values[np.sort(np.random.default_rng(0).choice(rows, size, replace=False))].astype(float)
    medians = plain.defaults
    model = fit_low_rank(signed_log(sample), signed_log(medians)) if log else fit_low_rank(sample, medians)
    return Filler(medians, model, np.fmin.reduce(values), np.fmax.reduce(values), log) if model else plain


def mark_missing(values: Matrix, codes: tuple[float, ...]) -> Matrix:
    """`values` with NaN in place of each code."""
    if not codes:
        return values
    stored = cells(values)
    return with_cells(values, np.where(is_code(stored, codes), np.nan, stored))


def mark_missing_in(values: Matrix, column_codes: ColumnCodes) -> Matrix:
    """`values` with NaN in place of each column's own codes."""
    if not column_codes:
        return values
    stored = cells(values).copy()
    for column, codes in column_codes:
        if isinstance(values, csr_array):
            stored[(values.indices == column) & is_code(stored, codes)] = np.nan
        else:
            stored[is_code(stored[:, column], codes), column] = np.nan
    return with_cells(values, stored)


def located_codes(column_codes: Iterable[tuple[str, tuple[float, ...]]], names: pd.Index) -> ColumnCodes:
    """The codes of those columns that are among `names`, by position."""
    return tuple((names.get_loc(name), codes) for name, codes in column_codes if name in names)


def is_code(values: Array, codes: tuple[float, ...]) -> Array:
    """Which cells hold one of the codes, in the precision that they were stored in, now or earlier."""
    exact = np.array(codes, float)
    with np.errstate(over="ignore"):
        single = exact.astype(np.float32)
    single = single[np.isfinite(single)]
    if values.dtype == np.float32:
        return np.isin(values, single)
    # float32 turns 99999999 into 1e8, which in float64 could be a real value. A fraction or 9.97e36 is not.
    widened = single[(single % 1 != 0) | (np.abs(single) > 2.0**53)]
    return np.isin(values, np.concatenate([exact, widened]))
