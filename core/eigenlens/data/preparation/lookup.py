"""Finding a Dataset's columns by name, wherever its reader put them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.tables.table import as_text, listed
from eigenlens.errors import InputError

_BATCH = re.compile(
    r"(?i)(^|[\W_])(batch|plate|run|lane|flow_?cell|chip|slide|instrument|machine|scanner|operator|lab)"
    r"([\W_]*(id|no|nr|number|name|date))?$|(^|[\W_])batch[\W_]"
)


def names_batch(name: str) -> bool:
    """Whether a label of this name tells how a sample was processed, not what it is."""
    return bool(_BATCH.search(name))


def has_column(dataset: Dataset, name: str) -> bool:
    return name in dataset.annotations or name in dataset.feature_names or name == dataset.id_name


def require_columns(dataset: Dataset, names: Iterable[str], remedy: str) -> None:
    if absent := [name for name in names if not has_column(dataset, name)]:
        raise InputError(f"The data has no column {listed(absent)}. {remedy}")


def column(dataset: Dataset, name: str) -> pd.Series:
    """An annotation, a feature or the ids."""
    found = dataset.column(name)
    return dataset.row_ids.to_series() if found is None else found


def numbers(dataset: Dataset, name: str) -> Array:
    """A column as floats, NaN where it is missing or is not a number."""
    return pd.to_numeric(column(dataset, name), errors="coerce").to_numpy(float, na_value=np.nan)


def labels(dataset: Dataset, name: str) -> pd.Series:
    """A column as text, NaN where it is missing."""
    return column(dataset, name).astype(object).map(label_text, na_action="ignore")


def label_text(value: Any) -> str:
    """One spelling for a label, whether it was read as 3, 3.0 or "3"."""
    return value if isinstance(value, str) else as_text(value)
