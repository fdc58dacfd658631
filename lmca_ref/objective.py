"""The loss as a function of W, and a working set of pairs that stands in for it."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ._typing import Array, Pairs
from .coordinates import Coordinates
from .impostors import Sample
from .loss import Loss, close_pairs, loss_on_pairs

SLACK = 0.2  # at the least; where pairs are few, a working set can afford more


@dataclass
class Objective:
    """ε plus the ridge, for fixed labels and targets."""

    coordinates: Coordinates
    labels: Array
    targets: Array
    c: float

    def close(self, Z: Array, reach: float = 1, slack: float = 1) -> Iterator[Pairs]:
        """Scan all pairs for those that can push."""
        return close_pairs(Z, self.labels, self.targets, reach, slack)

    def on_pairs(
        self,
        V: Array,
        Z: Array,
        batches: Iterable[Pairs],
        width: float,
        stride: int = 1,
    ) -> Loss:
        """Sum the loss over pairs that each stand for `stride` pairs.

        A margin of 1 + width/2 centres the rounded part of the hinge on its corner,
        so the smooth loss is never below the plain one, and has nearly its optimum.
        """
        c, margin = self.c * stride, 1 + width / 2
        value, G, plain, active = loss_on_pairs(
            Z, self.targets, batches, c, width, margin
        )
        ridge, gradient = self.coordinates.penalty(V), self.coordinates.chain(V, G)
        return Loss(value + ridge, gradient, plain + ridge, active * stride)

    def __call__(self, W: Array, width: float = 0.0) -> Loss:
        """Return the loss over all triples, by default with the plain hinge."""
        V, Z = self.coordinates.embed(W)
        return self.on_pairs(V, Z, self.close(Z, 1 + width / 2), width)


class WorkingSet:
    """One scan of all pairs at W. Calling it gives the loss near W, with no scan.

    It keeps the pairs that push, and those within a share `slack` of pushing. If
    they are too many, it keeps a sample, and adds a linear term that makes its value
    and gradient exact at W. So a sample moves no optimum.
    """

    def __init__(
        self, objective: Objective, W: Array, width: float, slack: float = SLACK
    ) -> None:
        self.objective, self.W, self.width, self.slack = objective, W, width, slack
        size = objective.targets.size  # n·k
        self.sample = Sample(budget=2**16 + min(20 * size, 2**21 + size))
        self.error: Loss | None = None
        V, Z = objective.coordinates.embed(W)
        close = objective.close(Z, 1 + width / 2, 1 + slack)
        self.loss = objective.on_pairs(V, Z, self.sample.watch(close), width)
        if self.sample.stride > 1:
            self.error = Loss._make(map(operator.sub, self.loss, self(W, width)))

    def rescan(self, W: Array, width: float) -> "WorkingSet":
        """Scan again at W, with more slack if few pairs were kept, or less if many."""
        size, (n, r) = self.sample.size(), self.objective.coordinates.F.shape
        if self.sample.stride > 1 and 4 * r >= n:
            return AllPairs(self.objective, W, width)
        change = 2 if size < 2**12 + 5 * n else 0.5 if size > 2**14 + 30 * n else 1
        slack = min(max(change * self.slack, SLACK), 3)
        return WorkingSet(self.objective, W, width, slack)

    def __call__(self, W: Array, width: float) -> Loss:
        V, Z = self.objective.coordinates.embed(W)
        pairs, stride = self.sample.batches, self.sample.stride
        loss, error = self.objective.on_pairs(V, Z, pairs, width, stride), self.error
        if error is None:
            return loss
        linear = float(np.vdot(error.gradient, W - self.W))
        return Loss(
            loss.value + error.value + linear,
            loss.gradient + error.gradient,
            loss.plain + error.plain + linear,
            loss.active + error.active,
        )


class AllPairs(WorkingSet):
    """The working set of all pairs, which keeps no list and scans at every call.

    With r features, making Z costs n·r·d and a scan n²·d. So where r is near n, a scan
    is cheap, and far better than a sample if nearly all pairs lie at the margin.
    """

    def __init__(self, objective: Objective, W: Array, width: float) -> None:
        self.objective, self.W, self.width = objective, W, width
        self.loss = objective(W, width)

    def rescan(self, W: Array, width: float) -> WorkingSet:
        return AllPairs(self.objective, W, width)

    def __call__(self, W: Array, width: float) -> Loss:
        return self.objective(W, width)
