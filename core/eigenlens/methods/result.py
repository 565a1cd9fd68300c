"""A fit together with the names, labels and preparation that give it meaning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import check
from eigenlens.data.load import load
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, Method, no_stage
from eigenlens.methods.settings import Shape
from eigenlens.methods.stages import flat_view
from eigenlens.numerics.parallel import serial_blas
from eigenlens.numerics.rows import project, unit_rows

POLE_ROWS = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Fit):
    """What `fit` returns.

    Attributes
    ----------
    scores : ndarray of shape (rows, rank)
        Each row's coordinates, in the order of `row_ids`.
    components : ndarray of shape (rank, features) or None
        On the prepared scale, which `component_unit` names. None for a method that has none.
    shares : ndarray of shape (rank,) or None
        Each component's share of what `share_of` names.
    tables : mapping of str to DataFrame
        The scores and the method's other tables. The table "units" says what the numbers of each are in.
    notes : tuple of str
        What was set aside, filled, scaled, shifted or sampled.
    converged : bool
        False if the fit stopped before it had settled.
    method, params, seed
        What was fitted. `params` holds every setting, defaults included.
    dataset, prepared
        The data as it was read, and the matrix that was fitted.

    Examples
    --------
    >>> import eigenlens as el
    >>> result = el.fit([[1.0, 2.0], [2.0, 4.5], [4.0, 8.0]], "pca", rank=1)
    >>> result.transform([[3.0, 6.0]]).shape
    (1, 1)
    """

    method: Method["Result"]
    params: Any
    seed: int
    dataset: Dataset
    prepared: Prepared
    names: Mapping[str, str] = field(default_factory=dict)
    """What someone calls some of the axes, by their keys."""

    @classmethod
    def of(
        cls, fit: Fit, method: Method, params: Any, seed: int, dataset: Dataset, prepared: Prepared
    ) -> "Result":
        """A fit of these prepared data, with the notes of every stage in order."""
        if len(fit.scores) != len(prepared.rows if fit.sample is None else fit.sample):
            raise InputError("A stored result does not match these data. Upload the data file itself.")
        found = {each.name: getattr(fit, each.name) for each in fields(Fit)}
        found["notes"] = dataset.notes + prepared.notes + fit.notes
        if fit.sample is not None:
            prepared = prepared.take(fit.sample)
        result = cls(**found, method=method, params=params, seed=seed, dataset=dataset, prepared=prepared)
        return replace(result, notes=(*result.notes, *method.notes(result)))

    def __repr__(self) -> str:
        return f"Result({self.title}; {len(self.scores):,} rows)"

    @property
    def row_ids(self) -> pd.Index:
        """The ids of the rows that have scores."""
        return self.prepared.row_ids

    @property
    def feature_names(self) -> pd.Index:
        """The names of the columns that were fitted."""
        return self.prepared.feature_names

    @property
    def rank(self) -> int:
        """How many scores each row has. It may be lower than what was asked for."""
        return self.scores.shape[1]

    @property
    def basis(self) -> Array:
        """`components`, for code that cannot go on without them."""
        if self.components is None:
            raise InputError(f"{self.method.title} has no components to rebuild rows from. Use PCA or NMF.")
        return self.components

    @property
    def contrast(self) -> Array:
        """The components as they are best read: against the baseline, if there is one."""
        return self.basis if self.baseline is None else self.basis - self.baseline

    @cached_property
    def patterns(self) -> tuple[pd.Index, Array]:
        """What describes the components, with their weights: features, or the outermost named vectors.

        Those of a prototype are its own rows that point most nearly its way, weighted by that cosine.
        """
        if not self.dataset.has_named_vectors:
            return self.feature_names, self.contrast
        if self.baseline is None:
            weights, sides = self.scores, [self.scores, -self.scores]
        else:
            along, squares = project(self.prepared.values, self.baseline, unit_rows(self.contrast))
            weights = self.scores * np.maximum(along, 0) / np.sqrt(np.where(squares > 0, squares, 1))[:, None]
            sides = [-weights]
        end = min(POLE_ROWS, len(weights) - 1)
        rows = np.unique([np.argpartition(side, end, axis=0)[: end + 1] for side in sides])
        return self.row_ids[rows], weights[rows].T

    @property
    def model_basis(self) -> Array:
        """The components on the prepared scale."""
        return self.basis if self.spread is None else self.basis * self.spread

    @property
    def axis_names(self) -> list[str]:
        """The `axis_keys`, each with the name that someone gave it."""
        return [f"{key}: {self.names[key]}" if key in self.names else key for key in self.axis_keys]

    @property
    def axis_keys(self) -> list[str]:
        """What the method calls the columns of `scores`, such as "PC1"."""
        if self.axis_columns is not None:
            return list(self.feature_names[self.axis_columns])
        return [f"{self.axis_name}{number}" for number in range(1, self.rank + 1)]

    @property
    def own_notes(self) -> tuple[str, ...]:
        """The notes that come from the method, not from reading and preparing."""
        return self.notes[len(self.dataset.notes) + len(self.prepared.notes) :]

    @property
    def title(self) -> str:
        """The method with its main settings, such as "NMF, rank 3"."""
        return describe(self.method, asdict(self.params), self.seed, self.dataset.metric)

    @property
    def objective(self) -> float | None:
        """The final loss or divergence, for a method that minimises one step by step."""
        return None if self.history is None else float(self.history[-1, 1])

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The scores and the method's other tables, each made when it is asked for."""
        return _Tables(self)

    @property
    def unit(self) -> str:
        """What the prepared values are in, such as "standard deviations". So is `model_rows`."""
        return self.prepared.recipe.unit

    @property
    def component_unit(self) -> str:
        """What the entries of `components` and `contrast` are in."""
        return self._spelled(self.method.component_unit)

    def unit_of(self, table: str) -> str:
        """What the numbers in a table are in.

        Parameters
        ----------
        table : str
            A key of `tables`.

        Returns
        -------
        str
            The method's words, in which {prepared} became `unit`, {own} what `Recipe.invert` gives, and
            {restored} what it gives for fitted rows, whose sizes before normalising are known.
        """
        return self._spelled(self.method.units.get(table, ""))

    def _spelled(self, unit: str) -> str:
        recipe = self.prepared.recipe
        own = recipe.unit if recipe.square else recipe.own_unit
        return unit.format(prepared=recipe.unit, own=own, restored=recipe.restored_unit)

    @cached_property
    def prototypes(self) -> Array:
        """For VQ: the mean of each prototype's rows (rank x features), in the data's own units."""
        if self.baseline is None:
            raise InputError(f"{self.method.title} has directions, not prototypes. Use VQ.")
        return self.prepared.own_means(self.scores)

    @property
    def own_components(self) -> Array | None:
        """The components in the data's own units: `prototypes`, or what one unit of each score adds to a row.

        None where there are no components, or where logarithms make that amount differ from row to row.
        """
        recipe = self.prepared.recipe
        if self.baseline is not None:
            return self.prototypes
        if self.components is None or not recipe.is_linear:
            return None
        return recipe.invert(self.model_basis)

    def by_row(self, values: Array, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """`values` as a table with the row ids, and these columns or else the axes."""
        index = self.row_ids.rename(self.dataset.id_name or "row")
        return pd.DataFrame(values, index, columns or self.axis_names)

    def by_feature(self, values: Array) -> pd.DataFrame:
        """`values` (features x rank) as a table with their names."""
        return pd.DataFrame(values, self.feature_names.rename("feature"), self.axis_names)

    def reconstruct(self, rows: Sequence[int] | slice = slice(None)) -> Array:
        """The fitted rows, rebuilt by the model.

        Parameters
        ----------
        rows : sequence of int or slice, optional
            Positions among the fitted rows. By default all of them.

        Returns
        -------
        ndarray of shape (rows, features)
            In the data's own units. Text stays in term weights.
        """
        positions = np.arange(len(self.scores))[rows]
        check("cells", len(positions) * len(self.feature_names), "The reconstruction")
        return self.prepared.recipe.invert(self.model_rows(positions), positions)

    def model_rows(self, rows: Sequence[int] | Array) -> Array:
        """The reconstruction of these rows on the prepared scale."""
        values = self.scores[rows] @ self.model_basis
        if self.offset is not None:
            values += self.offset
        return values

    def transform(self, new_rows: Any) -> Array:
        """Scores of new rows, through the frozen preparation.

        Parameters
        ----------
        new_rows : anything that `load` takes
            With the columns that the fit used. Gaps are filled, and no row is left out.

        Returns
        -------
        ndarray of shape (new rows, rank)
        """
        with serial_blas():
            return self._scores_of(
                self.prepared.recipe.apply(load(new_rows, answer_order=self.dataset.answer_scales))
            )

    def _scores_of(self, X: Matrix) -> Array:
        if self.method.transform is None:
            raise InputError(f"{self.method.title} cannot place new rows. Fit it again with them included.")
        return self.method.transform(self, X)

    def picture_of_rows(self, X: Matrix, axes: Sequence[int] | None = None) -> Array:
        """Where new rows fall in `picture`. A fitted row gets its own place.

        Parameters
        ----------
        X : ndarray or csr_array of shape (new rows, features)
            Prepared rows, as `prepared.recipe.apply` gives them.
        axes : sequence of int, optional
            As for `picture`.

        Returns
        -------
        ndarray of shape (new rows, the picture's dimensions)
        """
        with serial_blas():
            if self.method.view is None or self.view is None or self.shown_axes(axes):
                return self.picture_of(self._scores_of(X), axes)
            return self._onto_flat_view(self.method.view(self, X), self.view)

    def picture(self, axes: Sequence[int] | None = None) -> Array:
        """The coordinates that a plot shows.

        Parameters
        ----------
        axes : sequence of int, optional
            Columns of `scores`, from 0. By default the method's best two, or the best flat view of all.

        Returns
        -------
        ndarray of shape (rows, dimensions)
        """
        shown = self.shown_axes(axes)
        return self._flat_view if shown is None else self.scores[:, list(shown)]

    def picture_of(self, scores: Array, axes: Sequence[int] | None = None) -> Array:
        """Where other scores fall in `picture`. Under VQ that is on a prototype: see `picture_of_rows`."""
        if shown := self.shown_axes(axes):
            return scores[:, list(shown)]
        return self._onto_flat_view(scores, self.scores)

    def _onto_flat_view(self, points: Array, fitted: Array) -> Array:
        """`points` under the linear map that takes `fitted` to the flat view."""
        mean = fitted.mean(axis=0)
        plane = np.linalg.lstsq(fitted - mean, self._flat_view)[0]
        return (points - mean) @ plane + self._flat_view.mean(axis=0)

    def shown_axes(self, axes: Sequence[int] | None = None) -> tuple[int, ...] | None:
        """The axes that `picture` shows, or None for a flat view of all of them."""
        if axes is not None and max(axes) < self.rank:
            return tuple(axes)
        return self.default_axes

    @cached_property
    def _flat_view(self) -> Array:
        with serial_blas():
            return flat_view(self, self.prepared.values, no_stage) if self.flat is None else self.flat


def describe(method: Method, params: Mapping[str, Any], seed: int, metric: str) -> str:
    """The method with its main setting, and any other that is not the default."""
    words, shape = [method.title], Shape(10**6, 10**6, metric)
    for position, (name, each) in enumerate(method.settings.items()):
        value = params.get(name, each.formerly)
        if position == 0 or (each.in_title and value != each.default_for(shape)):
            titles = each.choices_for(shape)
            words.append(
                f"{each.title.lower()} {value:g}" if titles is None else titles.get(value, f"by {value}")
            )
    if seed and method.seeded:
        words.append(f"seed {seed}")
    return ", ".join(words)


def _units(result: Result) -> pd.DataFrame:
    names = pd.Index(["scores", *result.method.tables], name="table")
    return pd.DataFrame({"numbers are in": [result.unit_of(name) for name in names]}, names)


class _Tables(Mapping[str, pd.DataFrame]):
    """A result's tables, each made when it is asked for."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._makers = {
            "scores": lambda result: result.by_row(result.scores),
            **result.method.tables,
            "units": _units,
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._makers[name](self._result)

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"
