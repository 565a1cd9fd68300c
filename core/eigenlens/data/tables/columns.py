"""Recognising single columns: the id, a counter, dates, prose. Tidying labels."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.data.tables import names
from eigenlens.data.tables.table import Table, counted, is_number, listed, made_unique, positions, text_column

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-zä]{0,6}\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|(?:19|20)\d\d[-/](?:0\d|1[0-2])|\d{4}年\d\d?月\d\d?日"
    rf"|(?:\w+, )?(?:\d\d?\.?[- ])?{_MONTH}[- ](?:\d\d?,? )?(?:\d\d){{1,2}}"
)
_DATE = re.compile(rf"(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}", re.IGNORECASE)
_HALF_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}")


def find_id(table: Table, wanted: str | None, besides: str | None = None) -> str | None:
    """The column that names the rows, if one does."""
    if wanted is not None:
        return table.column(wanted)
    frame = table.frame
    marked = table.row_names
    if marked is not None and frame[marked].dtype.kind not in "iuf":
        return marked
    columns = [name for name in frame.columns.tolist() if name != besides]
    for name in sorted(filter(names.names_id, columns), key=lambda name: name.lower() != "id"):
        column = frame[name]
        measured = column.dtype.kind == "f" and not is_whole(column.to_numpy(float, na_value=np.nan))
        if not measured and column.notna().any() and (name.lower() == "id" or _distinct(column) >= 0.8):
            return name
    for name in frame.columns[~is_number(frame)][:20]:
        column, first = frame[name], name == frame.columns[0]
        if name == besides or _distinct(column.head(1000)) < 0.8:
            continue
        sample = text_column(column.head(200)).dropna()
        if sample.empty or holds_dates(sample) or _words(sample) >= 4 or names.names_class(name):
            continue
        if _distinct(column) >= 0.8 and (first or text_column(column).dropna().is_unique):
            return name
    if marked is None and columns and (names.names_code(columns[0]) or names.names_counter(columns[0])):
        column = frame[columns[0]]
        if column.dtype.kind in "iuf" and is_whole(column.to_numpy(float, na_value=np.nan)):
            return columns[0] if _distinct(column) == 1 and not names.names_counter(columns[0]) else None
    return marked


def row_ids(table: Table, id_name: str | None) -> tuple[pd.Index, list[str]]:
    """Unique ids, and notes on those that had to be made up."""
    if id_name is None:
        return positions(len(table.frame)), []
    ids, notes = text_column(table.frame[id_name]), []
    if blank := int(ids.isna().sum()):
        ids = ids.fillna("row " + pd.Series(positions(len(ids)), ids.index))
        notes.append(f"Named by position, for want of an id: {counted(blank, 'row')}.")
    if ids.nunique() == len(ids):
        return pd.Index(ids.array), notes
    unique, repeated = made_unique(ids.tolist())
    return pd.Index(unique, dtype="str"), [*notes, f"Repeated ids were numbered: {listed(repeated)}."]


def find_prose(frame: pd.DataFrame, fewest_words: int) -> str | None:
    """The column with the longest texts, if they are sentences and not labels."""
    lengths = {}
    for name, column in frame.iloc[:, :200].items():
        sample = text_column(column.iloc[:: max(1, len(column) // 200)]).dropna()
        if len(sample) and _distinct(sample) > 0.3 and not holds_dates(sample):
            lengths[str(name)] = _words(sample)
    longest = max(lengths, key=lengths.__getitem__, default=None)
    return longest if longest is not None and lengths[longest] >= fewest_words else None


def label_columns(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Every column as plain numbers or trimmed strings, with one spelling for each label."""
    numeric = is_number(frame)
    tidied, notes = {}, []
    for name, dtype, is_numeric in zip(frame.columns.tolist(), frame.dtypes, numeric, strict=True):
        if is_numeric:
            if not isinstance(dtype, np.dtype):
                column = frame[name]
                tidied[name] = column.astype(float if column.hasnans else dtype.numpy_dtype)
            continue
        column = text_column(frame[name])
        if respelled := _respellings(column):
            column = column.replace(respelled)
            notes.append(
                f'Labels in "{name}" that differ only in case or form were merged: {listed(respelled)}.'
            )
        tidied[name] = column
    changed = pd.DataFrame(tidied, index=frame.index)
    return pd.concat([frame.drop(columns=list(tidied)), changed], axis=1)[frame.columns], notes


def is_whole(column: Array) -> bool:
    return not (column > np.floor(column)).any()


def is_counter(name: str, column: Array, first: bool) -> bool:
    """Whether the column counts the rows. A few rows can run 1, 2, 3 by chance."""
    enough = 2 if names.names_counter(name) else 5 if first and column[0] in (0, 1) else 10
    start_fits = first or column[0] in (0, 1) or names.names_counter(name)
    return bool(len(column) >= enough and start_fits and is_whole(column) and (np.diff(column) == 1).all())


def holds_dates(filled: pd.Series) -> bool:
    sample = filled.head(50).tolist()
    return sum(bool(_DATE.fullmatch(cell)) for cell in sample) > 0.8 * len(sample)


def _distinct(column: pd.Series) -> float:
    return (text_column(column) if column.dtype == object else column).nunique() / len(column)


def _words(sample: pd.Series) -> float:
    """Words a cell; in scripts without spaces, two characters count as one."""
    return float(np.mean([len(_UNSPACED.sub(" w ", cell[:2000]).split()) for cell in sample]))


def _respellings(column: pd.Series) -> dict[str, str]:
    """From "SETOSA" or "setosa." to the usual "setosa". Case that has meaning, as in AaBb, stays."""
    if column.head(1000).nunique() > 300:
        return {}
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for label in column.value_counts().index.tolist():
        plain = re.sub(r"(?<=[a-z]{3})\.$", "", label.translate(_HALF_WIDTH))
        groups[plain.lower()][label] = plain
    respelled: dict[str, str] = {}
    for lower, spellings in groups.items():
        usual, *others = spellings
        cases = {lower, lower.upper(), lower.title(), lower.capitalize()}
        if (len(lower) > 2 or lower == "no") and cases.issuperset(spellings.values()):
            respelled |= dict.fromkeys(others, usual)
    return respelled
