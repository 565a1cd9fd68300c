"""Tasks that measure how far to trust a picture or a model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from eigenlens.analysis.compression import Compression, compression
from eigenlens.analysis.error_curve import ErrorCurve, error_curve, ranks_to_try
from eigenlens.analysis.held_out import HeldOutError, held_out_error
from eigenlens.analysis.measures import Quality, assess
from eigenlens.figures.markup import data_uri
from eigenlens.methods import METHODS
from eigenlens.methods.method import Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.workspace.tasks.fitting import Job, OnJob, Work


@dataclass(frozen=True)
class Assess(OnJob[Quality]):
    """Links hold these, so the name and the fields must stay."""

    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> Quality:
        result = work.result(self.job)
        return assess([(result, result.picture(self.axes))])[0]


@dataclass(frozen=True)
class MeasureHeldOut(OnJob[HeldOutError]):
    @property
    def seconds(self) -> float:
        return self.job.seconds + 0.1

    def run(self, work: Work) -> HeldOutError:
        return held_out_error(work.result(self.job), work.on_step)


@dataclass(frozen=True)
class TraceError(OnJob[ErrorCurve]):
    """The job's method and settings at each of these ranks."""

    ranks: tuple[int, ...]

    @staticmethod
    def of(job: Job, shape: Shape) -> "TraceError":
        """The same task whatever the job's own rank."""
        ranks = ranks_to_try(METHODS[job.method], job.parameters, shape)
        return TraceError(replace(job, params=job.params | {"rank": ranks[0]}), ranks)

    @property
    def seconds(self) -> float:
        return 2 * len(self.ranks) * self.job.seconds

    def run(self, work: Work) -> ErrorCurve:
        return error_curve(self._results(work))

    def _results(self, work: Work) -> Iterator[Result]:
        for done, rank in enumerate(self.ranks):
            work.on_step(Step(f"Rank {rank}", done / len(self.ranks)))
            yield work.result(replace(self.job, params=self.job.params | {"rank": rank}))


@dataclass(frozen=True)
class CompressPhoto(OnJob[Compression]):
    """The images come as data URIs."""

    def run(self, work: Work) -> Compression:
        return compression(work.result(self.job), data_uri)
