"""Splitting text into words, in any script, and counting them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np
import pandas as pd
import regex
from scipy.sparse import csr_array

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['\u200c\u200d][\p{L}\p{M}]+)*")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)*")  # the same for ASCII, and faster
_POSSESSIVE = re.compile(r"'s\b")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]")
_FULL_WIDTH_OR_LIGATURE = re.compile("[\ufb00-\ufefc\uff01-\uffef]+")
_BREAK = regex.compile(r"[^\p{L}\p{N}\p{M}\p{Cf}\s'’-]+|\s-+\s|\n\s*\n")
_RESPELLINGS = {"’": "'", "\u00ad": "", "\u2060": "", "i\u0307": "i"}


def words(text: str) -> list[str]:
    """The words of `text`, in lower case and without a possessive 's."""
    text = _POSSESSIVE.sub("", _plain(text))
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found = _WORD.findall(text)
    return list(_segmented(found)) if _UNSPACED.search(text) else found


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


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    # NFKC throughout would take apart a Thai vowel that the dictionary needs whole.
    text = _FULL_WIDTH_OR_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = unicodedata.normalize("NFC", text).lower()
    for old, new in _RESPELLINGS.items():
        text = text.replace(old, new)
    return text


def _segmented(runs: list[str]) -> Iterator[str]:
    """Chinese, Japanese, Thai, Lao, Khmer and Burmese have no spaces: ICU's dictionaries find the words."""
    from icu4py.breakers import WordBreaker

    return (word for word in WordBreaker(" ".join(runs), "und") if _WORD.match(word))
