"""Long tables, which have a row for each single value, made wide."""

from itertools import islice

import pandas as pd

from eigenlens.data.limits import check_shape
from eigenlens.data.reading import Pivot, Reading
from eigenlens.data.tables import names
from eigenlens.data.tables.columns import is_whole, label_columns
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import (
    Table,
    column_names,
    counted,
    is_number,
    listed,
    made_unique,
    text_column,
)
from eigenlens.errors import InputError

_MOST_COLUMNS = 30  # a wider table is not taken for a long one
_FEWEST_ROWS = 3
_LEAST_FILLED = 0.5  # of the wide table, where no column is named like "variable"


def pivoted(table: Table, reading: Reading) -> Table:
    """The wide table, if the reading asks for one or the table is plainly long. Otherwise as it is."""
    asked = bool(reading.pivot or reading.pivot_rows or reading.pivot_columns or reading.pivot_values)
    may_guess = reading.recognise and table.frame.shape[1] <= _MOST_COLUMNS and not table.measures
    if reading.pivot is False or not (asked or (may_guess and not reading.text_column)):
        return table
    if asked or _may_be_long(table):
        long = with_numbers(table, reading)
        frame, notes = label_columns(long.frame)
        long = long.noting(*notes, frame=frame)
        if pivot := _plan(long, reading, asked):
            return _widened(long, pivot, reading)
    if asked:
        raise InputError(
            f"It is not clear how to pivot {table.name}. "
            f"Choose its rows, columns and values among {listed(table.frame.columns)}."
        )
    return table


def _may_be_long(table: Table) -> bool:
    """It has at most one measurement as yet, or columns named like "variable" and "value"."""
    columns = table.frame.columns.tolist()
    if _variables(columns, "value") and any(map(names.names_value, columns)):
        return True
    measured = (name for name in columns if _is_measured(table, name))
    return len(list(islice(measured, 2))) < 2


def _plan(table: Table, reading: Reading, asked: bool) -> Pivot | None:
    """Fill in what the reading leaves open. Unasked, only a table that is of no use as it is gets a plan."""
    frame = table.frame
    rows = [table.column(name) for name in reading.pivot_rows]
    columns = [table.column(name) for name in reading.pivot_columns]
    free = [name for name in frame if name not in (*rows, *columns) and not _counts_rows(table, name)]
    measured = [name for name in free if _is_measured(table, name)]
    named_values = list(filter(names.names_value, measured))
    if reading.pivot_values:
        values = table.column(reading.pivot_values)
    elif len(measured) == 1 or len(named_values) == 1:
        values = (named_values or measured)[0]
    else:
        return None

    # A key recurs. A measurement or the id of a record would tell all rows apart by itself.
    keys = [name for name in free if name != values and name not in measured]
    keys = [name for name in keys if 1 < frame[name].nunique() <= len(frame) / 2]
    variables = _telling_apart(frame, _variables(keys, values), [])
    if not columns:
        columns = variables
        keys = [name for name in keys if name not in _variables(keys, values)]
        if rows:
            columns = columns + _telling_apart(frame, keys, rows + columns)
    rows = rows or _telling_apart(frame, keys, columns)
    if not columns and len(rows) > 1:
        row = max(rows, key=lambda name: _fitness_as_row(frame[name]))
        rows, columns = [row], [name for name in rows if name != row]
    if not rows or not columns:
        return None
    pivot = Pivot(tuple(rows), tuple(columns), values, tuple(frame.columns))
    others = [name for name in measured if name != values]
    declared = variables and named_values and _loses_none(frame, others, pivot)
    if asked or (declared and _count(frame, rows) >= _FEWEST_ROWS):
        return pivot
    return pivot if len(measured) == 1 and _is_panel(table, pivot) else None


def _variables(columns: list[str], values: str) -> list[str]:
    """Those that say what was measured. R calls its pair "name" and "value"."""
    return [name for name in columns if names.names_variable(name) or (name, values) == ("name", "value")]


def _loses_none(frame: pd.DataFrame, others: list[str], pivot: Pivot) -> bool:
    return all(
        _follows(frame, name, list(pivot.rows)) or _follows(frame, name, list(pivot.columns))
        for name in others
    )


def _fitness_as_row(key: pd.Series) -> tuple[bool, bool, int]:
    """Time runs across. Of the other keys, an id makes the rows, or else the one with the most values."""
    name = str(key.name)
    return not names.names_time(name), names.names_code(name), key.nunique()


