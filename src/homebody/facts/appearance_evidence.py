"""The appearance samples of one person, smoothed over time and spread to every row.

A body cannot change posture without changing shape. So samples of one shape support each other, and each row
takes its evidence from the neighbouring samples whose boxes resemble its own.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from homebody.core.body_classes import (
    APPEARANCE_AGE_COLUMN,
    APPEARANCE_PROBABILITY_COLUMNS,
    BODY_CLASSES,
    FLOOR_INDICES,
    POSTURE_MATRIX,
)
from homebody.core.body_state import BodyState
from homebody.core.detection import compute_shape_change
from homebody.core.observations import BOX_COLUMNS
from homebody.facts.soft import above


@dataclass(frozen=True)
class FusionConfig:
    """Shape changes are as `compute_shape_change` gives them."""

    posture_change: float = 0.2  # At which a change of posture between two samples is as likely as not.
    posture_change_softness: float = 0.05
    min_transition_probability: float = 0.05
    label_noise: float = 0.01  # Bounds the certainty of one sample.
    half_weight_change: float = 0.25  # At which a sample counts half for a row.
    min_person_probability: float = 0.05
    proximity_offset_s: float = 1.0  # Of two samples with similar boxes, the nearer in time counts more.
    min_weight: float = 0.3
    # At full weight: the exponent of the silhouette's evidence in colour, and of the sample's in depth.
    silhouette_exponent: float = 0.3
    depth_appearance_exponent: float = 0.5


CONFIG = FusionConfig()


@dataclass(frozen=True)
class AppearanceEvidence:
    """Parallel arrays with an entry for each of a person's rows."""

    probabilities: np.ndarray  # (n, len(BODY_CLASSES))
    weights: np.ndarray  # From 0 to 1: how well the samples apply to the row.
    person_probabilities: np.ndarray

    def fuse_silhouette(self, silhouette_probabilities: np.ndarray) -> np.ndarray:
        """Return the probabilities of `BODY_CLASSES` given both these samples and the silhouette."""
        weights = self.weights[:, None]
        exponents = 1 - (1 - CONFIG.silhouette_exponent) * weights
        fused = self.probabilities**weights * (silhouette_probabilities + 1e-3) ** exponents
        # What is left of a track whose person has gone is low and wide, but it is not lying.
        is_person = above(
            self.person_probabilities, CONFIG.min_person_probability, CONFIG.min_person_probability / 8
        )
        fused[:, BODY_CLASSES.index("lying_raised") :] *= is_person[:, None]
        return _normalize_rows(fused)

    def fuse_depth(self, body: BodyState) -> BodyState:
        """Return `body`, which depth measured, with its posture and level weighted by these samples."""
        exponents = CONFIG.depth_appearance_exponent * self.weights
        posture = _normalize_rows(body.posture * (self.probabilities @ POSTURE_MATRIX) ** exponents[:, None])
        floor_log_odds = logit(self.probabilities[:, FLOOR_INDICES].sum(axis=1))
        return replace(
            body, posture=posture, floor_level=expit(logit(body.floor_level) + exponents * floor_log_odds)
        )


def read_appearance_evidence(rows: pd.DataFrame, times_s: np.ndarray) -> AppearanceEvidence | None:
    """Return the evidence in one person's `rows`, or None if they have no appearance sample."""
    if APPEARANCE_AGE_COLUMN not in rows or rows[APPEARANCE_AGE_COLUMN].isna().all():
        return None
    stored, boxes = rows[APPEARANCE_PROBABILITY_COLUMNS].to_numpy(float), rows[BOX_COLUMNS].to_numpy(float)
    is_new = np.append(True, (stored[1:] != stored[:-1]).any(axis=1)) & ~np.isnan(stored[:, 0])
    sample_rows, sample_counts = np.flatnonzero(is_new), is_new.cumsum()
    neighbours = np.stack([sample_counts - 1, sample_counts]).clip(0, len(sample_rows) - 1)
    changes = compute_shape_change(boxes, boxes[sample_rows[neighbours]])
    # A crop in which no person shows says nothing about the posture.
    person_probabilities = 1 - stored[sample_rows, -1]
    likelihoods = stored[sample_rows, :-1] + (stored[sample_rows, -1:] + CONFIG.label_noise) / len(
        BODY_CLASSES
    )
    largest_changes = np.maximum.reduceat(changes[0], sample_rows)[:-1]
    largest_changes = np.maximum(
        largest_changes, compute_shape_change(boxes[sample_rows[:-1]], boxes[sample_rows[1:]])
    )
    transitions = above(largest_changes, CONFIG.posture_change, CONFIG.posture_change_softness)
    posteriors = _smooth_samples(likelihoods, transitions.clip(CONFIG.min_transition_probability))
    similarities = 1 / (1 + (changes / CONFIG.half_weight_change) ** 4)
    mixture = similarities / (np.abs(times_s - times_s[sample_rows[neighbours]]) + CONFIG.proximity_offset_s)
    mixture /= mixture.sum(axis=0)
    row_person_probabilities = (mixture * person_probabilities[neighbours]).sum(axis=0)
    return AppearanceEvidence(
        probabilities=(mixture[..., None] * posteriors[neighbours]).sum(axis=0).clip(1e-4, 1 - 1e-3),
        weights=similarities.max(axis=0).clip(CONFIG.min_weight) * row_person_probabilities,
        person_probabilities=row_person_probabilities,
    )


def _smooth_samples(likelihoods: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Return each sample's posterior by the forward-backward algorithm.

    Between samples `i` and `i + 1`, the class is drawn afresh with probability `transitions[i]`.
    """
    forward, backward = np.ones((2, *likelihoods.shape))
    for messages, evidence, rates in (
        (forward, likelihoods, transitions),
        (backward[::-1], likelihoods[::-1], transitions[::-1]),
    ):
        for index, rate in enumerate(rates):
            belief = messages[index] * evidence[index]
            messages[index + 1] = (1 - rate) * belief / belief.sum() + rate / len(belief)
    return _normalize_rows(forward * likelihoods * backward)


def _normalize_rows(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=1, keepdims=True)
