"""Running estimate of a person's stature: the height of their top when they stand, stoop included."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from homebody.facts.soft import above, below, change_per_s

MEASURE_COLUMNS = ("head_score", "cut_above", "length_m", "lap_m2", "raised_share")


@dataclass(frozen=True)
class StatureConfig:
    """Parameters of `estimate_stature_m`. A pair is a threshold and its softness."""

    reference_m: float = 1.7  # The prior mean, and the stature for which body dimensions are specified.
    prior_weight_s: float = 0.5
    prior_expiry_s: float = 0.8  # The prior's weight falls to 0 over this much evidence.
    min_stature_m: float = 1.18  # A person of 1.3 m with a 40 degree stoop measures about 1.22 m.
    max_stature_m: float = 2.0
    lookahead_s: float = 0.5
    max_step_s: float = 1.0  # The maximum weight of one row.
    headless_weight: float = 0.2  # Added to `head_score`; dark hair can remove the head from depth.
    max_seated_top_m: tuple[float, float] = (1.5, 0.02)
    min_walking_speed_m_s: tuple[float, float] = (0.3, 0.05)
    max_vertical_speed_m_s: tuple[float, float] = (0.1, 0.02)
    max_walking_lap_m2: tuple[float, float] = (0.07, 0.01)  # Excludes a wheelchair user's thighs.
    # A standing body is a narrow column from the floor up, with no lap and no seat beneath it.
    max_length_ratio: tuple[float, float] = (0.44, 0.02)  # Horizontal length over the top's height.
    max_standing_lap_m2: tuple[float, float] = (0.025, 0.004)
    min_seated_lap_m2: tuple[float, float] = (0.055, 0.008)
    max_raised_fraction: tuple[float, float] = (0.35, 0.05)
    max_lowest_point_m: tuple[float, float] = (0.3, 0.04)
    min_stature_fraction: float = 0.85  # A lower top, against the stature seen so far, is not standing.
    min_direct_weight_s: float = 1.0  # Of walking or of a high top, to overrule earlier shape evidence.
    min_direct_fraction: float = 0.93  # Of the stature from those two cues; a lower bound on the estimate.
    seat_height_m: float = 0.37  # A 0.46 m seat, less a margin for a standing person's noise and slouch.
    floor_cutoff_m: float = 0.1  # Perception discards lower readings as floor, at any stature.


STATURE_CONFIG = StatureConfig()


def estimate_stature_m(
    measures: Mapping[str, np.ndarray],
    head_m: np.ndarray,
    lowest_point_m: np.ndarray,
    times_s: np.ndarray,
    config: StatureConfig = STATURE_CONFIG,
) -> np.ndarray:
    """Return the stature at each of `times_s`, as the running mean of the top over rows that show standing.

    A row shows standing if the top is too high for a seated person, if the person walks, or if the body has
    a standing shape. Upright kneeling has that shape too, so shape counts only where the top agrees with
    the stature from the other two cues, or before they give one.

    Args:
        measures: The observation columns `MEASURE_COLUMNS`.
        head_m: (n, 3) room coordinates of the body's top.
        lowest_point_m: The height of the lowest visible point of the body.
        times_s: The time of each row, ascending.
        config: Thresholds.
    """
    top_m = head_m[:, 2]
    steps_s = np.minimum(np.diff(times_s, prepend=times_s[0] - 0.1), config.max_step_s)
    in_range = (top_m > config.min_stature_m) & (top_m < config.max_stature_m)
    valid = in_range & (measures["cut_above"] <= 0.5)
    row_weights_s = steps_s * valid * (config.headless_weight + measures["head_score"])

    lap_m2 = measures["lap_m2"]
    unsupported = below(measures["raised_share"], *config.max_raised_fraction)
    velocity_m_s = change_per_s(head_m, times_s)
    walking = (
        above(np.hypot(*velocity_m_s.T[:2]), *config.min_walking_speed_m_s)
        * below(np.abs(velocity_m_s[:, 2]), *config.max_vertical_speed_m_s)
        * below(lap_m2, *config.max_walking_lap_m2)
        * unsupported
    )
    seated = score_seated_shape(lap_m2, measures["raised_share"], config)
    high = above(top_m, *config.max_seated_top_m) * (1 - seated)
    direct_weights_s = row_weights_s * _rectify_probability(np.maximum(high, walking))
    direct_total_s = np.cumsum(direct_weights_s)
    direct_mean_m = np.cumsum(direct_weights_s * top_m) / np.maximum(direct_total_s, 1e-9)

    length_ratio = measures["length_m"] / np.maximum(top_m, config.min_stature_m)
    standing_shape = (
        below(length_ratio, *config.max_length_ratio)
        * below(lap_m2, *config.max_standing_lap_m2)
        * below(lowest_point_m, *config.max_lowest_point_m)
        * unsupported
    )
    consistent = top_m > config.min_stature_fraction * direct_mean_m
    weights_s = np.maximum(
        direct_weights_s, row_weights_s * _rectify_probability(standing_shape) * consistent
    )

    last_rows = np.searchsorted(times_s, times_s + config.lookahead_s + 1e-6) - 1
    total_s = np.cumsum(weights_s)
    prior_s = config.prior_weight_s * np.maximum(1 - total_s / config.prior_expiry_s, 0)
    mean_m = (np.cumsum(weights_s * top_m) + prior_s * config.reference_m) / (total_s + prior_s)
    lower_bound_m = config.min_direct_fraction * direct_mean_m * (direct_total_s > config.min_direct_weight_s)
    return np.maximum(mean_m, lower_bound_m)[last_rows].astype(np.float32)


def score_seated_shape(
    lap_m2: np.ndarray, raised_fraction: np.ndarray, config: StatureConfig = STATURE_CONFIG
) -> np.ndarray:
    """Return the probability that a body with `lap_m2` and `raised_fraction` has a full lap over a seat."""
    return above(lap_m2, *config.min_seated_lap_m2) * above(raised_fraction, *config.max_raised_fraction)


def compute_seat_lift_m(stature_m: np.ndarray, config: StatureConfig = STATURE_CONFIG) -> np.ndarray:
    """Return how much higher an ordinary seat holds a person than a seat scaled to `stature_m` would."""
    return config.seat_height_m * np.maximum(1 - stature_m / config.reference_m, 0)


def normalize_centre_m(
    centre_m: np.ndarray, stature_m: np.ndarray, config: StatureConfig = STATURE_CONFIG
) -> np.ndarray:
    """Scale the height `centre_m` of a body's visible centre from `stature_m` to the reference stature."""
    return config.floor_cutoff_m + (centre_m - config.floor_cutoff_m) * config.reference_m / stature_m


def _rectify_probability(probability: np.ndarray) -> np.ndarray:
    """Map `probability` from 0.5..1 to 0..1, so that weak evidence cannot accumulate over hours."""
    return np.maximum(2 * probability - 1, 0)
