"""Tasks about rows' true neighbours."""

from dataclasses import dataclass, replace

from eigenlens.analysis.neighbours import NearestRows, TrueNeighbours, nearest_rows, true_neighbours
from eigenlens.analysis.reliability import Reliability, observed_neighbours, point_reliability
from eigenlens.workspace.tasks.fitting import OnData, OnJob, Work


@dataclass(frozen=True)
class FindNearest(OnData[NearestRows]):
    row: int
    """A position among the prepared rows."""

    def run(self, work: Work) -> NearestRows:
        return nearest_rows(work.obtain(self.data).values, self.row, work.obtain(self.source).metric)


@dataclass(frozen=True)
class FindNeighbours(OnData[TrueNeighbours]):
    @property
    def seconds(self) -> float:
        return 1.0

    def run(self, work: Work) -> TrueNeighbours:
        X, metric = work.obtain(self.data).values, work.obtain(self.source).metric
        return true_neighbours(X, metric, work.stage(self.data), work.on_step)


@dataclass(frozen=True)
class MeasureReliability(OnJob[Reliability]):
    """Gives a share for every prepared row: NaN for one that the method left out of its sample."""

    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> Reliability:
        result = work.result(self.job)
        if result.sample is None and result.prepared.filled is None:
            return point_reliability(result, self.axes, work.obtain(FindNeighbours(self.job.data)))
        found = point_reliability(result, self.axes, observed_neighbours(result, work.on_step))
        return replace(found, shares=found.shares.reindex(work.obtain(self.job.data).row_ids))
