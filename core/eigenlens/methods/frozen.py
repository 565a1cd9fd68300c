"""A whole new data set on an earlier model, as a Prepared and a Fit that every page can show."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Preparation, Prepared
from eigenlens.data.preparation.adjusting import unadjusted_notes
from eigenlens.data.preparation.selection import select
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, OnStep, Stage, no_stage
from eigenlens.methods.neighbour_maps import neighbour_probabilities
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import serial_blas
from eigenlens.numerics.rows import project
from eigenlens.numerics.separating import colliding, patterns


def on_model(model: Result, dataset: Dataset, **row_choices: Any) -> Result:
    """The model's result for other rows. Takes `keep_labels`, `exclude_rows` and `missing`."""
    from_method = set(model.method.notes(model))
    fit = Fit(**{each.name: getattr(model, each.name) for each in fields(Fit)})
    fit = replace(fit, notes=tuple(note for note in model.own_notes if note not in from_method))
    with serial_blas():
        prepared = prepare_like(model.prepared, model.dataset.name, dataset, Preparation(**row_choices))
        placed = placed_fit(fit, model, dataset, prepared, no_stage, lambda step: None)
    return Result.of(placed, model.method, model.params, model.seed, dataset, prepared)


def prepare_like(model: Prepared, model_name: str, dataset: Dataset, choices: Preparation) -> Prepared:
    """The rows that `choices` selects, through the model's recipe."""
    if model.matrix:
        raise InputError(f"A {model.matrix} matrix has no rows to place on a model. Refit instead.")
    chosen, recipe = select(dataset, replace(choices, drop_columns=())), model.recipe
    inputs, filled = recipe.inputs(dataset)
    recipe = recipe.measure(inputs, dataset)
    if recipe.adjustment:
        chosen.notes += unadjusted_notes(recipe.adjustment, dataset, chosen.rows)
    if filled is not None:
        filled = filled[:, recipe.kept]
        filled.resize(len(dataset.row_ids), len(model.feature_names))
        filled.eliminate_zeros()
        gaps = filled.sum(axis=1)[chosen.rows]
        if choices.missing == "drop":
            chosen.drop_rows(gaps > 0, "with missing cells")
        else:
            chosen.drop_rows(gaps == len(model.feature_names), "with no values")
    note = f"The preparation and the models are those of {model_name}. These rows are only placed on them."
    every_row = replace(
        model,
        values=recipe.finish(inputs, dataset),
        rows=np.arange(len(dataset.row_ids)),
        row_ids=dataset.row_ids,
        notes=(*chosen.notes, note),
        recipe=recipe,
        filled=filled,
    )
    return every_row.take(chosen.rows)


def placed_fit(
    fit: Fit, model: Result, dataset: Dataset, prepared: Prepared, stage: Stage, on_step: OnStep
) -> Fit:
    """The model's `fit` with the scores of other rows. Its components, shares and notes stay the model's."""
    assert model.method.transform
    scores = model.method.transform(model, prepared.values)
    picture = None if model.default_axes else model.picture_of_rows(prepared.values)
    details = fit.details | _row_details(model, dataset, prepared, scores, stage, on_step)
    view = None if fit.view is None else picture
    return replace(fit, scores=scores, sample=None, view=view, flat=picture, details=details)


def _row_details(
    model: Result, dataset: Dataset, prepared: Prepared, scores: Array, stage: Stage, on_step: OnStep
) -> dict[str, Array]:
    """Those of the model's details that describe its rows, for the new ones."""
    X, params = prepared.values, model.params
    if "row_squares" in model.details and model.offset is not None:
        return {"row_squares": project(X, model.offset, np.empty((0, X.shape[1])))[1]}
    if "neighbours" in model.details:
        perplexity = max(min(params.perplexity, (len(scores) - 1) / 3), 1)
        return neighbour_probabilities(X, params.metric, perplexity, stage, on_step).details
    if "classes" in model.details:
        if params.label and params.label not in dataset.annotations:
            raise InputError(f'These data have no "{params.label}" to tell apart. Choose another label.')
        labels = dataset.annotations[params.label].iloc[prepared.rows] if params.label else prepared.row_ids
        classes = pd.factorize(labels, sort=True)[0]
        known = np.flatnonzero(classes >= 0)
        return {
            "classes": classes,
            "inseparable": known[
                colliding(patterns(dense(X[known]) > model.details["thresholds"]), classes[known])
            ],
        }
    return {}
