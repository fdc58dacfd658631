"""When to narrow the smooth hinge, and when to stop."""

from numpy.linalg import norm

from ._typing import Array
from .loss import Loss

NARROWEST = 1e-6


class Schedule:
    """Follow the steps' gains. The loss is too high for two reasons, and both must go.

    The steps have not yet reached the optimum of the smooth loss: what they gained
    lately measures that. And the smooth loss is not the plain one: that `bias`
    shrinks with the hinge's width, but a narrow hinge makes the steps slow. So the
    hinge is narrowed only when the gains have fallen to the size of the bias.
    """

    def __init__(
        self, tol: float, patience: int, d: int, n_targets: int, width: float
    ) -> None:
        self.tol, self.near_zero = tol, 0.01 * n_targets
        self.patience, self.plateau = patience, 48 // d  # a small d stalls for longer
        self.width, self.n_steps = width, 0
        self.gains: list[float] = []  # since the width last changed
        self.strictness = 2.0

    def negligible(self, loss: Loss) -> float:
        """Return the largest gain that is not worth waiting for."""
        return self.tol * max(loss.plain, self.near_zero) / self.strictness

    def settled(self, gain: float, loss: Loss, bias: float) -> bool:
        """Record a step, perhaps narrow the hinge, and say whether to stop."""
        self.gains.append(gain)
        self.n_steps += 1
        if loss.plain <= 10 * self.tol * self.near_zero:  # no loss is below zero
            return True
        window = max(self.patience, self.n_steps // 4)
        fine = bias <= 1.5 * self.tol * max(loss.plain, self.near_zero)
        if fine or self.width < NARROWEST:
            return self.lately(max(window, self.plateau)) <= self.negligible(loss)
        if self.lately(window) < 2 * bias:
            self.width, self.gains = 0.35 * self.width, []
        return False

    def failed(self, W: Array, loss: Loss) -> bool:
        """Say whether the steps ended on a slope, down which they found no way."""
        slope = float(norm(loss.gradient) * norm(W)) * self.width**0.5
        return self.gains[-2:] == [0, 0] and slope > 0.1 * (loss.plain + self.near_zero)

    def lately(self, window: int) -> float:
        """Return the gain of the last few steps, or infinity if it is too soon."""
        if self.gains[-2:] == [0, 0]:  # no step downhill is left
            return 0.0
        return sum(self.gains[-window:]) if len(self.gains) >= window else float("inf")
