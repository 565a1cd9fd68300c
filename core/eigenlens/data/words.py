"""Splitting text into words, and counting them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
import pandas as pd
import regex
from scipy.sparse import csr_array

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:'[\p{L}\p{M}]+)*")
_BREAK = regex.compile(r"[^\p{L}\p{N}\p{M}\s'’-]+|\n\s*\n")


def words(text: str) -> list[str]:
    """The words of `text` in lower case."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))


def phrases(text: str) -> list[str]:
    """Each pair of neighbouring words that no punctuation parts."""
    runs = map(words, _BREAK.split(text))
    return [f"{first} {second}" for run in runs for first, second in pairwise(run)]


def count_terms(documents: Iterable[list[str]]) -> tuple[csr_array, pd.Index]:
    """Documents x terms counts, and the terms in alphabetical order."""
    numbering: defaultdict[str, int] = defaultdict(count().__next__)
    rows = [np.fromiter(map(numbering.__getitem__, terms), np.int32, len(terms)) for terms in documents]
    terms = pd.Index(list(numbering), dtype=str)
    order = terms.argsort()
    indices = order.argsort().astype(np.int32)[np.concatenate([np.empty(0, np.int32), *rows])]
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    counts = csr_array((np.ones(len(indices)), indices, starts), shape=(len(rows), len(terms)))
    counts.sum_duplicates()
    return counts, terms[order]
