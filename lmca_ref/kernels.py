"""Kernel matrices, with a default width that does not depend on the data's units."""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import (
    additive_chi2_kernel,
    euclidean_distances,
    kernel_metrics,
    manhattan_distances,
    pairwise_kernels,
)

from ._typing import Array, Matrix
from .distances import blocks, dense, middle, shifted
from .validation import check_number, check_option


class Kernel:
    """The function x ↦ k(x), which compares x with each of the rows `basis`."""

    def __init__(self, kernel: Any, gamma: float | None, X: Matrix, basis: Array):
        if not callable(kernel):
            check_option(kernel, "kernel", [*kernel_metrics(), "precomputed"])
        if gamma is not None:
            check_number(gamma, "gamma", positive=True)
        self.kernel, self.basis, self.gamma, self.centre = kernel, basis, None, None
        if kernel == "precomputed":
            _check_kernel_matrix(X)
            return
        # Centring changes no distance in these feature spaces, and saves digits.
        if kernel in ("rbf", "linear"):
            self.centre = middle(X)
        self.rows = self._shifted(X[basis])
        if kernel in ("rbf", "laplacian", "chi2", "poly", "polynomial", "sigmoid"):
            self.gamma = gamma or 1 / _median_distance(self._shifted(X), kernel)

    def __call__(self, X: Matrix) -> Array:
        """Return the kernel matrix, (m, len(basis)), as a new array."""
        if self.kernel == "precomputed":
            return dense(X[:, self.basis]).copy(order="C")
        K = np.empty((X.shape[0], len(self.basis)))
        settings = {} if self.gamma is None else {"gamma": self.gamma}
        for part in blocks(len(K), len(self.basis), 2**23):
            queries = self._shifted(X[part])
            K[part] = pairwise_kernels(queries, self.rows, self.kernel, **settings)
        if not np.isfinite(K).all():
            raise ValueError(
                "The kernel gives NaN or infinity. Check gamma, or scale X."
            )
        return K

    def _shifted(self, X: Matrix) -> Matrix:
        return X if self.centre is None else shifted(X, self.centre)


def _median_distance(X: Matrix, kernel: str) -> float:
    """Return the median, over distinct rows, of the distance that gamma multiplies."""
    X = X[:: 1 + X.shape[0] // 2000]
    if kernel == "laplacian":
        distances = manhattan_distances(X)
    elif kernel == "chi2":
        distances = -additive_chi2_kernel(X)
    else:
        distances = euclidean_distances(X, squared=True)
    distinct = distances[distances > 1e-14 * np.median(distances)]
    return float(np.median(distinct)) if len(distinct) else 1.0


def _check_kernel_matrix(K: Matrix) -> None:
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            f"A precomputed kernel must be square, but its shape is {K.shape}."
        )
    if abs(K - K.T).max() > 1e-5 * abs(K).max():
        raise ValueError("A precomputed kernel must be symmetric, and this one is not.")
