"""Key features: the mean pattern, the signature, the best splitters, and a smallest separating set."""

import numpy as np
import streamlit as st
from scipy.ndimage import maximum_filter

from eigenlens.figures import markup
from eigenlens.figures.rows import pixel_range
from eigenlens.methods.keyfeatures import NEARLY_ALL, decoder
from eigenlens.methods.result import Result
from eigenlens.workspace.tasks.fitting import Job
from eigenlens.workspace.tasks.studies import Signatures
from pages.parts.components import table
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets import controls
from pages.parts.widgets.layout import follow_up, method_page
from pages.parts.widgets.panels import picture
from pages.parts.widgets.text import notes
from pages.server.routes import workspace

OFFERED_COLUMNS = 1000


def page() -> None:
    page = method_page("keyfeatures")
    data, job, result = page.data, page.fitted.job, page.fitted.result
    with page.left:
        picture(data, page.fitted)
    if not (job and result):
        return
    with page.right:
        st.subheader(f"{result.rank} of {data.shape.columns:,} columns")
        notes(result.own_notes)
        _pictures(data, result)
        table(result.tables["selected"], 230 if result.prepared.image_shape else 400, "%.3g")
    follow_up(page)
    _decoder(data, job, result)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The signature")
        st.caption(
            f"Columns that are on, or off, in at least {NEARLY_ALL:.0%} of the rows. "
            f"They describe the set, and separate little."
        )
        table(result.tables["signature"], 300, "%.3g")
    with right:
        st.subheader("The most even splits")
        st.caption(
            "Every column with its mean, those nearest to half on first. "
            "Each of those answers a good yes-or-no question."
        )
        table(result.tables["splitters"], 300, "%.3g")
    if data.label and not data.colours.ramp and data.stored.column(data.label) is not None:
        st.subheader("Each group's signature")
        if found := ask(Signatures(job, data.label), "Comparing the groups"):
            table(found["table"], digits="%d")


def _pictures(data: Loaded, result: Result) -> None:
    if shape := result.prepared.image_shape:
        features = result.tables["features"]
        mean, (low, high) = features["mean"].to_numpy(), pixel_range(data.dataset)
        chosen = features.index.isin(result.axis_names).reshape(shape)
        chosen = maximum_filter(
            chosen, 1 + 2 * (max(shape) // 60), axes=(0, 1)
        ).ravel()  # large enough to see
        marked = np.where(chosen, -1, 0.7 * (mean - low) / (high - low))
        tiles = [
            (markup.png(mean, shape, low, high), "Mean"),
            (markup.signed_png(marked, shape, 1), "Chosen pixels"),
        ]
        st.html(markup.gallery(tiles, 130))


def _decoder(data: Loaded, job: Job, result: Result) -> None:
    session = data.session
    st.subheader("The decoder")
    offered = list(dict.fromkeys([*result.axis_names, *result.tables["splitters"].index[:OFFERED_COLUMNS]]))
    own = [name for name in str(session.view.options.get("own columns", "")).split("\n") if name in offered]
    controls.bound(
        st.multiselect,
        "Try a set of your own",
        offered,
        key="own columns",
        value=own,
        apply=lambda names: session.set_option("own columns", "\n".join(names)),
        placeholder="The chosen set",
    )
    codes = workspace().remember(f"{job.key} decoder {own}", lambda: decoder(result, own or None))
    collisions = int(codes["collides"].sum())
    st.caption(
        f"{len(codes):,} codes, of which {collisions:,} stand for more than one."
        if collisions
        else f"{len(codes):,} codes, with no collision."
    )
    table(codes, 400, "%d")
