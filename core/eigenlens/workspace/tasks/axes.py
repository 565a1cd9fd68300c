"""Tasks that answer "What is that axis?"."""

from dataclasses import dataclass, replace

from eigenlens.analysis.axes.lineage import Lineage, lineage
from eigenlens.analysis.axes.relations import Relations, relations
from eigenlens.analysis.axes.target import TargetFit, explained_target
from eigenlens.workspace.tasks.fitting import OnJob, Work


@dataclass(frozen=True)
class RelateAxes(OnJob[Relations]):
    columns: tuple[str, ...]

    def run(self, work: Work) -> Relations:
        return relations(work.result(self.job), self.columns)


@dataclass(frozen=True)
class ExplainTarget(OnJob[TargetFit]):
    column: str

    def run(self, work: Work) -> TargetFit:
        return explained_target(work.result(self.job), self.column)


@dataclass(frozen=True)
class TraceLineage(OnJob[Lineage]):
    ranks: tuple[int, ...]
    """From `lineage_ranks`."""

    @property
    def seconds(self) -> float:
        return len(self.ranks) * self.job.seconds

    def run(self, work: Work) -> Lineage:
        jobs = [replace(self.job, params=self.job.params | {"rank": rank}) for rank in self.ranks]
        return lineage([work.result(job) for job in jobs])
