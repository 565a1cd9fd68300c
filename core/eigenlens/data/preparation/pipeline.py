"""`prepare`: each step in order, learning the recipe on the way."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.limits import check_shape
from eigenlens.data.preparation import matrices, scaling
from eigenlens.data.preparation.adjusting import adjusted
from eigenlens.data.preparation.categories import Categories, learn_categories
from eigenlens.data.preparation.choices import Preparation
from eigenlens.data.preparation.counts import for_counts
from eigenlens.data.preparation.draft import Draft
from eigenlens.data.preparation.extremes import limit_extremes
from eigenlens.data.preparation.filling import located_codes
from eigenlens.data.preparation.gaps import fill_gaps, find_gaps
from eigenlens.data.preparation.given import prepare_matrix, recognise, why_rows
from eigenlens.data.preparation.inputs import Features
from eigenlens.data.preparation.lookup import labels, numbers
from eigenlens.data.preparation.prepared import Prepared
from eigenlens.data.preparation.recipe import Recipe
from eigenlens.data.preparation.selection import check_named_columns, select, split_added
from eigenlens.data.preparation.transforms import CENTRED_ROWS, learn_mirrors, make_dense_if_needed, transform
from eigenlens.data.preparation.units import scaling_note
from eigenlens.data.preparation.vocabulary import Vocabulary, learn_vocabulary
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError


def prepare(dataset: Dataset, preparation: Preparation | None = None) -> Prepared:
    """Select, limit, fill, transform, choose columns, add categories, scale and adjust, in turn."""
    choices, notes = for_counts(dataset, preparation or Preparation())
    check_named_columns(dataset, choices)
    matrix = recognise(dataset) if choices.square == "auto" else None
    if matrix and (prepared := prepare_matrix(dataset, choices, matrix)):
        return prepared
    draft = select(dataset, choices)
    draft.notes += [why_rows(matrix, choices)] if matrix else notes
    prepared = _prepare_rows(draft, dataset, choices)
    return adjusted(prepared, dataset, choices) if choices.adjust_for else prepared


def _prepare_rows(draft: Draft, dataset: Dataset, choices: Preparation) -> Prepared:
    kind = kind_of(dataset)
    if choices.adjust_for and not kind.words:
        draft.drop_columns(draft.names.isin(choices.adjust_for), "that the others are adjusted for")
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
    make_dense_if_needed(draft, choices)
    means = find_gaps(draft, choices)
    limits = limit_extremes(draft, means) if choices.extremes == "limit" and not kind.words else None
    if limits:
        means = matrices.column_means(draft.values)
    automatic = choices.scale == "auto" and kind.named_columns
    evidence = _evidence_of_one_unit(draft, choices, mixed=bool(added or categorical)) if automatic else None
    standard = choices.scale == "standard" or (automatic and not evidence)
    mirrors = learn_mirrors(draft, choices.reverse_columns)
    filler, means = fill_gaps(draft, choices, means, log=log)
    added = tuple(name for name in added if name in draft.names)
    inputs = draft.names
    done = transform(draft, choices, mirrors, log=log)
    categories = _learn_categories(draft, dataset, categorical)
    _drop_constant(draft, kind.named_columns, categories, rounded=done.normaliser is not None)
    if done.changed or len(draft.names) < len(inputs):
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
        normaliser=done.normaliser,
        log=done.log,
        kept=_positions(draft.names, inputs),
        categories=categories,
        divisors=divisors,
        limits=limits,
        column_codes=located_codes(choices.column_codes, inputs),
        mirrors=mirrors,
        logged=done.logged,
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


def _evidence_of_one_unit(draft: Draft, choices: Preparation, *, mixed: bool) -> str | None:
    if mixed:
        return None
    if choices.normalise in CENTRED_ROWS:
        return f"they all hold {CENTRED_ROWS[choices.normalise]}"
    if choices.counts == "normalise":
        return "they all hold counts"
    if choices.log_columns and not choices.log and 0 < draft.names.isin(choices.log_columns).mean() < 1:
        return None
    return scaling.evidence_of_one_unit(draft)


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
