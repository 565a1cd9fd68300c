"""The array types that the whole library passes around, and the two ways into either kind."""

from typing import Any, TypeAlias

from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | csr_array


def dense(X: Matrix) -> Array:
    return X.toarray() if isinstance(X, csr_array) else X


def cells(X: Matrix) -> Array:
    """The stored values."""
    return X.data if isinstance(X, csr_array) else X
