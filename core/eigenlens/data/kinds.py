"""The kinds of data. Each has its own nouns and default preparation, and a presenter in figures/kinds."""

from dataclasses import dataclass

from eigenlens.data.dataset import Dataset


@dataclass(frozen=True)
class Kind:
    name: str
    row_noun: str = "row"
    column_noun: str = "column"
    named_columns: bool = False
    """Each column is a measurement of its own, with a name and perhaps a unit of its own."""
    transposable: bool = False


TABLE = Kind("table", named_columns=True, transposable=True)
IMAGES = Kind("images", "image", "pixel")
PHOTO = Kind("photo", transposable=True)
"""One photo, whose rows of pixels are the rows."""
TEXT = Kind("text", "document", "term")
VECTORS = Kind("vectors", transposable=True)


def kind_of(dataset: Dataset) -> Kind:
    if dataset.photo_shape:
        return PHOTO
    return {kind.name: kind for kind in (TABLE, IMAGES, TEXT, VECTORS)}[dataset.kind]
