"""Plain statistics of a data set's features, as they were read, but for missing codes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.filling import located_codes, mark_missing, mark_missing_in

BINS = 16
PAIRED_COLUMNS = 60
SPARSE_COLUMNS = 1000
STATISTICS = ["minimum", "maximum", "mean", "SD", "median", "mode", "midrange", "variance", "missing"]


@dataclass(frozen=True, eq=False)
class Summary:
    statistics: pd.DataFrame
    """A row for each feature; of sparse data, for the fullest ones. The mode is NaN if no value repeats."""
    histograms: Array
    covariance: pd.DataFrame
    """Between the most variable features, each pair over the rows that have both."""
    correlation: pd.DataFrame


def summarise(
    dataset: Dataset,
    missing_codes: Iterable[float] = (),
    column_codes: Iterable[tuple[str, tuple[float, ...]]] = (),
) -> Summary:
    """Cells that hold one of `missing_codes`, or one of their own column's codes, count as missing."""
    names, codes = dataset.feature_names, tuple(missing_codes)
    values = mark_missing_in(dataset.values, located_codes(column_codes, names))
    if isinstance(values, csr_array):
        fullest = np.sort(np.argsort(-np.bincount(values.indices, minlength=len(names)))[:SPARSE_COLUMNS])
        values, names = values[:, fullest].tocsc(), names[fullest]

    def columns(which: slice | Array) -> Array:
        stored = values[:, which]
        stored = mark_missing(stored if isinstance(stored, np.ndarray) else stored.toarray(), codes)
        cells = np.array(stored.T, np.float64, order="C")
        cells[np.isinf(cells)] = np.nan
        return cells

    width = max(1, 2_000_000 // values.shape[0])
    parts = [_describe(columns(slice(first, first + width))) for first in range(0, len(names), width)]
    statistics = pd.DataFrame(np.vstack([part[0] for part in parts]), names, STATISTICS)
    paired = np.sort(np.argsort(-statistics["variance"].fillna(0).to_numpy(), kind="stable")[:PAIRED_COLUMNS])
    table = pd.DataFrame(columns(paired).T, columns=names[paired])
    covariance = table.cov()
    if statistics["missing"].iloc[paired].any():
        correlation = table.corr()
    else:
        deviations = pd.Series(np.sqrt(np.diag(covariance)), covariance.index)
        correlation = covariance.div(deviations, axis=0) / deviations
    return Summary(statistics, np.vstack([part[1] for part in parts]), covariance, correlation)


def _describe(cells: Array) -> tuple[Array, Array]:
    """Statistics and histograms of each row of `cells`."""
    cells.sort(axis=1)  # missing cells go last
    each, positions = np.arange(len(cells)), np.arange(cells.shape[1])
    known = ~np.isnan(cells)
    count = known.sum(axis=1)
    lowest, highest = cells[:, 0], cells[each, count - 1]
    median = (cells[each, (count - 1) // 2] + cells[each, count // 2]) / 2
    run_starts = np.where(np.diff(cells, axis=1, prepend=np.nan) != 0, positions, 0)
    repeats = positions - np.maximum.accumulate(run_starts, axis=1)
    mode = np.where(repeats.max(axis=1) > 0, cells[each, repeats.argmax(axis=1)], np.nan)
    with np.errstate(all="ignore"):
        mean = np.nansum(cells, axis=1) / count
        variance = np.nansum((cells - mean[:, None]) ** 2, axis=1) / np.where(count > 1, count - 1, np.nan)
        scaled = np.nan_to_num((cells - lowest[:, None]) * (BINS / (highest - lowest))[:, None])
    bins = np.minimum(scaled, BINS - 1).astype(int) + BINS * each[:, None]
    histograms = np.bincount(bins[known], minlength=BINS * len(cells)).reshape(-1, BINS)
    missing = 1 - count / cells.shape[1]
    statistics = [lowest, highest, mean, np.sqrt(variance), median, mode, (lowest + highest) / 2, variance]
    return np.column_stack([*statistics, missing]), histograms
