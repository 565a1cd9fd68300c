"""What a method is: its parameters, its fit, and what the fit returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Dataset
from eigenlens.data.limits import limit
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError
from eigenlens.methods.settings import Setting, Shape, settings_of

T = TypeVar("T")
R = TypeVar("R", bound="Fit")


class ColumnError(InputError):
    """For a fit, which knows columns only by position. The message goes on from the column's name."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


@dataclass(frozen=True)
class Step:
    """A report from a running fit. The listener may raise, which cancels the fit."""

    text: str
    share: float | None = None
    """How much of the work is done, where that is known."""
    picture: Callable[[], Array] | None = None
    """Gives the coordinates so far (rows x 2), while the listener is being called."""


OnStep = Callable[[Step], None]


class Stage(Protocol):
    """Computes an intermediate result, or recalls it from an earlier fit of the same prepared data."""

    def __call__(
        self, name: str, compute: Callable[[], T], enough: Callable[[T], bool] | None = None
    ) -> T: ...


def no_stage(name: str, compute: Callable[[], T], enough: Callable[[T], bool] | None = None) -> T:
    return compute()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit:
    """A method's answer in bare arrays. With components, X ≈ scores @ (components * spread) + offset."""

    scores: Array
    components: Array | None = None
    offset: Array | None = None
    spread: Array | None = None
    baseline: Array | None = None
    """If the components are whole rows: the average row, against which they are read."""
    sample: Array | None = None
    """If the method had to sample: the positions, in order, of the rows that have scores."""
    axis_name: str = ""
    """What the columns of `scores` are called, before their number."""
    axis_columns: Array | None = None
    """If the scores stand for original columns: their positions, which then name the axes."""
    shares: Array | None = None
    share_of: str = "variance"
    best_axes: tuple[int, int] | None = None
    """The two that make the default picture. None projects all of them onto their best flat view."""
    view: Array | None = None
    """A default picture of the method's own (rows x 2), if its scores make a poor one."""
    view_caption: str = ""
    flat: Array | None = None
    """The default picture if it is no pair of axes, where a worker has already worked that out."""
    history: Array | None = None
    """Rows of (step, objective)."""
    objective_name: str = ""
    converged: bool = True
    notes: tuple[str, ...] = ()
    details: dict[str, Array] = field(default_factory=dict)
    """What the method's tables and `transform` need besides."""

    @property
    def default_axes(self) -> tuple[int, ...] | None:
        rank = self.scores.shape[1]
        return tuple(range(rank)) if rank <= 2 and self.view is None else self.best_axes


@dataclass(frozen=True, eq=False, repr=False)
class Method(Generic[R]):
    """One method, described as data. R is the fit with its names attached, which result.py defines."""

    key: str
    title: str
    summary: str
    version: int
    """Part of the cache key: raise it whenever the fit's numbers change."""
    parameters: type
    fit: Callable[..., Fit]
    """fit(X, params, *, seed, on_step, stage). With a setting `label`, it also gets `classes`: see `run`."""
    cost: Callable[[Shape, Any], float]
    """Rough seconds on one core, so that quick jobs go first."""
    tables: Mapping[str, Callable[[R], pd.DataFrame]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    """What the numbers of "scores" and of each table are in. See `Result.unit_of` for the blanks."""
    transform: Callable[[R, Matrix], Array] | None = None
    view: Callable[[R, Matrix], Array] | None = None
    """Where prepared rows fall in the fit's own `view`, if their scores do not tell."""
    takes: tuple[str, ...] = ()
    """Attributes of the Prepared that `fit` is given as keywords, such as "filled"."""
    notes: Callable[[R], Iterable[str]] = lambda result: ()
    """Notes that name rows or columns, which `fit` knows only by position."""
    check: Callable[[Shape, Any], None] = lambda shape, params: None
    """Raises InputError for settings that do not go together, or not with these data."""
    memory: Callable[[Shape, Any], float] = lambda shape, params: 0
    """Rough bytes at the peak, beyond the data and the result. Too many are refused beforehand."""
    memory_remedy: str = "Lower the rank, or keep only the most variable columns."
    coder: Callable[[Array, Array], Array] | None = None
    """For a factorisation: from rows and any basis, the codes that its own constraint allows."""
    advice: str = ""
    """Which family of criteria advises on its rank; see analysis/rank/."""
    seeded: bool = True
    fewest_rows: int = 2
    component_unit: str = "{prepared}"
    """What the entries of `components` are in."""

    def __repr__(self) -> str:
        return f"Method({self.key!r})"

    @property
    def factorises(self) -> bool:
        return self.coder is not None

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.parameters)

    def resolve(self, given: Mapping[str, Any], shape: Shape) -> Any:
        """The parameters for data of this shape: those given, checked, and defaults for the rest."""
        settings = self.settings
        if unknown := sorted(set(given) - set(settings)):
            raise InputError(f"{self.title} has no setting {unknown[0]!r}. It has: {', '.join(settings)}.")
        if shape.rows < self.fewest_rows:
            raise InputError(
                f"{self.title} needs at least {self.fewest_rows} rows, and there are {shape.rows}. "
                "Add rows, or use PCA."
            )
        params = self.parameters(
            **{
                name: each.default_for(shape)
                if given.get(name) is None
                else each.checked(name, given[name], shape)
                for name, each in settings.items()
            }
        )
        self.check(shape, params)
        needed = self.memory(shape, params) + 16 * (shape.rows + shape.columns) * getattr(params, "rank", 2)
        if needed > limit("memory"):
            raise InputError(
                f"{self.title} of {shape.rows:,} rows x {shape.columns:,} columns would need about "
                f"{needed / 1e9:,.1f} GB with these settings, "
                f"and the limit is {limit('memory') / 1e9:,.1f} GB. "
                f"{self.memory_remedy}"
            )
        return params

    def run(self, dataset: Dataset, prepared: Prepared, params: Any, **context: Any) -> Fit:
        """Call `fit`.

        `classes` numbers each row's label from 0, with -1 for none; it is None with no label.
        """
        if "label" in self.settings:
            column = dataset.annotations[params.label].iloc[prepared.rows] if params.label else None
            context["classes"] = None if column is None else pd.factorize(column, sort=True)[0]
        context |= {name: getattr(prepared, name) for name in self.takes}
        try:
            return self.fit(prepared.values, params, **context)
        except ColumnError as error:
            raise InputError(f'"{prepared.feature_names[error.position]}" {error}') from None
