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
    positional_columns: bool = False
    """New rows are matched to the fitted columns by position, whatever their names."""
    positional_rows: bool = False
    """The rows may have no ids, so a single column of labels is matched by position."""
    words: bool = False
    """The columns count words, and a vocabulary is learnt from the documents."""
    pixels: bool = False
    """Each row is an image."""


TABLE = Kind("table", named_columns=True, transposable=True)
IMAGES = Kind("images", "image", "pixel", positional_columns=True, pixels=True)
PHOTO = Kind("photo", transposable=True, positional_columns=True, positional_rows=True)
"""One photo, whose rows of pixels are the rows."""
TEXT = Kind("text", "document", "term", words=True)
VECTORS = Kind("vectors", transposable=True, positional_columns=True, positional_rows=True)


def kind_of(dataset: Dataset) -> Kind:
    if dataset.photo_shape:
        return PHOTO
    return {kind.name: kind for kind in (TABLE, IMAGES, TEXT, VECTORS)}[dataset.kind]
