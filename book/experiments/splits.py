"""How each data set is divided into training, validation and test rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, StratifiedKFold, train_test_split

from lmca_ref import datasets

SMALL_SETS = {
    "Balance": datasets.load_balance,
    "Wine": datasets.load_wine,
    "Iris": datasets.load_iris,
    "Ionosphere": datasets.load_ionosphere,
}
STARPLUS_FOLDS = 5  # for each of the six subjects


@dataclass(frozen=True)
class Split:
    """Training and test rows. `folds` index the training rows, for tuning."""

    X: NDArray
    y: NDArray
    X_test: NDArray
    y_test: NDArray
    folds: list[tuple[NDArray, NDArray]]
    test_speakers: NDArray | None = None


def make_split(dataset: str, seed: int) -> Split:
    """Return split number `seed` of a data set. Every method gets the same splits."""
    match dataset:
        case "Isolet":
            return _by_speaker()
        case "StarPlus":
            return _by_trial(*divmod(seed, STARPLUS_FOLDS))
        case "Faces" | "Letter":
            return _at_random(*_all_rows(dataset), seed)
    return _at_random(*SMALL_SETS[dataset](), seed)


def _all_rows(dataset: str) -> tuple[NDArray, NDArray]:
    if dataset == "Faces":
        faces = datasets.fetch_faces()
        return faces.X, faces.y
    letter = datasets.fetch_letter()
    return np.vstack([letter.X, letter.X_test]), np.append(letter.y, letter.y_test)


def _at_random(X: NDArray, y: NDArray, seed: int) -> Split:
    """70% of each class trains, which on Faces is seven images a person."""
    X, X_test, y, y_test = train_test_split(
        X, y, test_size=0.3, stratify=y, random_state=seed
    )
    return Split(X, y, X_test, y_test, list(StratifiedKFold(3).split(X, y)))


def _by_speaker() -> Split:
    """The official split. The last 30 of the 120 training speakers validate."""
    isolet = datasets.fetch_isolet()
    fold = np.flatnonzero(isolet.groups < 4), np.flatnonzero(isolet.groups == 4)
    y_test = isolet.y_test  # each speaker goes from A to Z, and then the next begins
    speakers = np.cumsum(np.append(0, y_test[1:] < y_test[:-1]))
    return Split(isolet.X, isolet.y, isolet.X_test, y_test, [fold], speakers)


def _by_trial(subject_number: int, fold: int) -> Split:
    """One subject, with every fifth trial for testing. A trial is never divided."""
    starplus = datasets.fetch_starplus()
    rows = starplus.subject == np.unique(starplus.subject)[subject_number]
    X, y, trials = starplus.X[rows], starplus.y[rows], starplus.groups[rows]
    test = trials % STARPLUS_FOLDS == fold
    folds = list(GroupKFold(3).split(X[~test], groups=trials[~test]))
    return Split(X[~test], y[~test], X[test], y[test], folds)
