"""Kernel PCA: the lifted rows, and the rows at the ends of each axis."""

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene
from pages.parts.widgets.controls import tabs


def page() -> None:
    method_page(
        current_scene(), controls={"axis tabs": lambda names: tabs("kpca_axis", dict(enumerate(names)))}
    )
