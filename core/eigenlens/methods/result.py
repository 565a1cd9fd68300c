"""A fit together with the names, labels and preparation that give it meaning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import check
from eigenlens.data.load import load
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, Method, no_stage
from eigenlens.methods.settings import Shape
from eigenlens.methods.stages import flat_view
from eigenlens.numerics.parallel import serial_blas

POLE_ROWS = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Fit):
    """What `fit` returns. `notes` says what was set aside, filled, scaled, shifted or sampled."""

    method: Method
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
        if len(fit.scores) != len(prepared.rows if fit.sample is None else fit.sample):
            raise InputError("A stored result does not match these data. Upload the data file itself.")
        found = {each.name: getattr(fit, each.name) for each in fields(Fit)}
        found["notes"] = dataset.notes + prepared.notes + fit.notes
        if (rows := fit.sample) is not None:
            kept = {
                "values": prepared.values[rows],
                "rows": prepared.rows[rows],
                "row_ids": prepared.row_ids[rows],
                "filled": None if prepared.filled is None else prepared.filled[rows],
            }
            prepared = replace(prepared, **kept)
        result = cls(**found, method=method, params=params, seed=seed, dataset=dataset, prepared=prepared)
        return replace(result, notes=(*result.notes, *method.notes(result)))

    def __repr__(self) -> str:
        return f"Result({self.title}; {len(self.scores):,} rows)"

    @property
    def row_ids(self) -> pd.Index:
        return self.prepared.row_ids

    @property
    def feature_names(self) -> pd.Index:
        return self.prepared.feature_names

    @property
    def rank(self) -> int:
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
        """What describes the components, with their weights: features, or the outermost named vectors."""
        if not self.dataset.has_named_vectors:
            return self.feature_names, self.contrast
        end = min(POLE_ROWS, len(self.scores) - 1)
        rows = np.unique(
            [np.argpartition(side, end, axis=0)[: end + 1] for side in (self.scores, -self.scores)]
        )
        return self.row_ids[rows], self.scores[rows].T

    @property
    def model_basis(self) -> Array:
        """The components on the prepared scale."""
        return self.basis if self.spread is None else self.basis * self.spread

    @property
    def axis_names(self) -> list[str]:
        return [f"{key}: {self.names[key]}" if key in self.names else key for key in self.axis_keys]

    @property
    def axis_keys(self) -> list[str]:
        if self.axis_columns is not None:
            return list(self.feature_names[self.axis_columns])
        return [f"{self.axis_name}{number}" for number in range(1, self.rank + 1)]

    @property
    def own_notes(self) -> tuple[str, ...]:
        """The notes that come from the method, not from reading and preparing."""
        return self.notes[len(self.dataset.notes) + len(self.prepared.notes) :]

    @property
    def title(self) -> str:
        return describe(self.method, asdict(self.params), self.seed, self.dataset.metric)

    @property
    def objective(self) -> float | None:
        """The final loss or divergence, for a method that minimises one step by step."""
        return None if self.history is None else float(self.history[-1, 1])

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return _Tables(self)

    def by_row(self, values: Array, columns: Sequence[str] | None = None) -> pd.DataFrame:
        index = self.row_ids.rename(self.dataset.id_name or "row")
        return pd.DataFrame(values, index, columns or self.axis_names)

    def by_feature(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self.feature_names.rename("feature"), self.axis_names)

    def reconstruct(self, rows: Sequence[int] | slice = slice(None)) -> Array:
        """The fitted rows, or those at these positions, rebuilt by the model in the data's own units."""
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
        """Scores of new rows, through the frozen preparation. Takes anything that `load` takes."""
        if self.method.transform is None:
            raise InputError(f"{self.method.title} cannot place new rows. Fit it again with them included.")
        with serial_blas():
            return self.method.transform(self, self.prepared.recipe.apply(load(new_rows)))

    def picture(self, axes: Sequence[int] | None = None) -> Array:
        """The coordinates that a plot shows: these axes, or by default the best flat view."""
        shown = self.shown_axes(axes)
        return self._flat_view if shown is None else self.scores[:, list(shown)]

    def picture_of(self, scores: Array, axes: Sequence[int] | None = None) -> Array:
        """Where other scores fall in `picture`.

        In a method's own view, that is among the rows that score alike.
        """
        if shown := self.shown_axes(axes):
            return scores[:, list(shown)]
        mean = self.scores.mean(axis=0)
        plane = np.linalg.lstsq(self.scores - mean, self._flat_view)[0]
        return (scores - mean) @ plane + self._flat_view.mean(axis=0)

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
        value = params[name]
        if position == 0 or value != each.default_for(shape):
            titles = each.choices_for(shape)
            words.append(
                f"{each.title.lower()} {value:g}" if titles is None else titles.get(value, f"by {value}")
            )
    return ", ".join(words + [f"seed {seed}"] * bool(seed and method.seeded))


class _Tables(Mapping[str, pd.DataFrame]):
    """A result's tables, each made when it is asked for."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._makers = {"scores": lambda result: result.by_row(result.scores), **result.method.tables}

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
