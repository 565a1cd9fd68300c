"""From prepared data to the advice and its words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.analysis.clusters import Clusters, found_clusters
from eigenlens.analysis.gaps import mean_filled
from eigenlens.analysis.rank import linear
from eigenlens.analysis.rank.findings import Findings, Problem
from eigenlens.analysis.rank.parts import parts
from eigenlens.analysis.sample import gaps_in, screened
from eigenlens.arrays import Array, dense
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.errors import InputError
from eigenlens.methods import METHODS
from eigenlens.methods.method import OnStep, Step
from eigenlens.methods.settings import MOST_RANK, Shape
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.svd import column_squares

FEWEST_ROWS, FEWEST_COLUMNS = 10, 3
MOST_ROWS, MOST_COLUMNS = 5000, 1000
WIDE_CELLS, WIDEST = 2_000_000, 20_000
"""Data with few rows can afford more columns."""
ROUNDING = 1e-12
"""A column that varies by less than this share of its mean is constant."""
SETTINGS = {"parts": ("loss", "sparsity", "origin"), "factors": ("correlation",)}
"""By family: those that change the advice."""


@dataclass(frozen=True, eq=False)
class Advice:
    rank: int
    """How many components to read. 0 means that the data show no structure, or for VQ no clusters."""
    sentence: str
    criteria: dict[str, int]
    """The rank that each criterion would choose."""
    evidence: pd.DataFrame
    """What the criteria measured, by rank."""
    detail: str = ""
    """The criteria's own choices, and the rows that were judged."""
    predictive_rank: int = 0
    """How many to keep for predicting or rebuilding the data. Never below `rank`."""
    weak: bool = False
    """The structure only just beats chance."""
    mark: str = ""
    """A few words for the rank's slider."""

    def __repr__(self) -> str:
        return f"Advice({self.sentence!r})"


