"""Tasks about preparation: what to offer, what an adjustment did, and whether a sample failed."""

from dataclasses import dataclass

from eigenlens.analysis.adjustment import BeforeAndAfter, before_and_after
from eigenlens.analysis.offers import Offers, find_offers
from eigenlens.analysis.sample_check import SampleCheck, check_samples
from eigenlens.data.preparation.applicable import applicable
from eigenlens.workspace.tasks.fitting import OnData, Work


@dataclass(frozen=True)
class FindOffers(OnData[Offers]):
    """It does not need the prepared values, so it can offer a way out for data that cannot be prepared."""

    dismissed: tuple[str, ...] = ()

    def run(self, work: Work) -> Offers:
        dataset = work.obtain(self.source)
        return find_offers(dataset, applicable(self.data.preparation, dataset)[0], self.dismissed)


@dataclass(frozen=True)
class CompareAdjustment(OnData[BeforeAndAfter]):
    def run(self, work: Work) -> BeforeAndAfter:
        return before_and_after(work.obtain(self.data))


@dataclass(frozen=True)
class CheckSamples(OnData[SampleCheck]):
    def run(self, work: Work) -> SampleCheck:
        dataset = work.obtain(self.source)
        return check_samples(dataset, applicable(self.data.preparation, dataset)[0])
