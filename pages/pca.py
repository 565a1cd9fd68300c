"""PCA: scores, variance, and what the components are made of."""

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.widgets.controls import switch, tabs

SIDES = {"variance": "Variance", "components": "Components", "circle": "Correlation circle"}
DETAILS = {
    "loadings": "Loadings",
    "contributions": "Contributions",
    "cos2": "cos²",
    "distances": "Distances",
    "reconstruction": "Reconstruction",
    "eigenvalues": "Eigenvalues",
}


def page() -> None:
    scene = current_scene()
    result, is_solid = scene.fits[0].result, scene.pictures[0].is_solid

    def switches() -> None:
        switch("Biplot", "biplot", disabled=is_solid)
        switch("Ellipses", "ellipses", disabled=is_solid or scene.context.colours.ramp)
        switch("3-D", "three_d", disabled=bool(result and result.rank < 3))

    method_page(
        scene,
        switches=switches,
        side_controls=lambda: tabs("pca_side", SIDES),
        controls={"details tabs": lambda: tabs("pca_details", DETAILS)},
    )
