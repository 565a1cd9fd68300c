"""Images: rows, components and differences are all pictures, unless some pixels were left out."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from eigenlens.analysis.groups import Contrast
from eigenlens.arrays import Array, dense
from eigenlens.figures import answers
from eigenlens.figures.blocks import Block, Html, Text
from eigenlens.figures.kinds.presenter import Equation, Presenter
from eigenlens.figures.markup import data_uri, gallery, png, share_texts, signed_pixels, signed_png
from eigenlens.methods.result import Result

GALLERY_TILES, PREVIEW_TILES, MOST_REBUILT, MOST_LARGE_TILES = 60, 47, 12, 12
ROWS_FOR_THE_RANGE = 500
MONTAGE_GREY = 0.55


class ImagesPresenter(Presenter):
    has_cards = True

    @property
    def shape(self) -> tuple[int, ...]:
        assert self.dataset.image_shape
        return self.dataset.image_shape

    @cached_property
    def pixel_range(self) -> tuple[float, float]:
        """The values drawn as black and as white."""
        cells = dense(self.dataset.values[:: math.ceil(len(self.dataset.row_ids) / ROWS_FOR_THE_RANGE)])
        return float(np.nanmin(cells)), float(np.nanmax(cells))

    @cached_property
    def _mean(self) -> Array:
        means = self.dataset.values.mean(axis=0)
        return np.nanmean(self.dataset.values, axis=0) if np.isnan(means).any() else means

    def image(self, pixels: Array) -> str:
        return png(pixels, self.shape, *self.pixel_range)

    def _thumbnail(self, row: int) -> str:
        return self.image(dense(self.dataset.values[[row]])[0])

    def _tiles(self, rows: Array) -> list[tuple[str, str]]:
        return [(self._thumbnail(row), self.dataset.row_ids[row]) for row in rows]

    def content(self, rows: Array, columns: int | None = None) -> pd.DataFrame:
        return self.glimpse(rows)

    def card(self, row: int) -> dict[str, str]:
        return {"image": self._thumbnail(row)}

    def rows(self, rows: Array, leading: pd.DataFrame | None = None) -> list[Block]:
        cut = [Text(f"The first {GALLERY_TILES} of {len(rows):,}.")] if len(rows) > GALLERY_TILES else []
        return [Html(gallery(self._tiles(rows[:GALLERY_TILES]))), *cut, *super().rows(rows, leading)]

    def preview(self) -> list[Block]:
        rows = np.unique(np.linspace(0, len(self.dataset.row_ids) - 1, PREVIEW_TILES).astype(int))
        tiles = [(self.image(self._mean), "Mean image"), *self._tiles(rows)]
        return [Html(gallery(tiles, 72)), *super().preview()]

    def outliers(self, result: Result, rows: Array, measures: pd.DataFrame) -> list[Block]:
        if result.components is None or not result.prepared.image_shape:
            return super().outliers(result, rows, measures)
        first = rows[:MOST_REBUILT]
        own = result.prepared.recipe.invert(dense(result.prepared.values[first]), first)
        sides = [each.reshape(-1, *self.shape) for each in (own, result.reconstruct(first.tolist()))]
        tiles = [png(pixels, pixels.shape, *self.pixel_range) for pixels in np.concatenate(sides, axis=2)]
        return [
            Html(gallery(zip(tiles, result.row_ids[first], strict=True), 174)),
            Text(f"Each beside its reconstruction at rank {result.rank}."),
            *super().rows(result.prepared.rows[rows], measures),
        ]

    def components(self, result: Result) -> list[Block]:
        if not result.prepared.image_shape:
            return super().components(result)
        tiles = [
            (signed_png(pixels, self.shape), f"{name} {share}")
            for pixels, name, share in zip(result.basis, result.axis_names, share_texts(result), strict=True)
        ]
        key = [Text("White is positive, red is negative.")] if result.basis.min() < 0 else []
        return [Html(gallery(tiles, 110 if result.rank <= MOST_LARGE_TILES else 64), scrolls=True), *key]

    def reconstruction(self, result: Result, row: int) -> list[Block]:
        if not result.prepared.image_shape:
            return super().reconstruction(result, row)
        own = result.prepared.recipe.invert(dense(result.prepared.values[[row]]), np.array([row]))[0]
        rebuilt, (low, high) = result.reconstruct([row])[0], self.pixel_range
        tiles = [
            (
                self._thumbnail(result.prepared.rows[row]),
                "Resized" if self.dataset.original_size else "Original",
            ),
            (self.image(rebuilt), "Reconstruction"),
            (signed_png(own - rebuilt, self.shape, (high - low) / 2), "Residual (red: too bright)"),
        ]
        return [Html(gallery(tiles, 170))]

    def equation(self, result: Result, row: int) -> Equation:
        if not result.prepared.image_shape:
            return super().equation(result, row)
        code = result.scores[row] / (np.abs(result.scores[row]).max() or 1)
        return Equation(
            basis=_tag(_montage([signed_pixels(pixels, self.shape) for pixels in result.basis])),
            code=_tag(_montage([signed_pixels(np.full(36, value), (6, 6), 1) for value in code])),
            rebuilt=_tag(self.image(result.reconstruct([row])[0])),
            original=_tag(self._thumbnail(result.prepared.rows[row])),
            aspect=self.shape[0] / self.shape[1],
        )

    def equation_note(self, unit: str) -> str:
        return ""

    def contrast(self, found: Contrast) -> str:
        ours, theirs = found.means
        if len(ours) != math.prod(self.shape):
            return super().contrast(found)
        tiles = [
            (self.image(ours), "The group's mean"),
            (self.image(theirs), "The others' mean"),
            (signed_png(ours - theirs, self.shape), "Difference (red: darker)"),
        ]
        return f'{gallery(tiles, 150)}<div class="el-cards">{answers.label_contrasts(found)}</div>'

    def marked_columns(self, means: Array, chosen: Array) -> list[Block]:
        if len(means) != math.prod(self.shape):
            return []
        from scipy.ndimage import maximum_filter

        visible = 1 + 2 * (max(self.shape) // 60)  # a single pixel of a large image is too small to see
        marks = maximum_filter(chosen.reshape(self.shape), visible, axes=(0, 1)).ravel()
        low, high = self.pixel_range
        marked = np.where(marks, -1, 0.7 * (means - low) / (high - low))
        return [
            Html(
                gallery(
                    [(self.image(means), "Mean"), (signed_png(marked, self.shape, 1), "Chosen pixels")], 130
                )
            )
        ]


def _tag(source: str) -> str:
    return f'<img alt="" src="{source}">'


def _montage(tiles: Sequence[Array]) -> str:
    """Colour tiles in a near-square grid, in reading order."""
    across = math.ceil(len(tiles) ** 0.5)
    height, width = (side + 1 for side in tiles[0].shape[:2])
    sheet = np.full((math.ceil(len(tiles) / across) * height + 1, across * width + 1, 3), MONTAGE_GREY)
    for position, tile in enumerate(tiles):
        top, left = position // across * height + 1, position % across * width + 1
        sheet[top : top + height - 1, left : left + width - 1] = tile
    return data_uri(sheet)
