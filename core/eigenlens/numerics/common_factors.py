"""The common factor model R ≈ LLᵀ + diag(ψ), and the usual checks on it.

For given uniquenesses ψ the best loadings L are leading eigenvectors, so only ψ is searched (Jöreskog 1967).
R may be an operator, for data too wide to hold its correlation matrix.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import chdtrc

from eigenlens.arrays import Array

LEAST_UNIQUENESS = 0.005


@dataclass(frozen=True)
class Extraction:
    loadings: Array
    uniquenesses: Array
    converged: bool


def extract(
    R: Array | LinearOperator, rank: int, estimator: str, on_step: Callable[[int], None]
) -> Extraction:
    """Unrotated loadings by maximum likelihood ("ml") or by least squares ("minres")."""
    size = R.shape[0]
    leading = _Eigenpairs(R, rank)

    def likelihood(logs: Array) -> tuple[float, Array, Array]:
        psi = np.exp(logs)
        values, vectors = leading(psi**-0.5, np.zeros(size))
        values = np.maximum(values, 1)
        L = np.sqrt(psi)[:, None] * vectors * np.sqrt(values - 1)
        misfit = np.sum(logs + 1 / psi) - np.sum(values - np.log(values) - 1)
        return misfit, (np.vecdot(L, L) + psi - 1) / psi, L

    def residual(psi: Array) -> tuple[float, Array, Array]:
        values, vectors = leading(np.ones(size), psi)
        values = np.maximum(values, 0)
        L = vectors * np.sqrt(values)
        return (np.sum((1 - psi) ** 2) - np.sum(values**2)) / 2, np.vecdot(L, L) + psi - 1, L

    objective, scale = (likelihood, np.log) if estimator == "ml" else (residual, np.asarray)
    values, vectors = leading(np.ones(size), np.zeros(size))
    start = np.clip(1 - 0.9 * vectors**2 @ values, 0.1, 1)
    steps = iter(range(1, 10**6))
    found = minimize(
        lambda point: objective(point)[:2],
        scale(start),
        jac=True,
        method="L-BFGS-B",
        bounds=[(scale(LEAST_UNIQUENESS), scale(1.0))] * size,
        callback=lambda _: on_step(next(steps)),
        options={"maxiter": 500, "ftol": 1e-14, "gtol": 1e-6 if size <= 200 else 1e-4},
    )
    L = objective(found.x)[2]
    shared = np.vecdot(L, L)
    L *= np.sqrt(np.minimum(1, (1 - LEAST_UNIQUENESS) / np.maximum(shared, 1e-300)))[:, None]
    return Extraction(L, 1 - np.vecdot(L, L), found.nit < 500)


class _Eigenpairs:
    """The leading eigenpairs of diag(scale) R diag(scale) - diag(shift), each search starting at the last."""

    def __init__(self, R: Array | LinearOperator, rank: int) -> None:
        self.R, self.rank = R, rank
        self.start = np.random.default_rng(0).standard_normal(R.shape[0])

    def __call__(self, scale: Array, shift: Array) -> tuple[Array, Array]:
        R, size = self.R, len(scale)
        if isinstance(R, np.ndarray) and size <= 100 + 12 * self.rank:
            whole = scale[:, None] * R * scale - np.diag(shift)
            values, vectors = scipy.linalg.eigh(whole, subset_by_index=(size - self.rank, size - 1))
        else:
            operator = LinearOperator(
                R.shape, lambda v: scale * (R @ (scale * v)) - shift * v, dtype=np.float64
            )
            values, vectors = eigsh(operator, self.rank, which="LA", v0=self.start, tol=1e-8)
            self.start = vectors.sum(axis=1)
        return values[::-1], vectors[:, ::-1]


def degrees_of_freedom(size: int, rank: int) -> int:
    return ((size - rank) ** 2 - size - rank) // 2


def residual_size(R: Array, found: Extraction) -> float:
    """RMSR: the root mean square of what the factors leave of the correlations."""
    return float(np.sqrt(np.mean((R - found.loadings @ found.loadings.T)[~np.eye(len(R), dtype=bool)] ** 2)))


def checks(R: Array, rows: float | None, found: Extraction) -> tuple[dict[str, float], Array] | None:
    """KMO, Bartlett's test and fit statistics, with each variable's KMO. None if R is singular.

    With `rows` unknown, there are only KMO and RMSR.
    """
    size, rank = found.loadings.shape
    eigenvalues = np.linalg.eigvalsh(R)
    if (rows is not None and rows <= size) or eigenvalues[0] < 1e-10:
        return None
    inverse, apart = np.linalg.inv(R), ~np.eye(size, dtype=bool)
    plain = np.sum(R**2 * apart, axis=0)
    partial = np.sum(inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)) * apart, axis=0)
    kmo, each_kmo = plain.sum() / (plain + partial).sum(), plain / (plain + partial)
    if rows is None:
        return {"KMO": kmo, "RMSR": residual_size(R, found)}, each_kmo
    model = found.loadings @ found.loadings.T + np.diag(found.uniquenesses)
    log_determinant = np.log(eigenvalues).sum()
    misfit = np.linalg.slogdet(model)[1] - log_determinant + np.trace(np.linalg.solve(model, R)) - size
    effective = rows - 1 - (2 * size + 5) / 6
    null, null_df = -effective * log_determinant, size * (size - 1) / 2
    chi2, df = (effective - 2 * rank / 3) * misfit, degrees_of_freedom(size, rank)
    figures = {
        "KMO": kmo,
        "Bartlett chi²": null,
        "Bartlett df": null_df,
        "Bartlett p": chdtrc(null_df, null),
        "RMSR": residual_size(R, found),
    }
    if df > 0:
        figures |= {
            "chi²": chi2,
            "df": df,
            "p": chdtrc(df, chi2),
            "RMSEA": np.sqrt(max(chi2 / df - 1, 0) / (rows - 1)),
            "TLI": (null / null_df - chi2 / df) / (null / null_df - 1),
            "BIC": chi2 - df * np.log(rows),
        }
    return figures, each_kmo
