"""From a Dataset to the finite matrix that a method fits, with a frozen recipe for new rows."""

from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.pipeline import prepare
from eigenlens.data.preparation.prepared import Prepared
from eigenlens.data.preparation.recipe import Recipe

__all__ = ["Preparation", "Prepared", "Recipe", "prepare"]
