"""HTML fragments: galleries, component cards and the quality table. All text is escaped here."""

import io
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import pandas as pd
from PIL import Image

from eigenlens.arrays import Array
from eigenlens.figures.style import short
from eigenlens.methods.result import Result
from eigenlens.quality.table import MEASURES


def png(pixels: Array, shape: tuple[int, ...], low: float, high: float) -> str:
    """One row as an image, with `low` black and `high` white."""
    return _data_uri(np.nan_to_num((pixels.reshape(shape) - low) / ((high - low) or 1)))


def signed_png(pixels: Array, shape: tuple[int, ...], reach: float | None = None) -> str:
    """Zero is white, positive values darken toward black, and negative ones redden."""
    values = pixels.reshape(*shape[:2], -1).mean(axis=2, keepdims=True)
    values = values / (reach or np.abs(values).max() or 1)
    return _data_uri(1 - np.maximum(values, 0) * (1, 1, 1) - np.maximum(-values, 0) * (0.15, 0.85, 0.9))


def _data_uri(shares: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(np.rint(255 * np.clip(shares, 0, 1)).astype(np.uint8)).save(file, "png", compress_level=1)
    return "data:image/png;base64," + b64encode(file.getvalue()).decode()


def gallery(tiles: Iterable[tuple[str, str]], width: int = 84) -> str:
    """Images, each with a caption."""
    items = "".join(
        f'<figure><img src="{source}" alt="{escape(text)}"><figcaption>{escape(text)}</figcaption></figure>'
        for source, text in tiles
    )
    return f'<div class="el-gallery" style="--tile: {width}px">{items}</div>'


def snippet(document: str, longest: int = 160) -> str:
    text = " ".join(document[: 4 * longest].split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def components(result: Result) -> str:
    """Each component in the data's own terms: an image, or its strongest terms or columns."""
    shares = [""] * result.rank if result.shares is None else [f"{share:.0%}" for share in result.shares]
    if shape := result.prepared.image_shape:
        tiles = zip(result.basis, result.axis_names, shares, strict=True)
        width = 110 if result.rank <= 12 else 64
        return gallery(
            ((signed_png(pixels, shape), f"{name} {share}") for pixels, name, share in tiles), width
        )
    cards = "".join(
        f"<section><h6>{escape(name)} <small>{share and f'{share} of {result.share_of}'}</small></h6>"
        f"{bars(result.feature_names, result.basis[index])}{_top_documents(result, index)}</section>"
        for index, (name, share) in enumerate(zip(result.axis_names, shares, strict=True))
    )
    return f'<div class="el-cards">{cards}</div>'


def bars(names: pd.Index, values: Array, count: int = 8) -> str:
    """The largest values by size, from the positive pole down to the negative one."""
    strongest = np.argsort(-np.abs(values), kind="stable")[:count]
    largest = np.abs(values).max() or 1
    return "".join(
        f'<div class="el-bar" title="{escape(names[index])}"><span>{escape(names[index])}</span>'
        f'<i class="{"down" if values[index] < 0 else "up"}" '
        f'style="width: {100 * abs(values[index]) / largest:.0f}%"></i>'
        f"<b>{short(float(f'{values[index]:.2g}'))}</b></div>"
        for index in strongest[np.argsort(-values[strongest], kind="stable")]
        if abs(values[index]) > 1e-6 * largest
    )


def _top_documents(result: Result, index: int) -> str:
    documents = result.dataset.documents
    if documents is None:
        return ""
    rows = result.prepared.rows[np.argsort(-result.scores[:, index], kind="stable")[:2]]
    return "".join(f"<p>{escape(snippet(text, 90))}</p>" for text in documents.iloc[rows])


def quality(table: pd.DataFrame) -> str:
    """The quality table, with the best of each column marked and each measure explained."""
    table = table.dropna(axis=1, how="all").round(3)
    measures = [MEASURES[name] for name in table.columns]
    bests = [
        table[name].max() if MEASURES[name].higher_is_better else table[name].min() for name in table.columns
    ]
    head = "".join(f"<th>{each.title}<small>{each.meaning}</small></th>" for each in measures)
    body = "".join(
        f"<tr><th>{escape(str(title))}</th>{''.join(map(_quality_cell, values, bests))}</tr>"
        for title, values in zip(table.index, table.to_numpy(), strict=True)
    )
    return f'<div class="el-scroll"><table class="el-quality"><tr><td></td>{head}</tr>{body}</table></div>'


def _quality_cell(value: float, best: float) -> str:
    if np.isnan(value):
        return "<td>–</td>"
    return (
        f'<td class="best">{value:.3f} <small>best</small></td>' if value == best else f"<td>{value:.3f}</td>"
    )


def sentences(texts: Sequence[str]) -> str:
    return '<ul class="el-notes">' + "".join(f"<li>{escape(text)}</li>" for text in texts) + "</ul>"
