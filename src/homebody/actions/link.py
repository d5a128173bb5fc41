"""From one-against-rest regression to probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

SOFT_ZERO = 0.03  # regression below about this says no more than "unlikely"
UNTRAINED = np.array([2.0, 1.0, 0.0])
STIFFNESS = np.array([0.01, 0.3, 0.5])  # how each weight is held to that, in samples' worth of loss


@dataclass(frozen=True)
class Link:
    """A softmax of three terms: the regression, its logarithm, and that of the class's share.

    Where classes overlap the regression is itself near to a probability, and the logarithm passes it on.
    Where they lie apart it is too timid, and the first term sharpens it.
    """

    shares: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, held_out: np.ndarray, classes: np.ndarray, shares: np.ndarray) -> Link:
        """`held_out` is regression at samples that it did not see; there may be none."""
        terms = _terms(held_out, shares)
        # As in Platt's scaling: a few samples without a mistake do not prove certainty.
        slip = 1 / (len(classes) + 2)
        truth = (1 - slip) * np.eye(len(shares))[classes] + slip * shares

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logs, away = log_softmax(terms @ weights, axis=1), weights - UNTRAINED
            slopes = np.einsum("nc,nct->t", np.exp(logs) - truth, terms) + 2 * STIFFNESS * away
            return STIFFNESS @ away**2 - (truth * logs).sum(), slopes

        bounds = [(0.1, None), (0.0, None), (None, None)]  # more regression is never less probable
        return cls(shares, minimize(loss, UNTRAINED, jac=True, method="L-BFGS-B", bounds=bounds).x)

    def probabilities(self, regression: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(_terms(regression, self.shares) @ self.weights, axis=1))


def _terms(regression: np.ndarray, shares: np.ndarray) -> np.ndarray:
    positive = SOFT_ZERO * np.exp(np.arcsinh(regression / (2 * SOFT_ZERO)))
    return np.stack(np.broadcast_arrays(regression, np.log(positive), np.log(shares)), axis=-1)
