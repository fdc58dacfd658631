"""Pictures of a learned metric. They need the ``plots`` extra (matplotlib).

Each function draws on `ax`, or on a new figure if there is none, and returns
the axes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from lmca_ref._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.patches import Ellipse

__all__ = [
    "class_style",
    "plot_components",
    "plot_embedding",
    "plot_local_metric",
    "plot_loss_curve",
    "plot_margin",
]

# Okabe and Ito's palette for the colour-blind, with a grey and a darker yellow.
# Seven colours and eight markers give 56 classes a pair of their own.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#8C8C8C", "#B8AC1E")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
IMPOSTOR_COLOR = "#D55E00"


def class_style(index: int) -> dict[str, Any]:
    """Return the colour and marker of a class, the same in every plot.

    Parameters
    ----------
    index : int
        Position of the class among the sorted labels.

    Returns
    -------
    dict
        Keyword arguments for matplotlib's ``scatter`` or ``plot``.

    Notes
    -----
    First used in :ref:`ch-knn`.

    Examples
    --------
    >>> from lmca_ref import plots
    >>> plots.class_style(1)
    {'color': '#E69F00', 'marker': 's'}
    """
    return {
        "color": COLORS[index % len(COLORS)],
        "marker": MARKERS[index % len(MARKERS)],
    }


def plot_embedding(
    Z: ArrayLike,
    y: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    legend: bool = True,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    r"""Draw the points :math:`z_i = L x_i`, with a colour and marker for each class.

    Parameters
    ----------
    Z : array-like of shape (n, d)
        The points. The first two columns are drawn, on equal scales, so that
        distances look as they are. If d = 1, each class gets a row.
    y : array-like of shape (n,)
        Their labels.
    classes : array-like, optional
        All labels, in the order that gives them their looks; by default the
        sorted labels of `y`. Pass ``model.classes_`` when drawing a subset.
    legend : bool, default=True
        Whether to name the classes. More than six are named beside the axes.
    ax : matplotlib.axes.Axes, optional
        Where to draw.
    **style
        Passed to ``ax.scatter``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Notes
    -----
    See :ref:`ch-linear-maps`.

    Examples
    --------
    >>> from lmca_ref import LMCA, datasets, plots
    >>> X, y = datasets.load_wine()
    >>> ax = plots.plot_embedding(LMCA(n_components=2).fit_transform(X, y), y)
    >>> [len(points.get_offsets()) for points in ax.collections]
    [59, 71, 48]
    """
    Z = _matrix(Z, "Z")
    y = np.asarray(column_or_1d(y))
    check_consistent_length(Z, y)
    labels = np.unique(y) if classes is None else column_or_1d(classes)
    if unknown := set(y.tolist()) - set(labels.tolist()):
        raise ValueError(f"y has labels that are not in classes: {sorted(unknown)}.")
    names = [_as_text(label) for label in labels]

    ax = _axes(ax)
    size: dict[str, Any] = {"s": 21, "linewidths": 0.6, "zorder": 2}
    handles = []
    for index, label in enumerate(labels):
        points = Z[y == label]
        height = points[:, 1] if Z.shape[1] > 1 else np.full(len(points), index)
        look = class_style(index) | size | style
        handles.append(ax.scatter(points[:, 0], height, **look))
    ax.set_xlabel("$z_1$")
    if Z.shape[1] == 1:
        ax.set_yticks(range(len(names)), names)
        ax.set(ylabel="class", ylim=(-0.5, len(names) - 0.5))
        return ax
    ax.set(ylabel="$z_2$", aspect="equal")
    if legend:
        beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": "small"}
        place: dict[str, Any] = beside if len(names) > 6 else {}
        key = ax.legend(handles, [""] * len(names), ncols=-(-len(names) // 14), **place)
        for text, name in zip(key.get_texts(), names, strict=True):
            text.set_text(name)  # passed to legend(), a name such as _x may be dropped
    return ax


def plot_margin(
    X: ArrayLike,
    y: ArrayLike,
    targets: ArrayLike,
    i: int,
    *,
    L: ArrayLike | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw one point's target neighbours, margin and impostors among all points.

    The margin is the band between the farthest target and one unit of squared
    distance beyond it. An impostor is a point :math:`l` of another class with
    :math:`d_{il}^2 < \max_{j \in T(i)} d_{ij}^2 + 1`.

    Parameters
    ----------
    X : array-like of shape (n, 2)
        Points in the plane: the data, or an embedding of it.
    y : array-like of shape (n,)
        Their labels.
    targets : array-like of shape (n, k)
        From :func:`~lmca_ref.target_neighbors`, or a model's
        ``target_neighbors_``.
    i : int
        The row of the point.
    L : array-like of shape (d, 2), optional
        Measure distances after this map, but draw the points where they are:
        the margin's circles become ellipses.
    legend : bool, default=True
        Whether to name the targets, the margin and the impostors.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Notes
    -----
    See :ref:`ch-loss`.

    Examples
    --------
    >>> from lmca_ref import plots, target_neighbors
    >>> X, y = [[0, 0], [1, 0], [0, 1.2], [0, 3]], ["a", "a", "b", "b"]
    >>> ax = plots.plot_margin(X, y, target_neighbors(X, y, n_neighbors=1), 0)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['target', 'margin', 'impostor']
    """
    X = _in_plane(X)
    y = np.asarray(column_or_1d(y))
    targets = np.asarray(targets)
    check_consistent_length(X, y, targets)
    own = np.setdiff1d(targets[i], [-1, range(len(X))[i]])
    if own.size == 0:
        raise ValueError(f"Point {i} has no target neighbours, so it has no margin.")
    A = np.eye(2) if L is None else _in_plane(L, "L")
    distances = (((X - X[i]) @ A.T) ** 2).sum(axis=1)
    reach = distances[own].max()
    impostors = np.flatnonzero((y != y[i]) & (distances < reach + 1))

    ax = plot_embedding(X, y, legend=False, ax=ax)
    ink = _ink()
    inner = _ellipse(X[i], A.T @ A / max(reach, 1e-12), color=ink)
    outer = _ellipse(X[i], A.T @ A / (reach + 1), color=ink, linestyle=":")
    rim = np.vstack([_outline(outer), _outline(inner)[::-1]])
    (band,) = ax.fill(*rim.T, color=ink, alpha=0.12, linewidth=0, label="margin")
    ax.add_artist(inner)
    ax.add_artist(outer)
    if np.linalg.matrix_rank(A) < 2:  # the band is endless: frame the points
        ax.dataLim.update_from_data_xy(X, ignore=True)
    pull = _spokes(ax, X[i], X[own], color=ink, label="target")
    push = _spokes(ax, X[i], X[impostors], color=IMPOSTOR_COLOR, label="impostor")
    push.set_linestyle("--")
    look = class_style(int(np.searchsorted(np.unique(y), y[i])))
    ax.scatter(X[i, 0], X[i, 1], s=90, edgecolors=ink, zorder=4, **look)
    if L is not None:
        ax.set(xlabel="$x_1$", ylabel="$x_2$")
    if legend:
        ax.legend(handles=[pull, band, push])
    return ax


