"""The book's running example, and pictures of classifiers in the plane."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from lmca_ref.plots import class_style, plot_embedding

BANDS_LIMITS: dict[str, Any] = {"xlim": (-6.5, 6.5), "ylim": (-4.5, 4.5)}


def bands(test: bool = False) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    """Return the running example: classes A, B and C in bands that rise at 30°.

    Only the position across the bands tells the class, but the position along
    them dominates the Euclidean distance. The training set has 15 points a class
    and the test set 200.
    """
    n_per_class = 200 if test else 15
    rng = np.random.default_rng([7, test])
    along = rng.uniform(-6, 6, 3 * n_per_class)
    across = rng.normal(np.repeat([1.0, 0.0, -1.0], n_per_class), 0.25)
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    X = np.outer(along, [cos, sin]) + np.outer(across, [-sin, cos])
    return X, np.repeat(["A", "B", "C"], n_per_class)


def draw_points(
    X: NDArray, y: NDArray, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw data in the plane: `plot_embedding` with the axes named x, not z."""
    ax = plot_embedding(X, y, ax=ax, **style)
    ax.set(xlabel="$x_1$", ylabel="$x_2$")
    return ax


def draw_regions(
    predict: Callable[[NDArray], NDArray],
    classes: NDArray,
    *,
    ax: Axes,
    resolution: int = 150,
) -> Axes:
    """Tint each place within the limits of `ax` by the class predicted there."""
    xlim, ylim = ax.get_xlim(), ax.get_ylim()
    x1, x2 = np.meshgrid(np.linspace(*xlim, resolution), np.linspace(*ylim, resolution))
    predicted = predict(np.c_[x1.ravel(), x2.ravel()]).reshape(x1.shape)
    for index, label in enumerate(np.unique(classes)):
        color = class_style(index)["color"]
        inside = predicted == label
        ax.contourf(x1, x2, inside, [0.5, 1.5], colors=color, alpha=0.17, zorder=0)
    ax.set(xlim=xlim, ylim=ylim)
    return ax
