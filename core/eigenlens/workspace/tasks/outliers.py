"""Tasks that find the rows that a model fits badly, among its own and among new ones."""

from dataclasses import dataclass

from eigenlens.analysis.outliers import Outliers, outliers
from eigenlens.analysis.placement import Placement, placement
from eigenlens.workspace.tasks.fitting import OnJob, Source, Work


@dataclass(frozen=True)
class FindOutliers(OnJob[Outliers]):
    def run(self, work: Work) -> Outliers:
        return outliers(work.result(self.job))


@dataclass(frozen=True)
class PlaceRows(OnJob[Placement]):
    new: Source
    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> Placement:
        return placement(work.result(self.job), work.obtain(self.new), self.axes)
