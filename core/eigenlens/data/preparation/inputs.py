"""Finding, in new rows, the numeric columns that a fit was made on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.preparation.lookup import has_column, numbers, require_columns
from eigenlens.data.preparation.matrices import beside, canonical, take
from eigenlens.errors import InputError

SAME_COLUMNS = "New rows need every column that the fit used."


@dataclass(frozen=True, eq=False)
class Features:
    """The features of the fitted data set, and the positions of those in use."""

    names: pd.Index
    used: Array
    named: bool
    """The names came with the data, as those of a table do."""
    image_shape: tuple[int, ...] | None

    def apply(self, dataset: Dataset) -> Matrix:
        wanted = self.names[self.used]
        if kind_of(dataset).positional_columns:
            return self._by_position(dataset)
        if not self.named and not any(has_column(dataset, name) for name in wanted):
            return self._by_position(dataset)
        found = dataset.feature_names.get_indexer(wanted)
        found[wanted.isin(dataset.annotations.columns)] = -1
        elsewhere = wanted[found < 0]
        require_columns(dataset, elsewhere, SAME_COLUMNS)
        found[found < 0] = dataset.values.shape[1] + np.arange(len(elsewhere))
        values = beside(canonical(dataset.values), [numbers(dataset, name)[:, None] for name in elsewhere])
        return take(values, found, axis=1)

    def _by_position(self, dataset: Dataset) -> Matrix:
        if self.image_shape and dataset.image_shape and self.image_shape != dataset.image_shape:
            raise InputError(
                f"The new images have shape {dataset.image_shape}, and the fitted ones {self.image_shape}. "
                "Give images of the fitted size."
            )
        values = canonical(dataset.values)
        if values.shape[1] == len(self.names):
            return take(values, self.used, axis=1)
        if values.shape[1] == len(self.used):
            return values
        raise InputError(
            f"The new rows have {values.shape[1]:,} columns, and the fitted data has {len(self.names):,}. "
            "Give the same columns in the same order."
        )
