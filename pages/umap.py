"""UMAP: the map, and how far to trust it."""

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene


def page() -> None:
    method_page(current_scene())
