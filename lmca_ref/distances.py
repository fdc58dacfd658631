"""Squared Euclidean distances, a block at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from ._typing import Array, Matrix

CACHE = 2**16  # numbers in a block that is read several times
MEMORY = 2**21  # numbers in a block that is the result of a matrix product
NOISE = 1e-20  # a squared difference below this share of the spread is rounding


def blocks(n: int, width: float, budget: int = MEMORY) -> Iterator[slice]:
    """Cut n rows of `width` numbers each into runs of about `budget` numbers."""
    size = max(1, int(budget / max(width, 1)))
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


def join(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Join results that came a block at a time, two arrays to a block."""
    first, second = zip(*parts, strict=True)
    return np.concatenate(first), np.concatenate(second)


def dense(X: Matrix) -> Array:
    """Return X as a NumPy array."""
    return X.toarray() if sparse.issparse(X) else X


def pair_distances(A: Matrix, i: Array, B: Matrix, j: Array) -> Array:
    """Return ‖A[i] − B[j]‖² for each pair of indices, from the differences."""
    squares = np.empty(len(i), dtype=A.dtype)
    if sparse.issparse(A):
        for part in blocks(len(i), A.nnz / A.shape[0] + B.nnz / B.shape[0]):
            squares[part] = row_norms(A[i[part]] - B[j[part]], squared=True)
        return squares
    ones = np.ones(A.shape[1], dtype=A.dtype)
    for part in blocks(len(i), A.shape[1], CACHE):
        difference = A.take(i[part], axis=0)
        difference -= B.take(j[part], axis=0)
        squares[part] = np.square(difference, out=difference) @ ones
    return squares


def middle(X: Matrix) -> Array:
    """Return each column's median: an origin that saves digits, whatever the outliers.

    It is 0 where a column is mostly 0, so subtracting it leaves a matrix sparse.
    """
    if not sparse.issparse(X):
        return np.median(X, axis=0)
    centre = np.zeros(X.shape[1])
    filled = np.flatnonzero(np.bincount(X.indices) >= X.shape[0] / 2)
    centre[filled] = np.median(X[:, filled].toarray(), axis=0)
    return centre


def shifted(X: Matrix, centre: Array) -> Matrix:
    """Return X − centre, for dense or sparse X."""
    if not sparse.issparse(X):
        return X - centre
    return X - sparse.csr_array(centre[None])[np.zeros(X.shape[0], dtype=np.intp)]


def without_noise(values: Array) -> Array:
    """Round to 11 digits, so that distances which should be equal are equal."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.rint(mantissa * 2.0**36), exponent - 36)


def first_k(row: Array, column: Array, value: Array, k: int) -> tuple[Array, Array]:
    """Return the k smallest values of each row of a table, and their columns.

    The table lists at least k entries for each row, in order of row and then of
    column. The sort is stable, so equal values go to the earlier column.
    """
    order = np.lexsort((without_noise(value), row))
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    chosen = order[starts[:, None] + np.arange(k)]
    return value[chosen], column[chosen]


def shortlist(table: Array, k: int, error: Array | float = 0.0) -> tuple[Array, Array]:
    """Return (row, column) of a few entries that include each row's k smallest.

    Deal a row into piles. The k-th smallest of the piles' minima is at least the
    row's k-th smallest, and takes one fast pass to find. `error` bounds the
    rounding error of each row.
    """
    m, n = table.shape
    depth = min(max(1, n // max(256, 8 * k)), 256)
    n_piles = n // depth
    minima = table[:, : depth * n_piles].reshape(m, depth, n_piles).min(axis=1)
    bound = np.partition(minima, k - 1, axis=1)[:, k - 1]
    bound += error + 1e-10 * np.abs(bound)
    if depth < 16:
        return np.divmod(np.flatnonzero(table <= bound[:, None]), n)
    search = minima <= bound[:, None]  # in long rows, look only in these piles
    search[:, : n % depth] |= table[:, depth * n_piles :] <= bound[:, None]
    row, pile = np.nonzero(search)
    column = pile[:, None] + n_piles * np.arange(depth + 1)
    flat = (n * row[:, None] + column)[column < n]
    flat = flat[table.ravel()[flat] <= bound[flat // n]]
    return np.divmod(np.sort(flat), n)
