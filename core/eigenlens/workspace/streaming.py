"""Exact PCA of a folder of Parquet files that need not fit in memory.

Workers take one row group at a time through the same block code as a fit in memory. A first pass adds up
means and scatter matrices; a second writes each row's scores.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from eigenlens.arrays import Array
from eigenlens.data.load import load
from eigenlens.data.sources import refusing
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.numerics.parallel import serial_blas
from eigenlens.numerics.rows import column_means, project
from eigenlens.numerics.svd import LONGEST_GRAM, leading_eigenpairs, scatter, signs
from eigenlens.workspace.exports.sheets import as_csv

SAMPLED_ROWS, BATCH_CELLS = 20_000, 4_000_000


@dataclass(frozen=True)
class Block:
    path: Path
    group: int
    first_row: int

    def frames(self, width: int) -> Iterator[pd.DataFrame]:
        with (
            refusing(self.path.name),
            pq.ParquetFile(self.path, buffer_size=1 << 16, pre_buffer=False) as file,
        ):
            for batch in file.iter_batches(max(BATCH_CELLS // width, 100), [self.group], use_threads=False):
                yield batch.to_pandas(ignore_metadata=True)


@dataclass(frozen=True)
class Moments:
    rows: int
    mean: Array
    scatter: Array

    def __add__(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque 1979: exact however far the values lie from zero."""
        rows, gap = self.rows + other.rows, other.mean - self.mean
        between = np.outer(gap, gap) * (self.rows * other.rows / rows)
        return Moments(rows, self.mean + gap * other.rows / rows, self.scatter + other.scatter + between)


@dataclass(frozen=True)
class Model:
    features: list[str]
    id_name: str | None
    rows: int
    mean: Array
    weights: Array
    """Scores are (x - mean) @ weights.T."""
    tables: dict[str, pd.DataFrame]
    notes: list[str]


def parquet_blocks(folder: Path) -> list[Block]:
    """The row groups of a folder that holds several Parquet files; else nothing."""
    paths = sorted(folder.absolute().rglob("*.parquet")) if folder.is_dir() else []
    blocks, first = [], 0
    for path in paths if len(paths) > 1 else []:
        with refusing(path.name):
            metadata = pq.read_metadata(path)
        for group in range(metadata.num_row_groups):
            if rows := metadata.row_group(group).num_rows:
                blocks.append(Block(path, group, first))
                first += rows
    return blocks


def _values(frame: pd.DataFrame, features: list[str], block: Block) -> Array:
    if absent := [name for name in features if name not in frame]:
        raise InputError(
            f"{block.path.name} lacks the columns {listed(absent)}. Give every file the same columns."
        )
    with refusing(block.path.name):
        values = np.ascontiguousarray(frame[features].to_numpy(np.float64, na_value=np.nan))
    if not (finite := np.isfinite(values).all(axis=0)).all():
        names = listed(np.array(features)[~finite])
        raise InputError(
            f"{block.path.name} has missing or infinite cells in {names}. Fill them, or drop those columns."
        )
    return values


def _moments(features: list[str], block: Block) -> Moments:
    def of(frame: pd.DataFrame) -> Moments:
        X = _values(frame, features, block)
        mean = column_means(X)
        return Moments(len(X), mean, scatter(X, mean))

    with serial_blas():
        return reduce(Moments.__add__, map(of, block.frames(len(features))))


def fit_blocks(
    blocks: Sequence[Block], executor: Executor, rank: int, standardise: bool, dropped: Sequence[str]
) -> Model:
    head = next(blocks[0].frames(400))
    first = load(head)
    # A column that is constant in the first rows may vary later, so it is judged with all of them.
    steady = [
        name for name in first.ignored if name in head.select_dtypes("number") and head[name].nunique() == 1
    ]
    features = [
        name for name in head if (name in first.feature_names or name in steady) and name not in dropped
    ]
    if not 2 <= len(features) <= LONGEST_GRAM:
        raise InputError(
            f"Block by block, PCA takes 2 to {LONGEST_GRAM:,} numeric columns, "
            f"and there are {len(features):,}."
        )
    total = reduce(Moments.__add__, executor.map(partial(_moments, features), blocks))
    deviations = np.sqrt(np.diag(total.scatter) / (total.rows - 1))
    used = deviations > 1e-13 * np.abs(total.mean)
    if not 1 <= rank <= used.sum():
        raise InputError(
            f"Rank {rank} does not suit {used.sum():,} columns that vary. Use 1 to {used.sum()}."
        )
    scale = deviations[used] if standardise else np.ones(used.sum())
    covariance = total.scatter[np.ix_(used, used)] / np.outer(scale, scale) / (total.rows - 1)
    spreads, axes = leading_eigenpairs(covariance, rank)
    axes = axes * signs(axes)[:, None]
    names, kept = (
        pd.Index([f"PC{n}" for n in range(1, rank + 1)], name="component"),
        pd.Index(features, name="feature")[used],
    )
    shares = spreads**2 / np.trace(covariance)
    tables = {
        "variance": pd.DataFrame(
            {"eigenvalue": spreads**2, "share": shares, "cumulative": shares.cumsum()}, names
        ),
        "eigenvectors": pd.DataFrame(axes.T, kept, names),
        "loadings": pd.DataFrame(axes.T * spreads, kept, names),
    }
    notes = [f"Analysed all {total.rows:,} rows x {used.sum():,} columns, in {len(blocks):,} blocks."]
    notes += [f"Set aside as constant: {listed(pd.Index(features)[~used])}."] * (not used.all())
    notes += ["Standardised: divided each column by its standard deviation."] * standardise
    return Model(list(kept), first.id_name, total.rows, total.mean[used], axes / scale, tables, notes)


def _scored(model: Model, seed: int, block: Block) -> tuple[bytes, pd.DataFrame]:
    """The block's scores as CSV with a header, and its share of the seeded sample."""
    rng, row, scores, samples = np.random.default_rng([seed, block.first_row]), block.first_row, [], []
    with serial_blas():
        for frame in block.frames(len(model.features)):
            ids = (
                pd.Index(frame[model.id_name])
                if model.id_name
                else pd.RangeIndex(row, row + len(frame), name="row")
            )
            placed = project(_values(frame, model.features, block), model.mean, model.weights)[0]
            scores.append(pd.DataFrame(placed, ids, model.tables["variance"].index.rename(None)))
            named = frame if model.id_name else frame.assign(id=ids.astype(str))
            samples.append(named[rng.random(len(frame)) < SAMPLED_ROWS / model.rows])
            row += len(frame)
    return as_csv(pd.concat(scores)), pd.concat(samples)


def score_blocks(
    model: Model, blocks: Sequence[Block], executor: Executor, seed: int
) -> Iterator[tuple[bytes, pd.DataFrame]]:
    """In order, and a few blocks at a time, so that the scores need not fit in memory either."""
    for first in range(0, len(blocks), 16):
        for number, (text, sample) in enumerate(
            executor.map(partial(_scored, model, seed), blocks[first : first + 16]), first
        ):
            yield text.partition(b"\n")[2] if number else text, sample
