"""What is done to the values between filling and scaling: items reversed, rows normalised, logarithms."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells, dense
from eigenlens.data.limits import check
from eigenlens.data.preparation import matrices, normalising
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.normalising import RowRule
from eigenlens.data.tables.table import listed

CENTRED_ROWS = {"clr": "centred log-ratios", "snv": "standard normal variates"}
"""The rules that leave no amounts to take logarithms of, and no zeros to keep sparse."""


@dataclass(frozen=True, eq=False)
class Transforms:
    """What was done. `Recipe` describes each field."""

    mirrors: Array | None
    normaliser: RowRule | None
    log: bool
    logged: Array | None

    @property
    def changed(self) -> bool:
        return self.log or any(each is not None for each in (self.mirrors, self.normaliser, self.logged))


def make_dense_if_needed(draft: Draft, choices: Preparation) -> None:
    if isinstance(draft.values, csr_array) and (choices.normalise in CENTRED_ROWS or choices.reverse_columns):
        check("cells", len(draft.rows) * len(draft.names), "With its zeros written out, the data")
        draft.values = dense(draft.values)


def learn_mirrors(draft: Draft, names: tuple[str, ...]) -> Array | None:
    """For each column to reverse, the sum of its scale's ends, and NaN for the others. Gaps may remain.

    Nobody may have ticked an item's lowest answer, so its scale is the commonest range that holds its own.
    """
    chosen = np.flatnonzero(draft.names.isin(names)) if names else ()
    if not len(chosen):
        return None
    lows, highs = np.fmin.reduce(dense(draft.values)), np.fmax.reduce(dense(draft.values))
    ranges = Counter(zip(lows.tolist(), highs.tolist(), strict=True))
    mirrors, scales = np.full(len(lows), np.nan), dict[tuple[float, float], list[str]]()
    for column in chosen:
        holding = [(low, high) for low, high in ranges if low <= lows[column] and highs[column] <= high]
        low, high = max(holding, key=lambda ends: (ranges[ends], ends[0] - ends[1]))
        mirrors[column] = low + high
        scales.setdefault((low, high), []).append(draft.names[column])
    for (low, high), items in scales.items():
        draft.notes.append(f"Reversed {listed(items)} on a scale from {low:g} to {high:g}.")
    return mirrors


def transform(draft: Draft, choices: Preparation, mirrors: Array | None, *, log: bool) -> Transforms:
    """Changes the draft's finite values, with a note on each step."""
    if unused := [name for name in choices.log_columns + choices.reverse_columns if name not in draft.names]:
        draft.notes.append(f"Not among the features, so neither logged nor reversed: {listed(unused)}.")
    draft.values = mirrored(draft.values, mirrors)
    normaliser = _learn_normaliser(draft, choices, log)
    logged = None
    if not log and any(name in draft.names for name in choices.log_columns):
        logged = draft.names.isin(choices.log_columns)
    if choices.normalise in CENTRED_ROWS:
        if log or logged is not None:
            draft.notes.append(f"Took no further logarithms of the {CENTRED_ROWS[choices.normalise]}.")
        log, logged = False, None
    if log or logged is not None:
        values = draft.values if logged is None else draft.values[:, logged]
        where = "" if logged is None else f" of {listed(draft.names[logged])}"
        signs = ", mirrored for negative values" if (cells(values) < 0).any() else ""
        draft.notes.append(f"Replaced each value x{where} by log(1 + x){signs}.")
    draft.values = rescale(draft.values, normaliser, log, logged)
    return Transforms(mirrors, normaliser, log, logged)


def _learn_normaliser(draft: Draft, choices: Preparation, log: bool) -> RowRule | None:
    rule: RowRule
    if choices.normalise in CENTRED_ROWS and len(draft.names) < 2:
        raise draft.refusal(
            f"At least 2 columns of numbers are needed for {CENTRED_ROWS[choices.normalise]}."
        )
    if choices.normalise == "clr":
        rule, note = normalising.learn_log_ratio(draft.values)
    elif choices.normalise == "snv":
        rule, note = normalising.learn_normal_variate(draft.values)
    elif choices.normalise != "none":
        rule, note = normalising.learn_norm(draft.values, 1 if choices.normalise == "total" else 2, log=log)
    elif choices.counts == "normalise":
        rule, note = normalising.learn_size_factors(draft.values)
    else:
        return None
    draft.notes.append(note)
    return rule


def mirrored(values: Matrix, mirrors: Array | None) -> Matrix:
    """Reversed items. Done twice, it gives the values back."""
    if mirrors is None:
        return values
    return np.where(np.isnan(mirrors), dense(values), mirrors - dense(values)).astype(values.dtype)


def rescale(values: Matrix, normaliser: RowRule | None, log: bool, logged: Array | None) -> Matrix:
    """Rows normalised, then logarithms taken of every column or of the `logged` ones."""
    if normaliser:
        values = normaliser.apply(values)
    if log:
        return matrices.with_cells(values, matrices.signed_log(cells(values)))
    if logged is None:
        return values
    stored = cells(values).copy()
    chosen = logged[values.indices] if isinstance(values, csr_array) else logged
    stored[..., chosen] = matrices.signed_log(stored[..., chosen])
    return matrices.with_cells(values, stored)
