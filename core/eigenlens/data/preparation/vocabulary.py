"""Choosing the terms of a collection of documents, and weighting them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, Matrix, cells
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.matrices import (
    beside,
    canonical,
    divide_columns,
    divide_rows,
    row_norms,
    take,
    with_cells,
)
from eigenlens.data.preparation.stop_words import STOP_WORDS
from eigenlens.data.words import count_terms, phrases, words
from eigenlens.errors import InputError

_SMALL_COLLECTION = 50


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms that were kept, and how their counts are weighted."""

    terms: pd.Index
    idf: Array | None
    """1 + log((1 + documents) / (1 + documents with the term)), or None for plain counts."""
    phrases: bool
    column: str
    """The name of the column that held the documents."""

    def apply(self, dataset: Dataset) -> Matrix:
        """The weights of new documents. Words that are not among `terms` are passed over."""
        if dataset.documents is not None:
            counts, terms, documents = dataset.values, dataset.feature_names, dataset.documents
        else:
            documents = self._documents(dataset)
            counts, terms = count_terms(map(words, documents))
        if self.phrases:
            counts, terms = _with_phrases(counts, terms, documents)
        return self.weigh(counts, terms)

    def weigh(self, counts: Matrix, terms: pd.Index) -> Matrix:
        found = self.terms.get_indexer(terms)
        known = np.flatnonzero(found >= 0)
        kept = csr_array(take(counts, known, axis=1))
        indices = found[known].astype(kept.indices.dtype)[kept.indices]
        weights = canonical(csr_array((kept.data, indices, kept.indptr), (kept.shape[0], len(self.terms))))
        if self.idf is None:
            return weights
        # A word's tenth mention says less than its first, and topics come out cleaner for it.
        weights = with_cells(weights, 1 + np.log(cells(weights)))
        weights = divide_columns(weights, 1 / self.idf)
        return divide_rows(weights, row_norms(weights, 2))

    def _documents(self, dataset: Dataset) -> pd.Series:
        """A few short documents may have been read as the labels or the ids of a table."""
        if self.column in dataset.annotations:
            return dataset.annotations[self.column].fillna("").astype(str)
        if self.column == dataset.id_name:
            return dataset.row_ids.to_series()
        raise InputError("This fit was made on text, and the new rows hold none. Choose their text column.")


def learn_vocabulary(dataset: Dataset, rows: Array, choices: Preparation) -> tuple[Vocabulary, Matrix, str]:
    """The vocabulary of the documents at `rows`, their weights, and a note."""
    assert dataset.documents is not None
    counts, terms = take(dataset.values, rows, axis=0), dataset.feature_names
    if choices.phrases:
        counts, terms = _with_phrases(counts, terms, dataset.documents.iloc[rows])
    counts = csr_array(counts)
    total = int(np.count_nonzero(np.diff(counts.indptr)))
    frequency = np.bincount(counts.indices, minlength=len(terms))
    least = choices.min_documents or (1 if total < _SMALL_COLLECTION else 2)
    rare, common = frequency < least, frequency / max(total, 1) > choices.max_share
    stopped = np.zeros(len(terms), bool)
    stopped[~rare] = _stopped(terms[~rare], choices.stop_words + choices.drop_columns)
    kept = ~(rare | common | stopped)
    reasons = (
        f"{stopped.sum():,} stop words, numbers and single letters, "
        f"{(rare & (frequency > 0)).sum():,} terms in fewer than {least} documents, "
        f"and {(common & ~rare & ~stopped).sum():,} in more than {choices.max_share:.0%} of them"
    )
    if kept.sum() < 2:
        raise InputError(
            f"Fewer than 2 terms are left without {reasons}. "
            "Allow terms that occur in fewer documents, or in a larger share of them."
        )
    tfidf = choices.weighting == "tfidf"
    idf = 1 + np.log((1 + total) / (1 + frequency[kept])) if tfidf else None
    column = str(dataset.documents.name)
    vocabulary = Vocabulary(terms[kept], idf, choices.phrases, column)
    weights = "TF-IDF of 1 + log(count)" if tfidf else "counts"
    note = f"Kept {kept.sum():,} terms, as {weights}. Left out {reasons}."
    return vocabulary, vocabulary.weigh(counts, terms), note


def _with_phrases(counts: Matrix, terms: pd.Index, documents: pd.Series) -> tuple[Matrix, pd.Index]:
    pair_counts, pairs = count_terms(map(phrases, documents))
    return beside(counts, [pair_counts]), terms.append(pairs)


def _stopped(terms: pd.Index, extra: tuple[str, ...]) -> list[bool]:
    """Which terms are, or contain, a word that says nothing about the subject."""
    stops = STOP_WORDS | {" ".join(words(entry)) for entry in extra}

    def empty(word: str) -> bool:
        return word in stops or word.isdecimal() or (len(word) == 1 and word.isascii())

    return [term in stops or any(map(empty, term.split(" "))) for term in terms.tolist()]
