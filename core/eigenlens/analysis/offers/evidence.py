"""The data as the search for offers sees them: selected, but not yet filled, limited or transformed."""

from functools import cached_property

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import Preparation, scaling
from eigenlens.data.preparation.counts import for_counts
from eigenlens.data.preparation.gaps import mark_codes
from eigenlens.data.preparation.selection import select
from eigenlens.data.tables.table import listed

SAMPLED_CELLS, FEWEST_SAMPLED, MOST_SAMPLED = 500_000, 40, 5000
MOST_NAMED = 3


class Evidence:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, dataset: Dataset, choices: Preparation) -> None:
        self.dataset, self.choices = dataset, for_counts(dataset, choices)[0]
        self.draft = select(dataset, choices)
        self.draft.drop_columns(self.draft.names.isin(choices.adjust_for), "as covariates")
        mark_codes(self.draft, choices)
        self.values, self.names = self.draft.values, self.draft.names

    @property
    def is_table(self) -> bool:
        """Dense, with named columns of numbers, which can be judged one by one."""
        named = kind_of(self.dataset).named_columns
        return named and isinstance(self.values, np.ndarray) and len(self.names) > 0

    @property
    def rows_are_normalised(self) -> bool:
        return self.choices.normalise != "none" or self.choices.counts == "normalise"

    def sampled_rows(self, most: int) -> Array:
        """Positions among the selected rows: a seeded sample, in order."""
        rows = len(self.draft.rows)
        if most >= rows:
            return np.arange(rows)
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    @cached_property
    def sample(self) -> Array:
        """Some of the rows, dense, with NaN for gaps."""
        most = np.clip(SAMPLED_CELLS // max(len(self.names), 1), FEWEST_SAMPLED, MOST_SAMPLED)
        sample = dense(self.values[self.sampled_rows(int(most))]).astype(float)
        return np.where(np.isfinite(sample), sample, np.nan)

    @cached_property
    def ordered(self) -> Array:
        """The sample with each column sorted, its gaps last."""
        return np.sort(self.sample, axis=0)

    @cached_property
    def known(self) -> Array:
        """How many cells of each column the sample has."""
        return np.count_nonzero(~np.isnan(self.sample), axis=0)

    def quantile(self, share: float) -> Array:
        """Of each column in the sample."""
        places = np.rint(share * (self.known - 1)).astype(int)
        return self.ordered[places, np.arange(len(self.names))]

    @cached_property
    def levels(self) -> Array:
        """How many different values each column has in the sample."""
        return np.count_nonzero(np.diff(self.ordered, axis=0) > 0, axis=0) + (self.known > 0)

    @cached_property
    def whole(self) -> Array:
        """A mask of the columns of whole numbers."""
        return ~(np.abs(self.sample - np.rint(self.sample)) > 0).any(axis=0)

    @cached_property
    def share_a_unit(self) -> bool:
        return self.dataset.measures is not None or scaling.evidence_of_one_unit(self.draft) is not None

    @cached_property
    def label(self) -> str | None:
        """The annotation that colours the points unless another is chosen."""
        return default_label(self.dataset.annotations, self.dataset.ignored)

    @cached_property
    def unused_labels(self) -> pd.DataFrame:
        """The annotations of the selected rows, without those that are ignored or already have a part."""
        choices, annotations = self.choices, self.dataset.annotations
        used = [*self.dataset.ignored, *choices.add_columns, *choices.drop_columns]
        used += [*choices.adjust_for, *choices.protect]
        return annotations.loc[:, ~annotations.columns.isin(used)].iloc[self.draft.rows]


def named(names: list[str]) -> str:
    """A few names for a sentence."""
    if 1 < len(names) <= MOST_NAMED:
        return f"{listed(names[:-1])} and {listed(names[-1:])}"
    return listed(names, MOST_NAMED - 1)


def rounded(ratio: float) -> str:
    """To two digits, which is all that such evidence is good for."""
    value = float(f"{ratio:.2g}")
    return f"{value:,.0f}" if 10 <= value < 1e15 else f"{value:g}"
