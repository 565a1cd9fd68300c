"""A name for each component, from its strongest features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.methods.result import Result

STRONG = 0.5
"""A feature joins a name when its weight is over this share of the largest, so that it is a real rival."""
AXES_IN_SENTENCE = 3


@dataclass(frozen=True)
class AxisNames:
    names: dict[str, str]
    """By axis key. A name is empty where features cannot give one: for a map, and for pixels."""
    sentence: str


def axis_names(result: Result) -> AxisNames:
    """Each component's two strongest features, against the strongest at its other pole if that counts."""
    if result.components is None or result.prepared.image_shape:
        return AxisNames(dict.fromkeys(result.axis_keys, ""), "")
    features, patterns = result.patterns
    if patterns.min() >= 0:  # parts overlap in the features that all rows have: name each by what is its own
        patterns = patterns**2 / np.maximum(patterns.sum(axis=0), 1e-300)
    names = {key: _name(features, weights) for key, weights in zip(result.axis_keys, patterns, strict=True)}
    clauses = [f"{key} is {name}" for key, name in names.items() if name][:AXES_IN_SENTENCE]
    return AxisNames(names, "; ".join(clauses) + "." if clauses else "")


def _name(features: pd.Index, weights: Array) -> str:
    order = np.argsort(-weights, kind="stable")
    strong = STRONG * np.abs(weights).max()
    high = [features[at] for at in order[:2] if weights[at] > strong]
    low = [features[at] for at in order[::-1][:2] if weights[at] < -strong]
    if high and low:
        return f"{', '.join(high)} vs {low[0]}"
    if low:
        return f"low {', '.join(low)}"
    return ", ".join(high)
