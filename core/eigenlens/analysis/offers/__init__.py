"""What a colleague would do to the data before looking at it, each with its evidence."""

from eigenlens.analysis.offers.offer import Offer, Offers
from eigenlens.analysis.offers.search import find_offers

__all__ = ["Offer", "Offers", "find_offers"]
