"""Vector quantisation: a few prototypes, and which rows each one stands in for."""

from pages.parts.method_page import method_page
from pages.parts.state.scenes import current_scene


def page() -> None:
    method_page(current_scene())
