"""How the reconstruction error falls as the rank grows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens.analysis.measures import reconstruction_error
from eigenlens.arrays import Array
from eigenlens.methods.method import Method
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape

LADDER = (1, 2, 3, 5, 8, 12, 18, 25, 35, 49)
MOST_SECONDS = 40
"""About as long as anyone waits for one curve."""


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    ranks: Array
    """The ranks reached, which data with few directions hold below those asked for."""
    errors: Array
    sentence: str


def ranks_to_try(method: Method, params: Any, shape: Shape) -> tuple[int, ...]:
    """The start of the ladder that the data allow, and that can be fitted in time."""
    most = min(method.settings["rank"].highest(shape), shape.columns)
    seconds = np.cumsum([method.cost(shape, replace(params, rank=rank)) for rank in LADDER if rank <= most])
    return LADDER[: max(int(np.sum(seconds <= MOST_SECONDS)), 1)]


def error_curve(results: Iterable[Result]) -> ErrorCurve:
    """`results` come in rising rank."""
    errors = {result.rank: reconstruction_error(result) for result in results}
    last = max(errors)
    sentence = f"At rank {last} it misses {errors[last]:.0%} of the variance."
    return ErrorCurve(np.array(list(errors)), np.array(list(errors.values())), sentence)
