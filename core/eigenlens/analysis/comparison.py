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
    useless: float
    """A value no better than this is about what the column means, or a random picture, would get.

    Where that depends on the data, this is a margin above the table's `attrs["chance"]`.
    """
    higher_is_better: bool = True


MEASURES = {
    "reconstruction_error": Measure(
        "Reconstruction error",
        "The share of the variance that all the components together miss. 0 is perfect.",
        1.0,
        False,
    ),
    "held_out_error": Measure(
        "Held-out error",
        "The same share in cells that the fit never saw. Above 1 is worse than the column means.",
        1.0,
        False,
    ),
    "trustworthiness": Measure(
        "Trustworthiness",
        "1 when no stranger is drawn among a row's 10 nearest; about 0.5 for a random picture.",
        0.55,
    ),
    "neighbours_kept": Measure(
        "Neighbours kept",
        "The share of each row's 10 nearest neighbours that are also its nearest in the picture.",
        0.01,
    ),
    "distance_correlation": Measure(
        "Distance correlation",
        "How well distances in the picture follow those in the data, near and far alike.",
        0.1,
    ),
    "label_agreement": Measure(
        "Label agreement", "The share of each row's 10 nearest in the picture that have the same label.", 0.05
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
    """True where a value is the best of its column, to the three decimals that are shown.

    To be best, it must beat another entry, and be of some use: see `Measure.useless`.
    """
    signs = pd.Series({name: 1 if MEASURES[name].higher_is_better else -1 for name in table.columns})
    useless = pd.Series({name: MEASURES[name].useless for name in table.columns})
    useless += pd.Series(table.attrs.get("chance", {}), dtype=float).reindex(table.columns, fill_value=0)
    merits = table.round(3) * signs
    return (merits == merits.max()) & (merits > merits.min()) & (merits > useless * signs)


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
    table.attrs["chance"] = _chance(*scored[0], label)
    return table


def _chance(result: Result, quality: Quality, label: str | None) -> dict[str, float]:
    """What a random picture of these rows would score."""
    labels = row_labels(result, label)
    return {
        "neighbours_kept": quality.map_neighbours.shape[1] / max(len(result.scores) - 1, 1),
        "label_agreement": 0.0 if labels is None else float((labels.value_counts(normalize=True) ** 2).sum()),
    }


def which_method(table: pd.DataFrame) -> str:
    """Which picture keeps what, and what therefore not to read into it. It follows `best_cells`."""
    if len(table.dropna(subset=["neighbours_kept", "distance_correlation"])) < 2:
        return ""
    best = best_cells(table)
    near, far = (table[best[name].to_numpy()] for name in ("neighbours_kept", "distance_correlation"))
    sentences = []
    if len(near) and near.equals(far):
        kept, follows = near.iloc[0][["neighbours_kept", "distance_correlation"]]
        both = f"both neighbours ({kept:.0%}) and distances (correlation {follows:.2f})"
        sentences.append(f"{_subject(near, 'keep')} {both} best.")
    else:
        if len(near):
            warning = (
                ", but do not read the gaps in it" if _falls_short(near, far, "distance_correlation") else ""
            )
            sentences.append(
                f"{_subject(near, 'keep')} neighbours best ({near['neighbours_kept'].iloc[0]:.0%}){warning}."
            )
        if len(far):
            kept, follows = far.iloc[0][["neighbours_kept", "distance_correlation"]]
            warning = f", but rows that touch in it need not be alike: it keeps {kept:.0%} of neighbours"
            if len(near) and not _falls_short(far, near, "neighbours_kept"):
                warning = ""
            sentences.append(f"{_subject(far, 'keep')} distances best (correlation {follows:.2f}){warning}.")
    if not sentences:
        sentences.append("No picture stands out at keeping neighbours or distances.")
    if len(rebuilding := table[best["reconstruction_error"].to_numpy()]):
        sentences.append(f"{_subject(rebuilding, 'rebuild')} the data best.")
    return " ".join(sentences)


def _subject(rows: pd.DataFrame, verb: str) -> str:
    titles = rows.index.unique()
    return f"{titles[0]} {verb}s" if len(titles) == 1 else f"{' and '.join(titles)} {verb}"


def _falls_short(rows: pd.DataFrame, winners: pd.DataFrame, name: str) -> bool:
    return winners.empty or bool(rows[name].max() < winners[name].max())


def row_labels(result: Result, label: str | None) -> pd.Series | None:
    column = None if label is None else result.dataset.column(label)
    return column.iloc[result.prepared.rows] if column is not None and is_categorical(column) else None
