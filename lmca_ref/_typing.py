"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # a NumPy array or a SciPy sparse array, a point per row
Pairs: TypeAlias = tuple[Array, Array]  # row indices (i, l), of equal length
