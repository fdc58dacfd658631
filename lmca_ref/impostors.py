"""The search for impostors: points of other classes inside a point's radius."""

from collections.abc import Iterable, Iterator

import numpy as np

from ._typing import Array, Pairs
from .distances import join

ROWS, COLUMNS = 128, 2048  # a tile of distances that fits in the cache
BATCH = 2**18  # pairs that are handed on together


def impostors(Z: Array, labels: Array, radius: Array) -> Iterator[Pairs]:
    """Yield, in batches, all (i, l) of different classes with ‖zᵢ − zₗ‖² < radius[i].

    `radius` is a squared distance. A few pairs just outside it may come too.
    Memory is bounded even if every pair qualifies.
    """
    batch, size = [], 0
    for pairs in _search_tiles(Z, labels, radius):
        batch.append(pairs)
        size += len(pairs[0])
        if size >= BATCH:
            yield join(batch)
            batch, size = [], 0
    if size:
        yield join(batch)


def _search_tiles(Z: Array, labels: Array, radius: Array) -> Iterator[Pairs]:
    """Compare each class with the later ones. One distance serves (i, l) and (l, i)."""
    order = np.argsort(labels, kind="stable")
    labels = labels[order]
    left, right = _factors(Z[order])
    radius = radius[order].astype(left.dtype)
    for top in range(0, len(Z), ROWS):
        rows = slice(top, top + ROWS)
        next_class = np.searchsorted(labels, labels[top], side="right")
        for start in range(next_class, len(Z), COLUMNS):
            columns = slice(start, start + COLUMNS)
            squares = left[rows] @ right[columns].T
            if labels[rows][-1] >= labels[start]:  # the tile meets a class twice
                end = np.searchsorted(labels[columns], labels[rows][-1], side="right")
                squares[:, :end][labels[rows, None] >= labels[columns][:end]] = np.inf
            i, l = _where(squares < radius[rows, None])
            yield order[rows][i], order[columns][l]
            l, i = _where(squares < radius[columns])
            yield order[columns][i], order[rows][l]


def _factors(Z: Array) -> tuple[Array, Array]:
    """Return rows (z, ‖z‖², 1) and (−2z, 1, ‖z‖²), whose products are ‖zᵢ − zₗ‖².

    float32 is used where its error is small beside the margin. The norms are
    shaved by that error, so that rounding can add a pair but never lose one.
    """
    Z = Z - Z.mean(axis=0, dtype=np.float64)
    norms = np.einsum("nd,nd->n", Z, Z)
    terms = Z.shape[1] + 4
    dtype = np.float32 if terms * norms.max() < 1e6 else np.float64
    norms *= 1 - terms * float(np.finfo(dtype).eps)
    ones = np.ones(len(Z))
    left, right = np.column_stack([Z, norms, ones]), np.c_[-2 * Z, ones, norms]
    return left.astype(dtype), right.astype(dtype)


def _where(mask: Array) -> Pairs:
    """Do what `np.nonzero` does for a matrix, several times faster."""
    flat = np.flatnonzero(mask)
    row = flat // mask.shape[1]
    return row, flat - row * mask.shape[1]


class Sample:
    """Watch batches of pairs go by, and keep every `stride`-th pair.

    The stride starts at 1, and doubles whenever more than `budget` pairs are kept.
    """

    def __init__(self, budget: int) -> None:
        self.budget, self.stride = budget, 1
        self.batches: list[Pairs] = []

    def watch(self, batches: Iterable[Pairs]) -> Iterator[Pairs]:
        """Pass the batches on unchanged."""
        for batch in batches:
            self.batches.append(self._thin(batch, self.stride))
            while self.size() > self.budget:
                self.batches = [self._thin(join(self.batches), 2)]
                self.stride *= 2
            yield batch

    def size(self) -> int:
        """Return the number of pairs kept."""
        return sum(len(i) for i, _ in self.batches)

    @staticmethod
    def _thin(pairs: Pairs, stride: int) -> Pairs:
        return pairs[0][::stride].copy(), pairs[1][::stride].copy()
