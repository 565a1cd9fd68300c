"""The correlations that factor analysis explains: Pearson's or polychoric, with gaps or without, or given."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.preparation.matrices import varying_columns
from eigenlens.data.preparation.rounding import tolerance
from eigenlens.data.tables.table import counted
from eigenlens.errors import InputError
from eigenlens.methods.method import ColumnError, Stage
from eigenlens.numerics.correlations import FEWEST_PAIRS, LEAST_EIGENVALUE, pairwise, smoothed
from eigenlens.numerics.polychoric import MOST_LEVELS, ordinal_codes, polychoric
from eigenlens.numerics.rows import column_means
from eigenlens.numerics.svd import column_squares, scatter

WIDEST_MATRIX, WIDEST_POLYCHORIC = 1500, 200
FULLEST = 500


@dataclass(frozen=True)
class Correlations:
    R: Array | LinearOperator
    """Of the `used` columns. An operator if they are too many to hold it."""
    used: Array
    mean: Array
    deviations: Array
    rows: float | None
    """How many rows a correlation rests on. None for a matrix that came without its rows."""
    smoothed: bool = False
    notes: tuple[str, ...] = ()


def given(X: Matrix, matrix: str, kind: str) -> Correlations:
    """From prepared values whose products XᵀX are the correlation or covariance matrix that was read."""
    if matrix == "distance":
        raise InputError("Factor analysis needs correlations, and this is a matrix of distances. Use PCA.")
    if kind == "polychoric":
        raise InputError(f"Polychoric correlations need the answers, not their {matrix}s. Use Pearson's.")
    products = dense(X.T @ X)
    deviations = np.sqrt(np.diag(products))
    note = "The matrix does not say how many rows it came from, so there is no chi² and no index built on it."
    R, used = products / np.outer(deviations, deviations), np.arange(len(products))
    return Correlations(R, used, np.zeros(len(used)), deviations, None, notes=(note,))


def observed(X: Matrix, gaps: csr_array | None, kind: str, stage: Stage) -> Correlations:
    """From the rows. The cells that `gaps` marks were filled, and take no part."""
    rows, mean = X.shape[0], column_means(X)
    roots = np.sqrt(column_squares(X, mean))
    used = _usable_columns(X, roots)
    if len(used) < 2:
        raise InputError("Factor analysis needs at least 2 columns that vary. Add columns, or use PCA.")
    deviations = roots / np.sqrt(rows - 1)
    columns = X if len(used) == len(mean) else X[:, used]
    gaps = None if gaps is None or not gaps[:, used].nnz else gaps[:, used]
    notes: tuple[str, ...] = ()
    if gaps is not None:
        notes = ("Each correlation is over the rows that have both columns: filled cells take no part.",)

    if kind == "polychoric":
        R = stage(f"polychoric pairs {gaps is None}", lambda: _polychoric(columns, gaps, used))
    elif len(used) > WIDEST_MATRIX:
        return Correlations(_operator(columns, gaps, mean[used]), used, mean, deviations, rows, notes=notes)
    elif gaps is None:
        R = stage("correlations", lambda: scatter(columns, mean[used]) / np.outer(roots[used], roots[used]))
        return Correlations(R, used, mean, deviations, rows)
    else:
        R = stage("pairwise correlations", lambda: pairwise(columns, gaps, mean[used], deviations[used]))

    effective = float(rows)
    if gaps is not None:
        counts = _pair_counts(gaps)
        effective = float(1 / np.mean(1 / np.maximum(counts, 1)))  # their sampling variances add
        if rare := int(np.count_nonzero(counts < FEWEST_PAIRS)):
            notes += (
                f"Too few rows have both columns of {counted(rare, 'pair')}, which count as uncorrelated.",
            )
    R, lowest = smoothed(R)
    if impossible := lowest < LEAST_EIGENVALUE:
        notes += (
            f"Found pair by pair, the correlations do not fit together (an eigenvalue of {lowest:.2f}). "
            "They were smoothed, and KMO, chi² and the indices built on it cannot be given.",
        )
    elif kind == "polychoric":
        notes += ("On polychoric correlations, chi², RMSEA and TLI overstate the misfit. Go by RMSR.",)
    return Correlations(R, used, mean, deviations, effective, impossible, notes)


def _usable_columns(X: Matrix, roots: Array) -> Array:
    """Those that vary by more than rounding. An image's blank border has no correlations."""
    used = np.flatnonzero(varying_columns(X, enough=X.shape[1], tolerance=tolerance(X.dtype)) & (roots > 0))
    if isinstance(X, csr_array) and len(used) > WIDEST_MATRIX:
        # Two rare terms that share one document correlate perfectly, and would take a factor for themselves.
        fullest = np.argsort(-np.bincount(X.indices, minlength=len(roots)), kind="stable")[:FULLEST]
        return np.intersect1d(used, fullest)
    return used


def _pair_counts(gaps: csr_array) -> Array:
    """For each pair of columns, the rows that have both."""
    ones = gaps.astype(np.float64)
    neither = (ones.T @ ones).toarray()
    missing = np.diag(neither)
    return (gaps.shape[0] - missing - missing[:, None] + neither)[np.triu_indices(len(missing), 1)]


def _operator(X: Matrix, gaps: csr_array | None, mean: Array) -> LinearOperator:
    """Too wide for counts of pairs: gaps are taken to fall independently."""
    seen = np.True_ if gaps is None else ~gaps.toarray()
    Z = dense(X) - mean
    shares = np.ones(len(mean))
    if gaps is not None:
        shares = np.mean(seen, axis=0)
        Z -= np.mean(Z, axis=0, where=seen)
        Z *= seen
    Z /= np.maximum(np.sqrt(np.einsum("ij,ij->j", Z, Z) * shares), np.finfo(float).tiny)
    excess = np.einsum("ij,ij->j", Z, Z) - 1

    def times(vector: Array) -> Array:
        return (Z @ vector.ravel()) @ Z - excess * vector.ravel()

    return LinearOperator((len(mean), len(mean)), times, dtype=np.float64)


def _polychoric(X: Matrix, gaps: csr_array | None, positions: Array) -> Array:
    if X.shape[1] > WIDEST_POLYCHORIC:
        raise InputError(f"Polychoric correlations take at most {WIDEST_POLYCHORIC} columns. Use Pearson's.")
    values = dense(X)
    seen = np.ones(values.shape, bool) if gaps is None else ~gaps.toarray()
    codes = np.full(values.shape, -1)
    for column, position in enumerate(positions):
        found = ordinal_codes(values[seen[:, column], column])
        if found is None:
            raise ColumnError(
                position,
                f"is not a scale of at most {MOST_LEVELS} levels, as polychoric correlations need. "
                "Leave it out, or use Pearson's.",
            )
        codes[seen[:, column], column] = found
    return polychoric(codes)
