"""Two rules for one step downhill: the paper's gradient descent, and L-BFGS."""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.linalg import norm

from ._typing import Array
from .loss import Loss

Function = Callable[[Array], Loss]


class GradientDescent:
    """W ← W − λ ∂ε/∂W. λ is halved until the loss falls, and then grows by 10%."""

    patience = 50  # the fewest steps over which progress can be judged

    def __init__(self) -> None:
        self.rate = 0.0

    def __call__(
        self, f: Function, W: Array, here: Loss, longest: float
    ) -> tuple[Array, Loss]:
        self.rate = self.rate or float(0.01 * norm(W) / norm(here.gradient))
        new, there, t = backtrack(f, W, here, self.rate * here.gradient, longest)
        self.rate *= 1.1 * t
        return new, there


class LBFGS:
    """Limited-memory BFGS (Nocedal and Wright, algorithm 7.4).

    SciPy's version forgets its memory whenever the working set changes.
    """

    patience = 4

    def __init__(self) -> None:
        self.memory: deque[tuple[Array, Array, float]] = deque(maxlen=10)

    def __call__(
        self, f: Function, W: Array, here: Loss, longest: float
    ) -> tuple[Array, Loss]:
        new, there, t = backtrack(f, W, here, self.direction(W, here.gradient), longest)
        step, change = new - W, there.gradient - here.gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            self.memory.append((step, change, curvature))
        else:
            self.memory.clear()
        return new, there

    def direction(self, W: Array, gradient: Array) -> Array:
        """Multiply the gradient by the inverse Hessian that the memory suggests."""
        if not self.memory:
            return 0.1 * norm(W) / norm(gradient) * gradient
        q, shares = gradient.copy(), []
        for step, change, curvature in reversed(self.memory):
            shares.append(np.vdot(step, q) / curvature)
            q -= shares[-1] * change
        _, change, curvature = self.memory[-1]
        q *= curvature / np.vdot(change, change)
        for step, change, curvature in self.memory:
            q += (shares.pop() - np.vdot(change, q) / curvature) * step
        return q


Step = LBFGS | GradientDescent
STEPS: dict[str, type[Step]] = {"lbfgs": LBFGS, "gd": GradientDescent}


def backtrack(
    f: Function, W: Array, here: Loss, direction: Array, longest: float
) -> tuple[Array, Loss, float]:
    """Halve t until W − t·direction has a lower loss. Return t = 0 if none has."""
    t = min(1.0, longest / float(norm(direction)))
    slope = float(np.vdot(direction, here.gradient))
    while t * slope > 10 * np.finfo(W.dtype).eps * abs(here.value):
        there = f(new := W - t * direction)
        if there.value < here.value - 1e-4 * t * slope:
            return new, there, t
        t /= 2
    return W, here, 0.0
