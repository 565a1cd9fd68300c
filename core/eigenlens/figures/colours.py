"""One colour for each label, the same in every figure and whatever rows are filtered out."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from plotly.colors import sequential

from eigenlens.arrays import Array
from eigenlens.data.colouring import as_times, is_categorical
from eigenlens.figures.style import ACCENT, PALETTE, short

SHAPES = ("circle", "square", "diamond", "cross")
MOST_GROUPS = len(PALETTE) * len(SHAPES)
LEVELS = 48
UNKNOWN = "#b4bac4"


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    shape: str = "circle"
    count: int = 0


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str
    codes: Array
    """Each row's position in `groups`."""
    groups: tuple[Group, ...]
    ramp: bool = False
    """The first LEVELS groups are the steps of a scale."""

    def to_plain(self, codes: str) -> dict[str, Any]:
        """For web/brush.js, with the address of the codes."""
        return {
            "title": self.title,
            "ramp": self.ramp,
            "groups": list(map(asdict, self.groups)),
            "codes": codes,
        }


def colouring(column: pd.Series | None, rows: Array) -> Colouring:
    """Colours for these rows of a data set's column."""
    if column is None:
        return Colouring("", np.zeros(len(rows), np.uint8), (Group("", ACCENT),))
    times = as_times(column)
    if times is not None and times.nunique() > len(PALETTE):  # a few dates are batches, and sort as text
        ramp, (codes, groups) = True, _time_levels(times)
    else:
        ramp = not is_categorical(column)
        codes, groups = _levels(column) if ramp else _groups(column)
    groups.append(Group("missing", UNKNOWN))
    codes = np.where(codes < 0, len(groups) - 1, codes)[rows].astype(np.uint8)
    counts = np.bincount(codes, minlength=len(groups)).tolist()
    counted = tuple(
        Group(each.name, each.colour, each.shape, count) for each, count in zip(groups, counts, strict=True)
    )
    return Colouring(str(column.name), codes, counted, ramp)


def _groups(column: pd.Series) -> tuple[Array, list[Group]]:
    """In natural order. Past ten the colours repeat with other shapes; past forty the rarest are pooled."""
    codes, names = pd.factorize(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    kept = np.argsort(-sizes, kind="stable")[:MOST_GROUPS].tolist()
    numeric = pd.api.types.is_float_dtype(column) or pd.api.types.is_integer_dtype(column)
    texts = {code: str(int(names[code]) if numeric else names[code]) for code in kept}
    kept = sorted(kept, key=lambda code: names[code] if numeric else _natural(texts[code]))
    groups = [
        Group(texts[code], PALETTE[place % len(PALETTE)], SHAPES[place // len(PALETTE)])
        for place, code in enumerate(kept)
    ]
    places = np.full(len(names) + 1, len(kept))
    places[kept], places[-1] = np.arange(len(kept)), -1
    return places[codes], [*groups, Group(f"{len(names) - len(kept):,} others", UNKNOWN, "square")]


def _natural(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())


def _time_levels(times: pd.Series) -> tuple[Array, list[Group]]:
    start = times.min()
    seconds = (times - start).dt.total_seconds()
    layout = "%Y-%m-%d" if times.max() - start > pd.Timedelta(days=2) else "%Y-%m-%d %H:%M"
    return _levels(seconds, lambda value: (start + pd.Timedelta(seconds=round(value))).strftime(layout))


def _levels(column: pd.Series, named: Callable[[float], str] = short) -> tuple[Array, list[Group]]:
    """Steps between the 1st and 99th percentiles, so that one outlier does not take the whole scale."""
    values = column.to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(values)
    low, high = np.percentile(values[known], [1, 99]) if known.any() else (0.0, 1.0)
    shares = np.clip((np.where(known, values, low) - low) / ((high - low) or 1), 0, 1)
    anchors = np.array([list(bytes.fromhex(colour[1:])) for colour in sequential.Viridis[1:]])
    steps = np.linspace(0, len(anchors) - 1, LEVELS)
    mixed = np.column_stack([np.interp(steps, np.arange(len(anchors)), channel) for channel in anchors.T])
    groups = [
        Group(named(value), "#" + bytes(colour.astype(np.uint8)).hex())
        for value, colour in zip(np.linspace(low, high, LEVELS), mixed, strict=True)
    ]
    return np.where(known, np.rint(shares * (LEVELS - 1)), -1), groups


def share_scale(title: str, count: int) -> Colouring:
    """A scale from 0 to 1, for colours that each panel brings itself. Until it does, its rows are grey."""
    scale = colouring(pd.Series([0.0, 0.0, 0.5, 1.0, 1.0], name=title), np.arange(0))
    return replace(scale, codes=np.full(count, LEVELS, np.uint8))


def share_codes(shares: Array) -> Array:
    return np.where(np.isnan(shares), LEVELS, np.rint(shares * (LEVELS - 1))).astype(np.uint8)
