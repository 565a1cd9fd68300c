"""For key features: what the rows of each group have in common."""

from dataclasses import dataclass

import pandas as pd

from eigenlens.errors import InputError
from eigenlens.methods.keyfeatures import NEARLY_ALL, signatures
from eigenlens.methods.result import Result

MOST_GROUPS = 40


@dataclass(frozen=True, eq=False)
class GroupSignatures:
    table: pd.DataFrame
    sentence: str


def group_signatures(result: Result, label: str) -> GroupSignatures:
    """Of the label's largest groups."""
    column = result.dataset.column(label)
    if column is None:
        raise InputError(f'There is no column "{label}". Choose another label.')
    groups = column.iloc[result.prepared.rows]
    table = signatures(result, groups.where(groups.isin(groups.value_counts().index[:MOST_GROUPS])))
    return GroupSignatures(
        table, f"Columns that are on, or off, in {NEARLY_ALL:.0%} or more of a group's rows."
    )
