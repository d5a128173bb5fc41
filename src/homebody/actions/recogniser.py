"""The probability of each taught action, which is low for all of them where the movement is unlike any."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from homebody.actions.gp import SparseGP
from homebody.actions.reconstruction import squared_distances

CANDIDATES = 256  # the nearest seconds may all be of one person
PIECES = 4
NEIGHBOURS = 3
USUAL_QUANTILE, OTHERS_QUANTILE = 0.9, 0.25
HALF_TRUST, STEEPNESS = 1.8, 8  # the squared distance, as a multiple of the usual, that halves a probability
ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Examples:
    """A row for each coded second."""

    vectors: np.ndarray
    doing: np.ndarray  # (n, actions)
    groups: np.ndarray  # seconds of one group are too alike to vouch for each other
    seconds: np.ndarray  # how much coded time each stands for, where not all of it was looked at

    def __getitem__(self, rows: np.ndarray) -> Examples:
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))


class Recogniser:
    """Each set of actions that went on together is one class, and so is doing none."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._sets, classes = np.unique(examples.doing, axis=0, return_inverse=True)
        self._gp = SparseGP(CANDIDATES).fit(examples.vectors, classes, _spread(examples.groups, classes))
        self._priors = pd.Series(examples.seconds).groupby(classes).mean().to_numpy()
        self._usual = {
            action: self._usual_distance(own) for action, own in enumerate(examples.doing.T) if own.any()
        }

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        """(n, actions)."""
        parts = (vectors[first : first + ROWS_AT_ONCE] for first in range(0, len(vectors), ROWS_AT_ONCE))
        return np.concatenate([np.empty((0, self._sets.shape[1])), *map(self._probabilities, parts)])

    def _probabilities(self, vectors: np.ndarray) -> np.ndarray:
        odds = self._gp.predict_proba(vectors) * self._priors
        probabilities = odds / odds.sum(axis=1, keepdims=True) @ self._sets
        distances = squared_distances(vectors, self._examples.vectors)
        for action, usual in self._usual.items():
            nearest = _nearest(distances[:, self._examples.doing[:, action]])
            probabilities[:, action] /= 1 + (nearest / (HALF_TRUST * usual)) ** STEEPNESS
        return probabilities

    def _usual_distance(self, own: np.ndarray) -> float:
        """How far a new example of an action may be expected to lie from the known ones.

        Few examples understate how people differ. So it is no less than the variance of all that was seen,
        nor than half the way to where other doings begin.
        """
        vectors, groups = self._examples.vectors, self._examples.groups
        distances = squared_distances(vectors, vectors[own])
        others = _quantile(_nearest(distances[~own]), OTHERS_QUANTILE)
        apart = np.where(groups[own, None] == groups[own], np.inf, distances[own])
        return max(_quantile(_nearest(apart), USUAL_QUANTILE), others / 2, vectors.var(axis=0).sum() + 1e-9)


def _quantile(distances: np.ndarray, share: float) -> float:
    finite = distances[np.isfinite(distances)]
    return float(np.quantile(finite, share)) if len(finite) else 0.0


def _spread(groups: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """A class that lies in one group is cut up, or nothing could show the classifier that it can be found."""
    by_class = pd.Series(groups).groupby(classes)
    pieces = PIECES * by_class.cumcount() // by_class.transform("size")
    return np.where(by_class.transform("nunique") > 1, groups, -1 - PIECES * classes - pieces)


def _nearest(distances: np.ndarray) -> np.ndarray:
    count = min(NEIGHBOURS, distances.shape[1])
    return np.partition(distances, count - 1, axis=1)[:, :count].mean(axis=1)
