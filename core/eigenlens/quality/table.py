"""The quality table: one row a result, one column a measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from eigenlens.data.colouring import is_categorical
from eigenlens.methods.result import Result
from eigenlens.quality.scores import Quality, label_agreement


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    higher_is_better: bool = True


MEASURES = {
    "reconstruction_error": Measure(
        "Reconstruction error",
        "The share of the variance that all the components together miss. 0 is perfect.",
        False,
    ),
    "trustworthiness": Measure(
        "Trustworthiness",
        "1 when no stranger is drawn among a row's 10 nearest; about 0.5 for a random picture.",
    ),
    "neighbours_kept": Measure(
        "Neighbours kept",
        "The share of each row's 10 nearest neighbours that are also its nearest in the picture.",
    ),
    "distance_correlation": Measure(
        "Distance correlation",
        "How well distances in the picture follow those in the data, near and far alike.",
    ),
    "label_agreement": Measure(
        "Label agreement", "The share of each row's 10 nearest in the picture that have the same label."
    ),
}


def quality_table(scored: Sequence[tuple[Result, Quality]], label: str | None) -> pd.DataFrame:
    rows = [
        (
            quality.reconstruction_error,
            quality.trustworthiness,
            quality.neighbours_kept,
            quality.distance_correlation,
            label_agreement(quality, _labels(result, label)),
        )
        for result, quality in scored
    ]
    return pd.DataFrame(rows, pd.Index([result.title for result, _ in scored], name="method"), list(MEASURES))


def _labels(result: Result, label: str | None) -> pd.Series | None:
    column = None if label is None else result.dataset.column(label)
    return column.iloc[result.prepared.rows] if column is not None and is_categorical(column) else None
