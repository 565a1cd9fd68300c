"""A preparation frozen with everything that it learnt from the fitted rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.categories import Categories
from eigenlens.data.preparation.covariates import Adjustment
from eigenlens.data.preparation.extremes import Limits
from eigenlens.data.preparation.filling import ColumnCodes, Filler, mark_missing, mark_missing_in
from eigenlens.data.preparation.inputs import SAME_COLUMNS, Features
from eigenlens.data.preparation.lookup import labels, numbers, require_columns
from eigenlens.data.preparation.normalising import LogRatio, RowRule
from eigenlens.data.preparation.square import Square
from eigenlens.data.preparation.transforms import mirrored, rescale
from eigenlens.data.preparation.vocabulary import Vocabulary
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError

OWN_UNITS = "the data's own units"


@dataclass(frozen=True, eq=False)
class Recipe:
    """The steps from a Dataset to prepared values. `inputs` and `finish` take them in order."""

    source: Features | Vocabulary
    added: tuple[str, ...]
    """Numeric annotations, which follow the features."""
    dtype: str
    sparse: bool
    missing_codes: tuple[float, ...]
    filler: Filler
    normaliser: RowRule | None
    log: bool
    kept: Array
    """Positions of the numeric columns that are neither constant nor among the less variable."""
    categories: tuple[Categories, ...]
    """Their indicators follow the numeric columns."""
    divisors: Array | None
    limits: Limits | None = None
    square: Square | None = None
    """For a correlation, covariance or distance matrix, which takes none of the other steps."""
    column_codes: ColumnCodes = ()
    mirrors: Array | None = None
    """For each reversed item among the inputs, the sum of its scale's ends. NaN for the other columns."""
    logged: Array | None = None
    """A mask of the inputs that have their logarithms taken, if only some do."""
    adjustment: Adjustment | None = None

    @property
    def standardised(self) -> bool:
        return self.divisors is not None and bool((self.divisors[: len(self.kept)] != 1).any())

    @property
    def is_linear(self) -> bool:
        """Whether a step in prepared values is the same step in `own_unit`, wherever it is taken."""
        curved = self.log or self.logged is not None or isinstance(self.normaliser, LogRatio)
        return not (curved or self.square)

    @property
    def needs_rows(self) -> bool:
        """Whether `invert` gives more back if it is told the rows."""
        return bool(self.normaliser or self.adjustment) or self.mirrors is not None

    @property
    def restored_unit(self) -> str:
        """What `invert` gives if it is told the rows."""
        if isinstance(self.source, Vocabulary):
            return "word counts" if self.source.idf is None else "TF-IDF weights"
        return OWN_UNITS

    @property
    def own_unit(self) -> str:
        """What `invert` gives if it is not told the rows."""
        return (self.normaliser.unit if self.normaliser else self.restored_unit) + self._remarks

    @property
    def unit(self) -> str:
        """What the prepared values are measured in, to follow the word "in"."""
        if self.square:
            return f"coordinates that have the matrix's {self.square.kind}s"
        unit = self.normaliser.unit if self.normaliser else self.restored_unit
        if isinstance(self.normaliser, LogRatio):
            unit = "centred log-ratios"
        if self.log:
            unit = "log(1 + x)" if unit == OWN_UNITS else f"log(1 + x) of {unit}"
        if self.standardised:
            unit = "standard deviations" if unit == OWN_UNITS else f"standard deviations of {unit}"
        if self.logged is not None:
            unit += f", after log(1 + x) of {counted(int(self.logged.sum()), 'column')}"
        unit += self._remarks
        return f"{unit}, and weighted indicators" if self.categories else unit

    @property
    def _remarks(self) -> str:
        remarks = ""
        if self.mirrors is not None:
            remarks += f", with {counted(int(np.isfinite(self.mirrors).sum()), 'item')} reversed"
        if self.adjustment:
            remarks += f", adjusted for {listed(self.adjustment.names)}"
        return remarks

    def measure(self, inputs: Matrix, dataset: Dataset) -> "Recipe":
        """The same steps, able to invert these rows in place of the fitted ones."""
        return replace(
            self,
            normaliser=self.normaliser and self.normaliser.measure(mirrored(inputs, self.mirrors)),
            adjustment=self.adjustment and self.adjustment.measure(dataset),
        )

    def take(self, rows: Array) -> "Recipe":
        """The same steps, for the fitted rows at these positions."""
        return replace(
            self,
            normaliser=self.normaliser and self.normaliser.take(rows),
            adjustment=self.adjustment and self.adjustment.take(rows),
        )

    def apply(self, dataset: Dataset) -> Matrix:
        """One prepared row for each row of `dataset`. None is filtered out, and every gap is filled."""
        return self.finish(self.inputs(dataset)[0], dataset)

    def inputs(self, dataset: Dataset) -> tuple[Matrix, csr_array | None]:
        """The first half of `apply`: the numeric columns in their own units, and which cells were filled."""
        covariates = self.adjustment.names if self.adjustment else ()
        wanted = [*self.added, *(each.name for each in self.categories), *covariates]
        require_columns(dataset, wanted, SAME_COLUMNS)
        values = self.source.apply(dataset).astype(self.dtype, copy=False)
        values = csr_array(values) if self.sparse else dense(values)
        values = matrices.beside(values, [numbers(dataset, name)[:, None] for name in self.added])
        values = mark_missing_in(mark_missing(values, self.missing_codes), self.column_codes)
        if self.limits:
            values = self.limits.apply(values)
        if not np.isfinite(matrices.column_means(values)).all():
            source = self.source
            names = source.terms if isinstance(source, Vocabulary) else source.names[source.used]
            refuse_infinite(values, names.append(pd.Index(self.added)))
            gaps = csr_array(matrices.with_cells(values, np.isnan(cells(values))))
            return self.filler.fill(values), gaps
        return values, None

    def finish(self, values: Matrix, dataset: Dataset) -> Matrix:
        """The second half."""
        if self.square:
            return self.square.apply(dense(values))
        values = rescale(mirrored(values, self.mirrors), self.normaliser, self.log, self.logged)
        values = matrices.take(values, self.kept, axis=1)
        indicators = [each.indicators(labels(dataset, each.name)) for each in self.categories]
        values = matrices.beside(values, indicators)
        if self.adjustment:
            values = self.adjustment.measure(dataset).apply(values)
        return values if self.divisors is None else matrices.divide_columns(values, self.divisors)

    def invert(self, matrix: Matrix, rows: Array | slice | None = None) -> Array:
        """Prepared values in the data's own units, with the same columns. Text stays in term weights.

        `rows` gives the positions of `matrix`'s rows among the prepared ones, whose sizes and batches are
        known. Without it, rows stay normalised and adjusted, and items stay reversed: see `own_unit`.
        """
        values = np.array(dense(matrix), dtype=np.result_type(matrix.dtype, np.float32))
        if self.square:
            return self.square.invert(values)
        if self.divisors is not None:
            values *= self.divisors
        if self.adjustment and rows is not None:
            values += self.adjustment.design[rows] @ self.adjustment.effects
        numeric = values[..., : len(self.kept)]
        if self.log:
            numeric[...] = matrices.signed_exp(numeric)
        elif self.logged is not None:
            logged = self.logged[self.kept]
            numeric[..., logged] = matrices.signed_exp(numeric[..., logged])
        if self.normaliser:
            numeric[...] = self.normaliser.invert(numeric, rows)
        if self.mirrors is not None and rows is not None:
            numeric[...] = mirrored(numeric, self.mirrors[self.kept])
        return values


def refuse_infinite(values: Matrix, names: pd.Index) -> None:
    _, by_column = matrices.count_cells(values, np.isinf)
    if by_column.any():
        raise InputError(
            f"Found {counted(by_column.sum(), 'infinite value')}, in {listed(names[by_column > 0])}. "
            "Replace them, leave those cells empty, or drop those columns."
        )
