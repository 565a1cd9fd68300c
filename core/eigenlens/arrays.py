"""Names for the array types that the whole library passes around."""

from typing import Any, TypeAlias

from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | csr_array
