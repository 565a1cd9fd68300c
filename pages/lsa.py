"""LSA: documents and terms on one map, the poles of each dimension, and search by meaning."""

from eigenlens.workspace.scenes.pages.lsa import shows_terms
from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.widgets.controls import switch, tabs, typed

SIDES = {
    "dimensions": "Dimensions",
    "search": "Search",
    "similar": "Similar terms",
    "values": "Singular values",
}


def page() -> None:
    scene = current_scene()
    has_terms = scene.context.presenter.has_terms

    def side_controls() -> None:
        side = tabs("lsa_side", {key: title for key, title in SIDES.items() if has_terms or key != "search"})
        if side == "search":
            typed("Find documents by meaning", "query")
        elif side == "similar":
            typed("Find terms used like this one", "term")

    method_page(
        scene,
        switches=lambda: switch("Terms" if has_terms else "Columns", "terms", shows_terms(scene.context)),
        side_controls=side_controls,
    )
