"""Fisher vectors: how a set of trajectories departs from a mixture that was fitted to many."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from homebody.actions.trajectories import KINDS, Trajectories

MOST_FITTED = 30_000  # descriptors
AXES = 32
PLACE_SPREAD = 0.25  # in picture units; this much counts as one deviation of a descriptor
EM_STEPS = 12


@dataclass(frozen=True)
class Vocabulary:
    """For one kind of descriptor: its whitened principal axes, and a mixture over those and the place."""

    centre: np.ndarray
    axes: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    deviations: np.ndarray

    @classmethod
    def fit(cls, descriptors: np.ndarray, places: np.ndarray, words: int) -> Vocabulary:
        rows = _rows(descriptors)
        centre = rows.mean(axis=0)
        variances, axes = (part[..., ::-1][..., :AXES] for part in np.linalg.eigh(np.cov(rows.T)))
        axes = (axes / np.sqrt(variances + 1e-3 * variances[0] + 1e-9)).astype(np.float32)
        mixture = GaussianMixture(
            words,
            covariance_type="diag",
            reg_covar=0.02,
            max_iter=EM_STEPS,
            init_params="random_from_data",
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(_points(descriptors, places, centre, axes))
        return cls(centre, axes, mixture.weights_, mixture.means_, np.sqrt(mixture.covariances_))

    def encode(self, descriptors: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The gradients by the means and deviations, summed over the descriptors."""
        points = _points(descriptors, places, self.centre, self.axes)
        powers = np.hstack([points, points**2])
        means, deviations = self.means, self.deviations
        odds = powers @ np.hstack([means / deviations**2, -0.5 / deviations**2]).T
        odds += np.log(self.weights) - (np.log(deviations) + 0.5 * (means / deviations) ** 2).sum(axis=1)
        shares = np.exp(np.maximum(odds - odds.max(axis=1, keepdims=True), -30))  # no slow subnormal numbers
        shares /= shares.sum(axis=1, keepdims=True)
        counts, (sums, squares) = shares.sum(axis=0)[:, None], np.hsplit(shares.T @ powers, 2)
        first = (sums - counts * means) / deviations
        second = ((squares - 2 * means * sums + counts * means**2) / deviations**2 - counts) / 2**0.5
        return (np.hstack([first, second]) / np.sqrt(self.weights[:, None])).ravel()


def fit_vocabularies(sets: Sequence[Trajectories], words: int) -> dict[str, Vocabulary]:
    """One for each kind, or none where too little moves to fit them."""
    each = max(1, MOST_FITTED // (2 * max(sum(map(bool, sets)), 1)))
    few = [found.first(each) for found in sets]
    few += [found.mirrored() for found in few]
    if sum(map(len, few)) < AXES * words:
        return {}
    places = np.concatenate([found.places for found in few])
    return {
        kind: Vocabulary.fit(np.concatenate([found.descriptors[kind] for found in few]), places, words)
        for kind in KINDS
    }


def encode(found: Trajectories, vocabularies: dict[str, Vocabulary]) -> dict[str, np.ndarray]:
    """With the mirror image, so that it matters neither which way somebody faces nor which hand they use."""
    both = found, found.mirrored()
    places = np.concatenate([each.places for each in both])
    return {
        kind: vocabulary.encode(np.concatenate([each.descriptors[kind] for each in both]), places)
        for kind, vocabulary in vocabularies.items()
    }


def normalise(vectors: np.ndarray) -> np.ndarray:
    """Signed roots, to unit length. Where nothing moved the vector stays zero."""
    roots = np.sign(vectors) * np.sqrt(np.abs(vectors))
    return roots / (np.linalg.norm(roots, axis=-1, keepdims=True) + 1e-9)


def _rows(descriptors: np.ndarray) -> np.ndarray:
    return descriptors.reshape(-1, math.prod(descriptors.shape[1:])).astype(np.float32)


def _points(descriptors: np.ndarray, places: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.hstack([(_rows(descriptors) - centre) @ axes, (places - 0.5) / PLACE_SPREAD])
