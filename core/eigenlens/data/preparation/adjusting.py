"""Removing the effect of labels and covariates, by the linear model of limma's removeBatchEffect."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import covariates, matrices
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.covariates import Adjustment
from eigenlens.data.preparation.prepared import Prepared
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError

LEFT_BY_ROUNDING = {"float32": 1e-4, "float64": 1e-9}  # of a column's standard deviation
WHOLLY = 0.995  # a share that would be printed as 100%


def adjusted(prepared: Prepared, dataset: Dataset, choices: Preparation) -> Prepared:
    """Each column less the fitted effect of `adjust_for`, and standardised anew if it was before."""
    model, notes = _learn(prepared, dataset, choices)
    recipe = prepared.recipe
    before = matrices.column_deviations(prepared.values, matrices.column_means(prepared.values))
    values = model.apply(prepared.values)
    means = matrices.column_means(values)
    after = matrices.column_deviations(values, means)
    spent = (before > 0) & (after < LEFT_BY_ROUNDING[values.dtype.name] * before)
    if not (after[~spent] > 0).any():
        raise InputError(
            f"Nothing varies once {listed(model.names)} is adjusted for. Choose a label that many rows share."
        )
    removed = 1 - np.sum(after**2) / np.sum(before**2)
    notes[0] += f" That took out {max(removed, 0):.0%} of the variance."
    if spent.any():
        values[:, spent] = means[spent]
        notes.append(f"Nothing is left of {listed(prepared.feature_names[spent])} after the adjustment.")

    divisors = recipe.divisors
    if divisors is not None:
        model = replace(model, effects=model.effects * divisors)
    if recipe.standardised and divisors is not None:
        numeric = np.arange(len(after)) < len(recipe.kept)
        shrunk = np.where(numeric & ~spent & (before > 0), after, 1.0)
        values, divisors = matrices.divide_columns(values, shrunk), divisors * shrunk
    recipe = replace(recipe, adjustment=model, divisors=divisors)
    prepared = replace(prepared, values=values, recipe=recipe)
    label = default_label(dataset.annotations, [*dataset.ignored, *choices.adjust_for, *choices.protect])
    for name in filter(None, [label, *choices.protect]):
        notes += filter(None, [confounding(dataset, prepared, name, protected=name in choices.protect)])
    return replace(prepared, notes=(*prepared.notes, *notes))


def _learn(prepared: Prepared, dataset: Dataset, choices: Preparation) -> tuple[Adjustment, list[str]]:
    """The effects on the prepared values, and the notes. The first says what was adjusted for."""
    protect = [name for name in choices.protect if name not in choices.adjust_for]
    columns = {
        name: covariates.covariate(dataset, name, choices.codes_of(name)).iloc[prepared.rows]
        for name in (*choices.adjust_for, *protect)
    }
    terms = {name: covariates.learn_term(name, values) for name, values in columns.items()}

    def design(names: list[str]) -> Array:
        parts = [terms[name].design(columns[name]) for name in names]
        return np.hstack([np.empty((len(prepared.rows), 0)), *parts])

    removed = design(list(choices.adjust_for))
    effects = covariates.estimator(removed, design(protect)) @ prepared.values
    own = tuple(terms[name] for name in choices.adjust_for)
    model = Adjustment(own, tuple(map(choices.codes_of, choices.adjust_for)), removed, effects)
    kinds = [
        f'"{term.name}" ({"a straight line" if term.levels is None else counted(len(term.levels), "group")})'
        for term in own
    ]
    protecting = f", protecting {listed(protect)}" if protect else ""
    notes = [f"Adjusted for {', '.join(kinds)}{protecting}."]
    return model, notes + unadjusted_notes(model, dataset, prepared.rows)


def unadjusted_notes(model: Adjustment, dataset: Dataset, rows: Array) -> list[str]:
    notes = []
    for term, values in model.columns(dataset):
        if count := int(term.unknown(values.iloc[rows]).sum()):
            notes.append(
                f'Not adjusted for "{term.name}": {counted(count, "row")} in which it is missing, '
                "or is a label that the fit has not seen."
            )
    return notes


def confounding(dataset: Dataset, prepared: Prepared, label: str, *, protected: bool) -> str:
    """A warning if the adjustment cannot be told apart from this label, and else nothing."""
    model, values = prepared.recipe.adjustment, dataset.column(label)
    if model is None or values is None or label in model.names or label in prepared.feature_names:
        return ""
    return overlap_warning(model.design, model.names, values.iloc[prepared.rows], protected=protected)


def overlap_warning(design: Array, names: tuple[str, ...], label: pd.Series, *, protected: bool) -> str:
    share = covariates.overlap(design, str(label.name), label)
    if share < covariates.CONFOUNDED:
        return ""
    if share > WHOLLY and protected:
        effect = "Protected, its differences stay, and may be those of the batches."
    elif share > WHOLLY:
        effect = "No adjustment can tell them apart, and its differences go too."
    elif protected:
        effect = "Protecting it can make its groups look further apart than they are."
    else:
        effect = "Adjusting takes out some of its differences too, unless it is protected."
    return f'"{label.name}" is confounded with {listed(names)}, which explains {share:.0%} of it. {effect}'
