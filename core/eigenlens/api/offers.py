"""Advice on how to prepare data."""

from typing import Any

from eigenlens.analysis.offers import Offer, find_offers
from eigenlens.api.arguments import PREPARING_KEYWORDS, READING_KEYWORDS, refuse_settings
from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation
from eigenlens.data.preparation.selection import check_named_columns
from eigenlens.numerics.parallel import serial_blas


def suggest_preparation(data: Any, **keywords: Any) -> list[Offer]:
    """What is worth doing to the data before fitting. The dashboard makes the same offers.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    **keywords
        The reading and preparation chosen so far, as for `fit`. What they already do is not offered.

    Returns
    -------
    list of Offer
        The most pressing first, and none for a clean table. Each has a `reason` with its evidence, and
        `keywords` for `fit`. A list among those includes what was given here for the same keyword, so
        ``keywords | offer.keywords`` takes the offer. Ask again after taking one.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlens as el
    >>> import pandas as pd
    >>> table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=["a", "b", "income"])
    >>> table["income"] = np.exp(10 + 1.5 * table["income"])
    >>> [offer.keywords for offer in el.suggest_preparation(table)]
    [{'log_columns': ['income']}]
    """
    refuse_settings("suggest_preparation", keywords)
    choices = Preparation(**{name: keywords[name] for name in keywords if name in PREPARING_KEYWORDS})
    with serial_blas():
        dataset = load(data, **{name: keywords[name] for name in keywords if name in READING_KEYWORDS})
        check_named_columns(dataset, choices)
        return list(find_offers(dataset, choices).offers)
