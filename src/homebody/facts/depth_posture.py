"""Posture and floor-level probabilities from a figure's proportions."""

from dataclasses import dataclass

import numpy as np

from homebody.facts.depth_descent import fell_from_sight
from homebody.facts.depth_figure import Figure
from homebody.facts.depth_stature import compute_seat_lift_m, normalize_centre_m, score_seated_shape
from homebody.facts.soft import above, below, in_pieces, smooth

type SoftThreshold = tuple[float, float]  # A threshold and its softness.


@dataclass(frozen=True)
class PostureConfig:
    """Thresholds of `estimate_postures`."""

    smoothing_window_s: float = 0.5

    # The top as a fraction of the stature.
    min_standing_fraction: SoftThreshold = (0.85, 0.018)
    max_seated_fraction: SoftThreshold = (0.84, 0.02)
    min_seated_fraction: SoftThreshold = (0.6, 0.02)
    max_floor_seated_fraction: SoftThreshold = (0.58, 0.015)
    seated_shape_margin: float = 0.16  # Added to `min_standing_fraction` for a body with a lap over a seat.

    # Body dimensions at the reference stature. Lengths are divided by `Figure.size`, areas by its square.
    min_head_up_top_m: SoftThreshold = (0.7, 0.03)
    max_low_top_m: SoftThreshold = (0.75, 0.04)
    max_sprawled_centre_m: SoftThreshold = (0.37, 0.02)
    max_floor_seated_centre_m: SoftThreshold = (0.43, 0.02)
    min_crouched_mass_m: SoftThreshold = (0.45, 0.015)
    max_grounded_centre_m: SoftThreshold = (0.44, 0.02)
    max_landed_centre_m: SoftThreshold = (0.45, 0.015)
    max_flat_sd_m: SoftThreshold = (0.165, 0.012)
    max_knees_up_sd_m: SoftThreshold = (0.2, 0.012)
    min_stretched_length_m: SoftThreshold = (1.15, 0.08)
    max_crouched_length_m: SoftThreshold = (0.9, 0.05)
    min_lap_m2: SoftThreshold = (0.022, 0.005)

    # A trunk is vertical if the standard deviation of its height is large, also against its length.
    min_vertical_sd_m: SoftThreshold = (0.13, 0.008)
    min_vertical_sd_ratio: SoftThreshold = (0.27, 0.02)

    # Dimensions of the head and chest, which are measured in bands of fixed height.
    max_head_crown_m: SoftThreshold = (0.34, 0.03)
    min_back_crown_m: SoftThreshold = (0.48, 0.04)
    max_upright_lean_m: SoftThreshold = (0.24, 0.04)
    max_stooped_lean_m: SoftThreshold = (0.3, 0.04)
    max_slumped_lean_m: SoftThreshold = (0.32, 0.04)
    min_chest_m2: SoftThreshold = (0.05, 0.008)
    min_lying_crown_m: SoftThreshold = (0.9, 0.04)  # Longer than the back of a tall person who bends.

    # Heights and distances that depend on furniture.
    max_on_bed_top_m: SoftThreshold = (1.0, 0.04)
    max_occluded_top_m: SoftThreshold = (1.1, 0.04)
    max_lying_top_m: SoftThreshold = (1.2, 0.05)
    furniture_allowance_m: float = 0.12
    max_seat_gap_m: SoftThreshold = (0.17, 0.04)
    min_raised_fraction: SoftThreshold = (0.4, 0.08)

    max_crouch_duration_s: SoftThreshold = (30.0, 3.0)
    occluded_lying_probability: float = 0.75
    # Posture probabilities before enough of a body has been visible, for a high and for a low visible part.
    high_part_prior: tuple[float, ...] = (0.75, 0.15, 0.08, 0.02)
    low_part_prior: tuple[float, ...] = (0.2, 0.4, 0.15, 0.25)


CONFIG = PostureConfig()


