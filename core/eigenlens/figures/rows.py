"""A data set's rows in their own terms: cells, pictures or words."""

from functools import lru_cache

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.figures.markup import gallery, png, snippet
from eigenlens.methods.result import Result

MOST_ROWS, MOST_FEATURES, MOST_REBUILT = 5000, 50, 12


def rows_table(
    dataset: Dataset, rows: Array, leading: pd.DataFrame | None = None, *, vectors: bool = False
) -> pd.DataFrame:
    """The first of these rows: any `leading` columns, their labels, then their text or first features."""
    rows = rows[:MOST_ROWS]
    ids = dataset.row_ids[rows]
    parts = [] if leading is None else [leading.set_axis(ids)]
    aside = dataset.annotations.columns.isin(dataset.ignored)
    parts.append(dataset.annotations.iloc[rows, np.flatnonzero(~aside)[:MOST_FEATURES]])
    if dataset.documents is not None:
        parts.append(dataset.documents.iloc[rows].map(snippet).to_frame("text"))
    elif dataset.kind == "table" or (vectors and dataset.kind == "vectors"):
        parts.append(
            pd.DataFrame(
                dense(dataset.values[:, :MOST_FEATURES][rows]), ids, dataset.feature_names[:MOST_FEATURES]
            )
        )
    parts.append(dataset.annotations.iloc[rows, np.flatnonzero(aside)[:10]])
    table = pd.concat(parts, axis=1)
    return table.loc[:, ~table.columns.duplicated()].rename_axis(dataset.id_name or "row")


def _spread_rows(dataset: Dataset, most: int) -> Array:
    return dense(dataset.values[:: -(-len(dataset.row_ids) // most)])


@lru_cache(maxsize=4)
def pixel_range(dataset: Dataset) -> tuple[float, float]:
    """The values drawn as black and as white."""
    cells = _spread_rows(dataset, 500)
    return float(np.nanmin(cells)), float(np.nanmax(cells))


@lru_cache(maxsize=4)
def mean_row(dataset: Dataset) -> Array:
    means = dataset.values.mean(axis=0)
    return np.nanmean(dataset.values, axis=0) if np.isnan(means).any() else means


def thumbnail(dataset: Dataset, row: int) -> str:
    assert dataset.image_shape
    return png(dense(dataset.values[[row]])[0], dataset.image_shape, *pixel_range(dataset))


def beside_rebuilt(result: Result, rows: Array) -> str:
    """A gallery of the first of these fitted images, each joined to its reconstruction."""
    shape, rows = result.prepared.image_shape, rows[:MOST_REBUILT]
    assert shape
    own = result.prepared.recipe.invert(dense(result.prepared.values[rows]), rows)
    joined = np.concatenate(
        [each.reshape(-1, *shape) for each in (own, result.reconstruct(rows.tolist()))], axis=2
    )
    tiles = [png(pixels, pixels.shape, *pixel_range(result.dataset)) for pixels in joined]
    return gallery(zip(tiles, result.row_ids[rows], strict=True), 174)


def card(dataset: Dataset, row: int) -> dict[str, str]:
    """What hovering over a row's point shows besides its id."""
    if dataset.image_shape:
        return {"image": thumbnail(dataset, row)}
    return {} if dataset.documents is None else {"text": snippet(dataset.documents.iloc[row])}
