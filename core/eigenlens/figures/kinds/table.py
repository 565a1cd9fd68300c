"""A table: each column means something by itself."""

import pandas as pd

from eigenlens.arrays import Array
from eigenlens.figures.kinds.presenter import MOST_FEATURES, Presenter

LISTED_FEATURES = 300


class TablePresenter(Presenter):
    @property
    def colouring_features(self) -> list[str]:
        return list(self.dataset.feature_names[:LISTED_FEATURES])

    def glimpse(self, rows: Array) -> pd.DataFrame:
        return self.content(rows, MOST_FEATURES)
