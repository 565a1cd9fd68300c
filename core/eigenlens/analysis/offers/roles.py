"""Columns in the wrong role: classes, dates and demographics among the features, and categories left out."""

import re
from collections import Counter

import numpy as np

from eigenlens.analysis.offers.evidence import Evidence, named
from eigenlens.analysis.offers.offer import Offer, OfferKind
from eigenlens.arrays import Array
from eigenlens.data.kinds import kind_of
from eigenlens.data.preparation.covariates import holds_groups
from eigenlens.data.preparation.lookup import names_batch
from eigenlens.data.tables.table import counted, listed

FEWEST_FEATURES = 2
MOST_ANSWERS = 11  # a scale from 0 to 10
FEWEST_ANSWERS = 3  # columns of 0 and 1 are more often a model's dummies than a test's items
FEWEST_ITEMS = 5
MOSTLY_ITEMS = 0.6
USED_END = 0.01  # of the answers: a scale's ends are ticked, where a count's largest value is a rarity

MOST_LEVELS = 20  # as many indicators would outweigh the other columns
FEWEST_CATEGORIES = 3
CATEGORIES_PER_FEATURE = 0.5  # fewer are there to colour by

_ABOUT_THE_PERSON = re.compile(
    r"(?i)(^|[\W_])(age|alter|edu|educ|education|income|sex|gender|race|ethnicity|country|region|marital"
    r"|occupation|duration|weight|grade)($|[\W_])"
)


def class_column(evidence: Evidence) -> Offer | None:
    """One that the reader took for a likely class."""
    names = [name for name in evidence.dataset.likely_labels if name in evidence.names]
    if not names:
        return None
    levels = evidence.levels[evidence.names.get_loc(names[0])]
    if len(names) > 1:
        return _as_labels(evidence, "class", f"{named(names)} look like classes, not measurements.", names)
    reason = f"{named(names)} has only {levels} different values, and looks like a class, not a measurement."
    return _as_labels(evidence, "class", reason, names)


def date_columns(evidence: Evidence) -> Offer | None:
    """Those whose numbers the reader found could be dates."""
    names = [name for name in evidence.dataset.possible_dates if name in evidence.names]
    if not names:
        return None
    example = evidence.quantile(0.5)[evidence.names.get_loc(names[0])]
    reason = f"{named(names)} may hold dates written as numbers, such as {example:.0f}."
    return _as_labels(evidence, "dates", reason, names)


def not_rating_items(evidence: Evidence) -> Offer | None:
    """The few columns of a questionnaire that are not answers on its scale."""
    if not evidence.is_table or not FEWEST_ITEMS < len(evidence.names) <= len(evidence.sample):
        return None
    lows, highs = evidence.quantile(0), evidence.quantile(1)
    ratings = evidence.whole & (highs - lows < MOST_ANSWERS) & (highs > lows)
    if not ratings.any():
        return None
    low, high = Counter(zip(lows[ratings], highs[ratings], strict=True)).most_common(1)[0][0]
    on_scale = ratings & (lows == low) & (highs == high)
    if high - low + 1 < FEWEST_ANSWERS:
        return None
    if on_scale.sum() < FEWEST_ITEMS or np.mean(evidence.sample[:, on_scale] == high) < USED_END:
        return None
    near = evidence.whole & (lows >= low - (high - low)) & (highs <= high + (high - low))
    others = _beside_the_items(evidence, ratings, on_scale, near)
    if not others.any() or np.mean(~others) < MOSTLY_ITEMS:
        return None
    names = list(evidence.names[others])
    verb = "is not a rating item" if len(names) == 1 else "are not rating items"
    reason = f"{named(names)} {verb}, unlike the {int(on_scale.sum())} that run from {low:g} to {high:g}."
    return _as_labels(evidence, "not items", reason, names)


def _beside_the_items(evidence: Evidence, ratings: Array, on_scale: Array, near: Array) -> Array:
    """A mask. A column is an item if it keeps near the scale, or is numbered like others that are ratings."""
    stems = [re.sub(r"\d+.*", "#", name) for name in evidence.names]
    families = Counter(stem for stem, is_rating in zip(stems, ratings, strict=True) if is_rating)
    numbered = np.array([stem.endswith("#") and families[stem] > 1 for stem in stems])
    personal = np.array([bool(_ABOUT_THE_PERSON.search(name)) for name in evidence.names])
    short_names = np.array([len(name.split()) <= 3 for name in evidence.names])  # not a question's wording
    if numbered[on_scale].mean() >= MOSTLY_ITEMS:
        return ~numbered & (~on_scale | (personal & short_names))
    return ~numbered & (~near | (personal & short_names))


def _as_labels(evidence: Evidence, kind: OfferKind, reason: str, names: list[str]) -> Offer | None:
    if len(evidence.names) - len(names) < FEWEST_FEATURES:
        return None
    action = "Make it a label" if len(names) == 1 else "Make them labels"
    return Offer(kind, reason, action, {"drop_columns": names}, tuple(names))


def unused_categories(evidence: Evidence) -> Offer | None:
    """Where categories are a large part of what the table says. The one that colours the points stays out."""
    features = len(evidence.names)
    too_few = features < FEWEST_FEATURES and not evidence.choices.add_columns
    if not kind_of(evidence.dataset).named_columns or evidence.choices.add_columns:
        return None
    if len(evidence.unused_labels.columns) < CATEGORIES_PER_FEATURE * features:
        return None
    labels = evidence.unused_labels.iloc[evidence.sampled_rows(len(evidence.sample))]
    most = min(MOST_LEVELS, len(labels) // 2)
    if not too_few:  # numbers are labels only if their name says so, as that of a year or a class does
        labels = labels.select_dtypes(exclude="number")
    found = [
        name
        for name in labels.columns
        if 2 <= labels[name].nunique() <= most and holds_groups(name, labels[name]) and not names_batch(name)
    ]
    names = [name for name in found if name != evidence.label]
    if too_few and len(names) < FEWEST_FEATURES:
        names = found
    if len(names) < (1 if too_few else max(FEWEST_CATEGORIES, CATEGORIES_PER_FEATURE * features)):
        return None
    reason = f"{counted(len(found), 'categorical column')} {'is' if len(found) == 1 else 'are'} not used"
    if len(names) < len(found):
        reason += f". All but {listed([evidence.label])}, the colour, could be features."
    else:
        reason += f": {named(names)}."
    return Offer("categories", reason, "Include them", {"add_columns": names}, tuple(names))