def estimate_postures(
    figure: Figure, times_s: np.ndarray, dropped: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities of the four postures (n, 4) and of floor level (n,) at `times_s`.

    `dropped` is the probability of being in, or just past, an uncontrolled descent.
    """
    instant = in_pieces(_classify_instants, figure, fell_from_sight(figure, times_s))
    smoothed = smooth(instant, times_s, CONFIG.smoothing_window_s)
    # The descent is evidence in itself: it needs neither a settled lying shape nor a window of later rows.
    landed = dropped * below(figure.centre_m[:, 2] / figure.size, *CONFIG.max_landed_centre_m)
    return smoothed[:, :-1], np.maximum(smoothed[:, -1], landed * _score_grounded(figure))


def _classify_instants(figure: Figure, fell_unseen: np.ndarray) -> np.ndarray:
    """Return a column for each posture and one for floor level, from each row of `figure` alone."""
    down_unseen = np.maximum(fell_unseen, _score_occluded_lying(figure))
    lying = _score_lying(figure)
    grounded = np.where(down_unseen > lying, 1 - _score_raised(figure), _score_grounded(figure))
    lying = np.maximum(lying, down_unseen)
    on_floor = _score_seated_on_floor(figure)
    standing, sitting = _score_standing(figure), np.maximum(_score_seated(figure), on_floor)
    upright = np.stack([standing, (1 - standing) * sitting, (1 - standing) * (1 - sitting)])
    posture = np.vstack([upright * (1 - lying), lying])
    floor_level = lying * grounded + (1 - lying) * on_floor
    priors = np.array([CONFIG.high_part_prior, CONFIG.low_part_prior], np.float32)[:, :, None]
    prior = np.where(figure.top_m[~figure.known] > CONFIG.max_on_bed_top_m[0], *priors)
    posture[:, ~figure.known], floor_level[~figure.known] = prior, prior[3]
    return np.vstack([posture, floor_level]).T


def _score_head_up(
    figure: Figure, max_lean_m: SoftThreshold = CONFIG.max_upright_lean_m, size: np.ndarray | float = 1.0
) -> np.ndarray:
    """Return whether the top is a head within `max_lean_m` of the chest, and not a back or a raised leg.

    The crown's length and the lean are divided by `size`.
    """
    narrow = below(figure.crown_m / size, *CONFIG.max_head_crown_m)
    return narrow * below(figure.lean_m / size, *max_lean_m) * above(figure.chest_m2, *CONFIG.min_chest_m2)


def _score_lying(figure: Figure) -> np.ndarray:
    """Return whether the body spreads over little height, or has its centre near the floor."""
    size = figure.size
    top_m, length_m, sd_m = figure.top_m / size, figure.length_m / size, figure.rise_sd_m / size
    # A trunk on a low mattress spreads over as little height, but is not elongated, at any stature.
    sd_ratio = figure.rise_sd_m / np.maximum(figure.length_m, 0.01)
    vertical = above(sd_ratio, *CONFIG.min_vertical_sd_ratio) * above(sd_m, *CONFIG.min_vertical_sd_m)
    thin = below(sd_m, *CONFIG.max_flat_sd_m) * (1 - vertical)
    # The visible part of a person behind a table is as thin, but is high, short and not on a bed.
    stretched = above(length_m, *CONFIG.min_stretched_length_m) * below(figure.top_m, *CONFIG.max_lying_top_m)
    on_bed = _score_raised(figure) * below(figure.top_m, *CONFIG.max_on_bed_top_m)
    # From above, a crouch shows only the back: thin too, but short and clear of the floor.
    crouched = (
        above(figure.mass_m / size, *CONFIG.min_crouched_mass_m)
        * below(length_m, *CONFIG.max_crouched_length_m)
        * (1 - figure.cut_below)
    )
    low = below(top_m, *CONFIG.max_low_top_m) * (1 - crouched)
    flat = thin * np.maximum.reduce([low, stretched, on_bed])
    knees_up = stretched * on_bed * below(sd_m, *CONFIG.max_knees_up_sd_m)
    # A long, level top needs no stature, and holds where the bed's side is segmented with the body.
    level_top = on_bed * above(figure.crown_m, *CONFIG.min_lying_crown_m)
    sprawled = below(figure.centre_m[:, 2] / size, *CONFIG.max_sprawled_centre_m)
    sitting_up = _score_head_up(figure) * above(top_m, *CONFIG.min_head_up_top_m)
    return np.maximum.reduce([flat, knees_up, level_top, sprawled]) * (1 - sitting_up)


def _score_occluded_lying(figure: Figure) -> np.ndarray:
    """Return whether a body that sank behind furniture has been hidden for longer than a crouch lasts."""
    low = below(figure.top_m, *CONFIG.max_occluded_top_m)
    sank = (figure.seen == 0) * low * figure.cut_below * (1 - figure.cut_beside)
    return CONFIG.occluded_lying_probability * sank * above(figure.hidden_s, *CONFIG.max_crouch_duration_s)


def _score_raised(figure: Figure) -> np.ndarray:
    """Return whether the body is over a seat or a bed."""
    return above(figure.raised_share, *CONFIG.min_raised_fraction)


def _score_grounded(figure: Figure) -> np.ndarray:
    """Return whether a lying body is on the floor. Over furniture its centre must be lower to count."""
    allowance_m = CONFIG.furniture_allowance_m * _score_raised(figure)
    centre_m = normalize_centre_m(figure.centre_m[:, 2] + allowance_m, figure.stature_m)
    return below(centre_m, *CONFIG.max_grounded_centre_m)


def _normalize_top(figure: Figure) -> np.ndarray:
    """Return the top as a fraction of the stature, less the extra lift that a seat gives a short person."""
    seat_possible = np.maximum(below(figure.seat_gap_m, *CONFIG.max_seat_gap_m), figure.legs_hidden)
    return (figure.top_m - seat_possible * compute_seat_lift_m(figure.stature_m)) / figure.stature_m


def _score_standing(figure: Figure) -> np.ndarray:
    """Return whether the top is near the stature, with the head over the chest."""
    seated_shape = score_seated_shape(figure.lap_m2, figure.raised_share)
    fraction = _normalize_top(figure) - CONFIG.seated_shape_margin * seated_shape
    high = above(fraction, *CONFIG.min_standing_fraction)
    return high * below(figure.lean_m, *CONFIG.max_stooped_lean_m)


def _score_seated(figure: Figure) -> np.ndarray:
    """Return sitting against bending, for a body that neither stands nor lies, as a weighted sum of cues."""
    seat = below(figure.seat_gap_m, *CONFIG.max_seat_gap_m)
    lap = above(figure.lap_m2 / figure.size**2, *CONFIG.min_lap_m2) * (1 - figure.legs_hidden)
    back_up = np.maximum(
        above(figure.crown_m, *CONFIG.min_back_crown_m), above(figure.lean_m, *CONFIG.max_stooped_lean_m)
    )
    too_low = below(figure.top_m / figure.stature_m, *CONFIG.min_seated_fraction) * (1 - 0.7 * seat)
    too_high = above(_normalize_top(figure), *CONFIG.max_seated_fraction)
    weight_for = 2.5 * seat + 3.0 * lap + 2.5 * figure.legs_hidden + 1.5 * _score_head_up(figure)
    weight_against = 4.0 * back_up + 4.5 * too_low + 2.0 * too_high
    return above(weight_for - weight_against, 2.0, 0.7)


def _score_seated_on_floor(figure: Figure) -> np.ndarray:
    """Return whether the top is at sitting height with a low centre. A squat keeps its centre higher."""
    low = below(figure.top_m / figure.stature_m, *CONFIG.max_floor_seated_fraction)
    low *= above(figure.top_m / figure.size, *CONFIG.min_head_up_top_m)
    low *= below(
        normalize_centre_m(figure.centre_m[:, 2], figure.stature_m), *CONFIG.max_floor_seated_centre_m
    )
    return low * _score_head_up(figure, CONFIG.max_slumped_lean_m, figure.size) * (1 - _score_raised(figure))
