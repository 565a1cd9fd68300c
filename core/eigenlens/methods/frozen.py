"""A whole new data set on an earlier model, as a Prepared and a Fit that every page can show."""

from dataclasses import fields, replace

import numpy as np

from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Preparation, Prepared
from eigenlens.data.preparation.selection import select
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit
from eigenlens.methods.result import Result
from eigenlens.numerics.rows import project


def prepare_like(model: Prepared, model_name: str, dataset: Dataset, choices: Preparation) -> Prepared:
    """The rows that `choices` selects, through the model's recipe."""
    chosen = select(dataset, replace(choices, drop_columns=()))
    values, recipe = model.recipe.apply_to_all(dataset, chosen.rows)
    note = f"The preparation and the models are those of {model_name}. These rows are only placed on them."
    return Prepared(
        values, chosen.rows, chosen.row_ids, model.feature_names, (*chosen.notes, note), model.image_shape, recipe
    )


def placed_fit(model: Result, prepared: Prepared) -> Fit:
    """The model's fit with the scores of other rows. Its components, shares and notes stay the model's."""
    if model.method.transform is None:
        raise InputError(f"{model.method.title} cannot place new rows. Refit on the Data page.")
    scores = model.method.transform(model, prepared.values)
    picture = None if model.default_axes else model.picture_of(scores)
    details = dict(model.details)
    if "row_squares" in details:
        assert model.offset is not None
        details["row_squares"] = project(prepared.values, model.offset, np.empty((0, len(model.offset))))[1]
    fit = Fit(**{each.name: getattr(model, each.name) for each in fields(Fit)})
    return replace(
        fit,
        scores=scores,
        sample=None,
        view=None if model.view is None else picture,
        flat=picture,
        notes=model.own_notes,
        details=details,
    )
