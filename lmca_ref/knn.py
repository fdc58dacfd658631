"""The k-nearest-neighbour classifier."""

from ._typing import Array, Matrix
from .base import NeighborClassifier
from .neighbors import Search


class KNN(NeighborClassifier):
    r"""The vote of the k nearest training points, by Euclidean distance.

    .. math::

        \hat y(x) = \arg\max_y \frac{1}{k} \sum_{i \in N_k(x)} [y_i = y]

    A tied vote is retried with a smaller k, as in the papers, so that no result
    depends on the names of the classes. Equal distances go to the earlier row.
    X may be sparse. See :ref:`ch-knn`.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of voters, k.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.

    Examples
    --------
    >>> from lmca_ref import KNN
    >>> model = KNN().fit([[0], [1], [2], [5], [6]], ["a", "a", "a", "b", "b"])
    >>> model.predict([[1.5], [5.5]]).tolist()
    ['a', 'b']
    """

    def __init__(self, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def _fit(self, X: Matrix) -> None:
        self._search = Search(X.copy())

    def _nearest(self, X: Matrix | None, k: int) -> tuple[Array, Array]:
        return self._search.nearest(X, k)
