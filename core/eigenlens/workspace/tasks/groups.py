"""Tasks about groups of rows. A group is a packed selection of the prepared rows."""

from dataclasses import asdict, dataclass

import numpy as np

from eigenlens.analysis.clusters import Clusters, found_clusters
from eigenlens.analysis.cohesion import Cohesion, cohesion, maps_to_try
from eigenlens.analysis.group_test import GroupTest, group_test
from eigenlens.analysis.groups import Contrast, contrast
from eigenlens.analysis.signatures import GroupSignatures, group_signatures
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job, OnData, OnJob, Work


@dataclass(frozen=True)
class DescribeGroup(OnData[Contrast]):
    """A group against others, or against the rest."""

    group: str
    others: str = ""

    def run(self, work: Work) -> Contrast:
        prepared = work.obtain(self.data)
        group = unpack(self.group, len(prepared.rows))
        others = unpack(self.others, len(prepared.rows)) & ~group if self.others else ~group
        return contrast(work.obtain(self.source), prepared, np.flatnonzero(group), np.flatnonzero(others))


@dataclass(frozen=True)
class JudgeGroup(OnData[GroupTest]):
    group: str

    def run(self, work: Work) -> GroupTest:
        prepared = work.obtain(self.data)
        chosen = unpack(self.group, len(prepared.rows))
        return group_test(work.obtain(self.source), prepared, chosen, work.on_step)


@dataclass(frozen=True)
class MeasureCohesion(OnData[Cohesion]):
    group: str

    def jobs(self, shape: Shape) -> list[Job]:
        """The maps that are measured. Asked for first, they are fitted side by side."""
        tsne, jobs = METHODS["tsne"], []
        for perplexity, seed in maps_to_try(shape):
            params = tsne.resolve({"perplexity": perplexity}, shape)
            jobs.append(Job(self.data, tsne.key, asdict(params), seed, tsne.cost(shape, params)))
        return jobs

    def run(self, work: Work) -> Cohesion:
        shape = Shape.of(work.obtain(self.source), work.obtain(self.data))
        return cohesion([work.obtain(job).scores for job in self.jobs(shape)], unpack(self.group, shape.rows))


@dataclass(frozen=True)
class FindClusters(OnData[Clusters]):
    def run(self, work: Work) -> Clusters:
        dataset, prepared = work.obtain(self.source), work.obtain(self.data)
        return found_clusters(dataset, prepared, work.on_step)


@dataclass(frozen=True)
class FindSignatures(OnJob[GroupSignatures]):
    """For a key features job."""

    label: str

    def run(self, work: Work) -> GroupSignatures:
        return group_signatures(work.result(self.job), self.label)
