"""Naming the features by one of their annotations."""

from dataclasses import replace

import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.tables.table import find_name, listed, made_unique, text_column
from eigenlens.errors import InputError

FORMER_NAME = "name in the file"


def named_by(data: Dataset, wanted: str) -> Dataset:
    """A feature that lacks the annotation keeps its name. The former names become an annotation."""
    about = data.feature_annotations
    choices = [] if about is None else about.columns.tolist()
    if about is None or (name := find_name(wanted, choices)) is None:
        remedy = f"Choose one of {listed(choices)}." if choices else "Join a table that describes them."
        raise InputError(f"The features of {data.name} cannot be named by {wanted!r}. {remedy}")
    former = data.feature_names.to_series()
    taken = [*data.annotations.columns, *filter(None, [data.id_name])]
    unique, repeated = made_unique([*taken, *text_column(about[name]).fillna(former)])
    names = pd.Index(unique[len(taken) :], dtype="str")
    renamed = dict(zip(data.feature_names, names, strict=True))
    notes = [f'The features are named by "{name}".']
    if repeated:
        notes.append(f"Repeated names were numbered: {listed(repeated)}.")
    return replace(
        data,
        feature_names=names,
        feature_annotations=about.assign(**{FORMER_NAME: about.get(FORMER_NAME, former)}).set_axis(names),
        likely_labels=tuple(renamed[each] for each in data.likely_labels),
        possible_dates=tuple(renamed[each] for each in data.possible_dates),
        notes=(*data.notes, *notes),
    )
