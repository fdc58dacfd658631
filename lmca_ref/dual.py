"""A proof of how good a fit is: a lower bound on the optimum, from the SDP's dual.

For any multipliers 0 ≤ a ≤ c with C + H(a) ⪰ 0, no metric has a loss below Σa. Here
C = Σ Cᵢⱼ + ridge, H(a) = Σ aᵢⱼₗ (Cᵢⱼ − Cᵢₗ), and Cᵢⱼ = (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ.
"""

import numpy as np

from ._typing import Array, Pairs
from .distances import pair_distances
from .loss import laplacian_product, loss_on_pairs, target_pairs
from .objective import Objective, WorkingSet


class Certificate:
    """The highest `bound` that any multipliers have proved so far.

    It works on the points G, in coordinates where C is the identity. Directions in
    which C vanishes are set aside, in `free`. A metric can stretch them at no cost,
    so a pair that differs in one of them must have a = 0.
    """

    def __init__(self, objective: Objective, gap: float) -> None:
        self.objective, self.gap, self.bound = objective, gap, 0.0
        F, (i, j) = objective.coordinates.F, target_pairs(objective.targets)
        difference = F[i] - F[j]
        C = difference.T @ difference + objective.coordinates.ridge * np.eye(F.shape[1])
        scale = np.sqrt(np.where(C.diagonal() > 0, C.diagonal(), (F**2).sum(axis=0)))
        scale[scale == 0] = 1
        values, U = np.linalg.eigh(C / np.outer(scale, scale))
        costly, F = values > 1e-12 * values[-1], F / scale
        self.G = F @ (U[:, costly] / np.sqrt(values[costly]))
        self.free, self.rounding = F @ U[:, ~costly], 1e-20 * (F**2).sum() / len(F)

    def try_multipliers(self, triples: Array, a: Array) -> None:
        """Try the multipliers a of the triples (i, j, l)."""
        G, (i, j, l) = self.G, triples.T
        a = a.clip(0, self.objective.c) * self._can_push(i, l)
        AG = laplacian_product(i, j, a, G) - laplacian_product(i, l, a, G)
        self._scale_to_fit(G.T @ AG, a.sum())

    def try_slopes(self, W: Array, width: float) -> None:
        """Try a = c·h′(s), the slopes of the smooth hinge at W."""

        def allowed(pairs: Pairs) -> Pairs:
            keep = self._can_push(*pairs)
            return pairs[0][keep], pairs[1][keep]

        G, targets, c = self.G, self.objective.targets, self.objective.c
        Z, margin = self.objective.coordinates.embed(W)[1], 1 + width / 2
        batches = map(allowed, self.objective.close(Z, margin))
        loss = loss_on_pairs(Z, targets, batches, c, width, margin, onto=G)
        i, j = target_pairs(targets)
        pull = laplacian_product(i, j, np.ones(len(i)), G)
        self._scale_to_fit(G.T @ (loss.gradient / 2 - pull), c * loss.active)

    def proves(self, scan: WorkingSet) -> bool:
        """Say whether this scan's loss is provably within `gap` of the optimum."""
        self.try_slopes(scan.W, scan.width)
        return self.bound >= (1 - self.gap) * scan.loss.plain

    def _scale_to_fit(self, H: Array, total: float) -> None:
        """Shrink a by the largest t ≤ 1 with I + tH ⪰ 0. That proves t·Σa."""
        t = 1 / max(1, -np.linalg.eigvalsh(H).min(initial=0))
        self.bound = max(self.bound, float(t * total))

    def _can_push(self, i: Array, l: Array) -> Array:
        return pair_distances(self.free, i, self.free, l) <= self.rounding
