"""What people call components. A name belongs to a pattern, so it follows it from rank to rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens.arrays import Array
from eigenlens.methods.result import Result

REMEMBERED_FEATURES = 200
SAME_PATTERN = 0.6
"""The least likeness at which a name stays: a part that splits evenly in two has 0.71 with each half."""


@dataclass(frozen=True)
class ComponentName:
    method: str
    text: str
    weights: dict[str, float]
    """The component's strongest features when it was named."""

    @staticmethod
    def of(result: Result, index: int, text: str) -> "ComponentName":
        weights = result.contrast[index] / (np.linalg.norm(result.contrast[index]) or 1)
        strongest = np.argsort(-np.abs(weights))[:REMEMBERED_FEATURES]
        remembered = {result.feature_names[at]: round(float(weights[at]), 5) for at in strongest}
        return ComponentName(result.method.key, text, remembered)

    def likeness(self, result: Result) -> Array:
        """With each of the result's components: about 1 for the same pattern."""
        columns = result.feature_names.get_indexer(list(self.weights))
        weights = np.array(list(self.weights.values())) * (columns >= 0)
        lengths = np.maximum(np.linalg.norm(result.contrast, axis=1), 1e-300)
        return result.contrast[:, columns] @ weights / lengths / max(weights @ weights, 1e-300)


def matched(names: Sequence[ComponentName], result: Result) -> dict[int, ComponentName]:
    """The name of each component that has one. Of two that fit, the closer wins."""
    if result.components is None:
        return {}
    likenesses = [(name.likeness(result), name) for name in names if name.method == result.method.key]
    likenesses.sort(key=lambda pair: pair[0].max())
    return {int(likeness.argmax()): name for likeness, name in likenesses if likeness.max() >= SAME_PATTERN}
