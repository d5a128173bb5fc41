"""The poster's features: integrated Weibull fits to Gaussian derivatives, in each cell of a grid."""

from math import lgamma

import cv2
import numpy as np

CELLS = 4  # a side
SCALES = (0.8, 2.0, 5.0)  # pixels
GAMMAS = np.geomspace(0.2, 4.0, 120)
FAINTEST, STRONGEST, BINS = 0.01, 400.0, 96  # responses, in grey levels

_BIN_RATIO = np.log(STRONGEST / FAINTEST) / BINS
_POWERS = (FAINTEST * np.exp(_BIN_RATIO * (np.arange(BINS) + 0.5)))[:, None] ** GAMMAS
_NORMALISERS = np.log(GAMMAS) * (1 - 1 / GAMMAS) - 1 / GAMMAS - [lgamma(1 / gamma) for gamma in GAMMAS]


def weibull_features(square: np.ndarray) -> np.ndarray:
    """From log beta and log gamma at each scale, direction and cell of a grey picture that CELLS divides.

    Beta grows with the light, so it is given as differences between directions and between scales.
    """
    side = len(square) // CELLS
    responses = np.array([gaussian_derivatives(square.astype(np.float32), scale) for scale in SCALES])
    cells = responses.reshape(-1, CELLS, side, CELLS, side).swapaxes(2, 3).reshape(-1, side**2)
    betas, gammas = np.log(fit_weibull(cells)).reshape(2, len(SCALES), 2, CELLS**2)
    by_scale = betas.mean(axis=1)
    contrast = by_scale.mean(axis=0) - by_scale.mean()
    parts = [betas[:, 0] - betas[:, 1], np.diff(by_scale, axis=0), contrast, gammas.mean(axis=0)]
    return np.vstack(parts).ravel()


def gaussian_derivatives(grey: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Along x and along y, multiplied by the scale so that an edge answers alike at each."""
    offsets = np.arange(-np.ceil(3 * scale), np.ceil(3 * scale) + 1) / scale
    bell = np.exp(-(offsets**2) / 2)
    bell /= bell.sum()
    slope = offsets * bell
    return cv2.sepFilter2D(grey, -1, slope, bell), cv2.sepFilter2D(grey, -1, bell, slope)


def fit_weibull(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest width beta and shape gamma for each row of samples, about a centre mu of 0.

    For a given gamma the likeliest beta is that root of the mean of |x|^gamma, so only gamma is searched.
    A histogram gives those means for every gamma in one product.
    """
    bins = (
        (np.log(np.maximum(np.abs(samples), FAINTEST) / FAINTEST) / _BIN_RATIO).astype(int).clip(0, BINS - 1)
    )
    rows = np.arange(len(samples))
    counts = np.bincount((bins + BINS * rows[:, None]).ravel(), minlength=BINS * len(rows))
    betas = (counts.reshape(-1, BINS) @ _POWERS / samples.shape[1]) ** (1 / GAMMAS)
    best = np.argmax(_NORMALISERS - np.log(betas), axis=1)
    return betas[rows, best], GAMMAS[best]
