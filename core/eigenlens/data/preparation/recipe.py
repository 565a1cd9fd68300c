"""A preparation frozen with everything that it learnt from the fitted rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import matrices
from eigenlens.data.preparation.categories import Categories
from eigenlens.data.preparation.extremes import Limits
from eigenlens.data.preparation.filling import Filler, mark_missing
from eigenlens.data.preparation.inputs import SAME_COLUMNS, Features
from eigenlens.data.preparation.lookup import labels, numbers, require_columns
from eigenlens.data.preparation.square import Square
from eigenlens.data.preparation.vocabulary import Vocabulary
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError

OWN_UNITS = "the data's own units"


@dataclass(frozen=True, eq=False)
class Normaliser:
    """Brings every row to one size."""

    order: int
    """1 for the sum of magnitudes, 2 for the length."""
    target: float
    sizes: Array
    """The sizes that the fitted rows had."""

    def apply(self, values: Matrix) -> Matrix:
        return matrices.divide_rows(values, matrices.row_norms(values, self.order) / self.target)


@dataclass(frozen=True, eq=False)
class Recipe:
    """The steps from a Dataset to prepared values, in the order that `apply` takes them."""

    source: Features | Vocabulary
    added: tuple[str, ...]
    """Numeric annotations, which follow the features."""
    dtype: str
    sparse: bool
    missing_codes: tuple[float, ...]
    filler: Filler
    normaliser: Normaliser | None
    log: bool
    kept: Array
    """Positions of the numeric columns that are neither constant nor among the less variable."""
    categories: tuple[Categories, ...]
    """Their indicators follow the numeric columns."""
    divisors: Array | None
    limits: Limits | None = None
    square: Square | None = None
    """For a correlation, covariance or distance matrix, which takes none of the other steps."""

    @property
    def standardised(self) -> bool:
        return self.divisors is not None and bool((self.divisors[: len(self.kept)] != 1).any())

    @property
    def own_unit(self) -> str:
        """What `invert` gives if it is not told the rows."""
        if isinstance(self.source, Vocabulary):
            unit = "word counts" if self.source.idf is None else "TF-IDF weights"
        else:
            unit = OWN_UNITS
        if self.normaliser:
            size = "total" if self.normaliser.order == 1 else "length"
            return f"values of rows scaled to a {size} of {self.normaliser.target:,.6g}"
        return unit

    @property
    def unit(self) -> str:
        """What the prepared values are measured in, to follow the word "in"."""
        if self.square:
            return f"coordinates that have the matrix's {self.square.kind}s"
        unit = self.own_unit
        if self.log:
            unit = "log(1 + x)" if unit == OWN_UNITS else f"log(1 + x) of {unit}"
        if self.standardised:
            unit = "standard deviations" if unit == OWN_UNITS else f"standard deviations of {unit}"
        return f"{unit}, and weighted indicators" if self.categories else unit

    def apply(self, dataset: Dataset) -> Matrix:
        """One prepared row for each row of `dataset`. None is filtered out, and every gap is filled."""
        require_columns(dataset, [*self.added, *(each.name for each in self.categories)], SAME_COLUMNS)
        values = self.source.apply(dataset).astype(self.dtype, copy=False)
        values = csr_array(values) if self.sparse else dense(values)
        values = matrices.beside(values, [numbers(dataset, name)[:, None] for name in self.added])
        values = mark_missing(values, self.missing_codes)
        if self.limits:
            values = self.limits.apply(values)
        if not np.isfinite(matrices.column_means(values)).all():
            source = self.source
            names = source.terms if isinstance(source, Vocabulary) else source.names[source.used]
            refuse_infinite(values, names.append(pd.Index(self.added)))
            values = self.filler.fill(values)
        if self.square:
            return self.square.apply(dense(values))
        values = matrices.take(rescale(values, self.normaliser, self.log), self.kept, axis=1)
        indicators = [each.indicators(labels(dataset, each.name)) for each in self.categories]
        values = matrices.beside(values, indicators)
        return values if self.divisors is None else matrices.divide_columns(values, self.divisors)

    def invert(self, matrix: Matrix, rows: Array | slice | None = None) -> Array:
        """Prepared values in the data's own units, with the same columns. Text stays in term weights.

        `rows` gives the positions of `matrix`'s rows among the prepared ones, whose sizes before
        normalising are known. Without it, normalised rows stay at their common size.
        """
        values = np.array(dense(matrix), dtype=np.result_type(matrix.dtype, np.float32))
        if self.square:
            return self.square.invert(values)
        if self.divisors is not None:
            values *= self.divisors
        numeric = values[..., : len(self.kept)]
        if self.log:
            numeric[...] = matrices.signed_exp(numeric)
        if self.normaliser and rows is not None:
            numeric *= self.normaliser.sizes[rows, None] / self.normaliser.target
        return values


def rescale(values: Matrix, normaliser: Normaliser | None, log: bool) -> Matrix:
    """Rows normalised, then logarithms taken."""
    if normaliser:
        values = normaliser.apply(values)
    return matrices.with_cells(values, matrices.signed_log(cells(values))) if log else values


def refuse_infinite(values: Matrix, names: pd.Index) -> None:
    _, by_column = matrices.count_cells(values, np.isinf)
    if by_column.any():
        raise InputError(
            f"Found {counted(by_column.sum(), 'infinite value')}, in {listed(names[by_column > 0])}. "
            "Replace them, leave those cells empty, or drop those columns."
        )
