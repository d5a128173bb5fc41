"""Hyper-parameters by evidence, worked out exactly on a few hundred of the samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.actions.reconstruction import HeatKernel, squared_distances

MOST_SAMPLES = 256
WIDTHS = (4.0, 1.0, 16.0, 1 / 4, 1 / 16, 1 / 64)  # in median squared distances; a tie goes to the first
NOISES = np.logspace(-2.5, 0.5, 13)  # as shares of the signal's variance
BUNCH, GROUP_FOLDS = 3, 3  # with smaller groups than this, one sample stands for each
SAMPLES_FOR_RELEVANCE = 5  # to each feature; with fewer, features would seem relevant by chance
LEAST_RELEVANCE = 0.02  # of the largest


@dataclass(frozen=True, slots=True)
class Evidence:
    log: float  # the log marginal likelihood, less a constant
    noise: float
    amplitude: float  # the signal's variance


def weigh_evidence(covariance: np.ndarray, targets: np.ndarray, noises: np.ndarray = NOISES) -> Evidence:
    """At the best noise and amplitude, which all columns of `targets` share."""
    variances, axes = np.linalg.eigh(covariance)
    totals = variances + noises[:, None]
    amplitudes = (((axes.T @ targets) ** 2).sum(axis=1) / totals).sum(axis=1) / targets.size + 1e-12
    logs = -0.5 * (targets.size * np.log(amplitudes) + targets.shape[1] * np.log(totals).sum(axis=1))
    best = logs.argmax()
    return Evidence(logs[best], noises[best], amplitudes[best])


def choose_metric(
    centred: np.ndarray, targets: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, HeatKernel]:
    """A factor for each feature, and the heat kernel in which samples are then reconstructed."""
    few, options = rng.permutation(len(centred))[:MOST_SAMPLES], []
    folds = pd.factorize(groups[few])[0]
    bunched = folds.max() > 0 and len(few) >= BUNCH * (folds.max() + 1)
    few = few if bunched else few[np.unique(folds, return_index=True)[1]]
    for scales in _scalings(centred, targets):
        distances = squared_distances(*[centred[few] * scales] * 2)
        for width in _widths(distances):
            covariance = np.exp(-distances / width)
            if bunched:
                evidence = _weigh_across(covariance, targets[few], folds % GROUP_FOLDS)
            else:
                evidence = weigh_evidence(covariance, targets[few])
            options.append((evidence.log, scales, HeatKernel(float(width), float(evidence.noise))))
    # With one sample of each class, evidence favours whichever metric makes all of them most unlike.
    telling = (targets > 0).sum(axis=0).max() > 1
    return (max(options, key=lambda option: option[0]) if telling else options[0])[1:]


def _weigh_across(covariance: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> Evidence:
    """The evidence of each fold's targets given the other folds', with one variance for all that is missed.

    Samples of one group predict each other so well that the plain evidence would choose a narrow kernel.
    """
    errors = np.zeros(len(NOISES))
    for held in folds == np.unique(folds)[:, None]:
        variances, axes = np.linalg.eigh(covariance[~held][:, ~held])
        solved = (axes.T @ targets[~held]) / (variances + NOISES[:, None])[..., None]
        errors += ((covariance[held][:, ~held] @ axes @ solved - targets[held]) ** 2).sum(axis=(1, 2))
    variance = errors.min() / targets.size + 1e-12
    return Evidence(-0.5 * targets.size * np.log(variance), NOISES[errors.argmin()], variance)


def _widths(distances: np.ndarray) -> np.ndarray:
    """None so narrow that a sample is unlike even its nearest: that is no model but noise."""
    apart = np.where(distances > 1e-9 * distances.max(), distances, np.inf)
    if not np.isfinite(apart).any():
        return np.ones(1)
    widths = np.multiply(WIDTHS, np.median(apart[np.isfinite(apart)]))
    return widths[widths >= np.median(apart.min(axis=1)) / 2]


def _scalings(centred: np.ndarray, targets: np.ndarray) -> Iterator[np.ndarray]:
    """The features as they are, in their own deviations, and those weighted by how the classes differ."""
    deviations = centred.std(axis=0)
    yield np.full(len(deviations), 1 / (deviations.max() or 1.0))
    standard = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 0)
    yield standard
    if len(centred) >= SAMPLES_FOR_RELEVANCE * len(deviations):
        counts = (targets > 0).sum(axis=0).clip(1)
        relevance = np.sqrt(((targets.T @ centred * standard) ** 2 / counts[:, None]).sum(axis=0))
        yield standard * np.sqrt(relevance**2 + (LEAST_RELEVANCE * relevance.max()) ** 2)
