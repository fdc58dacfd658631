"""The solver of Weinberger and Saul: subgradient steps on M, projected on M ⪰ 0."""

from collections.abc import Iterable

import numpy as np
from numpy.linalg import norm

from ._typing import Array, Pairs
from .impostors import Sample
from .loss import Loss, loss_on_pairs
from .objective import Objective
from .optimize import Report, Solution

ROUND = 10  # steps between two scans of all triples
PATIENCE = 20  # the fewest scans over which progress can be judged


def root(M: Array) -> Array:
    """Return a square L with LᵀL = M, once M's negative eigenvalues are set to 0."""
    values, U = np.linalg.eigh(M)
    return (U * np.sqrt(values.clip(0))).T[::-1]


def subgradient(objective: Objective, L: Array, batches: Iterable[Pairs]) -> Loss:
    """Return ε and ∂ε/∂M = Σ Cᵢⱼ + c Σ_active (Cᵢⱼ − Cᵢₗ) = XᵀAX, with the ridge."""
    X, ridge = objective.coordinates.F, objective.coordinates.ridge
    loss = loss_on_pairs(X @ L.T, objective.targets, batches, objective.c, onto=X)
    value = loss.value + objective.coordinates.penalty(L)
    return Loss(value, X.T @ loss.gradient / 2 + np.diag(ridge), value, loss.active)


def projected_subgradient(
    objective: Objective, L: Array, max_iter: int, tol: float, report: Report
) -> Solution:
    """Minimise from L. The step grows by 1% after a fall, and halves after a rise."""
    X, targets = objective.coordinates.F, objective.targets
    best, curve, rate, n_iter = L, [np.inf], 0.0, 0
    while True:
        kept = Sample(budget=2**23)
        close = objective.close(X @ L.T, slack=1.5)
        loss = subgradient(objective, L, kept.watch(close))
        report(n_iter, loss)
        best = L if loss.value < curve[-1] else best
        curve.append(min(loss.value, curve[-1]))

        window = max(PATIENCE, len(curve) // 2)
        converged = curve[-min(window, len(curve))] - curve[-1] <= tol * curve[-1]
        converged |= curve[-1] <= 0.1 * tol * targets.size  # near zero
        if converged or n_iter == max_iter or not loss.gradient.any():
            return Solution(best, curve[1:], n_iter, n_iter < max_iter or converged)

        rate = rate or float(0.05 * norm(L.T @ L) / norm(loss.gradient))
        for _ in range(min(ROUND, max_iter - n_iter)):
            if rate * norm(loss.gradient) > (longest := norm(L.T @ L) / 2):
                rate = float(longest / norm(loss.gradient))  # or M could jump to 0
            L, n_iter = root(L.T @ L - rate * loss.gradient), n_iter + 1
            pairs = kept.batches if kept.stride == 1 else objective.close(X @ L.T)
            new = subgradient(objective, L, pairs)
            rate *= 1.01 if new.value < loss.value else 0.5
            loss = new
