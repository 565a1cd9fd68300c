"""SVD: its forms, the singular values, the error at each rank, and a photo compressed."""

import pandas as pd
import streamlit as st

from eigenlens.figures import charts, markup
from eigenlens.methods.result import Result
from eigenlens.workspace.tasks.studies import Fidelity, NumericalRank
from pages.parts.components import components, row_beside_model, table
from pages.parts.inputs.reading import reread
from pages.parts.share import share_button
from pages.parts.state.loaded import Loaded, ask, failed, loaded
from pages.parts.widgets import controls
from pages.parts.widgets.bridge import chart
from pages.parts.widgets.layout import CAPTIONED_HEIGHT, MethodPage, beside, follow_up, method_page
from pages.parts.widgets.panels import fit_panels, picture
from pages.parts.widgets.text import notes, say

LONGEST_FULL_SVD = 2500


def page() -> None:
    data = loaded()
    whole_photo = data.dataset.photo_shape and data.prepared.values.shape == data.dataset.values.shape
    result = _photo(data) if whole_photo else _scores(method_page("svd"))
    if result is None:
        return
    notes(result.own_notes)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("X = U S Vᵀ")
        _forms(data, result)
    with right:
        st.subheader("Error at each rank")
        values = result.tables["singular_values"]
        chart(
            "errors",
            charts.curves({"SVD": (values.index, values["relative error"])}, "|X − X̂| / |X|", result.rank),
        )
    if whole_photo:
        st.subheader("Singular values")
        chart("values", charts.singular_values(result))
    else:
        row_beside_model(data, result)


def _scores(page: MethodPage) -> Result | None:
    result = page.fitted.latest
    with page.left:
        picture(page.data, page.fitted)
    with page.right:
        shown = controls.tabs("svd side", ["Singular values", "Components"])
        if result and shown == "Components":
            with beside():
                components(result)
        elif result:
            chart("values", charts.singular_values(result), CAPTIONED_HEIGHT)
            st.caption("Nothing is centred, so the first component mostly describes the average row.")
    follow_up(page)
    return result


def _photo(data: Loaded) -> Result | None:
    session = data.session
    (fitted,) = fit_panels(data, ["svd"])
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        say(data.dataset.name, "name", fit=True)
        controls.main_setting(data, "svd")
        if not (session.view.source.is_example or session.view.source.link):
            colour = session.view.source.reading.colour
            controls.bound(
                st.toggle,
                "Colour",
                key="in colour",
                value=colour,
                apply=lambda on: reread(session.view, colour=on),
            )
        share_button()
    if fitted.job is None or failed(fitted.job):
        return None
    found = session.need(Fidelity(fitted.job), 0.3)
    if found and fitted.result:
        st.session_state.photo = session.view.data, fitted.result, found
    if st.session_state.get("photo", [None])[0] != session.view.data:
        ask(Fidelity(fitted.job), "Compressing")
        return None
    _, result, found = st.session_state.photo  # the last picture stays until the next is ready
    storage = result.tables["singular_values"]["storage"][result.rank]
    pictures, figures = st.columns([6, 1], gap="medium")
    pictures.html(markup.pair((found["original"], "Original"), (found["rebuilt"], f"Rank {result.rank}")))
    figures.metric("Storage", f"{storage:.1%}", help="Numbers in U, S and V, over numbers in the photo.")
    figures.metric(
        "PSNR", f"{found['psnr']:.1f} dB", help="Peak signal-to-noise ratio. Above 35 is hard to tell apart."
    )
    figures.metric("SSIM", f"{found['ssim']:.3f}", help="Structural similarity. 1 is identical.")
    return result


def _forms(data: Loaded, result: Result) -> None:
    rows, columns = data.shape.rows, data.shape.columns
    short = min(rows, columns)
    rank = (
        ask(NumericalRank(data.session.view.data), "Finding the numerical rank")
        if short <= LONGEST_FULL_SVD
        else None
    )
    sizes = {
        "Thin: every singular value": short,
        "Compact: those above rounding": rank,
        "Truncated: the largest": result.rank,
    }
    shapes = {
        form: (f"{rows:,} × {k:,}", f"{k:,} × {k:,}", f"{k:,} × {columns:,}")
        for form, k in sizes.items()
        if k
    }
    st.table(pd.DataFrame.from_dict(shapes, "index", columns=["U", "S", "Vᵀ"]), border="horizontal")
    known = len(result.details["singular_values"])
    st.caption(f"The numerical rank is {rank:,}." if rank else f"The numerical rank is at least {known:,}.")
    table(result.tables["singular_values"], 170, "%.4g")
