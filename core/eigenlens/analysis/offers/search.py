"""Every kind of offer, tried in turn."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from eigenlens.analysis.offers import amounts, batches, orientation, roles, slips
from eigenlens.analysis.offers.evidence import Evidence
from eigenlens.analysis.offers.offer import Offer, OfferKind, Offers, added_to
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import TABLE, VECTORS, kind_of
from eigenlens.data.preparation import Preparation
from eigenlens.data.preparation.given import recognise

FINDERS: dict[OfferKind, Callable[[Evidence], Offer | None]] = {
    "transpose": orientation.samples_in_columns,
    "missing code": slips.missing_codes,
    "totals": amounts.differing_totals,
    "far rows": slips.far_rows,
    "class": roles.class_column,
    "dates": roles.date_columns,
    "not items": roles.not_rating_items,
    "categories": roles.unused_categories,
    "logs": amounts.skewed_columns,
    "batch": batches.batch_effect,
}


def find_offers(dataset: Dataset, choices: Preparation, dismissed: Collection[str] = ()) -> Offers:
    """What is worth doing beyond `choices`, without the kinds that were dismissed.

    Each offer is judged as if those before it were taken, so that one fault gives one offer: a column full of
    999 is not also called skewed. Nothing follows an offer to transpose, which changes every other question.
    """
    if kind_of(dataset) not in (TABLE, VECTORS) or len(dataset.row_ids) < 2:
        return Offers(())
    if choices.square == "auto" and recognise(dataset):
        return Offers(())
    offers, assumed = list[Offer](), choices
    evidence = Evidence(dataset, assumed)
    for kind, find in FINDERS.items():
        with np.errstate(all="ignore"):  # empty and constant columns give NaN, which passes no test
            offer = None if kind in dismissed else find(evidence)
        if offer is None:
            continue
        if kind == "transpose":
            return Offers((offer,))
        if kind == "batch" and offers:  # its components are not those on the screen
            offer = replace(offer, reason=f"With the other offers taken, {offer.reason}")
        offers.append(replace(offer, keywords=added_to(choices, offer.keywords)))
        assumed = replace(assumed, **added_to(assumed, offer.keywords))
        evidence = Evidence(dataset, assumed)
    return Offers(tuple(offers))
