"""The usual preparation of a count matrix: size factors, logarithms, and the most variable features."""

from dataclasses import replace

from eigenlens.arrays import cells
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.choices import Preparation
from eigenlens.errors import InputError

TOP_FEATURES = 2000  # the custom for single cells, and ample for bulk samples


def is_for_counts(dataset: Dataset, choices: Preparation) -> bool:
    """Whoever chose row sizes or logarithms has a preparation of their own, which "auto" leaves alone."""
    if choices.counts != "auto":
        return choices.counts == "normalise"
    own = choices.log or choices.log_columns or choices.normalise != "none"
    return dataset.measures == "counts" and not own


def for_counts(dataset: Dataset, choices: Preparation) -> tuple[Preparation, list[str]]:
    """The choices with `counts` settled as "normalise" or "raw", and what follows from that; and a note."""
    if not is_for_counts(dataset, choices):
        return replace(choices, counts="raw"), []
    if choices.counts == "normalise" and _has_negative_counts(dataset, choices):
        raise InputError("Counts cannot be negative, and some of these values are. Leave the counts raw.")
    usual = replace(choices, counts="normalise", log=True, top_columns=choices.top_columns or TOP_FEATURES)
    why = "These are counts, so they get" if choices.counts == "auto" else "As counts, these values get"
    return usual, [f"{why} the usual preparation: size factors, logarithms and the most variable columns."]


def _has_negative_counts(dataset: Dataset, choices: Preparation) -> bool:
    values = dataset.values
    if choices.drop_columns:
        values = values[:, ~dataset.feature_names.isin(choices.drop_columns)]
    stored = cells(values)
    codes = {*choices.missing_codes, *(code for _, some in choices.column_codes for code in some)}
    return not set(stored[stored < 0].tolist()) <= codes
