"""Reference code for large-margin metric learning.

Five scikit-learn classifiers (KNN, DANN, LMNN, LMCA and KLMCA), and the loss that
the last three share. Data are in `lmca_ref.datasets`, and pictures in
`lmca_ref.plots`.
"""

from .dann import DANN
from .klmca import KLMCA
from .knn import KNN
from .lmca import LMCA
from .lmnn import LMNN
from .loss import klmca_loss, lmca_loss, margin_loss
from .neighbors import target_neighbors

__all__ = [
    "DANN",
    "KLMCA",
    "KNN",
    "LMCA",
    "LMNN",
    "klmca_loss",
    "lmca_loss",
    "margin_loss",
    "target_neighbors",
]
