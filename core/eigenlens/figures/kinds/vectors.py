"""Vectors: a column means nothing by itself, so rows are known by their ids and labels."""

from eigenlens.data.dataset import Dataset
from eigenlens.figures.kinds.presenter import Presenter


class VectorsPresenter(Presenter):
    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self.shows_names = dataset.id_name == "word"
