"""Three rings: a problem in the plane that no linear map solves."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from book.figures.plane import draw_points, draw_regions


def rings(test: bool = False) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    """Return classes A, B and C on circles of radius 2, 3 and 4 about the origin.

    The training set has 20 points a class and the test set 200.
    """
    n_per_class = 200 if test else 20
    rng = np.random.default_rng([8, test])
    angle = rng.uniform(0, 2 * np.pi, 3 * n_per_class)
    radius = rng.normal(np.repeat([2.0, 3.0, 4.0], n_per_class), 0.2)
    X = radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    return X, np.repeat(["A", "B", "C"], n_per_class)


def draw_rings(predict: Callable[[NDArray], NDArray], name: str, *, ax: Axes) -> Axes:
    """Draw the training points over a classifier's regions, with its test error."""
    X, y = rings()
    X_test, y_test = rings(test=True)
    error = np.mean(predict(X_test) != y_test)
    draw_points(X, y, ax=ax, legend=False, s=12)
    ax.set(xlim=(-5, 5), ylim=(-5, 5), xticks=[-4, 0, 4], yticks=[-4, 0, 4])
    ax.set_title(f"{name}\ntest error {error:.0%}")
    return draw_regions(predict, y, ax=ax, resolution=100)
