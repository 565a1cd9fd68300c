"""A method's parameters, described once as data. Widgets, flags and validation all come from here."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from scipy.sparse import issparse

from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError


@dataclass(frozen=True)
class Shape:
    """What a setting's bounds and default may depend on: the prepared data, without its values."""

    rows: int
    columns: int
    metric: str = "euclidean"
    sparse: bool = False
    labels: tuple[str, ...] = ()
    """The annotations that could divide the rows into classes."""
    standardised: bool = False
    far_from_zero: bool = False

    @staticmethod
    def of(dataset: Dataset, prepared: Prepared) -> "Shape":
        rows, columns = prepared.values.shape
        labels = tuple(dataset.annotations.columns.difference(list(dataset.ignored), sort=False))
        sparse, standardised = issparse(prepared.values), prepared.recipe.standardised
        return Shape(rows, columns, dataset.metric, sparse, labels, standardised, prepared.far_from_zero)


Bound = float | Callable[[Shape], float]
MOST_RANK = 100
"""The highest rank that is advised, that a slider grows to, and so that a link can ask for."""


@dataclass(frozen=True)
class Setting:
    title: str
    help: str
    default: Any
    """A value, or a function of the Shape."""
    kind: type = int
    choices: Mapping[Any, str] | Callable[[Shape], Mapping[Any, str]] | None = None
    """Allowed values with their titles, for a setting that is chosen from a list."""
    low: float = 1
    high: Bound = math.inf
    stops: Callable[[Shape], Sequence[float]] | None = None
    """The slider's positions, which may end short of `high`."""
    opening: Callable[[Shape], int] | None = None
    """Where the slider starts, if not at the default."""
    why_high: str = ""
    """Why a value above `high` cannot work, with {value}, {rows} and {columns} filled in."""
    in_title: bool = True
    """False for a setting whose default follows the data. The fit's notes then say what was done."""
    formerly: Any = None
    """For a setting added since a release: the value that gives that release's result."""

    def default_for(self, shape: Shape) -> Any:
        return self.kind(self.default(shape) if callable(self.default) else self.default)

    def choices_for(self, shape: Shape) -> Mapping[Any, str] | None:
        return self.choices(shape) if callable(self.choices) else self.choices

    def highest(self, shape: Shape) -> float:
        return self.high(shape) if callable(self.high) else self.high

    def checked(self, name: str, value: Any, shape: Shape) -> Any:
        if (choices := self.choices_for(shape)) is not None:
            if not isinstance(value, str | Real) or value not in choices:
                raise InputError(f"{name} is {value!r}. Use one of {', '.join(map(repr, choices))}.")
            return self.kind(value)
        number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
        if not number or self.kind(value) != value or value < self.low:
            wanted = "a whole number" if self.kind is int else "a number"
            raise InputError(f"{name} is {value!r}. Use {wanted} of at least {self.low:g}.")
        if value > self.highest(shape):
            why = self.why_high or f"{self.title} {{value}} is too high"
            advised = self.stops(shape)[-1] if self.stops and callable(self.high) else self.highest(shape)
            reason = why.format(value=f"{value:g}", rows=f"{shape.rows:,}", columns=f"{shape.columns:,}")
            raise InputError(f"{reason}. Use {advised:g} or less.")
        return self.kind(value)

    def stops_with(self, value: Any, shape: Shape) -> Sequence[float]:
        """The slider's positions. One that counts from 1, as a rank's does, grows to hold a higher value."""
        stops = self.stops(shape) if self.stops else ()
        if stops and stops == range(1, len(stops) + 1) and value > len(stops):
            return range(1, int(min(MOST_RANK, self.highest(shape))) + 1)
        return stops

    def nearest(self, value: Any, shape: Shape) -> Any:
        """A remembered value, brought back within what these data allow."""
        if stops := self.stops_with(value, shape):
            return (
                value
                if stops[0] <= value <= stops[-1] and isinstance(stops, range)
                else min(stops, key=lambda stop: abs(stop - value))
            )
        choices = self.choices_for(shape)
        return value if choices is None or value in choices else self.default_for(shape)


def setting(described: Setting) -> Any:
    """Declare a field of a method's parameter dataclass. The first field is its main control."""
    if described.formerly is None:
        return field(metadata={"setting": described})
    return field(default=described.formerly, metadata={"setting": described})


def option(title: str, help: str, choices: Mapping[str, str], formerly: str | None = None) -> Any:
    """Declare a field that is one of a few words. The first is the default."""
    return setting(Setting(title, help, next(iter(choices)), str, choices, formerly=formerly))


def settings_of(parameters: type) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(parameters)}


def rank_setting(help: str, *, most: int = 1000, slider: int = 50, opening: int = 5) -> Any:
    return setting(
        Setting(
            "Rank",
            help,
            default=lambda shape: min(2, shape.rows, shape.columns),
            high=lambda shape: min(shape.rows, shape.columns, most),
            stops=lambda shape: range(1, min(shape.rows, shape.columns, slider) + 1),
            # At rank 2, NMF of a table spends one part on the average row, and its picture is a line.
            opening=lambda shape: min(opening, min(shape.rows, shape.columns) // 2 + 1),
            why_high="Rank {value} is more than {rows} rows x {columns} columns allow",
        )
    )


SEED = Setting(
    "Seed", "Fixes every random choice. What changes with another seed is chance.", 0, low=0, high=2**32 - 1
)
