"""A factorisation as a picture of its own equation: basis × one row's code = that row's reconstruction."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from eigenlens.analysis.factorisations import sparsity
from eigenlens.arrays import Array, dense
from eigenlens.figures.markup import bars, components, data_uri, png, signed_pixels
from eigenlens.figures.rows import pixel_range, thumbnail
from eigenlens.methods.result import Result


def equation(result: Result, row: int) -> str:
    centred = result.offset is not None and result.offset.any()
    if shape := result.prepared.image_shape:
        code = result.scores[row] / (np.abs(result.scores[row]).max() or 1)
        basis = _image(_montage([signed_pixels(pixels, shape) for pixels in result.basis]))
        codes = _image(_montage([signed_pixels(np.full(36, value), (6, 6), 1) for value in code]))
        rebuilt = _image(png(result.reconstruct([row])[0], shape, *pixel_range(result.dataset)))
        original = _image(thumbnail(result.dataset, result.prepared.rows[row]))
    else:
        basis = components(result, rows=False)
        codes = bars(result.axis_names, result.scores[row], 12, keep_order=True)
        true, model = dense(result.prepared.values[[row]])[0], result.model_rows([row])[0]
        usual = result.prepared.values[:: len(result.scores) // 2000 + 1].mean(axis=0) * (
            result.dataset.kind != "text"
        )
        shown = np.argsort(usual - true, kind="stable")
        shown = shown[np.sort(np.argsort(-np.abs(true - usual)[shown], kind="stable")[:8])]
        rebuilt, original = (
            bars(result.feature_names[shown], (each - usual)[shown], keep_order=True)
            for each in (model, true)
        )
    parts = [("basis", "Basis", basis), ("code", "× code", codes)]
    parts += [
        ("row", "+ offset = rebuilt" if centred else "= rebuilt", rebuilt),
        ("row", "Original", original),
    ]
    cells = "".join(f'<div class="{kind}"><small>{title}</small>{body}</div>' for kind, title, body in parts)
    style = "pictures" if shape else "words"
    tall = shape[0] / shape[1] if shape else 1
    heading = f"<h5>{escape(result.title)}</h5>"
    return f'<div class="el-equation {style}" style="--tall: {tall:.3f}">{heading}{cells}</div>'


def _image(source: str) -> str:
    return f'<img alt="" src="{source}">'


def _montage(tiles: Sequence[Array]) -> str:
    """Colour tiles in a near-square grid, in reading order."""
    across = math.ceil(len(tiles) ** 0.5)
    height, width = (side + 1 for side in tiles[0].shape[:2])
    sheet = np.full((math.ceil(len(tiles) / across) * height + 1, across * width + 1, 3), 0.55)
    for position, tile in enumerate(tiles):
        top, left = position // across * height + 1, position % across * width + 1
        sheet[top : top + height - 1, left : left + width - 1] = tile
    return data_uri(sheet)


def sparsities(results: Sequence[Result]) -> str:
    rows = "".join(
        f"<tr><th>{result.method.title}</th><td>{sparsity(result.basis):.0%}</td>"
        f"<td>{sparsity(result.scores):.0%}</td></tr>"
        for result in results
    )
    head = (
        "<th>Basis<small>Entries under 1% of their component's largest.</small></th>"
        "<th>Codes<small>Entries under 1% of their row's largest.</small></th>"
    )
    return f'<table class="el-quality narrow"><tr><td></td>{head}</tr>{rows}</table>'
