"""What a method is: its parameters, its fit, and what the fit returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.errors import InputError
from eigenlens.methods.settings import Setting, Shape, settings_of

if TYPE_CHECKING:
    from eigenlens.methods.result import Result

T = TypeVar("T")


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
    """A method's answer in bare arrays. Where there are components, X ≈ scores @ components + offset."""

    scores: Array
    components: Array | None = None
    offset: Array | None = None
    axis_name: str = ""
    """What the columns of `scores` are called, before their number."""
    shares: Array | None = None
    share_of: str = "variance"
    nested: bool = False
    """The first two axes are the best two, so that they make the default picture."""
    history: Array | None = None
    """Rows of (step, objective)."""
    objective_name: str = ""
    converged: bool = True
    notes: tuple[str, ...] = ()
    details: dict[str, Array] = field(default_factory=dict)
    """What the method's tables and `transform` need besides."""


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    key: str
    title: str
    summary: str
    version: int
    """Part of the cache key: raise it whenever the fit's numbers change."""
    parameters: type
    fit: Callable[..., Fit]
    """fit(X, params, *, seed, on_step, stage)"""
    cost: Callable[[Shape, Any], float]
    """Rough seconds on one core, so that quick jobs go first."""
    tables: Mapping[str, Callable[["Result"], pd.DataFrame]] = field(default_factory=dict)
    transform: Callable[["Result", Matrix], Array] | None = None
    seeded: bool = True
    fewest_rows: int = 2

    def __repr__(self) -> str:
        return f"Method({self.key!r})"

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
        return self.parameters(
            **{
                name: each.default_for(shape)
                if given.get(name) is None
                else each.checked(name, given[name], shape)
                for name, each in settings.items()
            }
        )
