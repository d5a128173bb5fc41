"""`SparseGP`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from homebody.actions.covariance import Covariance
from homebody.actions.evidence import choose_metric
from homebody.actions.link import Link
from homebody.actions.reconstruction import Dictionary

FOLDS = 20
MOST_HELD_OUT = 1000  # samples, which is plenty to calibrate on
VALUES_AT_ONCE = 2_000_000
LEAST_DISTINCT_ROWS, MOST_CONFLICTS = 32, 0.05  # for repeated rows to count as copies
USUAL_QUANTILE = 0.99


class SparseGP(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A Gaussian process classifier whose covariance is sparse, with calibrated probabilities.

    After Liu, Shao, Zheng and Li, "Realistic action recognition via sparsely-constructed Gaussian processes".
    Each sample is reconstructed from the others under an l1 penalty, a local GP re-weights those that were
    chosen, and the weights make the covariance of a one-against-rest regression. Features need no scaling.

    `candidates` is how many of a sample's nearest may take part in its reconstruction. `sparsity` is the l1
    penalty, as a share of how much the nearer candidates stand out from a typical one. `random_state` is the
    seed with which samples are drawn for the evidence and the calibration.
    """

    def __init__(self, candidates: int = 160, sparsity: float = 0.05, random_state: int | None = 0) -> None:
        self.candidates, self.sparsity, self.random_state = candidates, sparsity, random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> SparseGP:
        """Give `groups` where samples come in bunches, as from one video, to which new ones will not belong.

        Samples of a group then neither reconstruct nor calibrate each other.
        """
        if self.candidates < 1 or not self.sparsity > 0:
            raise ValueError(
                f"candidates and sparsity must be above 0, not {self.candidates} and {self.sparsity}"
            )
        samples, labels = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
        check_classification_targets(labels)
        check_consistent_length(samples, groups)
        self.classes_, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        shares, rng = counts / len(classes), np.random.default_rng(self.random_state)
        targets, groups = np.eye(len(shares))[classes] - shares, _number_groups(samples, classes, groups)

        self._centre = np.median(samples, axis=0)
        self._scales, kernel = choose_metric(samples - self._centre, targets, groups, rng)
        self._dictionary = Dictionary((samples - self._centre) * self._scales, kernel)
        weights, unexplained = self._reconstruct(self._dictionary.samples, groups)
        self._usual = float(np.quantile(_remoteness(unexplained), USUAL_QUANTILE))
        self.covariance_ = Covariance.fit(weights, targets, rng)
        self._values = self.covariance_.denoise(targets)

        tried, regression = self._hold_out(weights, targets, groups, rng)
        # A class that is all in one group cannot be found without it, which says nothing of new samples.
        spread = pd.Series(groups).groupby(classes).nunique().to_numpy() > 1
        fair = spread[classes[tried]] & (spread.sum() > 1)
        self._link = Link.fit(regression[fair] + shares, classes[tried[fair]], shares)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Far from all that was seen, the probabilities fall back to the classes' shares."""
        weights, unexplained = self._reconstruct(self._queries(X))
        shares = self._link.shares
        trust = np.minimum(self._usual / _remoteness(unexplained), 1.0)[:, None]
        return shares + trust * (self._link.probabilities(weights @ self._values + shares) - shares)

    def predict_latent(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The regression's mean for each class (n, classes), and its predictive variance (n,).

        The variance is what the reconstruction leaves unexplained, and the doubt about the samples that it
        uses. That takes a sparse solve for each row, so it is slower than `predict_proba`.
        """
        weights, unexplained = self._reconstruct(self._queries(X))
        rows = max(1, VALUES_AT_ONCE // len(self._values))
        doubts = [
            self.covariance_.doubt(weights[row : row + rows]) for row in range(0, len(unexplained), rows)
        ]
        variances = self.covariance_.amplitude * (unexplained + np.concatenate(doubts))
        return weights @ self._values + self._link.shares, variances

    def _queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return (validate_data(self, X, dtype=np.float64, reset=False) - self._centre) * self._scales

    def _reconstruct(
        self, queries: np.ndarray, groups: np.ndarray | None = None
    ) -> tuple[csr_array, np.ndarray]:
        return self._dictionary.reconstruct(queries, self.candidates, self.sparsity, groups)

    def _hold_out(
        self, weights: csr_array, targets: np.ndarray, groups: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Some samples, and the regression at each without the targets of its fold."""
        folds = (rng.permutation(groups.max() + 1) % FOLDS)[groups]
        count = np.searchsorted(np.bincount(folds).cumsum(), MOST_HELD_OUT) + 1
        tried = [np.flatnonzero(folds == fold) for fold in range(min(count, folds.max() + 1))]
        regression = [
            weights[rows] @ self.covariance_.denoise(targets, (folds != fold)[:, None])
            for fold, rows in enumerate(tried)
        ]
        return np.concatenate(tried), np.concatenate(regression)


def _remoteness(unexplained: np.ndarray) -> np.ndarray:
    """Grows without bound, as the squared distance does."""
    return -np.log1p(-unexplained.clip(1e-9, 1 - 1e-15))


def _number_groups(samples: np.ndarray, classes: np.ndarray, groups: ArrayLike | None) -> np.ndarray:
    """From 0. Without groups, the copies of a row are one, so that repeating data adds no confidence.

    Where few rows are distinct, or equal rows often differ in class, the features are coarse: new samples
    will repeat old ones too, and each repeat is evidence.
    """
    if groups is not None and len(np.unique(groups)) > 1:
        return np.unique(groups, return_inverse=True)[1]
    copies = pd.factorize(np.array([hash(row.tobytes()) for row in samples]))[0]
    classes_each = pd.Series(classes).groupby(copies).nunique()
    if len(classes_each) >= LEAST_DISTINCT_ROWS and (classes_each > 1).mean() <= MOST_CONFLICTS:
        return copies
    return np.arange(len(samples))
