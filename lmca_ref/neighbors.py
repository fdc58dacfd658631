"""Neighbour search, target neighbours and the vote."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ._typing import Array, Matrix
from .distances import (
    blocks,
    dense,
    first_k,
    join,
    pair_distances,
    shortlist,
    without_noise,
)
from .validation import check_count, check_points, encode


class Search:
    """Exact Euclidean search among the rows of X. Ties go to the earlier row."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        n, D = X.shape
        if sparse.issparse(X):
            self.tree, self.centre, self.centred = None, 0, X
        else:
            self.tree = KDTree(X) if D <= 15 and n >= 2000 else None
            self.centre = X.mean(axis=0)
            self.centred = X - self.centre
        self.norms = row_norms(self.centred, squared=True)

    def nearest(self, queries: Matrix | None, k: int) -> tuple[Array, Array]:
        """Return the squared distances and rows of the k nearest, each (m, k).

        With no queries, each row of X asks for its k nearest other rows.
        """
        if queries is None:
            squares, rows = self.nearest(self.X, k + 1)
            other = rows != np.arange(len(rows))[:, None]
            other[other.all(axis=1), k] = False  # hidden behind its own copies
            return squares[other].reshape(-1, k), rows[other].reshape(-1, k)
        if self.tree is not None and not sparse.issparse(queries):
            return self._by_tree(self.tree, queries, k, k + 1)
        return self._by_blocks(queries, k)

    def _by_blocks(self, Q: Matrix, k: int) -> tuple[Array, Array]:
        """Compare each query with every row, a block of queries at a time."""
        n, D = self.X.shape
        parts = blocks(Q.shape[0], max(min(n, 2**15), n / 16, D / 16))
        return join(self._by_product(Q[part], k) for part in parts)

    def _by_product(self, Q: Matrix, k: int) -> tuple[Array, Array]:
        """Shortlist by ‖x‖² − 2 q·x, which is fast, then rank by ‖q − x‖²."""
        if sparse.issparse(self.X):
            Q = centred = sparse.csr_array(Q)
            table = safe_sparse_dot(-2 * Q, self.X.T, dense_output=True)
        else:
            Q = dense(Q)
            centred = Q - self.centre
            table = (-2 * centred) @ self.centred.T
        table += self.norms
        query, row = shortlist(table, k, 1e-9 * row_norms(centred, squared=True))
        return first_k(query, row, pair_distances(Q, query, self.X, row), k)

    def _by_tree(self, tree: KDTree, Q: Array, k: int, ask: int) -> tuple[Array, Array]:
        """Ask the tree for more than k, and again if the last ties with the k-th."""
        if ask > tree.n // 16:
            return self._by_blocks(Q, k)
        squares, rows = np.empty((len(Q), k)), np.empty((len(Q), k), dtype=np.intp)
        tied = np.empty(len(Q), dtype=bool)
        for part in blocks(len(Q), ask):
            distance, row = tree.query(Q[part], ask)
            rounded = without_noise(distance**2)
            order = np.lexsort((row, rounded))[:, :k]
            squares[part] = np.take_along_axis(distance, order, axis=1) ** 2
            rows[part] = np.take_along_axis(row, order, axis=1)
            tied[part] = rounded[:, k - 1] == rounded[:, -1]
        if tied.any():
            squares[tied], rows[tied] = self._by_tree(tree, Q[tied], k, 4 * ask)
        return squares, rows


def class_members(labels: Array) -> list[Array]:
    """Return the rows of each class, for labels coded 0, 1, 2, …"""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels))[:-1])


def find_targets(X: Matrix, labels: Array, k: int) -> Array:
    """Do the work of `target_neighbors`, for checked input and coded labels."""
    targets = np.full((len(labels), k), -1)
    for members in class_members(labels):
        if count := min(k, len(members) - 1):
            _, rows = Search(X[members]).nearest(None, count)
            targets[members, :count] = members[rows]
    return targets


def target_neighbors(X: ArrayLike, y: ArrayLike, n_neighbors: int = 3) -> Array:
    r"""Find each point's nearest neighbours of its own class.

    Row i of the result is :math:`T(i)`: the k points :math:`j \ne i` with
    :math:`y_j = y_i` that have the smallest :math:`\|x_i - x_j\|`.
    See :ref:`ch-loss`.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n, D)
        The points.
    y : array-like of shape (n,)
        Their labels.
    n_neighbors : int, default=3
        The number of targets, k.

    Returns
    -------
    ndarray of shape (n, k)
        Row indices, nearest first. Equal distances go to the earlier row. Where a
        class has too few members, the row is filled up with -1.

    Examples
    --------
    >>> from lmca_ref import target_neighbors
    >>> target_neighbors([[0], [1], [3], [4], [9]], list("aaabb"), n_neighbors=2)
    array([[ 1,  2],
           [ 0,  2],
           [ 1,  0],
           [ 4, -1],
           [ 3, -1]])
    """
    check_count(n_neighbors, "n_neighbors")
    points, y = check_points(X, y)
    return find_targets(points, encode(y), n_neighbors)


def winner(labels: Array) -> Array:
    """Return the class that wins each row's vote. `labels` is (m, k), nearest first.

    A tied vote is retried with k − 1 neighbours, and so on. That elects the class
    which is the first to reach the highest count.
    """
    counts = [
        (labels[:, : rank + 1] == labels[:, [rank]]).sum(axis=1)
        for rank in range(labels.shape[1])
    ]
    return labels[np.arange(len(labels)), np.argmax(counts, axis=0)]


def vote(labels: Array, n_classes: int) -> Array:
    """Return each class's share of the votes. The winner of a tie gets 1e-9 more."""
    m, k = labels.shape
    counts = np.zeros((m, n_classes))
    np.add.at(counts, (np.arange(m)[:, None], labels), 1)
    tied = (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) > 1
    counts[tied, winner(labels[tied])] += 1e-9 * k
    return counts / counts.sum(axis=1, keepdims=True)
