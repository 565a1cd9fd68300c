"""Labels and covariates as the terms of a linear model, and their fitted effect on each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.colouring import is_categorical
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import check
from eigenlens.data.preparation.lookup import column, label_text, names_batch
from eigenlens.errors import InputError

MOST_NUMBERED_LEVELS = 12  # more whole numbers are an amount, such as age, unless the name says batch
MOST_LEVELS = 500
CONFOUNDED = 0.25  # of a label's variation, beyond chance: a correlation of 0.5
_DEPENDENT = 1e-7  # a direction of terms of length 1 that is this short follows from the others


@dataclass(frozen=True, eq=False)
class Term:
    """A label in sum-to-zero coding, as limma has it, or a standardised covariate.

    A missing value or an unseen level is all zeros, which stands for the average.
    """

    name: str
    levels: pd.Index | None = None
    mean: float = 0.0
    deviation: float = 1.0

    def codes(self, values: pd.Series) -> Array:
        """Each row's position among the levels, or -1."""
        assert self.levels is not None
        return self.levels.get_indexer(_as_labels(values))

    def design(self, values: pd.Series) -> Array:
        if self.levels is None:
            return np.nan_to_num((_as_numbers(values) - self.mean) / self.deviation)[:, None]
        width = max(len(self.levels) - 1, 0)
        check("cells", len(values) * width, f'With a column for each label of "{self.name}", the model')
        return np.vstack([np.eye(width), -np.ones(width), np.zeros(width)])[self.codes(values)]

    def unknown(self, values: pd.Series) -> Array:
        """A mask of the rows that are taken for average."""
        return np.isnan(_as_numbers(values)) if self.levels is None else self.codes(values) < 0


def learn_term(name: str, values: pd.Series) -> Term:
    if holds_groups(name, values):
        levels = pd.Index(sorted(_as_labels(values).dropna().unique()), dtype=str)
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f'"{name}" has {len(levels):,} different labels, and at most {MOST_LEVELS} can be adjusted '
                "for or protected. Choose a label that many rows share."
            )
        return Term(name, levels)
    known = pd.Series(_as_numbers(values)).dropna()
    return Term(name, None, float(known.mean()), float(known.std(ddof=0)) or 1.0)


def holds_groups(name: str, values: pd.Series) -> bool:
    if not pd.api.types.is_any_real_numeric_dtype(values):
        return True
    return is_categorical(values) and (values.nunique() <= MOST_NUMBERED_LEVELS or names_batch(name))


def _as_labels(values: pd.Series) -> pd.Series:
    return values.astype(object).map(label_text, na_action="ignore")


def _as_numbers(values: pd.Series) -> Array:
    amounts = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(amounts), amounts, np.nan)


def covariate(dataset: Dataset, name: str, codes: Sequence[float]) -> pd.Series:
    """A column in which these numbers are missing."""
    values = column(dataset, name)
    return values.mask(values.isin(codes)) if codes else values


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The prepared values are those before it, less `design @ effects`."""

    terms: tuple[Term, ...]
    codes: tuple[tuple[float, ...], ...]
    """For each term, the numbers that mean missing."""
    design: Array
    """Of the fitted rows."""
    effects: Array
    """Columns of `design` x prepared columns, before those are divided."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def columns(self, dataset: Dataset) -> list[tuple[Term, pd.Series]]:
        pairs = zip(self.terms, self.codes, strict=True)
        return [(term, covariate(dataset, term.name, codes)) for term, codes in pairs]

    def measure(self, dataset: Dataset) -> "Adjustment":
        """The same effects, with these as the fitted rows."""
        return replace(self, design=np.hstack([term.design(each) for term, each in self.columns(dataset)]))

    def take(self, rows: Array) -> "Adjustment":
        return replace(self, design=self.design[rows])

    def apply(self, values: Matrix) -> Array:
        """`values` must hold the fitted rows."""
        check("cells", values.shape[0] * values.shape[1], "Adjusted, the data")
        return dense(values) - self.design.astype(values.dtype) @ self.effects.astype(values.dtype)


def estimator(design: Array, protected: Array) -> Array:
    """The matrix that gives any column's least-squares effects of `design`, beside a mean and `protected`.

    What the protected terms can explain is left to them, so a term that merely repeats them has no effect.
    """
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    others = _span(np.column_stack([np.ones(len(design)), protected]))
    own = design / lengths
    left, sizes, right = np.linalg.svd(own - others @ (others.T @ own), full_matrices=False)
    kept = sizes > _DEPENDENT
    return (right[kept].T / sizes[kept] / lengths[:, None]) @ left[:, kept].T


def _span(columns: Array) -> Array:
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, sizes > _DEPENDENT * sizes.max(initial=0)]


def explained_share(design: Array, values: Array) -> float:
    """The share of the columns' variance that the terms explain beyond chance: adjusted R², at least 0."""
    values = values - values.mean(axis=0)
    span, total = _span(design - design.mean(axis=0)), np.sum(values**2)
    freedom = len(values) - 1 - span.shape[1]
    if not total or freedom < 1:
        return 0.0
    unexplained = 1 - np.sum((span.T @ values) ** 2) / total
    return float(np.clip(1 - unexplained * (len(values) - 1) / freedom, 0, 1))


def overlap(design: Array, name: str, values: pd.Series) -> float:
    """The share of a label's variation that the terms explain. For two labels, near Cramér's V²."""
    known = values.notna().to_numpy()
    values = values[known]
    if values.nunique() < 2 or (holds_groups(name, values) and values.nunique() > MOST_LEVELS):
        return 0.0
    term = learn_term(name, values)
    if term.levels is None:
        return explained_share(design[known], term.design(values))
    return explained_share(design[known], np.eye(len(term.levels))[term.codes(values)])
