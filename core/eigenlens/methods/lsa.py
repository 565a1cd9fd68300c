"""Latent semantic analysis (Deerwester et al. 1990): the SVD of documents x terms, read as meanings.

Documents lie at U S and terms at V S. A query is folded in like a new document.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix
from eigenlens.data.dataset import Dataset
from eigenlens.errors import InputError
from eigenlens.methods import svd
from eigenlens.methods.method import Fit
from eigenlens.methods.result import Result
from eigenlens.methods.settings import rank_setting


@dataclass(frozen=True)
class Parameters:
    rank: int = rank_setting("How many dimensions of meaning to keep.", most=2000, slider=100, opening=50)


def fit(X: Matrix, params: Any, **context: Any) -> Fit:
    found = svd.fit(X, params, **context)
    note = (
        "The first dimension lies near the average document, "
        "so it says more about length and style than subject."
    )
    return replace(
        found,
        axis_name="LSA",
        shares=None,  # beside variances, the uncentred first share misleads; the singular values do not
        best_axes=(1, 2),
        notes=(*found.notes, note),
    )


def terms(result: Result) -> pd.Index:
    """The words that `similar_terms` searches: the columns, or the rows of word vectors."""
    return result.row_ids if result.dataset.has_named_vectors else result.feature_names


def term_positions(result: Result) -> Array:
    return result.basis.T * result.details["singular_values"][: result.rank]


def search(result: Result, query: str) -> pd.Series:
    """The documents by their cosine with a typed query, the closest first."""
    if result.dataset.documents is None:
        raise InputError("Only text can be searched. Load the data with a text column.")
    ids = pd.Index(["query"])
    typed = pd.DataFrame({str(result.dataset.documents.name): [query]}, ids)
    recipe = replace(result.prepared.recipe, adjustment=None)  # a query belongs to no batch
    weights = recipe.apply(Dataset(np.empty((1, 0)), ids, ids[:0], typed))
    if not weights.sum():
        raise InputError(f"No word of {query!r} is among the terms. Try other words.")
    return _by_cosine(result.scores, svd.transform(result, weights)[0], result.row_ids)


def similar_terms(result: Result, term: str) -> pd.Series:
    """The other terms by their cosine with this one, the closest first."""
    names = terms(result)
    term = term if term in names else term.strip().casefold()
    if term not in names:
        raise InputError(f"{term!r} is not among the terms. Try another word.")
    positions = result.scores if result.dataset.has_named_vectors else term_positions(result)
    return _by_cosine(positions, positions[names.get_loc(term)], names).drop(term)


def _by_cosine(points: Array, target: Array, names: pd.Index) -> pd.Series:
    lengths = np.linalg.norm(points, axis=1) * np.linalg.norm(target)
    cosines = pd.Series(points @ target / np.where(lengths > 0, lengths, np.inf), names, name="cosine")
    return cosines.sort_values(ascending=False, kind="stable")


METHOD = replace(
    svd.METHOD,
    key="lsa",
    title="LSA",
    summary="Documents and terms in one space, where words that keep the same company lie together.",
    parameters=Parameters,
    fit=fit,
    units={**svd.METHOD.units, "terms": "{prepared}"},
    tables={**svd.METHOD.tables, "terms": lambda result: result.by_feature(term_positions(result))},
)
