"""One photo, whose rows of pixels are the rows. It is best seen whole, beside its compression."""

import numpy as np

from eigenlens.analysis.factorisations import as_photo
from eigenlens.figures.blocks import Block, Html
from eigenlens.figures.kinds.presenter import Presenter
from eigenlens.figures.markup import data_uri, gallery

PREVIEW_WIDTH = 240


class PhotoPresenter(Presenter):
    first_page = "svd"

    def small(self) -> str:
        """The photo, about as wide as a preview."""
        assert self.dataset.photo_shape
        pixels = as_photo(np.asarray(self.dataset.values), self.dataset.photo_shape)
        stride = max(pixels.shape[1] // PREVIEW_WIDTH, 1)
        return data_uri(pixels[::stride, ::stride])

    def preview(self) -> list[Block]:
        return [Html(gallery([(self.small(), self.dataset.name)], PREVIEW_WIDTH)), *super().preview()]
