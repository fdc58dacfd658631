"""Where the search starts."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state

from ._typing import Array, Matrix
from .coordinates import Coordinates
from .distances import NOISE, dense
from .loss import target_distances
from .objective import Objective
from .validation import check_option


def check_init(init: Any, d: int | None, width: int) -> Array | None:
    """Return `init` if it is a usable map, and None if it is the name of a start."""
    if isinstance(init, str):
        check_option(init, "init", ["auto", "pca", "random"])
        return None
    start = check_array(init, dtype=np.float64, input_name="init", copy=True)
    if start.shape != (shape := (d or min(len(start), width), width)):
        raise ValueError(f"init has shape {start.shape}, but it must be {shape}.")
    if not start.any():
        raise ValueError("init is all zeros, where the gradient is zero too.")
    return start


def principal_components(X: Matrix, d: int) -> Array:
    """Return the d leading principal axes of X, or as many as it has."""
    from sklearn.decomposition import PCA

    if sparse.issparse(X) and d < min(X.shape) or 10 * d < min(X.shape):
        return PCA(d, svd_solver="arpack", random_state=0).fit(X).components_
    return PCA(min(d, *X.shape), svd_solver="full").fit(dense(X)).components_


def named_start(
    name: str, coordinates: Coordinates, labels: Array, d: int, random_state: Any
) -> Array:
    """Return W for "auto" (whitened PCA), "pca" (of the features) or "random"."""
    r = coordinates.F.shape[1]
    if name == "auto":
        return coordinates.principal_axes(d, labels)
    if name == "pca":
        return coordinates.from_map(principal_components(coordinates.F, d))
    W = check_random_state(random_state).standard_normal((min(d, r), r))
    return W.astype(coordinates.F.dtype)


def at_the_margin(W: Array, coordinates: Coordinates, targets: Array) -> Array:
    """Scale W so that the pull and the ridge come to 1 for each target pair.

    This makes the start free of the data's units. If the targets nearly coincide,
    the spread of all the points sets the scale instead.
    """
    size, spread = _sizes(W, coordinates, targets)
    return W / float(np.sqrt(max(size, 1e-3 * spread) or 1.0))


def clear_of_zero(W: Array, objective: Objective) -> Array:
    """Scale up a start that is far too small, if that halves its loss.

    The loss is flat around W = 0, so the steps would stall there.
    """
    size, spread = _sizes(W, objective.coordinates, objective.targets)
    if not NOISE * spread < size < 0.01:
        return W
    larger = W / float(np.sqrt(size))
    return larger if objective(larger).value < objective(W).value / 2 else W


def _sizes(W: Array, coordinates: Coordinates, targets: Array) -> tuple[float, float]:
    """Return the pull and the ridge for each target pair, and the variance of Z."""
    V, Z = coordinates.embed(W)
    pull = target_distances(Z, targets)[targets.T >= 0]
    size = (pull.sum(dtype=float) + coordinates.penalty(V)) / len(pull)
    return size, Z.var(axis=0).sum()
