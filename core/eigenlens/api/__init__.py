"""The Python interface. Everything runs in this process, and nothing is stored."""

from eigenlens.api.advice import suggest_perplexity, suggest_rank
from eigenlens.api.arguments import READING_KEYWORDS
from eigenlens.api.fitting import fit
from eigenlens.api.groups import describe_group, test_group
from eigenlens.api.offers import suggest_preparation
from eigenlens.api.progress import progress_bar
from eigenlens.api.results import compare, explain_axes, odd_rows, place, reliability

__all__ = [
    "READING_KEYWORDS",
    "compare",
    "describe_group",
    "explain_axes",
    "fit",
    "odd_rows",
    "place",
    "progress_bar",
    "reliability",
    "suggest_perplexity",
    "suggest_preparation",
    "suggest_rank",
    "test_group",
]
