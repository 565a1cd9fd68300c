"""HTML fragments: galleries, component cards and the quality table. All text is escaped here."""

import io
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import pandas as pd
from PIL import Image

from eigenlens.analysis.comparison import MEASURES
from eigenlens.arrays import Array
from eigenlens.figures.style import short
from eigenlens.methods.result import Result


def png(pixels: Array, shape: tuple[int, ...], low: float, high: float) -> str:
    """One row as an image, with `low` black and `high` white."""
    return data_uri(np.nan_to_num((pixels.reshape(shape) - low) / ((high - low) or 1)))


def signed_pixels(pixels: Array, shape: tuple[int, ...], reach: float | None = None) -> Array:
    """Zero is black, positive values brighten toward white, and negative ones toward red."""
    values = pixels.reshape(*shape[:2], -1) / (reach or np.abs(pixels).max() or 1)
    below = np.maximum(-values.mean(axis=2, keepdims=True), 0)
    return np.maximum(values, 0) * (1, 1, 1) + below * (1, 0.2, 0.12)


def signed_png(pixels: Array, shape: tuple[int, ...], reach: float | None = None) -> str:
    return data_uri(signed_pixels(pixels, shape, reach))


def data_uri(shares: Array) -> str:
    """An image with values from 0 to 1, as a PNG."""
    file = io.BytesIO()
    Image.fromarray(np.rint(255 * np.clip(shares, 0, 1)).astype(np.uint8)).save(file, "png", compress_level=1)
    return "data:image/png;base64," + b64encode(file.getvalue()).decode()


def gallery(tiles: Iterable[tuple[str, str]], width: int = 84) -> str:
    """Images, each with a caption."""
    return f'<div class="el-gallery" style="--tile: {width}px">{_figures(tiles)}</div>'


def pair(*tiles: tuple[str, str]) -> str:
    return f'<div class="el-pair">{_figures(tiles)}</div>'


def _figures(tiles: Iterable[tuple[str, str]]) -> str:
    return "".join(
        f'<figure><img src="{source}" alt="{escape(text)}"><figcaption>{escape(text)}</figcaption></figure>'
        for source, text in tiles
    )


def snippet(document: str, longest: int = 160) -> str:
    text = " ".join(document[: 4 * longest].split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def share_texts(result: Result) -> list[str]:
    """Each component's share, with a decimal where it would have one digit."""
    if result.shares is None:
        return [""] * result.rank
    return [f"{share:.0%}" if round(share, 2) >= 0.1 else f"{share:.1%}" for share in result.shares]


def component_cards(result: Result, examples: Sequence[str], written: Array | None = None) -> str:
    """Each component by its strongest pattern, followed by its examples. See `bars` for `written`."""
    names, weights = result.patterns
    cards = []
    for index, (name, share) in enumerate(zip(result.axis_names, share_texts(result), strict=True)):
        size = f"{share} of {result.share_of}" if share else ""
        pattern = bars(names, weights[index], written=None if written is None else written[index])
        cards.append(
            f"<section><h6>{escape(name)} <small>{size}</small></h6>{pattern}{examples[index]}</section>"
        )
    return f'<div class="el-cards">{"".join(cards)}</div>'


def bars(
    names: Sequence[str] | pd.Index,
    values: Array,
    count: int = 8,
    *,
    keep_order: bool = False,
    written: Array | None = None,
) -> str:
    """The largest values by size, from the positive pole down to the negative one. Both poles get a say.

    Beside each bar stands its value, or else its number in `written`.
    """
    shown, digits = (values, 2) if written is None else (written, 3)
    rising = np.argsort(values, kind="stable")
    poles = np.concatenate([rising[:3][values[rising[:3]] < 0], rising[-3:][values[rising[-3:]] > 0]])
    sizes = np.abs(values).astype(np.float64)
    sizes[poles] = np.inf
    strongest = np.argsort(-sizes, kind="stable")[:count]
    largest = np.abs(values).max() or 1
    return "".join(
        f'<div class="el-bar" title="{escape(names[index])}"><span>{escape(names[index])}</span>'
        f'<i class="{"down" if values[index] < 0 else "up"}" '
        f'style="width: {100 * abs(values[index]) / largest:.0f}%"></i>'
        f"<b>{short(float(f'{shown[index]:.{digits}g}'))}</b></div>"
        for index in strongest[np.argsort(strongest if keep_order else -values[strongest], kind="stable")]
        if abs(values[index]) > 1e-6 * largest
    )


def quality(table: pd.DataFrame, best: pd.DataFrame) -> str:
    """The quality table, with the cells marked that are true in `best`, and each measure explained."""
    table = table.dropna(axis=1, how="all")
    head = "".join(
        f"<th>{MEASURES[name].title}<small>{MEASURES[name].meaning}</small></th>" for name in table
    )
    body = "".join(
        f"<tr><th>{escape(str(title))}</th>{''.join(map(_quality_cell, values, marks))}</tr>"
        for title, values, marks in zip(
            table.index, table.to_numpy(), best[table.columns].to_numpy(), strict=True
        )
    )
    return f'<div class="el-scroll"><table class="el-quality"><tr><td></td>{head}</tr>{body}</table></div>'


def measures(row: pd.Series) -> str:
    """One result's quality measures, each explained."""
    rows = "".join(
        f"<tr><th>{MEASURES[name].title}<small>{MEASURES[name].meaning}</small></th><td>{value:.3f}</td></tr>"
        for name, value in row.dropna().items()
    )
    return f'<table class="el-quality narrow" style="table-layout: auto">{rows}</table>'


def loadings(table: pd.DataFrame, communalities: pd.Series, salient: float) -> str:
    """Loadings with the small ones dimmed."""

    def cell(value: float) -> str:
        style = "small" if abs(value) < salient else "up" if value > 0 else "down"
        return f'<td class="{style}">{value:.2f}</td>'

    head = "".join(f"<th>{escape(name)}</th>" for name in ["", *table.columns, "communality"])
    body = "".join(
        f"<tr><th>{escape(name)}</th>{''.join(map(cell, values))}<td>{communalities[name]:.2f}</td></tr>"
        for name, values in zip(table.index, table.to_numpy(), strict=True)
    )
    return f'<table class="el-loadings"><tr>{head}</tr>{body}</table>'


def _quality_cell(value: float, best: bool) -> str:
    if np.isnan(value):
        return "<td>–</td>"
    return f'<td class="best">{value:.3f} <small>best</small></td>' if best else f"<td>{value:.3f}</td>"
