"""Whether a column holds groups or amounts."""

import pandas as pd

MOST_NUMBERED_GROUPS = 40


def is_categorical(column: pd.Series) -> bool:
    """Text names groups. So do a few whole numbers that each recur."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return True
    distinct = column.dropna().unique()
    return len(distinct) <= min(MOST_NUMBERED_GROUPS, len(column) // 2) and bool((distinct % 1 == 0).all())
