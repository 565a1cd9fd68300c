"""How far rows lie from a model, and which columns put them there. For its own rows and for new ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from eigenlens.analysis.repeats import first_occurrences
from eigenlens.analysis.sample import wild_rows
from eigenlens.arrays import Array, Matrix, dense
from eigenlens.methods.neighbour_maps import nearest_fitted
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import map_blocks
from eigenlens.numerics.rows import column_means, unit_rows

NEIGHBOURS = 9
"""A map's row is measured by the median of these, so that up to five odd rows cannot hide one another."""
REFERENCE_ROWS = 2000
ABSURD = 1e4
"""A row this many times further out than the rest would drown their distances in rounding."""
ROUNDING = 1e-6
NAMED_COLUMNS, NAMED_SHARE = 3, 0.4
"""A column is named if it lies at least this share as far out as the furthest."""


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Measures rows against a result. Equal rows count once, so that repeats make no other row odd."""

    result: Result

    @cached_property
    def originals(self) -> Array:
        """For each fitted row, the first that is equal to it."""
        return first_occurrences(self.result.prepared.values)

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.originals)

    @cached_property
    def reference(self) -> pd.DataFrame:
        """The distances of the distinct fitted rows, by position; for a map, of a seeded sample of them."""
        result = self.result
        if result.components is not None:
            return self.distances(result.prepared.values, result.scores).iloc[self.distinct]
        return self.own_distances(
            np.sort(np.random.default_rng(0).permutation(self.distinct)[:REFERENCE_ROWS])
        )

    @cached_property
    def rounding(self) -> pd.Series:
        """For each distance, a size below which it is only rounding, as all are in a model of full rank."""
        X = self.result.prepared.values
        some = dense(X[self.distinct[:: len(self.distinct) // 100 + 1]]).astype(np.float64)
        spread = np.median(np.linalg.norm(some - np.median(some, axis=0), axis=1))
        sizes = pd.Series(ROUNDING * spread + 1e-300, self.reference.columns)
        return sizes.mask(sizes.index == "within the model", ROUNDING)

    def own_distances(self, rows: Array) -> pd.DataFrame:
        return self.distances(self.result.prepared.values[rows], self.result.scores[rows]).set_axis(rows)

    def distances(self, X: Matrix, scores: Array) -> pd.DataFrame:
        """From the model and within it; for a method with no components, from the nearest fitted rows."""
        result = self.result
        if result.components is None:
            return pd.DataFrame({"from its neighbours": np.median(self.neighbours(X)[1], axis=1)})
        away = map_blocks(
            lambda rows: np.linalg.norm(self._residuals(X[rows], scores[rows]), axis=1),
            len(scores),
            max(1, 250_000 // X.shape[1]),
        )
        centred = scores - result.scores.mean(axis=0)
        precision = np.linalg.pinv(np.atleast_2d(np.cov(result.scores.T)), rcond=1e-10)
        within = np.sqrt(np.maximum(np.vecdot(centred @ precision, centred), 0))
        return pd.DataFrame({"from the model": np.concatenate(away), "within the model": within})

    def neighbours(self, X: Matrix, among: Array | None = None) -> tuple[Array, Array]:
        """The positions and distances of the nearest fitted rows, other than the row itself."""
        pool = self._pool if among is None else np.intersect1d(among, self._pool)
        k = min(NEIGHBOURS, max(len(pool) // 3, 1))
        nearest, squares = nearest_fitted(self.result, X, min(k + 1, len(pool)), among=pool)
        places = np.minimum(np.arange(k) + (squares[:, :1] == 0), squares.shape[1] - 1)
        return pool[np.take_along_axis(nearest, places, 1)], np.sqrt(np.take_along_axis(squares, places, 1))

    @cached_property
    def _pool(self) -> Array:
        return self.distinct[~wild_rows(self.result.prepared.values, ABSURD)[self.distinct]]

    def ratios(self, distances: pd.DataFrame) -> pd.DataFrame:
        """Over the usual distance: the median of those that are more than rounding."""
        usual = self.reference[self.reference > self.rounding].median()
        if self.result.share_of == "rows":  # by the median, all rows of a smaller prototype would be odd
            usual["within the model"] = np.sqrt(max(self.result.rank - 1, 1))
        return distances / usual.fillna(self.rounding)

    def causes(
        self, X: Matrix, scores: Array, distances: pd.DataFrame, gaps: Array | None = None
    ) -> list[str]:
        """The columns furthest from what was expected of each row. A filled cell is never named."""
        deviations = self._deviations(X, scores, distances)
        if gaps is not None:
            deviations[gaps] = 0
        names, causes = self.result.feature_names, []
        for row in deviations:
            top = np.argsort(-np.abs(row), kind="stable")[:NAMED_COLUMNS]
            top = top[np.abs(row[top]) >= NAMED_SHARE * abs(row[top[0]])]
            causes.append(", ".join(f"{names[at]} {'high' if row[at] > 0 else 'low'}" for at in top))
        return causes

    def _deviations(self, X: Matrix, scores: Array, distances: pd.DataFrame) -> Array:
        """From a map's neighbours; from a model's reconstruction; or, if that fits the row, from the mean."""
        result = self.result
        fitted = result.prepared.values
        if result.components is None:
            cosine = getattr(result.params, "metric", result.dataset.metric) == "cosine"
            around = (unit_rows(fitted[rows]) if cosine else fitted[rows] for rows in self.neighbours(X)[0])
            return dense(unit_rows(X) if cosine else X) - [np.median(dense(rows), axis=0) for rows in around]
        ratios = self.ratios(distances).to_numpy()
        missed = ratios[:, :1] >= ratios[:, 1:]
        return np.where(missed, self._residuals(X, scores), dense(X) - column_means(fitted))

    def _residuals(self, X: Matrix, scores: Array) -> Array:
        result = self.result
        return dense(X) - scores @ result.model_basis - (0 if result.offset is None else result.offset)
