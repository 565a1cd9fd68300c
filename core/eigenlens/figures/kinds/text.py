"""Text: rows are documents, and columns are terms."""

from html import escape

import numpy as np
import pandas as pd

from eigenlens.arrays import Array
from eigenlens.figures.kinds.presenter import Presenter
from eigenlens.figures.markup import snippet
from eigenlens.methods.result import Result

EXAMPLES, EXAMPLE_LENGTH = 2, 90
CANDIDATES = 20
"""More than the examples, since corpora hold repeats."""


class TextPresenter(Presenter):
    has_cards = True
    has_terms = True

    @property
    def documents(self) -> pd.Series:
        assert self.dataset.documents is not None
        return self.dataset.documents

    def content(self, rows: Array, columns: int | None = None) -> pd.DataFrame:
        return self.documents.iloc[rows].to_frame()

    def glimpse(self, rows: Array) -> pd.DataFrame:
        return self.documents.iloc[rows].map(snippet).to_frame("text")

    def _previewed(self, rows: Array) -> pd.DataFrame:
        return self.glimpse(rows)

    def card(self, row: int) -> dict[str, str]:
        return {"text": snippet(self.documents.iloc[row])}

    def _examples(self, result: Result, index: int) -> str:
        scores, likeness = result.scores[:, index], result.prepared.values @ result.basis[index]
        rows = result.prepared.rows[np.lexsort((-likeness, -scores))[:CANDIDATES]]
        openings = list(dict.fromkeys(snippet(text, EXAMPLE_LENGTH) for text in self.documents.iloc[rows]))
        quotes = "".join(f"<p>“{escape(text)}”</p>" for text in openings[:EXAMPLES])
        if result.scores.min() < 0:
            return quotes
        leading = np.count_nonzero((scores > 0) & (scores >= result.scores.max(axis=1)))
        return f"<p>Leads {leading:,} documents, such as:</p>{quotes}"

    def equation_note(self, unit: str) -> str:
        return f"Rows are shown in {unit}."

    def _usual_row(self, result: Result) -> Array:
        return np.zeros(len(result.feature_names))
