"""Tasks that study prepared data or a job's result."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.analysis.factorisations import photo_fidelity
from eigenlens.analysis.measures import Quality, assess, nearest_rows, reconstruction_error
from eigenlens.arrays import Array
from eigenlens.figures.markup import data_uri
from eigenlens.methods.keyfeatures import signatures
from eigenlens.methods.method import Step
from eigenlens.numerics.svd import decompose
from eigenlens.workspace.tasks.fitting import Job, OnData, OnJob, Work


@dataclass(frozen=True)
class Assess(OnJob[Quality]):
    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> Quality:
        result = work.result(self.job)
        return assess([(result, result.picture(self.axes))])[0]


@dataclass(frozen=True)
class Nearest(OnData[dict[str, Array]]):
    """One prepared row's true neighbours: "rows" and "distances"."""

    row: int

    def run(self, work: Work) -> dict[str, Array]:
        rows, distances = nearest_rows(
            work.obtain(self.data).values, self.row, work.obtain(self.source).metric
        )
        return {"rows": rows, "distances": distances}


@dataclass(frozen=True)
class NumericalRank(OnData[int]):
    """How many singular values stand above rounding."""

    def run(self, work: Work) -> int:
        X = work.obtain(self.data).values
        return len(decompose(X, min(X.shape), centre=False, careful=True).axes)


@dataclass(frozen=True)
class ErrorByRank(OnJob[dict[str, Array]]):
    """The job's method at each of these ranks: the "ranks" reached and their reconstruction "errors"."""

    ranks: tuple[int, ...]

    @property
    def seconds(self) -> float:
        return 2 * len(self.ranks) * self.job.seconds

    def run(self, work: Work) -> dict[str, Array]:
        points = {}
        for done, rank in enumerate(self.ranks):
            work.on_step(Step(f"Rank {rank}", done / len(self.ranks)))
            job: Job = replace(self.job, params=self.job.params | {"rank": rank})
            result = work.result(job)
            points[result.rank] = reconstruction_error(result)
        return {"ranks": np.array(list(points)), "errors": np.array(list(points.values()))}


@dataclass(frozen=True)
class Fidelity(OnJob[dict[str, Any]]):
    """A photo as "original" and "rebuilt" images, with "psnr" and "ssim"."""

    def run(self, work: Work) -> dict[str, Any]:
        original, rebuilt, psnr, ssim = photo_fidelity(work.result(self.job))
        return {"original": data_uri(original), "rebuilt": data_uri(rebuilt), "psnr": psnr, "ssim": ssim}


@dataclass(frozen=True)
class Signatures(OnJob[dict[str, pd.DataFrame]]):
    """For a key features job: the "table" of what each group of a label shares."""

    label: str

    def run(self, work: Work) -> dict[str, pd.DataFrame]:
        result = work.result(self.job)
        column = result.dataset.column(self.label)
        assert column is not None
        groups = column.iloc[result.prepared.rows]
        return {"table": signatures(result, groups.where(groups.isin(groups.value_counts().index[:40])))}
