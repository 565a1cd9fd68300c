"""Tasks that answer "How many?"."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from eigenlens.analysis.numerical_rank import NumericalRank, numerical_rank
from eigenlens.analysis.perplexity import PerplexityAdvice, best_perplexity, perplexities_to_try
from eigenlens.analysis.rank import Advice, advise, relevant_settings
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.tasks.fitting import Job, OnData, OnJob, Prepare, Work
from eigenlens.workspace.tasks.quality import Assess


@dataclass(frozen=True)
class SuggestRank(OnData[Advice]):
    family: str
    settings: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(data: Prepare, method: str, params: Mapping[str, Any]) -> "SuggestRank":
        """For a method that has `advice`. Methods and settings that get the same advice share one task."""
        family = METHODS[method].advice
        return SuggestRank(data, family, relevant_settings(family, params))

    @property
    def seconds(self) -> float:
        return 1.0

    def run(self, work: Work) -> Advice:
        dataset, prepared = work.obtain(self.source), work.obtain(self.data)
        return advise(dataset, prepared, self.family, self.settings, seed=0, on_step=work.on_step)


@dataclass(frozen=True)
class SuggestPerplexity(OnJob[PerplexityAdvice]):
    perplexities: tuple[float, ...]

    @staticmethod
    def of(job: Job, shape: Shape) -> "SuggestPerplexity":
        """The same task whatever the job's own perplexity."""
        values = perplexities_to_try(shape)
        return SuggestPerplexity(replace(job, params=job.params | {"perplexity": values[0]}), values)

    @property
    def jobs(self) -> dict[float, Job]:
        """The maps that are compared. Asked for first, they are fitted side by side."""
        job = self.job
        return {value: replace(job, params=job.params | {"perplexity": value}) for value in self.perplexities}

    def run(self, work: Work) -> PerplexityAdvice:
        return best_perplexity({value: work.obtain(Assess(job)) for value, job in self.jobs.items()})


@dataclass(frozen=True)
class FindNumericalRank(OnData[NumericalRank]):
    def run(self, work: Work) -> NumericalRank:
        return numerical_rank(work.obtain(self.data).values)
