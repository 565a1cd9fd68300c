"""The strip above the pictures: the data set, colour and search; and the legend, which links the panels."""

import json
from collections.abc import Mapping

import numpy as np
import streamlit as st

from eigenlens.figures.colours import share_scale
from eigenlens.figures.rows import card
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.tasks.questions import AllNeighbours
from pages.parts.share import share_button
from pages.parts.state.loaded import RELIABILITY, Loaded
from pages.parts.widgets.bridge import mount
from pages.parts.widgets.controls import choice, switch
from pages.parts.widgets.text import notes, say
from pages.server.routes import publish, workspace

LISTED_FEATURES, MOST_HOVERED_ROWS = 300, 250_000
NOUNS = {"images": ("images", "pixels"), "text": ("documents", "terms")}


def toolbar(data: Loaded, title: str = "") -> st.delta_generator.DeltaGenerator:
    """Returns a place in the strip for a page to add to."""
    dataset, session = data.dataset, data.session
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"{title} of {dataset.name}" if title else dataset.name, "name", fit=True)
        rows, columns = NOUNS.get(dataset.kind, ("rows", "columns"))
        with st.popover(f"{data.shape.rows:,} {rows} × {data.shape.columns:,} {columns}", type="tertiary"):
            notes(dataset.notes + data.prepared.notes or ["Used as it was read."])
        st.space("stretch")
        labels = [name for name in dataset.annotations if session.view.role(dataset, name) != "ignored"]
        features = list(dataset.feature_names[:LISTED_FEATURES]) if dataset.kind == "table" else []
        options = {name: f"Colour: {name}" for name in [*labels, *features, data.label] if name}
        choice(
            "Colour by",
            {"": "No colour"} | options | {RELIABILITY: "Colour: reliability"},
            key="colour",
            value=RELIABILITY if data.by_reliability else data.label or "",
            apply=lambda name: session.update(colour=name),
            label_visibility="collapsed",
            width=185,
        )
        st.text_input(
            "Find by id",
            key="search",
            type="search",
            placeholder="Find by id",
            on_change=lambda: _search(data, st.session_state.search.strip()),
            label_visibility="collapsed",
            width=140,
        )
        switch("Names", "names", session.view.shows_names(dataset))
        more = st.container(horizontal=True, vertical_alignment="center", width="content")
        share_button()
    if session.view.title or session.view.caption:
        say(" — ".join(filter(None, (session.view.title, session.view.caption))))
    return more


def _search(data: Loaded, query: str) -> None:
    """An id typed in full finds that row; anything else finds every id that holds it."""
    ids = data.prepared.row_ids
    folded = ids.str.lower()
    found = ids == query
    if query and not found.any():
        found = folded == query.lower()
        found = found if found.any() else folded.str.contains(query.lower(), regex=False)
        if not found.any():
            st.toast("No id holds that text.")
    data.select(np.asarray(found))


def legend(data: Loaded) -> None:
    view, colours, count = data.session.view, data.colours, data.shape.rows
    colours = (
        share_scale("Share of its true neighbours drawn near", count) if data.by_reliability else colours
    )
    neighbours = AllNeighbours(view.data)
    data.session.wishes.ahead += [neighbours] * (count <= MOST_HOVERED_ROWS)
    source, preparing, codes = view.source, view.data, colours.codes.tobytes()

    def ids(_: object) -> bytes | None:
        prepared = workspace().get(preparing)
        return json.dumps(prepared.row_ids.tolist()).encode() if prepared else None

    def cards(query: Mapping[str, str]) -> bytes | None:
        dataset, prepared, row = workspace().get(source), workspace().get(preparing), query.get("row", "")
        if dataset is None or prepared is None or not row.isdecimal() or int(row) >= count:
            return b"{}"
        return json.dumps(card(dataset, prepared.rows[int(row)])).encode()

    def near(query: Mapping[str, str]) -> bytes:
        found, row = workspace().get(neighbours), query.get("row", "")
        return json.dumps(
            found["rows"][int(row)].tolist() if found and row.isdecimal() and int(row) < count else []
        ).encode()

    mount(
        "legend",
        "legend",
        lambda news: data.select(unpack(news.get("selection", ""), count)),
        rows={
            "count": count,
            "ids": publish(ids, preparing.key, "ids"),
            "cards": publish(cards, preparing.key, "cards") if data.dataset.kind in NOUNS else None,
            "near": publish(near, neighbours.key),
            "names": view.shows_names(data.dataset),
        },
        colours=colours.to_plain(publish(codes, data.colours_key, data.by_reliability)),
        selection=pack(data.selected),
    )
