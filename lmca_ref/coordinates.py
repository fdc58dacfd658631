"""Coordinates W in which the loss is easy to minimise, and where to start in them.

With V = WP and Z = FVᵀ, the choice of P changes no loss, only the number of steps
that an optimiser needs.
"""

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import safe_sparse_dot

from ._typing import Array, Matrix
from .distances import MEMORY, NOISE, blocks
from .features import spread
from .loss import target_pairs

SHRINKAGE = 0.03  # of the target pairs' covariance, towards its diagonal


class Coordinates:
    """The features F, the ridge's weight on each column of V, and P (at first I)."""

    def __init__(self, F: Matrix, ridge: Array | float) -> None:
        self.F, self.ridge = F, ridge
        self.P = self.R = sparse.eye_array(F.shape[1], format="csr")

    def whiten(self, targets: Array, single: bool = True) -> None:
        """Choose P so that the pull and the ridge add up to about ‖W‖².

        With `single`, large problems move to float32, if their values allow it.
        """
        F, (i, j) = self.F, target_pairs(targets)
        if single and F.shape[0] > 2000 and 1e-4 < max(F.max(), -F.min()) < 300:
            F = self.F = F.astype(np.float32)
        r = F.shape[1]
        C = np.zeros((r, r), dtype=F.dtype)  # Σ (fᵢ − fⱼ)(fᵢ − fⱼ)ᵀ
        for part in blocks(len(i), r, MEMORY + r * r // 2):
            difference = F[i[part]] - F[j[part]]
            C += safe_sparse_dot(difference.T, difference, dense_output=True)
        diagonal = len(i) * spread(F, targets)  # that of C, but for outliers
        diagonal[diagonal <= NOISE * diagonal.mean()] = diagonal.mean()
        diagonal += 1e-10 * (diagonal.mean() + C.diagonal())
        C[np.diag_indices_from(C)] += self.ridge + SHRINKAGE * diagonal
        self.R = linalg.cholesky(C.T, lower=True, overwrite_a=True, check_finite=False)
        self.P = linalg.get_lapack_funcs("trtri", [C])(self.R, lower=True)[0]

    def from_map(self, V: Array) -> Array:
        """Return the W that gives V."""
        return (V @ self.R).astype(self.F.dtype)

    def embed(self, W: Array) -> tuple[Array, Array]:
        """Return V, (d, r), and Z, (n, d)."""
        V = W @ self.P
        return V, self.F @ V.T

    def penalty(self, V: Array) -> float:
        """Return the ridge term."""
        return float((self.ridge * V**2).sum(dtype=float))

    def chain(self, V: Array, G: Array) -> Array:
        """Turn G = ∂ε/∂Z into the gradient in W, and add that of the ridge."""
        return (G.T @ self.F + 2 * self.ridge * V) @ self.P.T

    def principal_axes(self, d: int, labels: Array) -> Array:
        """Return d orthonormal rows W along which Z varies most: PCA, by iteration.

        The class means get extra weight, so that directions which separate the
        classes come first. That avoids some poor local minima when d is small.
        """
        r, dtype = self.F.shape[1], self.F.dtype
        shares = (1 / np.bincount(labels)[labels]).astype(dtype)
        class_mean = sparse.csr_array((shares, (labels, np.arange(len(labels)))))

        def stressed(Z: Array) -> Array:
            Z = Z - Z.mean(axis=0)
            return Z + 30 * (class_mean @ Z)[labels]

        W = np.random.default_rng(0).standard_normal((min(d + 10, r), r), dtype)
        for _ in range(3 if len(W) < r else 0):
            V, Z = self.embed(W)
            W = np.linalg.qr(self.chain(0 * V, stressed(Z)).T).Q.T
        W = W if len(W) < r else np.eye(r, dtype=dtype)  # all of them: exact PCA
        Z = self.embed(W)[1]
        return np.linalg.eigh(Z.T @ stressed(Z)).eigenvectors.T[::-1][:d] @ W
