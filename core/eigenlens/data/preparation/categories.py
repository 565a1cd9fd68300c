"""Categorical columns as features, weighted as in factor analysis of mixed data (Pagès 2004)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array


@dataclass(frozen=True, eq=False)
class Categories:
    """One column's levels, with the share of rows at each."""

    name: str
    levels: pd.Index
    shares: Array

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels]

    def divisors(self, rows: int) -> Array:
        """They give k levels a total variance (n - 1) of k - 1, where a standardised column has 1."""
        return np.sqrt(self.shares * rows / (rows - 1))

    def indicators(self, labels: pd.Series) -> csr_array:
        """Ones and zeros. An unseen level is all zeros, and a missing label is the average row."""
        codes = self.levels.get_indexer(labels)
        codes[labels.isna().to_numpy()] = len(self.levels)
        known = np.flatnonzero(codes >= 0)
        chosen = csr_array((np.ones(len(known)), (known, codes[known])), (len(codes), len(self.levels) + 1))
        return chosen[:, :-1] + chosen[:, -1:] @ csr_array(self.shares[None, :])


def learn_categories(name: str, labels: pd.Series) -> Categories:
    shares = labels.value_counts(normalize=True).sort_index()
    return Categories(name, pd.Index(shares.index, dtype=str, name=None), shares.to_numpy())
