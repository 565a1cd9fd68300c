"""The rows and columns that the user asked for."""

import numpy as np
import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.lookup import labels, require_columns
from eigenlens.data.preparation.matrices import canonical
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError


def select(dataset: Dataset, choices: Preparation) -> Draft:
    """The data set after `keep_labels`, `exclude_rows` and `drop_columns`."""
    ids = dataset.row_ids
    draft = Draft(canonical(dataset.values), np.arange(len(ids)), ids, dataset.feature_names)
    for name, wanted in choices.keep_labels:
        require_columns(dataset, [name], "Keep rows by another column.")
        column = labels(dataset, name)
        present = set(column.dropna())
        if unknown := [label for label in wanted if label not in present]:
            raise InputError(f'No row has "{name}" {listed(unknown)}. Choose from {listed(sorted(present))}.')
        unwanted = ~column.isin(wanted).to_numpy()[draft.rows]
        draft.drop_rows(unwanted, f'whose "{name}" is not among {listed(wanted) or "the chosen labels"}')
    if unknown := [row for row in choices.exclude_rows if row not in ids]:
        raise InputError(
            f'No row has the id {listed(unknown)}. Check the excluded rows; ids look like "{ids[0]}".'
        )
    draft.drop_rows(draft.row_ids.isin(choices.exclude_rows), "on request")
    if choices.drop_columns and not kind_of(dataset).words:  # for text, the vocabulary leaves them out
        require_columns(dataset, choices.drop_columns, "Check the names of the columns to leave out.")
        draft.drop_columns(draft.names.isin(choices.drop_columns), "on request")
    return draft


def check_named_columns(dataset: Dataset, choices: Preparation) -> None:
    """Refuses a column that is to be changed or adjusted for, and is not there."""
    coded = [name for name, _ in choices.column_codes]
    require_columns(dataset, coded, "Check the names of the columns with missing codes.")
    require_columns(dataset, choices.log_columns, "Check the names of the columns to take logarithms of.")
    require_columns(dataset, choices.reverse_columns, "Check the names of the items to reverse.")
    require_columns(dataset, choices.adjust_for, "Check the names of the columns to adjust for.")
    require_columns(dataset, choices.protect, "Check the names of the columns to protect.")


def split_added(dataset: Dataset, choices: Preparation) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The numeric and the categorical annotations among `add_columns`."""
    annotations = dataset.annotations
    if unknown := [name for name in choices.add_columns if name not in annotations]:
        remedy = (
            f"Choose from {listed(annotations.columns)}." if annotations.columns.size else "There are none."
        )
        raise InputError(
            f"Only annotations can be added as features, and {listed(unknown)} is not one. {remedy}"
        )
    names = [name for name in choices.add_columns if name not in (*choices.drop_columns, *choices.adjust_for)]
    numeric = tuple(name for name in names if pd.api.types.is_any_real_numeric_dtype(annotations[name]))
    return numeric, tuple(name for name in names if name not in numeric)
