"""The ways to put rows on one footing. Each keeps what it took from the fitted rows, to give it back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.preparation import matrices
from eigenlens.errors import InputError

BELOW_DETECTION = 0.65  # of the smallest amount seen, for a zero (Martín-Fernández et al. 2003)
FEWEST_COMMON_COLUMNS = 100  # with fewer that every row has, a median ratio is less sure than a total


@dataclass(frozen=True, eq=False)
class _RowSizes:
    sizes: Array
    """What each of the fitted rows was divided by."""

    def sizes_of(self, values: Matrix) -> Array:
        raise NotImplementedError

    def measure(self, values: Matrix) -> Self:
        """The same rule, with these as its fitted rows."""
        return replace(self, sizes=self.sizes_of(values))

    def take(self, rows: Array) -> Self:
        return replace(self, sizes=self.sizes[rows])

    def apply(self, values: Matrix) -> Matrix:
        return matrices.divide_rows(values, self.sizes_of(values))

    def invert(self, values: Array, rows: Array | slice | None) -> Array:
        """Without the positions of the rows, they stay on their common footing."""
        return values if rows is None else values * self.sizes[rows, None]


@dataclass(frozen=True, eq=False)
class Normaliser(_RowSizes):
    """Brings every row to one total or length, `target`. `sizes` holds those that the rows had."""

    order: int
    """1 for the sum of magnitudes, 2 for the length."""
    target: float

    @property
    def unit(self) -> str:
        return f"values of rows scaled to a {'total' if self.order == 1 else 'length'} of {self.target:,.6g}"

    def sizes_of(self, values: Matrix) -> Array:
        return matrices.row_norms(values, self.order)

    def apply(self, values: Matrix) -> Matrix:
        return matrices.divide_rows(values, self.sizes_of(values) / self.target)

    def invert(self, values: Array, rows: Array | slice | None) -> Array:
        return values if rows is None else values * (self.sizes[rows, None] / self.target)


@dataclass(frozen=True, eq=False)
class SizeFactors(_RowSizes):
    """Each row's median ratio to the typical row (Anders and Huber 2010). Huge counts cannot move it."""

    columns: Array
    """Positions of those that no fitted row lacks."""
    log_means: Array

    unit = "counts divided by size factors"

    def sizes_of(self, values: Matrix) -> Array:
        counts = dense(values[:, self.columns]).astype(float)
        ratios = np.log(np.where(counts > 0, counts, np.nan)) - self.log_means
        ratios[np.isnan(ratios).all(axis=1)] = 0
        return np.exp(np.nanmedian(ratios, axis=1))


@dataclass(frozen=True, eq=False)
class LogRatio(_RowSizes):
    """The centred log-ratio (Aitchison 1982): the logarithm of each part over its row's geometric mean."""

    zero: float
    """What stands in for a zero."""

    unit = "values of rows scaled to a geometric mean of 1"

    def _logs(self, values: Matrix) -> Array:
        parts = dense(values)
        if (parts < 0).any():
            raise InputError(
                "The centred log-ratio is for parts of a whole, and some values are negative. "
                "Leave those columns out, or leave the size of each row as it is."
            )
        return np.log(np.where(parts > 0, parts, self.zero))

    def sizes_of(self, values: Matrix) -> Array:
        return np.exp(self._logs(values).mean(axis=1, dtype=float))

    def apply(self, values: Matrix) -> Matrix:
        logs = self._logs(values)
        return logs - logs.mean(axis=1, keepdims=True)

    def invert(self, values: Array, rows: Array | slice | None) -> Array:
        return super().invert(np.exp(values), rows)


@dataclass(frozen=True, eq=False)
class NormalVariate(_RowSizes):
    """The standard normal variate (Barnes et al. 1989): each row less its mean, over its deviation."""

    means: Array

    unit = "standard normal variates"

    def sizes_of(self, values: Matrix) -> Array:
        spectra = dense(values)
        return np.where(np.ptp(spectra, axis=1) > 0, spectra.std(axis=1, ddof=1, dtype=float), 1.0)

    def measure(self, values: Matrix) -> Self:
        return replace(self, sizes=self.sizes_of(values), means=dense(values).mean(axis=1, dtype=float))

    def take(self, rows: Array) -> Self:
        return replace(self, sizes=self.sizes[rows], means=self.means[rows])

    def apply(self, values: Matrix) -> Matrix:
        own = self.measure(values)
        return ((dense(values) - own.means[:, None]) / own.sizes[:, None]).astype(values.dtype)

    def invert(self, values: Array, rows: Array | slice | None) -> Array:
        return values if rows is None else super().invert(values, rows) + self.means[rows, None]


RowRule = Normaliser | SizeFactors | LogRatio | NormalVariate


def learn_norm(values: Matrix, order: int, *, log: bool) -> tuple[Normaliser, str]:
    """Each `learn_` function returns its rule with a note."""
    sizes = matrices.row_norms(values, order)
    # At size 1 every cell is small, and log(1 + x) would change next to nothing.
    target = float(np.median(sizes)) if log else 1.0
    note = f"Scaled each row to a {'total' if order == 1 else 'length'} of {target:,.6g}."
    return Normaliser(sizes, order, target), note


def learn_size_factors(counts: Matrix) -> tuple[RowRule, str]:
    """Median ratios for samples that share many features, and totals for those that do not, such as cells."""
    if isinstance(counts, csr_array):
        present = np.bincount(counts.indices[counts.data > 0], minlength=counts.shape[1])
    else:
        present = np.count_nonzero(counts > 0, axis=0)
    common = np.flatnonzero(present == counts.shape[0])
    if len(common) < FEWEST_COMMON_COLUMNS:
        return learn_norm(counts, 1, log=True)
    log_means = np.log(dense(counts[:, common])).mean(axis=0, dtype=float)
    rule = SizeFactors(np.empty(0), common, log_means).measure(counts)
    return rule, (
        f"Divided each row by its size factor, from {rule.sizes.min():.3g} to {rule.sizes.max():.3g}: "
        f"its median ratio to the typical row in the {len(common):,} columns that have no zero."
    )


def learn_log_ratio(values: Matrix) -> tuple[LogRatio, str]:
    parts = cells(values)
    zero = BELOW_DETECTION * float(parts.min(where=parts > 0, initial=max(parts.max(), 1)))
    note = "Took centred log-ratios: the logarithm of each value over its row's geometric mean."
    if not parts.all():
        note += f" Zeros count as {zero:.3g}, which is {BELOW_DETECTION:.0%} of the smallest other value."
    return LogRatio(np.empty(0), zero).measure(values), note


def learn_normal_variate(values: Matrix) -> tuple[NormalVariate, str]:
    note = "Took standard normal variates: each row less its mean, over its standard deviation."
    return NormalVariate(np.empty(0), np.empty(0)).measure(values), note
