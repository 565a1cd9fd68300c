"""A data set as it was read. Rows are samples."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Matrix
from eigenlens.data.paths import short_names
from eigenlens.data.reading import Pivot

KindName = Literal["table", "images", "text", "vectors"]
Measure = Literal["counts", "abundances", "intensities", "expression", "genotypes", "ratings", "spectra"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Read-only values with the names, labels and notes that came with them. `load` makes one.

    Attributes
    ----------
    values : ndarray or csr_array of shape (rows, features)
        float32 or float64. A missing cell is NaN.
    row_ids, feature_names : Index
        Unique strings.
    annotations : DataFrame
        Every column that is neither a feature nor the id, indexed by `row_ids`: strings or numbers.
    kind : {"table", "images", "text", "vectors"}
        `kinds.kind_of` tells what follows from it.
    notes : tuple of str
        Plain sentences on how it was read.
    name : str
        Of the file or folder.
    id_name : str or None
        The column that gave the row ids, if one did.
    ignored : tuple of str
        Annotations that make no sense as labels either: counters, dates, constant or mostly empty columns.
    metric : {"euclidean", "cosine"}
        The distance that suits these rows.
    image_shape : tuple of int or None
        For images: (height, width) or (height, width, 3). A row is one image in C order.
    photo_shape : tuple of int or None
        For a single photo, whose rows of pixels are the rows: its shape. Colour planes lie side by side.
    documents : Series or None
        For text: each row's document, indexed by `row_ids`. `values` then holds word counts.
    encoding : str or None
        The encoding that a text file was read with.
    sheets : tuple of str
        A workbook's sheets, the one that was read first.
    unjoined : tuple of str
        A project's tables of labels that match none of these rows, and wait for another reading.
    original_size : tuple of int or None
        For a photo, or images of one size, that were resized: the height and width in the file.
    feature_annotations : DataFrame or None
        What is known of each feature, such as a gene's symbol or a question's wording. Indexed by
        `feature_names`.
    measures : str or None
        What the values are, where the file's format tells: "counts" (of reads or molecules), "abundances"
        (of taxa), "intensities" (of a mass spectrometer or a cytometer), "expression" (already processed),
        "genotypes", "ratings" or "spectra".
    likely_labels : tuple of str
        Features that look like a class, though nothing proves it.
    possible_dates : tuple of str
        Features that could be a spreadsheet's day numbers.
    turned : bool
        The samples were the columns of the file.
    dates : tuple of str
        The annotations that hold dates, as ISO 8601 text. They colour by time, even if among `ignored`.
    answer_scales : tuple of tuple of str
        The answers in words that were read as 1, 2, 3 and so on.
    pivot : Pivot or None
        For a long table: the columns that gave the rows, the features and the values.
    """

    values: Matrix
    row_ids: pd.Index
    feature_names: pd.Index
    annotations: pd.DataFrame
    kind: KindName = "table"
    notes: tuple[str, ...] = ()
    name: str = "data"
    id_name: str | None = None
    ignored: tuple[str, ...] = ()
    metric: Literal["euclidean", "cosine"] = "euclidean"
    image_shape: tuple[int, ...] | None = None
    photo_shape: tuple[int, ...] | None = None
    documents: pd.Series | None = None
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    unjoined: tuple[str, ...] = ()
    original_size: tuple[int, int] | None = None
    feature_annotations: pd.DataFrame | None = None
    measures: Measure | None = None
    likely_labels: tuple[str, ...] = ()
    possible_dates: tuple[str, ...] = ()
    turned: bool = False
    dates: tuple[str, ...] = ()
    answer_scales: tuple[tuple[str, ...], ...] = ()
    pivot: Pivot | None = None

    def __post_init__(self) -> None:
        if isinstance(self.values, np.ndarray):
            locked = self.values.view()  # a view, so the caller's own array stays writable
            locked.flags.writeable = False
            object.__setattr__(self, "values", locked)

    def __repr__(self) -> str:
        rows, features = self.values.shape
        return f"Dataset({self.name!r}, {self.kind}, {rows:,} rows x {features:,} features)"

    @property
    def has_named_vectors(self) -> bool:
        """As with word vectors: a column means nothing by itself, so rows must speak for a pattern."""
        return self.kind == "vectors" and self.id_name is not None

    @cached_property
    def row_names(self) -> pd.Index:
        """The ids as a screen shows them: in a table, file paths lose what they all share."""
        return short_names(self.row_ids) if self.kind == "table" else self.row_ids

    def column(self, name: str) -> pd.Series | None:
        """An annotation or a feature by name.

        Parameters
        ----------
        name : str
            An annotation's name goes before a feature's.

        Returns
        -------
        Series or None
            Indexed by `row_ids`. None if there is no such column.
        """
        if name in self.annotations:
            return self.annotations[name]
        if name not in self.feature_names:
            return None
        cells = self.values[:, [self.feature_names.get_loc(name)]]
        return pd.Series(
            (cells.toarray() if isinstance(cells, csr_array) else cells)[:, 0], self.row_ids, name=name
        )

    @cached_property
    def digest(self) -> str:
        """SHA-256 of every value, name and label."""
        values = self.values
        parts = [values.data, values.indices, values.indptr] if isinstance(values, csr_array) else [values]
        facts = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        facts |= {"shape": values.shape, "types": [part.dtype.str for part in parts]}
        digest = hashlib.sha256(json.dumps(facts).encode())
        for part in parts:
            digest.update(np.ascontiguousarray(part).data)
        for names in (self.row_ids, self.feature_names, self.documents):
            digest.update(json.dumps(None if names is None else names.tolist()).encode())
        for name, column in self.annotations.items():
            digest.update(json.dumps([name, column.tolist()], default=str).encode())
        return digest.hexdigest()


_PLAIN_FIELDS = (
    "kind",
    "notes",
    "name",
    "id_name",
    "ignored",
    "metric",
    "image_shape",
    "photo_shape",
    "encoding",
    "sheets",
    "measures",
)