def relevant_settings(family: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a method's settings that change its advice."""
    return {name: settings[name] for name in SETTINGS.get(family, ()) if name in settings}


def advise(
    dataset: Dataset,
    prepared: Prepared,
    family: str,
    settings: Mapping[str, Any],
    *,
    seed: int,
    on_step: OnStep,
) -> Advice:
    """`family` is a method's `advice`: "centred", "uncentred", "factors", "parts" or "prototypes"."""
    if family == "prototypes":
        return _on_prototypes(found_clusters(dataset, prepared, on_step, seed))
    if prepared.matrix:
        raise InputError(
            f"Advice on the rank needs the observations, and these data are a {prepared.matrix} matrix. "
            "Choose it by eye, from the eigenvalues."
        )
    problem, note = _problem(prepared, seed, on_step)
    if family == "parts":
        found = parts(problem, METHODS["nmf"].resolve(settings, Shape.of(dataset, prepared)))
    elif family == "factors":
        found = linear.factors(problem, settings.get("correlation", "pearson"))
    elif family == "uncentred":
        found = linear.with_average_row(problem, linear.centred(problem))
    else:
        found = linear.centred(problem)
    # Clusters can lie so that no two columns correlate.
    if found.rank == 0 and (clusters := found_clusters(dataset, prepared, on_step, seed)).count:
        return _for_clusters(found, clusters, family, note)
    return _in_words(found, note)


def _problem(prepared: Prepared, seed: int, on_step: OnStep) -> tuple[Problem, str]:
    rng, (rows, columns) = np.random.default_rng(seed), prepared.values.shape
    sample = screened(prepared, rng.permutation(rows)[:MOST_ROWS])
    X, gaps = prepared.values[sample.rows], gaps_in(prepared, sample.rows)
    varying = _varying_columns(X if gaps is None else mean_filled(dense(X), gaps))
    if X.shape[0] < FEWEST_ROWS or len(varying) < FEWEST_COLUMNS:
        raise InputError(
            f"Advice on the rank needs at least {FEWEST_ROWS} rows and {FEWEST_COLUMNS} columns that vary. "
            "Choose it by eye."
        )
    if isinstance(X, csr_array):  # the fullest columns say the most
        varying = varying[np.argsort(-np.bincount(X.indices, minlength=columns)[varying], kind="stable")]
    else:
        varying = rng.permutation(varying)
    most = MOST_COLUMNS if X.shape[0] > MOST_COLUMNS else min(WIDEST, WIDE_CELLS // X.shape[0])
    kept = np.sort(varying[:most])
    values = np.ascontiguousarray(dense(X[:, kept]), np.float64)
    unit = float(np.sqrt(values.var(axis=0).mean()))
    notes = [sample.note(prepared)]
    if rows > MOST_ROWS or len(kept) < len(varying):
        notes.append(f"Judged on a seeded sample of {len(values):,} rows x {len(kept):,} columns.")
    gaps = None if gaps is None else gaps[:, kept]
    problem = Problem(values / unit, gaps, rng, lambda: on_step(Step("Weighing the ranks")), unit)
    return problem, " ".join(notes).strip()


def _varying_columns(X: Array | csr_array) -> Array:
    mean = column_means(X)
    return np.flatnonzero(column_squares(X, mean) > X.shape[0] * (ROUNDING * mean) ** 2)


def _in_words(found: Findings, note: str) -> Advice:
    rank, predictive = min(found.rank, MOST_RANK), min(found.predictive_rank, MOST_RANK)
    evidence = pd.DataFrame(found.evidence).sort_index().rename_axis("rank")
    votes = ", ".join(f"{name} {each}" for name, each in found.criteria.items())
    if rank == 0:
        sentence = "No structure: the columns are no more related than if each were shuffled."
        if any(found.criteria.values()):
            note = f"Alone, the criteria would give: {votes}. Chance often gives as much. {note}".strip()
        return Advice(0, sentence, found.criteria, evidence, note, mark="no structure found")
    details = [note]
    if found.weak:
        sentence = (
            f"Use {rank} at most. The evidence is weak: the columns are barely more related than chance."
        )
        details.insert(0, f"The criteria give: {votes}.")
    elif found.reason:
        sentence = f"Read {rank}: {found.reason}."
        details.insert(0, f"The criteria give: {votes}.")
    elif set(found.criteria.values()) != {found.rank}:
        sentence = f"Use about {rank}. The criteria differ: {votes}."
    elif len(found.criteria) > 1:
        sentence = f"Use {rank}. Every criterion agrees: {', '.join(found.criteria)}."
    else:
        sentence = f"Use {rank}, by {next(iter(found.criteria))}."
    remarks = list(found.remarks)
    if predictive > rank:
        remarks.insert(0, f"To predict or rebuild the data, use {predictive}.")
    if predictive == MOST_RANK:
        remarks.append("No higher rank is advised.")
    mark = f"{rank} at most" if found.weak else f"{rank} advised"
    sentence, detail = " ".join([sentence, *remarks]), " ".join(details).strip()
    return Advice(rank, sentence, found.criteria, evidence, detail, predictive, found.weak, mark)


def _for_clusters(found: Findings, clusters: Clusters, family: str, note: str) -> Advice:
    nothing, some = _in_words(found, note), f"about {clusters.count} clusters"
    rows = f"there is weak evidence of {some}" if clusters.weak else f"the rows fall into {some}"
    if family == "factors":
        sentence = f"No common factors: the columns are unrelated, although {rows}."
        return replace(nothing, sentence=sentence, mark="no factors found")
    rank = clusters.directions
    return replace(
        nothing,
        rank=rank,
        predictive_rank=rank,
        sentence=f"Use {rank}. The columns hardly correlate, but {rows}, which take that many to tell apart.",
        criteria=nothing.criteria | {"the clusters": rank},
        detail=note,
        weak=clusters.weak,
        mark=f"{rank} advised",
    )


def _on_prototypes(clusters: Clusters) -> Advice:
    count, evidence = clusters.count, clusters.evidence.rename_axis("rank")
    if count:
        sentence, mark = f"Use {count}. {clusters.sentence}", f"{count} advised"
    else:
        sentence, mark = f"{clusters.sentence} Prototypes only summarise these rows.", "no clusters found"
    return Advice(
        count, sentence, {"the silhouette": count}, evidence, clusters.detail, count, clusters.weak, mark
    )
