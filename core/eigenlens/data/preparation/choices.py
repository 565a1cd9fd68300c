"""What a user can choose about preparation, validated and put in one canonical form."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NoReturn, get_args

import numpy as np

from eigenlens.data.preparation.lookup import label_text
from eigenlens.errors import InputError

Scale = Literal["auto", "standard", "none"]
Missing = Literal["model", "median", "drop"]
Normalise = Literal["none", "total", "length", "clr", "snv"]
Counts = Literal["auto", "normalise", "raw"]
Extremes = Literal["limit", "keep"]
SquareTable = Literal["auto", "rows"]
Weighting = Literal["tfidf", "counts"]


class ChoiceError(InputError):
    """A keyword's value is refused. A page says `wanted` after the name of its own control."""

    wanted: str


@dataclass(frozen=True)
class Preparation:
    """How to turn a Dataset into a matrix. Lists are accepted for tuples, and a dict for pairs."""

    scale: Scale = "auto"
    """Divide each column by its standard deviation; "auto" does so for a table of mixed units."""
    drop_columns: tuple[str, ...] = ()
    add_columns: tuple[str, ...] = ()
    """Annotations to use as features: numbers as they are, categories as weighted indicators."""
    keep_labels: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Pairs of a column and the values whose rows are kept."""
    exclude_rows: tuple[str, ...] = ()
    missing_codes: tuple[float, ...] = ()
    missing: Missing = "model"
    log: bool = False
    """Replace x by log(1 + x), mirrored for negative x."""
    normalise: Normalise = "none"
    """Each row to one total or length, or to its centred log-ratios or standard normal variates."""
    top_columns: int | None = None
    """Keep only this many columns, those of largest variance before scaling."""
    weighting: Weighting = "tfidf"
    stop_words: tuple[str, ...] = ()
    """Words to leave out, besides English function words."""
    min_documents: int | None = None
    """A term must occur in this many documents. None means 2, or 1 in a small collection."""
    max_share: float = 0.95
    """A term may occur in at most this share of the documents."""
    phrases: bool = False
    """Count two-word phrases too."""
    extremes: Extremes = "limit"
    """Move a cell that lies absurdly far out to just beyond the others, or keep it as it is."""
    square: SquareTable = "auto"
    """Use a correlation, covariance or distance matrix as one, or take its rows for observations."""
    column_codes: tuple[tuple[str, tuple[float, ...]], ...] = ()
    """Pairs of a column and the numbers that mean missing in it alone."""
    log_columns: tuple[str, ...] = ()
    """As `log`, for these columns only."""
    reverse_columns: tuple[str, ...] = ()
    """Rating items whose scale is turned round."""
    counts: Counts = "auto"
    """Size factors, logarithms and the most variable columns; "auto" if the file is known to hold counts."""
    adjust_for: tuple[str, ...] = ()
    """Labels and covariates whose linear effect is taken out of every column."""
    protect: tuple[str, ...] = ()
    """Those whose effect the adjustment must leave in, such as the treatment."""

    def __post_init__(self) -> None:
        for name, check in _CHECKS.items():
            object.__setattr__(self, name, check(name, getattr(self, name)))

    def codes_of(self, column: str) -> tuple[float, ...]:
        """The numbers that mean missing in this column."""
        return self.missing_codes + dict(self.column_codes).get(column, ())


def _refuse(name: str, value: Any, wanted: str) -> NoReturn:
    error = ChoiceError(f"{name} is {value!r}. Use {wanted}.")
    error.wanted = wanted
    raise error


def _option(name: str, value: Any) -> str:
    options = get_args(Preparation.__annotations__[name])
    if not isinstance(value, str) or value not in options:
        _refuse(name, value, "one of " + ", ".join(map(repr, options)))
    return value


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        _refuse(name, value, "True or False")
    return bool(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    least = 2 if name == "top_columns" else 1
    if not (_is_number(value) and isinstance(value, Integral) and int(value) >= least):
        _refuse(name, value, f"a whole number of at least {least}")
    return int(value)


def _share(name: str, value: Any) -> float:
    if not (_is_number(value) and 0 < value <= 1):
        _refuse(name, value, "a number above 0 and at most 1")
    return float(value)


def _items(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _names(name: str, value: Any) -> tuple[str, ...]:
    """Sorted and without repeats, so that equal choices share one cache key."""
    items = _items(value)
    if not all(isinstance(item, str | Real | np.bool_) for item in items):
        _refuse(name, value, "a list of names")
    return tuple(sorted({label_text(item) for item in items}))


def _codes(name: str, value: Any) -> tuple[float, ...]:
    items = _items(value)
    if not all(_is_number(item) and math.isfinite(item) for item in items):
        _refuse(name, value, "a list of finite numbers, such as [99, -1]")
    return tuple(sorted({float(item) for item in items}))


def _pairs(name: str, value: Any, wanted: str) -> list[list[Any]]:
    pairs = [_items(pair) for pair in _items(value.items() if isinstance(value, Mapping) else value)]
    if not all(len(pair) == 2 and isinstance(pair[0], str) for pair in pairs):
        _refuse(name, value, wanted)
    return pairs


def _filters(name: str, value: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    pairs = _pairs(name, value, "columns with the values to keep, such as {'species': ['setosa']}")
    return tuple(sorted((column, _names(name, labels)) for column, labels in pairs))


def _column_codes(name: str, value: Any) -> tuple[tuple[str, tuple[float, ...]], ...]:
    pairs = _pairs(name, value, "columns with their codes, such as {'income': [99]}")
    checked = {column: _codes(name, codes) for column, codes in pairs}
    return tuple(sorted((column, codes) for column, codes in checked.items() if codes))


_CHECKS = {
    **dict.fromkeys(("scale", "missing", "normalise", "weighting", "extremes", "square", "counts"), _option),
    **dict.fromkeys(("drop_columns", "add_columns", "exclude_rows", "stop_words"), _names),
    **dict.fromkeys(("log_columns", "reverse_columns", "adjust_for", "protect"), _names),
    **dict.fromkeys(("log", "phrases"), _switch),
    **dict.fromkeys(("top_columns", "min_documents"), _count),
    "keep_labels": _filters,
    "missing_codes": _codes,
    "column_codes": _column_codes,
    "max_share": _share,
}
