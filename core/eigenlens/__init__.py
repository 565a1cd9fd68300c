"""Find the hidden factors in a data set, and say how far to trust each picture."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenlens.errors import InputError

if TYPE_CHECKING:
    from eigenlens.api.advice import suggest_perplexity, suggest_rank
    from eigenlens.api.fitting import fit
    from eigenlens.api.groups import describe_group, test_group
    from eigenlens.api.offers import suggest_preparation
    from eigenlens.api.results import compare, explain_axes, odd_rows, place, reliability
    from eigenlens.data.dataset import Dataset
    from eigenlens.data.load import load
    from eigenlens.methods.result import Result

__all__ = [
    "Dataset",
    "InputError",
    "Result",
    "compare",
    "describe_group",
    "explain_axes",
    "fit",
    "load",
    "odd_rows",
    "place",
    "reliability",
    "suggest_perplexity",
    "suggest_preparation",
    "suggest_rank",
    "test_group",
]

_HOMES = {"Dataset": "data.dataset", "load": "data.load", "Result": "methods.result"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import eigenlens` does not wait for pandas and numba."""
    if name not in __all__:
        raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
    return getattr(import_module(f"eigenlens.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
