"""What LMNN, LMCA and KLMCA share: passes, the transform, and the two rules."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._typing import Array, Matrix
from .base import NeighborClassifier
from .energy import energies
from .neighbors import Search, find_targets
from .objective import Objective
from .optimize import Report, Solution, minimise
from .rehearsal import rehearse_and_minimise
from .running import progress, threads_for
from .starts import at_the_margin, clear_of_zero
from .steps import STEPS
from .validation import (
    as_float64,
    check_count,
    check_number,
    check_option,
    check_queries,
    warn_of_small_classes,
)


class MarginLearner(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, NeighborClassifier
):
    """A map that is learned with the margin loss, and a classifier on its output."""

    c: float
    alpha: float
    rule: str
    n_passes: int
    max_iter: int
    tol: float
    verbose: bool

    def _prepare(self, X: Matrix) -> None:
        """Check the subclass's settings, and learn what does not depend on targets."""
        raise NotImplementedError

    def _learn(
        self, X: Matrix, targets: Array, start: Array | None, report: Report
    ) -> tuple[Array, Solution]:
        """Minimise the loss for these targets, from an earlier pass's map if any."""
        raise NotImplementedError

    def _apply(self, X: Matrix, matrix: Array) -> Array:
        """Embed X with a learned matrix."""
        raise NotImplementedError

    def _width(self, X: Matrix) -> int:
        """Return about how many columns the solver's features will have."""
        return min(X.shape)

    def _first_target_space(self, X: Matrix) -> Matrix:
        """Return the points among which the first pass's targets are chosen."""
        return X

    def _fit(self, X: Matrix) -> None:
        self._check_settings(X)
        self._prepare(X)
        with threads_for(X.shape[0] * self._width(X)):
            matrix: Any = None
            Z, self.n_iter_ = self._first_target_space(X), 0
            for _ in range(self.n_passes):
                targets = find_targets(Z, self._labels, self.n_neighbors)
                with progress(type(self).__name__, self.verbose) as report:
                    matrix, solution = self._learn(X, targets, matrix, report)
                self._warn_unless_converged(solution)
                self.n_iter_ += solution.n_iter
                Z = self._apply(X, matrix)

        self._matrix, self._n_features_out, self._search = matrix, Z.shape[1], Search(Z)
        self.target_neighbors_, self.loss_ = targets, solution.curve[-1]
        self.loss_curve_ = np.array(solution.curve)
        if solution.converged:
            self._warn_if_collapsed()

    def _solve(
        self, objective: Objective, W: Array, solver: str, report: Report, given: bool
    ) -> tuple[Array, Solution]:
        """Minimise from W, and return V. A start that is not `given` is improved."""
        if not given:
            W = at_the_margin(W, objective.coordinates, objective.targets)
        W, step = clear_of_zero(W, objective), STEPS[solver]()
        search = minimise if given else rehearse_and_minimise
        solution = search(objective, W, step, self.max_iter, self.tol, report)
        return objective.coordinates.embed(solution.W)[0].astype(float), solution

    def transform(self, X: ArrayLike) -> Array:
        """Map points to the space in which Euclidean distance is the learned one.

        Parameters
        ----------
        X : array-like of shape (m, D)
            The points.

        Returns
        -------
        ndarray of shape (m, d)
            The embedding Z: float32 if X is, and float64 otherwise.
        """
        check_is_fitted(self)
        points = check_queries(self, X)
        Z = self._apply(as_float64(points), self._matrix)
        return Z.astype(points.dtype, copy=False)

    def _by_energy(self) -> bool:
        return self.rule == "energy"

    @available_if(lambda self: not self._by_energy())
    def predict_proba(self, X: ArrayLike | None) -> Array:
        """Return each class's share of the k votes. The energy rule has none.

        Parameters
        ----------
        X : array-like of shape (m, D), or None
            The queries. None means each training point, with itself left out.

        Returns
        -------
        ndarray of shape (m, n_classes)
            The shares, in the order of `classes_`. A tie's winner gets 1e-9 more.
        """
        return super().predict_proba(X)

    def _nearest(self, X: Matrix | None, k: int) -> tuple[Array, Array]:
        return self._search.nearest(self._embed(X), k)

    def _winners(self, X: ArrayLike | None) -> Array:
        check_option(self.rule, "rule", ["vote", "energy"])
        if not self._by_energy():
            return super()._winners(X)
        Q = self._embed(self._queries(X))
        Z, targets = self._search.X, self.target_neighbors_
        return energies(Z, self._labels, targets, Q, self.c).argmin(axis=1)

    def _embed(self, X: Matrix | None) -> Array | None:
        return None if X is None else self._apply(X, self._matrix)

    def _check_settings(self, X: Matrix) -> None:
        check_number(self.c, "c", positive=True)
        check_number(self.alpha, "alpha")
        check_number(self.tol, "tol")
        check_count(self.n_passes, "n_passes")
        check_count(self.max_iter, "max_iter")
        check_option(self.rule, "rule", ["vote", "energy"])
        sizes = np.bincount(self._labels)[self._codes]
        if sizes.max() == 1:
            raise ValueError("Every class has one member, so no point has a target.")
        low, high = X.min(axis=0), X.max(axis=0)
        if not ((low != high).nnz if sparse.issparse(X) else (low != high).any()):
            raise ValueError(
                "All the rows of X are equal, so there is nothing to learn."
            )
        warn_of_small_classes(self.classes_, sizes, self.n_neighbors)

    def _warn_unless_converged(self, solution: Solution) -> None:
        if not solution.converged:
            warnings.warn(
                f"{type(self).__name__} stopped after {solution.n_iter} iterations, "
                "before it converged, and keeps the best map that it found. "
                "Raise max_iter or tol, or put the features on one scale.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _warn_if_collapsed(self) -> None:
        """Compare the loss with that of the zero map, which is c for each triple."""
        others = len(self._labels) - np.bincount(self._labels)[self._labels]
        at_zero = self.c * float(others @ (self.target_neighbors_ >= 0).sum(axis=1))
        if self.loss_ > 0.95 * at_zero:
            warnings.warn(
                f"{type(self).__name__} found no map much better than one that sends "
                "all points to one place. Look for extreme outliers in X, such as a "
                "code for missing values. Otherwise lower alpha or raise c.",
                stacklevel=4,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def with_rows(matrix: Array, d: int) -> Array:
    """Add rows of zeros, for data that span fewer than d dimensions."""
    return np.pad(matrix, [(0, d - len(matrix)), (0, 0)])
