"""Two results from the faces alone: the time of a fit, and what it learns."""

import time
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA

from book.experiments.methods import RECIPE, Method
from book.experiments.protocol import errors, fit
from book.experiments.running import Row
from book.experiments.splits import make_split
from lmca_ref import LMCA
from lmca_ref.datasets import fetch_faces

DIMENSION = 10
PICTURED = {
    "PCA": PCA(DIMENSION, svd_solver="full"),
    "LMCA (recipe)": LMCA(DIMENSION, **RECIPE),
    "LMCA (paper)": LMCA(DIMENSION, alpha=0),
    "LMCA (default)": LMCA(DIMENSION),
}


def time_fit(seed: int, method: Method) -> list[Row]:
    """The CPU time of one fit, after a first one that warms the caches."""
    split = make_split("Faces", seed)
    fit(method.pipeline(DIMENSION), split)
    start = time.process_time()
    model = fit(method.pipeline(DIMENSION), split)
    seconds = round(time.process_time() - start, 4)
    row = {"dataset": "Faces", "method": method.name, "d": DIMENSION, "seed": seed}
    return [row | {"seconds": seconds} | errors(model, "vote", split)]


def save_components(path: Path, n_shown: int = 6) -> None:
    """Write a picture with a row for each of `PICTURED`: its leading components.

    L is fixed only up to a rotation, so these are its right singular vectors. Mid-grey
    is zero, and black and white are three root-mean-square weights from it.
    """
    split, shape = make_split("Faces", 0), fetch_faces().image_shape
    rows = []
    for name, model in PICTURED.items():
        L = model.fit(split.X, split.y).components_
        axes = L if name == "PCA" else np.linalg.svd(L, full_matrices=False).Vh
        weights = axes[:n_shown] * np.sqrt(L.shape[1])
        weights *= np.sign((weights**3).sum(axis=1, keepdims=True))  # signs are free
        tiles = np.clip(0.5 + weights / 6, 0, 1).reshape(-1, *shape)
        rows.append([np.pad(tile, 1, constant_values=1) for tile in tiles])
    Image.fromarray(np.round(255 * np.block(rows)).astype(np.uint8)).save(path)
