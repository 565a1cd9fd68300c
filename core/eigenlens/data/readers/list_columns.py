"""A column whose cells are lists of numbers, as embeddings are stored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.arrays import Array
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.arrays import as_floats
from eigenlens.errors import InputError


def from_list_column(table: pa.Table) -> tuple[Array, pa.Table] | None:
    """The widest column of equally long lists of numbers as a matrix, and the other columns.

    Floats go before integers, which are more often token ids. A missing list becomes a row of NaN.
    """
    merits, ragged = {}, None
    for place, column in enumerate(table.columns):
        item = getattr(column.type, "value_type", pa.null())
        fractions = pa.types.is_floating(item)
        if not pa.types.is_nested(column.type) or not (fractions or pa.types.is_integer(item)):
            continue
        lengths = sorted(filter(None, pc.list_value_length(column).unique().to_pylist()))
        if len(lengths) == 1 and lengths[0] > 1:
            merits[place] = (fractions, lengths[0])
        elif len(lengths) > 1 and fractions:
            ragged = (
                f'The lists in "{table.column_names[place]}" hold from {lengths[0]} to {lengths[-1]} numbers.'
            )
    if not merits:
        if ragged:
            raise InputError(f"{ragged} Give every row a list of the same length, or remove that column.")
        return None
    place = max(merits, key=merits.__getitem__)
    column, width = table.column(place), merits[place][1]
    check_shape(len(column), width)
    values = as_floats(pc.list_flatten(column).to_numpy()).reshape(-1, width)
    if len(values) < len(column):
        filled, values = values, np.full((len(column), width), np.nan, values.dtype)
        values[pc.list_value_length(column).fill_null(0).to_numpy() > 0] = filled
    return values, table.remove_column(place)
