"""An offer, and how it joins the choices already made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from eigenlens.data.preparation import Preparation

OfferKind = Literal[
    "transpose",
    "missing code",
    "far rows",
    "class",
    "dates",
    "not items",
    "categories",
    "totals",
    "logs",
    "batch",
]


@dataclass(frozen=True)
class Offer:
    """One change to how the data are read or prepared.

    Attributes
    ----------
    kind : str
        "transpose", "missing code", "far rows", "class", "dates", "not items", "categories", "totals",
        "logs" or "batch".
    reason : str
        The evidence, in a sentence or two.
    action : str
        What to do, in a few words.
    keywords : dict
        For `fit`, as in ``el.fit(data, "pca", **offer.keywords)``.
    subjects : tuple of str
        The columns or rows that it is about, if it is about some.
    """

    kind: OfferKind
    reason: str
    action: str
    keywords: dict[str, Any]
    subjects: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.reason} {self.action}: {self.keywords}"


@dataclass(frozen=True)
class Offers:
    """The most pressing first."""

    offers: tuple[Offer, ...]


def added_to(choices: Preparation, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords, with each list among them grown by what `choices` already has there."""
    joined = dict(keywords)
    for name, value in keywords.items():
        if isinstance(value, list | tuple):
            joined[name] = list(dict.fromkeys([*getattr(choices, name), *value]))
        elif isinstance(value, Mapping):
            before = dict(getattr(choices, name))
            joined[name] = {
                column: list(dict.fromkeys([*before.get(column, ()), *value.get(column, ())]))
                for column in {**before, **value}
            }
    return joined
