"""How many components to read, and how many predict. See docs/advice.md for the criteria and their record."""

from eigenlens.analysis.rank.advice import Advice, advise, relevant_settings

__all__ = ["Advice", "advise", "relevant_settings"]