def _is_panel(table: Table, pivot: Pivot) -> bool:
    """Whether the pivot loses nothing, fills its table, and has a name that speaks for it."""
    frame, rows, columns = table.frame, list(pivot.rows), list(pivot.columns)
    if not (
        names.names_value(pivot.values) or names.names_code(rows[0]) or any(map(names.names_time, columns))
    ):
        return False
    height, width = _count(frame, rows), _count(frame, columns)
    if height < _FEWEST_ROWS or len(frame) < _LEAST_FILLED * height * width:
        return False
    rest = [name for name in frame if name != pivot.values and not _counts_rows(table, name)]
    unique = _count(frame, rows + columns) == len(frame)
    return unique and _loses_none(frame, rest, pivot) and not _follows(frame, pivot.values, rows)


def _follows(frame: pd.DataFrame, name: str, keys: list[str]) -> bool:
    """Whether the keys settle this column's value."""
    return name in keys or frame.groupby(keys, dropna=False, sort=False)[name].nunique().max() <= 1


def _counts_rows(table: Table, name: str) -> bool:
    return (name == table.row_names or names.names_id(name) or names.names_counter(name)) and table.frame[
        name
    ].is_unique


def _is_measured(table: Table, name: str) -> bool:
    column = table.frame[name]
    if column.dtype.kind not in "iuf" or name == table.row_names or column.count() == 0:
        return False
    is_key = (
        names.names_code(name)
        or names.names_counter(name)
        or names.names_time(name)
        or names.names_class(name)
    )
    return not (is_key and is_whole(column.to_numpy(float, na_value=0))) and column.min() < column.max()


def _count(frame: pd.DataFrame, keys: list[str]) -> int:
    return frame.groupby(keys, dropna=False, sort=False).ngroups if keys else 1


def _telling_apart(frame: pd.DataFrame, keys: list[str], given: list[str]) -> list[str]:
    """The keys without those that add nothing: a continent beside its country, or a country's code."""
    kept, count = list(keys), _count(frame, [*given, *keys])
    for name in sorted(
        keys, key=lambda name: (frame[name].nunique(), frame[name].dtype == "str", -keys.index(name))
    ):
        rest = [other for other in kept if other != name]
        if _count(frame, [*given, *rest]) == count:
            kept = rest
    return kept


def _widened(table: Table, pivot: Pivot, reading: Reading) -> Table:
    frame, used = table.frame, [*pivot.rows, *pivot.columns, pivot.values]
    if len(set(used)) < len(used):
        raise InputError("The rows, columns and values of a pivot must be different columns. Choose again.")
    if not is_number(frame[[pivot.values]]).all():
        raise InputError(f'"{pivot.values}" does not hold numbers. Choose other values for the pivot.')
    row, column = _joined(frame, pivot.rows), _joined(frame, pivot.columns)
    row_order, column_order = pd.Index(row.unique()), pd.Index(column.unique())
    check_shape(len(row_order), len(column_order), f"{table.name}, pivoted,")
    cells = frame[pivot.values].groupby([row, column], sort=False)
    combined = cells.agg(reading.pivot_repeats).where(cells.count() > 0)
    wide = combined.unstack().reindex(index=row_order, columns=column_order)

    rest = [name for name in frame if name not in used and not _counts_rows(table, name)]
    of_rows = [name for name in rest if _follows(frame, name, list(pivot.rows))]
    of_columns = [name for name in rest if name not in of_rows and _follows(frame, name, list(pivot.columns))]
    labels = [*pivot.rows, *of_rows] if len(pivot.rows) > 1 else of_rows
    header = made_unique([" ".join(pivot.rows), *labels, *column_names(column_order)[0]])[0]
    parts = [row_order.to_frame(), frame[labels].groupby(row).first().reindex(row_order), wide]
    details = [*pivot.columns, *of_columns] if len(pivot.columns) > 1 else of_columns
    about = (
        frame[details].groupby(column).first().reindex(column_order).set_axis(header[-len(column_order) :])
    )

    notes = [
        f"Pivoted: a row for each {listed(pivot.rows)}, a column for each {listed(pivot.columns)}, "
        f'and the values of "{pivot.values}".'
    ]
    if repeats := int((cells.size() > 1).sum()):
        notes.append(f"Took the {reading.pivot_repeats} of the repeats in {counted(repeats, 'cell')}.")
    if lost := [name for name in rest if name not in (*of_rows, *of_columns)]:
        notes.append(f"Left out, because they vary within a row and within a column: {listed(lost)}.")
    return table.noting(
        *notes,
        frame=pd.concat(parts, axis=1).set_axis(header, axis=1).reset_index(drop=True),
        row_names=header[0],
        about_columns=about if details else None,
        labels=tuple(header[1 : len(labels) + 1]),
        pivot=pivot,
    )


def _joined(frame: pd.DataFrame, keys: tuple[str, ...]) -> pd.Series:
    first, *others = (text_column(frame[name]).fillna("(blank)") for name in keys)
    for other in others:
        first = first + " " + other
    return first.rename(None)
