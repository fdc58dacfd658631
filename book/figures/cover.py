"""Draw the README's picture: ``python -m book.figures.cover``."""

from pathlib import Path

import matplotlib.pyplot as plt

from book.figures import BANDS_LIMITS, bands, draw_points, draw_regions
from lmca_ref import KNN, LMCA

if __name__ == "__main__":
    X, y = bands()
    fig, panels = plt.subplots(1, 2, figsize=(8, 2.9), sharey=True)
    models = {"Euclidean distance": KNN(), "Learned distance": LMCA()}
    for ax, (name, model) in zip(panels, models.items(), strict=True):
        error = 1 - model.fit(X, y).score(*bands(test=True))
        draw_points(X, y, ax=ax, legend=False)
        ax.set(**BANDS_LIMITS, title=f"{name}: {error:.0%} test error")
        draw_regions(model.predict, y, ax=ax, resolution=400)
    fig.savefig(Path(__file__).with_suffix(".png"), dpi=100, facecolor="white")
