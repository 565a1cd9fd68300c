"""What is that group, and is it real?"""

import numpy as np
import streamlit as st

from eigenlens.analysis.clusters import MARGIN, SMALLEST_GROUP
from eigenlens.figures import answers
from eigenlens.figures.rows import pixel_range
from eigenlens.methods.neighbour_maps import PERPLEXITY
from eigenlens.workspace.projects.view import Panel
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.tasks.questions import Cohesion, Describing, Separate
from pages.parts.state.loaded import Loaded, ask
from pages.parts.widgets import controls
from pages.parts.widgets.text import say

OWN_LABEL = "My groups"
HOLDS = 0.8


def group_actions(data: Loaded) -> None:
    session, view = data.session, data.session.view

    def keep() -> None:
        if name := st.session_state["group name"].strip():
            groups = session.view.labels.get(OWN_LABEL, {}) | {name: session.view.selection}
            session.update(labels=session.view.labels | {OWN_LABEL: groups}, colour=OWN_LABEL, selection="")

    with st.popover("Keep as a label", size="small"), st.form("keep", border=False, clear_on_submit=True):
        st.text_input("Name of this group", key="group name")
        st.form_submit_button("Keep", on_click=keep)
    if view.options.get("versus") != view.selection:
        st.button(
            "Compare others with these",
            size="small",
            on_click=session.set_option,
            args=["versus", view.selection],
            help="Then select a second group.",
        )


def what_is_it(data: Loaded) -> None:
    session, chosen = data.session, data.selected
    held = (
        unpack(str(session.view.options.get("versus", "")), len(data.dataset.row_ids))[data.prepared.rows]
        & ~chosen
    )
    if chosen.all():
        return
    if session.view.options.get("versus"):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"Against the {held.sum():,} rows selected before."
                if held.any()
                else "Now select a second group.",
                "quiet",
                fit=True,
            )
            st.button("Use the rest instead", size="small", on_click=session.set_option, args=["versus", ""])
    if found := ask(Describing(session.view.data, pack(chosen), pack(held)), "Comparing", 0.3):
        say(found.sentence, "answer")
        with st.expander("What sets them apart"):
            shape = data.prepared.image_shape
            st.html(answers.contrast(found, shape, pixel_range(data.dataset) if shape else (0, 1)))
    if min(chosen.sum(), (~chosen).sum()) >= SMALLEST_GROUP and controls.switch(
        "Is this group real?", "is it real"
    ):
        _is_it_real(data)


def _is_it_real(data: Loaded) -> None:
    view, group = data.session.view, pack(data.selected)
    if found := ask(Separate(view.data, group), "Lassoing structureless data the same way"):
        if found.real:
            say("It is real: it stands apart in the data itself.", "answer")
        else:
            say(
                "It does not pass: it is not clearly more separate than clumps of structureless data.",
                "answer",
            )
        say(
            f"It leaks {found.leak:.0%} of the neighbour ties that a random group would. "
            f"The best lasso in noise leaks {found.chance.min():.0%}, "
            f"and a real group stays under {MARGIN * found.chance.min():.0%}.",
            "quiet",
        )
    stops = PERPLEXITY.stops(data.shape) if PERPLEXITY.stops else ()
    usual = PERPLEXITY.default_for(data.shape)
    panels = [
        Panel("tsne", {"perplexity": max(stops[0], min(value, stops[-1]))}, seed)
        for value, seed in ((usual, 1), (usual, 2), (usual // 3, 3), (2 * usual, 4))
    ]
    tasks = [Cohesion(view.job(panel, data.shape), group) for panel in panels]
    shares = [held["share"] for task in tasks if (held := data.session.need(task))]
    if len(shares) < len(tasks):
        say(f"Trying other seeds and perplexities: {len(shares)} of {len(tasks)} done.", "quiet")
    else:
        together = np.sum(np.array(shares) >= HOLDS)
        say(
            f"It stays together in {together} of {len(tasks)} t-SNE maps with other seeds and perplexities. "
            f"That alone proves nothing: clumps of noise recur too."
        )
