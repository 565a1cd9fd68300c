"""The finite matrix that a method fits, with what is needed to read it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.preparation.matrices import blocks
from eigenlens.data.preparation.recipe import Recipe
from eigenlens.data.preparation.square import MatrixKind


@dataclass(frozen=True, eq=False)
class Prepared:
    """What a method is given."""

    values: Matrix
    """Finite; C-ordered, or CSR with sorted indices. May be the data set's own memory: never write to it."""
    rows: Array
    """Positions of these rows in the data set."""
    row_ids: pd.Index
    feature_names: pd.Index
    notes: tuple[str, ...]
    image_shape: tuple[int, ...] | None
    """The data set's, if the columns are still the whole image."""
    recipe: Recipe
    filled: csr_array | None = None
    """True for each cell of `values` that was missing and has been filled. None if there is none."""
    far_from_zero: bool = False
    """The columns' offsets dwarf their variation."""

    @property
    def matrix(self) -> MatrixKind | None:
        """If the data was such a matrix, the rows are points with those products or distances."""
        return self.recipe.square.kind if self.recipe.square else None

    def take(self, rows: Array) -> "Prepared":
        """Only the rows at these positions."""
        return replace(
            self,
            values=self.values[rows],
            rows=self.rows[rows],
            row_ids=self.row_ids[rows],
            recipe=self.recipe.take(rows),
            filled=None if self.filled is None else self.filled[rows],
        )

    def own_means(self, members: Array) -> Array:
        """Each group's mean row in the data's own units, without filled cells. `members` is rows x groups.

        A group with no observed cell in a column gets the mean of its filled ones.
        """
        members, recipe = np.asarray(members, float), self.recipe
        sizes = members.sum(axis=0)[:, None]
        if recipe.is_linear and not recipe.needs_rows and self.filled is None:
            return recipe.invert(members.T @ self.values / sizes)
        totals, guessed, gaps = np.zeros((3, members.shape[1], self.values.shape[1]))
        for part in blocks(*self.values.shape):
            values, weights = recipe.invert(self.values[part], part), members[part].T
            totals += weights @ values
            if self.filled is not None:
                filled = dense(self.filled[part])
                guessed += weights @ (values * filled)
                gaps += weights @ filled
        return np.where(gaps < sizes, (totals - guessed) / np.maximum(sizes - gaps, 1), totals / sizes)
