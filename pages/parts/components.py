"""A factorisation in the data's own terms: its components, and one row beside its reconstruction."""

import numpy as np
import pandas as pd
import streamlit as st

from eigenlens.arrays import dense
from eigenlens.figures import charts, markup
from eigenlens.figures.rows import pixel_range, thumbnail
from eigenlens.methods.result import Result
from pages.parts.state.loaded import Loaded
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.text import say


def components(result: Result) -> None:
    st.html(markup.components(result))
    if result.prepared.image_shape and result.basis.min() < 0:
        st.caption("White is positive, red is negative.")


def row_beside_model(data: Loaded, result: Result) -> None:
    """The first selected row, or else the first row."""
    row = int(np.argmax(data.selected))
    hint = "" if data.selected.any() else " Click a point to see another."
    say(f"Row {result.row_ids[row]}, rebuilt at rank {result.rank}.{hint}", "quiet")
    prepared = dense(result.prepared.values[[row]])
    own = result.prepared.recipe.invert(prepared, np.array([row]))[0], result.reconstruct([row])[0]
    if shape := result.prepared.image_shape:
        low, high = pixel_range(data.dataset)
        tiles = [
            (thumbnail(data.dataset, result.prepared.rows[row]), "Original"),
            (markup.png(own[1], shape, low, high), "Reconstruction"),
            (markup.signed_png(own[0] - own[1], shape, (high - low) / 2), "Residual (red: too bright)"),
        ]
        st.html(markup.gallery(tiles, 170))
    else:
        chart(
            "row",
            charts.row_beside_model(result.feature_names, prepared[0], result.model_rows([row])[0], own),
            340,
        )


def table(frame: pd.DataFrame, height: int = 360, digits: str = "%.3f") -> None:
    formats = {name: st.column_config.NumberColumn(format=digits) for name in frame.select_dtypes("number")}
    st.dataframe(
        frame, height=min(height, 38 + 33 * len(frame)), row_height=33, column_config=formats, lazy=True
    )
