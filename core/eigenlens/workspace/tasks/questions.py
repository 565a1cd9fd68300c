"""Tasks that answer what people ask of a picture: how many, what is that, and is it real."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from eigenlens.analysis import axes, clusters
from eigenlens.analysis import outliers as strangeness
from eigenlens.analysis.groups import Contrast, contrast
from eigenlens.analysis.held_out import held_out_error
from eigenlens.analysis.rank import Advice, advise
from eigenlens.arrays import Array
from eigenlens.errors import InputError
from eigenlens.methods.stages import neighbourhood, search_space
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job, OnData, OnJob, Source, Work

TRUE_NEIGHBOURS, DRAWN_NEAR = 10, 30


@dataclass(frozen=True)
class Advise(OnData[Advice]):
    family: str

    @property
    def seconds(self) -> float:
        return 1.0

    def run(self, work: Work) -> Advice:
        return advise(work.obtain(self.data).values, self.family, seed=0, on_step=work.on_step)


@dataclass(frozen=True)
class HeldOut(OnJob[dict[str, float]]):
    @property
    def seconds(self) -> float:
        return self.job.seconds + 0.1

    def run(self, work: Work) -> dict[str, float]:
        try:
            return {"error": held_out_error(work.result(self.job), work.on_step)}
        except InputError:  # the rows that are left do not allow these settings
            return {"error": np.nan}


@dataclass(frozen=True)
class Describing(OnData[Contrast]):
    """A group against others, or against the rest. Both are selections of prepared rows."""

    group: str
    others: str = ""

    def run(self, work: Work) -> Contrast:
        prepared = work.obtain(self.data)
        group, others = (unpack(each, len(prepared.rows)) for each in (self.group, self.others))
        others = (others if self.others else ~group) & ~group
        if not others.any():
            raise InputError("No other rows are left to compare with. Select fewer.")
        return contrast(work.obtain(self.source), prepared, np.flatnonzero(group), np.flatnonzero(others))


def _space(task: OnData[Any], work: Work) -> Array:
    return search_space(
        work.obtain(task.data).values, work.obtain(task.source).metric, work.stage(task.data)
    )[0]


@dataclass(frozen=True)
class Clusters(OnData[dict[str, Array]]):
    def run(self, work: Work) -> dict[str, Array]:
        return {"labels": clusters.found_clusters(_space(self, work), work.on_step)}


@dataclass(frozen=True)
class Separate(OnData[clusters.Separateness]):
    group: str

    def run(self, work: Work) -> clusters.Separateness:
        space = _space(self, work)
        return clusters.separateness(space, unpack(self.group, len(space)), work.on_step)


@dataclass(frozen=True)
class Cohesion(OnJob[dict[str, float]]):
    group: str

    @property
    def seconds(self) -> float:
        return self.job.seconds

    def run(self, work: Work) -> dict[str, float]:
        scores = work.obtain(self.job).scores
        return {"share": clusters.cohesion(scores, unpack(self.group, len(scores)))}


@dataclass(frozen=True)
class AllNeighbours(OnData[dict[str, Array]]):
    """Every row's true neighbours: "rows"."""

    @property
    def seconds(self) -> float:
        return 1.0

    def run(self, work: Work) -> dict[str, Array]:
        X = work.obtain(self.data).values
        k = min(TRUE_NEIGHBOURS, X.shape[0] - 1)
        graph = neighbourhood(
            X, work.obtain(self.source).metric, k, work.stage(self.data), work.on_step
        ).graph
        return {"rows": graph.order.astype(np.int32)[graph.indices[np.argsort(graph.order), :k]]}


@dataclass(frozen=True)
class Reliability(OnJob[dict[str, Array]]):
    """For each row, the "share" of its true neighbours that are drawn near it; NaN outside a sample."""

    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> dict[str, Array]:
        result, true = work.result(self.job), work.obtain(AllNeighbours(self.job.data))["rows"]
        picture = result.picture(self.axes)
        near = max(
            min(DRAWN_NEAR * len(picture) // len(true), len(picture) // 4),
            min(TRUE_NEIGHBOURS, len(picture) - 1),
        )
        reach = cKDTree(picture).query(picture, [near + 1])[0]
        placed = np.full((len(true), picture.shape[1]), np.nan)
        rows = slice(None) if result.sample is None else result.sample
        placed[rows] = picture
        gaps = np.linalg.norm(placed[true[rows]] - picture[:, None], axis=2)
        shares = np.full(len(true), np.nan)
        with np.errstate(invalid="ignore"):
            shares[rows] = (gaps <= reach * (1 + 1e-9)).sum(axis=1) / np.isfinite(gaps).sum(axis=1)
        return {"share": shares}


@dataclass(frozen=True)
class Relations(OnJob[dict[str, pd.DataFrame]]):
    columns: tuple[str, ...]

    def run(self, work: Work) -> dict[str, pd.DataFrame]:
        result = work.result(self.job)
        return {
            "table": axes.relations(
                result, pd.DataFrame({name: result.dataset.column(name) for name in self.columns})
            )
        }


@dataclass(frozen=True)
class Target(OnJob[dict[str, Any]]):
    column: str

    def run(self, work: Work) -> dict[str, Any]:
        result = work.result(self.job)
        explained, table = axes.explained_target(result, result.dataset.column(self.column))
        return {"R²": explained, "table": table}


@dataclass(frozen=True)
class Lineage(OnJob[dict[str, Any]]):
    ranks: tuple[int, ...]

    @property
    def seconds(self) -> float:
        return len(self.ranks) * self.job.seconds

    def run(self, work: Work) -> dict[str, Any]:
        jobs: list[Job] = [replace(self.job, params=self.job.params | {"rank": rank}) for rank in self.ranks]
        results = [work.result(job) for job in jobs]
        names = {
            str(each.rank): each.axis_keys if each.prepared.image_shape else axes.suggested_names(each)
            for each in results
        }
        return {"flows": axes.lineage(results), "names": names}


@dataclass(frozen=True)
class OddRows(OnJob[dict[str, pd.DataFrame]]):
    def run(self, work: Work) -> dict[str, pd.DataFrame]:
        return {"table": strangeness.odd_rows(work.result(self.job))}


@dataclass(frozen=True)
class Place(OnJob[dict[str, Any]]):
    """New rows on the job's frozen model: their "table", and their "picture" on these axes."""

    new: Source
    axes: tuple[int, ...] | None = None

    def run(self, work: Work) -> dict[str, Any]:
        result, new = work.result(self.job), work.obtain(self.new)
        table = strangeness.place(result, new)
        return {
            "table": table,
            "picture": result.picture_of(table.iloc[:, : result.rank].to_numpy(), self.axes),
        }
