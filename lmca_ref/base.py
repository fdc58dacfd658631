"""What all five estimators share: from neighbours to predictions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ._typing import Array, Matrix
from .neighbors import vote, winner
from .validation import (
    as_float64,
    check_count,
    check_queries,
    check_training_data,
    encode,
)


class NeighborClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that lets neighbours vote. Subclasses say who the neighbours are."""

    n_neighbors: int

    def _fit(self, X: Matrix) -> None:
        """Learn from checked data. The coded labels are in `_labels`."""
        raise NotImplementedError

    def _nearest(self, X: Matrix | None, k: int) -> tuple[Array, Array]:
        """Return the squared distances and rows of each query's k neighbours."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Any:
        """Learn from labelled points.

        If this fails or is interrupted, the estimator is left as it was.

        Parameters
        ----------
        X : array-like of shape (n, D)
            The points.
        y : array-like of shape (n,)
            Their labels, as text or integers.

        Returns
        -------
        self
            The fitted estimator.
        """
        before = vars(self).copy()
        try:
            check_count(self.n_neighbors, "n_neighbors")
            X, y = check_training_data(self, X, y)
            self._labels = encode(y)  # 0, 1, … in order of appearance
            self.classes_, first = np.unique(y, return_index=True)
            self._codes = self._labels[first]  # the code of each of classes_
            self._fit(X)
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find the nearest training points, under this estimator's distance.

        Parameters
        ----------
        X : array-like of shape (m, D), optional
            The queries. By default each training point, with itself left out.
        n_neighbors : int, optional
            How many to find. By default the estimator's own number.
        return_distance : bool, default=True
            Whether to return the distances too.

        Returns
        -------
        distances : ndarray of shape (m, n_neighbors)
            The distances (not their squares), nearest first.
        rows : ndarray of shape (m, n_neighbors)
            Their positions in the training data. Ties go to the earlier row.
        """
        queries = self._queries(X)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_count(k, "n_neighbors")
        if k > (available := len(self._labels) - (X is None)):
            raise ValueError(
                f"n_neighbors={k}, but there are only {available} training points "
                "to choose from."
            )
        squares, rows = self._nearest(queries, k)
        return (np.sqrt(squares), rows) if return_distance else rows

    def predict_proba(self, X: ArrayLike | None) -> Array:
        """Return each class's share of the k votes.

        The winner of a tied vote gets 1e-9 more, so the largest share is always
        that of the predicted class.

        Parameters
        ----------
        X : array-like of shape (m, D), or None
            The queries. None means each training point, with itself left out.

        Returns
        -------
        ndarray of shape (m, n_classes)
            The shares, in the order of `classes_`.
        """
        rows = self.kneighbors(X, return_distance=False)
        return vote(self._labels[rows], len(self.classes_))[:, self._codes]

    def predict(self, X: ArrayLike | None) -> Array:
        """Return the predicted class of each query.

        Parameters
        ----------
        X : array-like of shape (m, D), or None
            The queries. None means each training point, with itself left out, so
            ``1 - model.score(None, y)`` is the leave-one-out training error.

        Returns
        -------
        ndarray of shape (m,)
            The labels.
        """
        winners = self._winners(X)
        return self.classes_[np.argsort(self._codes)[winners]]

    def _winners(self, X: ArrayLike | None) -> Array:
        rows = self.kneighbors(X, return_distance=False)
        return winner(self._labels[rows])

    def _queries(self, X: ArrayLike | None) -> Matrix | None:
        check_is_fitted(self)
        return None if X is None else as_float64(check_queries(self, X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
