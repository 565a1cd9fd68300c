"""Factor analysis: loadings, whether the data suit it, and how well the model fits."""

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene


def page() -> None:
    method_page(current_scene())
