"""Whether a column holds groups or amounts."""

import pandas as pd

MOST_NUMBERED_GROUPS = 40

_ISO_DATE = r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?"


def as_times(column: pd.Series) -> pd.Series | None:
    """The column as datetimes, if it holds dates as a Dataset keeps them."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    filled = column.dropna()
    if filled.empty or not all(part.str.fullmatch(_ISO_DATE).all() for part in (filled.head(1), filled)):
        return None
    return pd.to_datetime(column, format="ISO8601", errors="coerce")


def is_categorical(column: pd.Series) -> bool:
    """Text names groups. So do a few whole numbers that each recur."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return True
    distinct = column.dropna().unique()
    return len(distinct) <= min(MOST_NUMBERED_GROUPS, len(column) // 2) and bool((distinct % 1 == 0).all())
