"""Exact PCA of a folder of Parquet files that need not fit in memory.

Workers take one row group at a time through the same block code as a fit in memory. A first pass adds up
means and scatter matrices; a second writes each row's scores.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eigenlens.arrays import Array
from eigenlens.data.load import load
from eigenlens.data.preparation import extremes, matrices, rounding, units
from eigenlens.data.preparation.recipe import OWN_UNITS
from eigenlens.data.sources import is_litter, refusing
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.methods.pca import METHOD
from eigenlens.numerics.parallel import serial_blas
from eigenlens.numerics.rows import column_means, project
from eigenlens.numerics.svd import LONGEST_GRAM, leading_eigenpairs, scatter, signs

T = TypeVar("T")

SAMPLED_ROWS, BATCH_CELLS = 20_000, 4_000_000
BLOCKS_AT_ONCE = 16


@dataclass(frozen=True)
class Block:
    path: Path
    group: int
    first_row: int
    rows: int

    def frames(self, width: int) -> Iterator[pd.DataFrame]:
        """With the index that pandas saved, as `load` reads it; else numbered on from the earlier blocks."""
        with (
            refusing(self.path.name),
            pq.ParquetFile(self.path, buffer_size=1 << 16, pre_buffer=False) as file,
        ):
            saved = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
            indexed, row = any(isinstance(each, str) for each in saved), self.first_row
            for batch in file.iter_batches(max(BATCH_CELLS // width, 100), [self.group], use_threads=False):
                frame = pa.Table.from_batches([batch]).to_pandas()
                yield frame if indexed else frame.set_axis(pd.RangeIndex(row, row + len(frame)))
                row += len(frame)


@dataclass(frozen=True)
class Moments:
    rows: int
    mean: Array
    scatter: Array
    ends: Array
    """Each column's lowest and highest value."""
    sample: Array
    """The rows that the choice of scaling is made on."""

    def __add__(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque 1979: exact however far the values lie from zero."""
        rows, gap = self.rows + other.rows, other.mean - self.mean
        between = np.outer(gap, gap) * (self.rows * other.rows / rows)
        return Moments(
            rows,
            self.mean + gap * other.rows / rows,
            self.scatter + other.scatter + between,
            _ends(np.vstack([self.ends, other.ends])),
            np.vstack([self.sample, other.sample]),
        )


def _ends(X: Array) -> Array:
    return np.array([X.min(axis=0), X.max(axis=0)])


@dataclass(frozen=True)
class Model:
    features: list[str]
    id_name: str | None
    rows: int
    mean: Array
    weights: Array
    """Scores are (x - mean) @ weights.T."""
    standardised: bool
    tables: dict[str, pd.DataFrame]
    notes: list[str]


def parquet_blocks(folder: Path) -> list[Block]:
    """The row groups of a folder that holds several Parquet files; else nothing."""
    paths = sorted(folder.absolute().rglob("*.parquet")) if folder.is_dir() else []
    paths = [
        path for path in paths if path.is_file() and not _is_skipped(path.relative_to(folder.absolute()))
    ]
    blocks, first = [], 0
    for path in paths if len(paths) > 1 else []:
        with refusing(path.name):
            metadata = pq.read_metadata(path)
        for group in range(metadata.num_row_groups):
            if rows := metadata.row_group(group).num_rows:
                blocks.append(Block(path, group, first, rows))
                first += rows
    return blocks


def _is_skipped(path: Path) -> bool:
    """Hidden files, and what Spark and Hive mark as no part of the table, such as _temporary/."""
    return is_litter(path.as_posix()) or any(part.startswith("_") and "=" not in part for part in path.parts)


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


def _moments(features: list[str], sampled: Array, block: Block) -> Moments:
    def each() -> Iterator[Moments]:
        row = block.first_row
        for frame in block.frames(len(features)):
            X = _values(frame, features, block)
            mean = column_means(X)
            chosen = sampled[(sampled >= row) & (sampled < row + len(X))] - row
            yield Moments(len(X), mean, scatter(X, mean), _ends(X), X[chosen])
            row += len(X)

    with serial_blas():
        return reduce(Moments.__add__, each())


def _roles(head: pd.DataFrame, dropped: Sequence[str]) -> tuple[list[str], str | None]:
    """The features and the id column, as `load` finds them in the first rows."""
    first = load(head, transpose=False, pivot=False)
    if unknown := [name for name in dropped if name not in head]:
        raise InputError(
            f"The data has no column {listed(unknown)}. Check the names of the columns to leave out."
        )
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
    return features, first.id_name


def _varying(total: Moments, single: Array) -> Array:
    """The columns that vary by more than rounding. `single` marks those that were stored in float32."""
    varying = ~rounding.may_be_rounding(total.ends)
    for column in np.flatnonzero(~varying):
        known = np.concatenate([total.ends[:, column], total.sample[:, column]])
        varying[column] = not rounding.is_rounding(known.astype(np.float32) if single[column] else known)
    return varying


def fit_blocks(
    blocks: Sequence[Block], executor: Executor, rank: int, scale: str, dropped: Sequence[str]
) -> Model:
    """The first pass. `scale` is as in `Preparation`, and "auto" goes by the same rules."""
    head = next(blocks[0].frames(400))
    features, id_name = _roles(head, dropped)
    sampled = matrices.sample_rows(sum(block.rows for block in blocks), len(features))
    total = reduce(Moments.__add__, executor.map(partial(_moments, features, sampled), blocks))
    used = _varying(total, (head.dtypes[features] == np.float32).to_numpy())
    if not 1 <= rank <= used.sum():
        raise InputError(
            f"Rank {rank} does not suit {used.sum():,} columns that vary. Use 1 to {used.sum()}."
        )
    kept, products = pd.Index(features, name="feature")[used], total.scatter[np.ix_(used, used)]
    evidence = None
    if scale == "auto":
        evidence = units.shared_unit(
            total.sample[:, used], kept, partial(units.is_diagonal, products, total.rows)
        )
    standardise = scale != "none" and not evidence
    divisors = np.sqrt(np.diag(products) / (total.rows - 1)) if standardise else np.ones(len(kept))
    covariance = products / np.outer(divisors, divisors) / (total.rows - 1)
    spreads, axes = leading_eigenpairs(covariance, rank)
    axes = axes * signs(axes)[:, None]
    names = pd.Index([f"PC{number}" for number in range(1, rank + 1)], name="component")
    shares = spreads**2 / np.trace(covariance)
    tables = {
        "variance": pd.DataFrame(
            {"eigenvalue": spreads**2, "share": shares, "cumulative": shares.cumsum()}, names
        ),
        "eigenvectors": pd.DataFrame(axes.T, kept, names),
        "loadings": pd.DataFrame(axes.T * spreads, kept, names),
    }
    notes = [f"Analysed all {total.rows:,} rows x {used.sum():,} columns, in {len(blocks):,} blocks."]
    if not used.all():
        notes.append(f"Set aside as constant: {listed(pd.Index(features)[~used])}.")
    if len(far := extremes.columns_with_extremes(np.vstack([total.sample, total.ends])[:, used])):
        notes.append(
            f"Extreme cells in {listed(kept[far])} are most likely slips or codes, and may hide all else. "
            "Block by block they are used as they are: remove them from the files."
        )
    notes += units.scaling_note(standardise, scale == "auto", evidence)
    unit = "standard deviations" if standardise else OWN_UNITS
    spelled = {name: METHOD.units[name].format(prepared=unit) for name in ("scores", *tables)}
    tables["units"] = pd.DataFrame({"numbers are in": spelled}).rename_axis("table")
    return Model(
        list(kept), id_name, total.rows, total.mean[used], axes / divisors, standardise, tables, notes
    )


def _scored(
    model: Model, seed: int, render: Callable[[pd.DataFrame], T], block: Block
) -> tuple[T, pd.DataFrame]:
    rng, scores, samples = np.random.default_rng([seed, block.first_row]), [], []
    with serial_blas():
        for frame in block.frames(len(model.features)):
            if model.id_name in frame:
                ids, named = pd.Index(frame[model.id_name]), frame
            else:
                ids = frame.index.to_flat_index().rename(model.id_name or "row")
                named = frame.assign(**{frame.index.name or "id": ids.astype(str)})
            placed = project(_values(frame, model.features, block), model.mean, model.weights)[0]
            scores.append(pd.DataFrame(placed, ids, model.tables["variance"].index.rename(None)))
            samples.append(named[rng.random(len(frame)) < SAMPLED_ROWS / model.rows])
    return render(pd.concat(scores)), pd.concat(samples, ignore_index=True)


def score_blocks(
    model: Model, blocks: Sequence[Block], executor: Executor, seed: int, render: Callable[[pd.DataFrame], T]
) -> Iterator[tuple[T, pd.DataFrame]]:
    """Each block's scores, which its worker passes through `render`, and its share of a seeded sample.

    In order, and a few blocks at a time, so that the scores need not fit in memory either.
    """
    for first in range(0, len(blocks), BLOCKS_AT_ONCE):
        yield from executor.map(partial(_scored, model, seed, render), blocks[first : first + BLOCKS_AT_ONCE])
