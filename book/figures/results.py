"""Pictures of the experiments' tables. A method has one look in all of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from book.experiments.tables import Estimate, error, select
from lmca_ref.plots import COLORS

LOOKS = {
    "kNN": (COLORS[5], "v"),
    "LMNN": (COLORS[1], "s"),
    "LMCA": (COLORS[0], "o"),
    "KLMCA": (COLORS[2], "^"),
    "LDA": (COLORS[3], "D"),
    "NCA": (COLORS[4], "P"),
    "DANN": (COLORS[3], "X"),
    "SVM": ("black", "*"),
}


def look(method: str) -> dict[str, Any]:
    """The colour and marker of a method, such as "PCA + LMNN (ridge)"."""
    color, marker = LOOKS[method.removeprefix("PCA + ").split()[0]]
    return {"color": color, "marker": marker}


def draw_curves(
    ax: Axes, results: pd.DataFrame, methods: Sequence[str], *, training: bool = False
) -> None:
    """Draw one data set's errors against d. Test errors get their intervals."""
    for place, method in enumerate(methods):
        rows, style = select(results, method=method), look(method)
        if rows.d.isna().all():  # a method with no output dimension
            level = error(rows).mean
            ax.axhline(level, color=style["color"], ls=":", lw=1.3, label=method)
        elif training:
            means = rows.groupby("d").train_error.mean()
            ax.plot(means.index, means, label=method, clip_on=False, **style)
        else:
            errors = {d: error(part) for d, part in rows.groupby("d")}
            mean, margin = zip(*errors.values(), strict=True)
            d = np.array(list(errors)) * 1.035 ** (place - 2)  # bars side by side
            ax.plot(d, mean, label=method, **style)
            ax.errorbar(d, mean, margin, fmt="none", color=style["color"], lw=1)
    ticks = sorted(results.d.dropna().astype(int).unique())
    ax.set(xscale="log", xlabel="output dimension $d$")
    ax.set_xticks(ticks, map(str, ticks))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.grid(axis="y")


def draw_intervals(ax: Axes, estimates: Mapping[str, Estimate], **style: Any) -> None:
    """Draw a dot and an interval for each name, from the top down."""
    for row, (name, (mean, margin)) in enumerate(estimates.items()):
        ax.errorbar(mean, row, xerr=margin, ms=7, lw=1.5, **(style or look(name)))
    ax.set_yticks(range(len(estimates)), list(estimates))
    ax.set_ylim(len(estimates) - 0.5, -0.5)
    ax.grid(axis="x")


def verdict(differences: Iterable[Estimate]) -> str:
    """Count the intervals that lie wholly below zero and wholly above it."""
    signs = [estimate.sign for estimate in differences]
    return f"{signs.count(-1)} / {signs.count(1)} of {len(signs)}"
