"""`prepare`: each step in order, learning the recipe on the way."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array, cells
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.limits import check_shape
from eigenlens.data.preparation import matrices, scaling
from eigenlens.data.preparation.categories import Categories, learn_categories
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.extremes import limit_extremes
from eigenlens.data.preparation.gaps import fill_gaps, find_gaps
from eigenlens.data.preparation.given import prepare_matrix, recognise, why_rows
from eigenlens.data.preparation.inputs import Features
from eigenlens.data.preparation.lookup import labels, numbers
from eigenlens.data.preparation.prepared import Prepared
from eigenlens.data.preparation.recipe import Normaliser, Recipe, rescale
from eigenlens.data.preparation.selection import select, split_added
from eigenlens.data.preparation.units import scaling_note
from eigenlens.data.preparation.vocabulary import Vocabulary, learn_vocabulary
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError


def prepare(dataset: Dataset, preparation: Preparation | None = None) -> Prepared:
    """Select, limit, fill, normalise, take logarithms, choose columns, add categories and scale, in turn."""
    choices, kind = preparation or Preparation(), kind_of(dataset)
    matrix = recognise(dataset) if choices.square == "auto" else None
    if matrix and (prepared := prepare_matrix(dataset, choices, matrix)):
        return prepared
    draft = select(dataset, choices)
    if matrix:
        draft.notes.append(why_rows(matrix, choices))
    added, categorical = split_added(dataset, choices)
    vocabulary = _weigh_terms(draft, dataset, choices) if kind.words else None
    if added:
        columns = [numbers(dataset, name)[draft.rows, None] for name in added]
        draft.values = matrices.beside(draft.values, columns)
        draft.names = draft.names.append(pd.Index(added))
        draft.notes.append(f"Added as features: {listed(added)}.")
    if choices.missing == "drop":
        for name in categorical:
            draft.drop_rows(labels(dataset, name).isna().to_numpy()[draft.rows], f'with no "{name}"')

    log = choices.log and not (vocabulary and choices.weighting == "tfidf")  # TF-IDF takes its own
    means = find_gaps(draft, choices)
    limits = limit_extremes(draft, means) if choices.extremes == "limit" and not kind.words else None
    if limits:
        means = matrices.column_means(draft.values)
    automatic = choices.scale == "auto" and kind.named_columns
    evidence = scaling.evidence_of_one_unit(draft) if automatic and not (added or categorical) else None
    standard = choices.scale == "standard" or (automatic and not evidence)
    filler, means = fill_gaps(draft, choices, means, log=log)
    added = tuple(name for name in added if name in draft.names)
    inputs = draft.names
    normaliser = _rescale(draft, choices, log)
    categories = _learn_categories(draft, dataset, categorical)
    _drop_constant(draft, kind.named_columns, categories, rounded=normaliser is not None)
    if log or normaliser or len(draft.names) < len(inputs):
        means = matrices.column_means(draft.values)
    divisors, means = scaling.choose_columns(draft, means, choices.top_columns, standardise=standard)
    draft.notes += scaling_note(standard, automatic, evidence)
    far_from_zero = not standard and scaling.lies_far_from_zero(draft.values, means)
    draft.values = scaling.safe_to_square(draft, means, standardised=standard)

    values, names = draft.values, draft.names
    if categories:
        indicators = [each.indicators(labels(dataset, each.name).iloc[draft.rows]) for each in categories]
        values = matrices.beside(values, indicators)
        names = names.append([pd.Index(each.feature_names) for each in categories])
        numeric = np.ones(len(draft.names)) if divisors is None else divisors
        divisors = np.concatenate([numeric, *(each.divisors(len(draft.rows)) for each in categories)])
    if not names.is_unique:
        raise InputError(
            f"Two features would be named {listed(names[names.duplicated()])}. Rename the column."
        )
    used = _positions(inputs[: len(inputs) - len(added)], dataset.feature_names)
    recipe = Recipe(
        source=vocabulary or Features(dataset.feature_names, used, kind.named_columns, dataset.image_shape),
        added=added,
        dtype=values.dtype.name,
        sparse=isinstance(values, csr_array),
        missing_codes=choices.missing_codes,
        filler=filler,
        normaliser=normaliser,
        log=log,
        kept=_positions(draft.names, inputs),
        categories=categories,
        divisors=divisors,
        limits=limits,
    )
    if divisors is not None:
        values = matrices.divide_columns(values, divisors)
    image_shape = dataset.image_shape if names.equals(dataset.feature_names) else None
    filled = _filled(draft, dataset, categories)
    return Prepared(
        values,
        draft.rows,
        draft.row_ids,
        names,
        tuple(draft.notes),
        image_shape,
        recipe,
        filled,
        far_from_zero,
    )


def _filled(draft: Draft, dataset: Dataset, categories: tuple[Categories, ...]) -> csr_array | None:
    """The draft's filled cells, and every indicator of a missing label."""
    filled = csr_array(draft.values.shape, dtype=bool) if draft.filled is None else draft.filled
    for each in categories:
        missing = csr_array(labels(dataset, each.name).isna().to_numpy()[draft.rows, None])
        filled = matrices.beside(filled, [missing[:, np.zeros(len(each.levels), int)]])
    return filled if filled.nnz else None


