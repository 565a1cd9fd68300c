"""The quality table: one row a result, one column a measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from eigenlens.analysis.measures import Quality, label_agreement
from eigenlens.data.colouring import is_categorical
from eigenlens.methods.result import Result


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
    "held_out_error": Measure(
        "Held-out error",
        "The same share in cells that the fit never saw. Above 1 is worse than the column means.",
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


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame
    best: pd.DataFrame
    """True in the cells of `table` that deserve a mark."""
    sentence: str
    detail: str
    """What the measures were taken on."""


def comparison(
    scored: Sequence[tuple[Result, Quality]], label: str | None, held_out: Sequence[float] | None = None
) -> Comparison:
    """Of pictures as they are drawn. Quick: the slow part is each `Quality`."""
    table = quality_table(scored, label, held_out)
    result, quality = max(scored, key=lambda pair: len(pair[0].scores))
    detail = "The pictures are measured as drawn, against the prepared data"
    if len(quality.queries) < len(result.scores):
        detail += f", on a seeded sample of {len(quality.queries):,} of {len(result.scores):,} rows"
    return Comparison(table, best_cells(table), which_method(table), f"{detail}.")


def best_cells(table: pd.DataFrame) -> pd.DataFrame:
    """True where a value is the best of its column, to the three decimals that are shown."""
    merits = table.round(3) * [1 if MEASURES[name].higher_is_better else -1 for name in table.columns]
    return merits == merits.max()


def quality_table(
    scored: Sequence[tuple[Result, Quality]], label: str | None, held_out: Sequence[float] | None = None
) -> pd.DataFrame:
    rows = [
        (
            quality.reconstruction_error,
            quality.trustworthiness,
            quality.neighbours_kept,
            quality.distance_correlation,
            label_agreement(quality, row_labels(result, label)),
        )
        for result, quality in scored
    ]
    names = [name for name in MEASURES if name != "held_out_error"]
    table = pd.DataFrame(rows, pd.Index([result.title for result, _ in scored], name="method"), names)
    if held_out is not None:
        table.insert(1, "held_out_error", held_out)
    return table


def which_method(table: pd.DataFrame) -> str:
    """Which picture keeps what, and what therefore not to read into it."""
    measured = table.dropna(subset=["neighbours_kept", "distance_correlation"])
    if len(measured) < 2:
        return ""
    near, far = (
        measured.iloc[measured[name].argmax()] for name in ("neighbours_kept", "distance_correlation")
    )
    kept, follows = f"{near['neighbours_kept']:.0%}", f"{far['distance_correlation']:.2f}"
    if near.name == far.name:
        text = f"{near.name} keeps both neighbours ({kept}) and distances (correlation {follows}) best."
    else:
        text = (
            f"{near.name} keeps neighbours best ({kept}), "
            f"but do not read the gaps in it. {far.name} keeps distances best "
            f"(correlation {follows}), but rows that touch in it need not be alike: "
            f"it keeps {far['neighbours_kept']:.0%} of neighbours."
        )
    errors = table["reconstruction_error"].dropna()
    return text + (f" {errors.idxmin()} rebuilds the data best." if len(errors) > 1 else "")


def row_labels(result: Result, label: str | None) -> pd.Series | None:
    column = None if label is None else result.dataset.column(label)
    return column.iloc[result.prepared.rows] if column is not None and is_categorical(column) else None