def plot_local_metric(
    model: Any,
    X: ArrayLike,
    *,
    radius: float = 0.5,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    r"""Draw the shape of DANN's neighbourhood around each query.

    Each ellipse is a level set of :math:`(x - x_0)^\top \Sigma (x - x_0)`. All
    are given the same area, since the scale of :math:`\Sigma` changes no vote.

    Parameters
    ----------
    model : DANN
        Fitted to two features.
    X : array-like of shape (m, 2)
        The queries :math:`x_0`.
    radius : float, default=0.5
        Each ellipse has the area of a circle of this radius, in the units of `X`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; usually on top of :func:`plot_embedding`.
    **style
        Passed to ``matplotlib.patches.Ellipse``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Notes
    -----
    See :ref:`ch-dann`.

    Examples
    --------
    >>> from lmca_ref import DANN, datasets, plots
    >>> X, y = datasets.load_iris()
    >>> petals = X[:, 2:]
    >>> ax = plots.plot_embedding(petals, y)
    >>> ax = plots.plot_local_metric(DANN().fit(petals, y), petals[::30], ax=ax)
    >>> len(ax.patches)
    5
    """
    queries, metrics = _in_plane(X), model.local_metric(X)
    ax = _axes(ax)
    for query, Sigma in zip(queries, metrics, strict=True):
        small, large = np.linalg.eigvalsh(Sigma)
        size = np.sqrt(max(small, 1e-6 * large) * large) or 1.0  # Sigma may be singular
        look = {"color": _ink(), "linewidth": 1.4, "zorder": 3} | style
        ax.add_patch(_ellipse(query, Sigma / (size * radius**2), **look))
    ax.plot(*queries.T, "+", color=style.get("color", _ink()), zorder=3)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    return ax


def plot_loss_curve(model: Any, *, ax: Axes | None = None, **style: Any) -> Axes:
    r"""Draw the loss :math:`\varepsilon` as it fell during a fit.

    Parameters
    ----------
    model : LMNN, LMCA or KLMCA
        A fitted model, whose ``loss_curve_`` is drawn. A round ends with a scan of
        all pairs. The scale is logarithmic unless the loss reached zero.
    ax : matplotlib.axes.Axes, optional
        Where to draw.
    **style
        Passed to ``ax.plot``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Notes
    -----
    See :ref:`ch-lmca`.

    Examples
    --------
    >>> from lmca_ref import LMCA, datasets, plots
    >>> ax = plots.plot_loss_curve(LMCA().fit(*datasets.load_iris()))
    >>> ax.get_yscale()
    'log'
    """
    check_is_fitted(model)
    losses = np.asarray(model.loss_curve_)
    ax = _axes(ax)
    style.setdefault("marker", ".")
    ax.plot(losses, **style)
    ax.set(xlabel="round", ylabel=r"loss $\varepsilon$")
    ax.locator_params(axis="x", integer=True)
    ax.set_yscale("log" if ax.dataLim.ymin > 0 else "linear")
    return ax


def plot_components(
    L: ArrayLike,
    *,
    feature_names: ArrayLike | None = None,
    image_shape: tuple[int, int] | None = None,
    n_columns: int = 5,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw the rows of :math:`L` as feature weights, or as images.

    Red is positive and blue negative. A weight is per unit of its feature, so to
    compare features in different units pass ``model.components_ * X.std(axis=0)``.

    Parameters
    ----------
    L : array-like of shape (d, D)
        The map, usually ``model.components_``.
    feature_names : array-like of shape (D,), optional
        Names for the features.
    image_shape : (int, int), optional
        Height and width. If given, each row of `L` is drawn as an image, scaled
        by its own largest weight.
    n_columns : int, default=5
        The number of images side by side.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Notes
    -----
    See :ref:`ch-own-data` for weights and :ref:`ch-experiment-1` for images.

    Examples
    --------
    >>> from lmca_ref import plots
    >>> ax = plots.plot_components([[2.0, -1.0]], feature_names=["mass", "age"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['mass', 'age']
    """
    L = _matrix(L, "L")
    d, D = L.shape
    if image_shape is not None:
        mosaic = _tile(L, image_shape, min(n_columns, d))
        ax = _axes(ax)
        ax.imshow(mosaic, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
        ax.set_axis_off()
        return ax

    names = None if feature_names is None else column_or_1d(feature_names)
    if names is not None and len(names) != D:
        raise ValueError(f"Got {len(names)} feature_names, but L has {D} columns.")
    ax = _axes(ax)
    top, extent = np.abs(L).max() or 1.0, (0.5, d + 0.5, D + 0.5, 0.5)
    image = ax.imshow(
        L.T, cmap="RdBu_r", vmin=-top, vmax=top, aspect="auto", extent=extent
    )
    ax.figure.colorbar(image, ax=ax, label="weight")
    ax.set(xlabel="component", ylabel="feature")
    ax.locator_params(integer=True, min_n_ticks=1)
    if names is not None:
        ax.set_yticks(range(1, D + 1), [_as_text(name) for name in names])
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plots").subplots(layout="constrained")
    return ax


def _ink() -> str:
    """The colour of text, which suits the background of a light or a dark style."""
    return require("matplotlib", "plots").rcParams["text.color"]


def _as_text(label: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(label).replace("$", r"\$")


def _matrix(values: ArrayLike, name: str) -> NDArray[np.float64]:
    return check_array(values, dtype=np.float64, input_name=name)


def _in_plane(X: ArrayLike, name: str = "X") -> NDArray[np.float64]:
    points = _matrix(X, name)
    if points.shape[1] != 2:
        raise ValueError(
            f"This plot is of the plane: {name} needs 2 columns, not {points.shape[1]}."
        )
    return points


def _ellipse(centre: NDArray, M: NDArray, **style: Any) -> Ellipse:
    """The curve (x - centre)^T M (x - centre) = 1; very long if M is singular."""
    values, vectors = np.linalg.eigh(M)
    width, height = 2 / np.sqrt(np.maximum(values, 1e-6 * (values[-1] or 1.0)))
    angle = np.degrees(np.arctan2(vectors[1, 0], vectors[0, 0]))
    return require("matplotlib.patches", "plots").Ellipse(
        centre, width, height, angle=angle, **({"fill": False} | style)
    )


def _outline(ellipse: Ellipse) -> NDArray[np.float64]:
    turn = np.linspace(0, 2 * np.pi, 201)
    return ellipse.get_patch_transform().transform(np.c_[np.cos(turn), np.sin(turn)])


def _spokes(ax: Axes, centre: NDArray, ends: NDArray, **style: Any) -> Any:
    """One line that joins `centre` to each of `ends`, and rings them."""
    path = np.full((len(ends), 3, 2), np.nan)  # NaN lifts the pen
    path[:, 0], path[:, 1] = centre, ends
    rings: dict[str, Any] = {"marker": "o", "markersize": 10, "fillstyle": "none"}
    x, y = path.reshape(-1, 2).T
    return ax.plot(x, y, markevery=(1, 3), linewidth=1.3, **rings, **style)[0]


def _tile(L: NDArray, shape: tuple[int, int], n_columns: int) -> NDArray[np.float64]:
    """The rows of L as images on a grid, one transparent pixel apart."""
    height, width = shape
    if height * width != L.shape[1]:
        raise ValueError(
            f"image_shape={shape} has {height * width} pixels, "
            f"but L has {L.shape[1]} columns."
        )
    n_rows = -(-len(L) // n_columns)
    grid = np.full((n_rows, height + 1, n_columns, width + 1), np.nan)
    for index, weights in enumerate(L):
        row, column = divmod(index, n_columns)
        scaled = weights / (np.abs(weights).max() or 1.0)
        grid[row, :height, column, :width] = scaled.reshape(shape)
    return grid.reshape(n_rows * (height + 1), -1)[:-1, :-1]
