"""A method's picture on its own page: flat and linked, or in three dimensions."""

from collections.abc import Sequence

import streamlit as st

from eigenlens.figures import scene
from eigenlens.figures.style import Figure
from eigenlens.methods.result import Result
from pages.parts.state.loaded import Loaded
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import MethodPage
from pages.parts.widgets.panels import PAGE_HEIGHT, picture


def solid(data: Loaded, result: Result, axes: Sequence[int] = (0, 1, 2)) -> None:
    data = data.of(result)
    figure = scene.in_three_dimensions(result, axes, data.colours, data.selected)
    chart("solid", figure, f"calc({PAGE_HEIGHT} - 70px)", revision="camera")
    if result.sample is not None or len(result.scores) > scene.MOST_POINTS_IN_3D:
        shown = min(len(result.scores), scene.MOST_POINTS_IN_3D)
        st.caption(f"A seeded sample: {shown:,} of {len(data.dataset.row_ids):,} rows.")


def neighbour_map(page: MethodPage, overlays: Sequence[Figure] = ()) -> None:
    result = page.fitted.result
    with page.left:
        if result and result.rank == 3:
            solid(page.data, result)
        else:
            picture(page.data, page.fitted, overlays)
