"""One presenter for each kind of data: how its rows, components, reconstructions and contrasts look."""

from functools import lru_cache

from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import IMAGES, PHOTO, TABLE, TEXT, VECTORS, kind_of
from eigenlens.figures.kinds.images import ImagesPresenter
from eigenlens.figures.kinds.photo import PhotoPresenter
from eigenlens.figures.kinds.presenter import Presenter
from eigenlens.figures.kinds.table import TablePresenter
from eigenlens.figures.kinds.text import TextPresenter
from eigenlens.figures.kinds.vectors import VectorsPresenter

_PRESENTERS: dict[str, type[Presenter]] = {
    TABLE.name: TablePresenter,
    IMAGES.name: ImagesPresenter,
    PHOTO.name: PhotoPresenter,
    TEXT.name: TextPresenter,
    VECTORS.name: VectorsPresenter,
}


@lru_cache(maxsize=4)
def presenter(dataset: Dataset) -> Presenter:
    return _PRESENTERS[kind_of(dataset).name](dataset)