def _positions(names: pd.Index, among: pd.Index) -> Array:
    return np.arange(len(names)) if names.equals(among) else among.get_indexer_for(names)


def _weigh_terms(draft: Draft, dataset: Dataset, choices: Preparation) -> Vocabulary:
    vocabulary, draft.values, note = learn_vocabulary(dataset, draft.rows, choices)
    draft.names = vocabulary.terms
    draft.notes.append(note)
    draft.drop_rows(draft.values.sum(axis=1) == 0, "with none of the terms", noun="document")
    return vocabulary


def _rescale(draft: Draft, choices: Preparation, log: bool) -> Normaliser | None:
    normaliser = None
    if choices.normalise != "none":
        order = 1 if choices.normalise == "total" else 2
        sizes = matrices.row_norms(draft.values, order)
        # At size 1 every cell is small, and log(1 + x) would change next to nothing.
        normaliser = Normaliser(order, float(np.median(sizes)) if log else 1.0, sizes)
        draft.notes.append(f"Scaled each row to a {choices.normalise} of {normaliser.target:,.6g}.")
    if log:
        mirrored = ", mirrored for negative values" if (cells(draft.values) < 0).any() else ""
        draft.notes.append(f"Replaced each value x by log(1 + x){mirrored}.")
    draft.values = rescale(draft.values, normaliser, log)
    return normaliser


def _learn_categories(draft: Draft, dataset: Dataset, names: tuple[str, ...]) -> tuple[Categories, ...]:
    found = []
    for name in names:
        column = labels(dataset, name).iloc[draft.rows]
        categories = learn_categories(name, column)
        if len(categories.levels) < 2:
            draft.notes.append(f'Set aside "{name}", which has the same label in every row.')
            continue
        found.append(categories)
        if isinstance(draft.values, np.ndarray):
            width = len(draft.names) + sum(len(each.levels) for each in found)
            check_shape(len(column), width, f'With a column for each label of "{name}", the data')
        draft.notes.append(f'Added "{name}" as {len(categories.levels):,} weighted indicator columns.')
        if gaps := int(column.isna().sum()):
            draft.notes.append(
                f'Filled {counted(gaps, "missing label")} of "{name}" with each level\'s share.'
            )
    return tuple(found)


def _drop_constant(draft: Draft, table: bool, categories: tuple[Categories, ...], rounded: bool) -> None:
    """Only a table loses constant columns, as an image needs every pixel. Two others must remain."""
    tolerance = 4 * float(np.finfo(draft.values.dtype).eps) if rounded else 0.0
    varying = matrices.varying_columns(
        draft.values, enough=len(draft.names) if table else 2, tolerance=tolerance
    )
    if table:
        varying &= ~scaling.rounding_columns(draft.values)
    if not categories and not varying.any():
        raise draft.refusal(f"All {len(draft.rows):,} rows are equal, so there is no variation to analyse.")
    if table:
        draft.drop_columns(~varying, "with the same value in every row")
    if not categories and varying.sum() < 2:
        name = listed(draft.names if table else draft.names[varying])
        raise draft.refusal(f"Only one column, {name}, is usable, and at least 2 that vary are needed.")
