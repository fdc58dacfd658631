"""Pictures of neighbourhoods under a metric, and data with a curved boundary."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

DISC_RADIUS = 2.0
DISC_LIMITS: dict[str, Any] = {"xlim": (-3.2, 3.2), "ylim": (-3.2, 3.2)}


def disc(test: bool = False) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    """Return points spread evenly over a square, labelled by a disc in its middle.

    The training set has 200 points and the test set 2,000.
    """
    X = np.random.default_rng([0, test]).uniform(-3, 3, (2000 if test else 200, 2))
    return X, np.where(np.linalg.norm(X, axis=1) < DISC_RADIUS, "inner", "outer")


def draw_circle(ax: Axes, centre: ArrayLike, radius: float, **style: Any) -> None:
    """Draw a circle."""
    draw_ellipse(ax, centre, np.eye(2) / radius**2, **style)


def draw_ellipse(ax: Axes, centre: ArrayLike, M: NDArray, **style: Any) -> None:
    """Draw the curve (x − centre)ᵀ M (x − centre) = 1: two lines if M has rank 1."""
    values, axes = np.linalg.eigh(M)
    half_axes = axes / np.sqrt(np.maximum(values, 1e-6 * values[-1]))
    turn = np.linspace(0, 2 * np.pi, 361)
    curve = np.asarray(centre) + np.c_[np.cos(turn), np.sin(turn)] @ half_axes.T
    look: dict[str, Any] = {"color": "black", "linewidth": 1.2} | style
    ax.plot(*curve.T, **look)


def draw_voters(
    ax: Axes, query: ArrayLike, voters: NDArray, M: NDArray | None = None
) -> None:
    """Star a query and ring its voters. Given M, draw the ellipse that holds them."""
    centre = np.asarray(query, dtype=float)
    x1, x2 = voters.T
    ax.scatter(x1, x2, s=85, facecolors="none", edgecolors="black", zorder=3)
    ax.plot(*centre, "*", color="black", markersize=11, mec="white", mew=0.6, zorder=4)
    if M is not None:
        reach = max(u @ M @ u for u in voters - centre)
        draw_ellipse(ax, centre, M / reach)
