"""The classifiers that the paper sets its own beside. Each is tuned on the training samples alone."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.manifold._locally_linear import barycenter_weights
from sklearn.svm import SVC

from homebody.actions import SparseGP
from homebody.actions.evidence import weigh_evidence
from homebody.actions.reconstruction import squared_distances

WIDTHS = (0.25, 1.0, 4.0)  # in median squared distances
NEIGHBOURS = (10, 30, 96)
SVM_PENALTY = 100.0  # as with dense trajectories in their own paper

type Predict = Callable[
    [np.ndarray, np.ndarray, np.ndarray], np.ndarray
]  # from samples, their classes and queries
type Covariances = tuple[np.ndarray, np.ndarray]  # among the samples, and from each query to them


def sparse_gp(samples: np.ndarray, classes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about one sample to a class
        return SparseGP().fit(samples, classes).predict(queries)


def svm(samples: np.ndarray, classes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Linear, and one against the rest."""
    gram, toward = samples @ samples.T, queries @ samples.T
    machines = (
        SVC(C=SVM_PENALTY, kernel="precomputed").fit(gram, classes == each) for each in np.unique(classes)
    )
    return np.argmax([machine.decision_function(toward) for machine in machines], axis=0)


def dense_gp(samples: np.ndarray, classes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    among, toward = _distances(samples, queries)
    return _regress([(np.exp(-among / width), np.exp(-toward / width)) for width in WIDTHS], classes)


def knn_gp(samples: np.ndarray, classes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The paper's equation 2."""
    among, toward = _distances(samples, queries)
    options = []
    for count in NEIGHBOURS:
        near, near_query = among.argsort().argsort() <= count, toward.argsort().argsort() < count
        options.append((np.exp(-among) * (near | near.T), np.exp(-toward) * near_query))
    return _regress(options, classes)


def lle_gp(samples: np.ndarray, classes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The paper's equation 3, with the weights made into a covariance as `SparseGP` makes its own."""
    among, toward = _distances(samples, queries)
    options = []
    for count in NEIGHBOURS:
        own = _lle_weights(samples, samples, among.argsort()[:, 1 : count + 1]) + np.eye(len(samples))
        factor = own / np.linalg.norm(own, axis=1, keepdims=True)
        covariance = factor @ factor.T
        options.append((covariance, _lle_weights(queries, samples, toward.argsort()[:, :count]) @ covariance))
    return _regress(options, classes)


CLASSIFIERS: dict[str, Predict] = {each.__name__: each for each in (sparse_gp, svm, dense_gp, knn_gp, lle_gp)}


def _distances(samples: np.ndarray, queries: np.ndarray) -> Covariances:
    among = squared_distances(samples, samples)
    return among / np.median(among), squared_distances(queries, samples) / np.median(among)


def _lle_weights(queries: np.ndarray, samples: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    weights = np.zeros((len(queries), len(samples)))
    np.put_along_axis(weights, nearest, barycenter_weights(queries, samples, nearest), axis=1)
    return weights


def _regress(options: list[Covariances], classes: np.ndarray) -> np.ndarray:
    """One against the rest, under the covariance and noise of the greatest evidence."""
    targets = np.eye(classes.max() + 1)[classes]
    targets -= targets.mean(axis=0)
    fitted = []
    for among, toward in options:
        # Cutting a covariance off can leave it indefinite, which more on its diagonal mends.
        among = among - min(np.linalg.eigvalsh(among)[0], 0) * np.eye(len(among))
        fitted.append((weigh_evidence(among, targets), among, toward))
    evidence, among, toward = max(fitted, key=lambda each: each[0].log)
    return (toward @ np.linalg.solve(among + evidence.noise * np.eye(len(among)), targets)).argmax(axis=1)
