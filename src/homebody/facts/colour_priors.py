"""How likely each state of the body is, apart from its silhouette. Weights follow `BODY_CLASSES`."""

import numpy as np
import pandas as pd

from homebody.core.body_classes import BODY_CLASSES, FLOOR_INDICES
from homebody.core.camera import Camera
from homebody.core.observations import BOX_COLUMNS, Scene
from homebody.core.ontology import is_a
from homebody.facts.colour_figure import EDGE, LEAST_SLOPE, slope_down
from homebody.facts.soft import above, below, last_true

USUAL_WEIGHTS = np.array([1.0, 1.0, 0.7, 1.0, 1.1, 0.3])  # the network met each state equally often
STILL_FACTORS = np.array([1.0, 1.7, 0.8, 1.2, 1.2, 1.0])
FURNITURE_FACTORS = {"chair": (0.6, 4, 0.7, 1, 1, 0.7), "resting_place": (0.5, 4, 0.7, 4, 1, 0.5)}
SUPPORT_ODDS = 5.0
FLAT_ASPECT = 1.3  # a bed makes no taller box likelier to be somebody lying
TOP_REACH, FOOT_REACH = 0.25, 0.15  # box heights
STILL_WINDOW_S, STILL_SHIFT = 1.2, 0.12  # the second in box heights
SURELY_STANDING = 0.6
STILL_UP_M, STILL_UP_FACTOR = 1.55, 6.0
TOPPLING_S, TOPPLED_M, TOPPLED_FACTOR = 1.5, 0.5, 20.0


def stillness(rows: pd.DataFrame, times_s: np.ndarray) -> np.ndarray:
    """The probability that the body is keeping its place in the picture."""
    x, y, y0, y1 = rows[["hips_x", "hips_y", "y0", "y1"]].to_numpy(float).T
    later_s, earlier_s = times_s + STILL_WINDOW_S / 2, times_s - STILL_WINDOW_S / 2
    shifts = [np.interp(later_s, times_s, way) - np.interp(earlier_s, times_s, way) for way in (x, y0, y)]
    return below(np.abs(shifts).max(axis=0) / (y1 - y0 + 1e-6), STILL_SHIFT, STILL_SHIFT / 4)


def weights_from_place(rows: pd.DataFrame, still: np.ndarray, scene: Scene) -> np.ndarray:
    """People who keep still tend to sit, above all where there is a seat."""
    x, y, x0, y0, x1, y1 = rows[["hips_x", "hips_y", *BOX_COLUMNS]].to_numpy(float).T
    heights = y1 - y0
    factors = np.tile(STILL_FACTORS, (len(rows), 1))
    for kind, furniture_factors in FURNITURE_FACTORS.items():
        for left, top, right, bottom in (piece.box for piece in scene.furniture if is_a(piece.kind, kind)):
            level = (y > top - TOP_REACH * heights) & (y1 < bottom + FOOT_REACH * heights)
            factors[(x > left) & (x < right) & level] = STILL_FACTORS * furniture_factors
    factors[
        heights * scene.height > FLAT_ASPECT * (x1 - x0) * scene.width, BODY_CLASSES.index("lying_raised")
    ] = 1
    return USUAL_WEIGHTS * factors ** still[:, None]


def compute_support_weights(boxes: np.ndarray, scene: Scene) -> np.ndarray:
    """Return weights that favour furniture for `boxes` that end within a bed, and the floor below it.

    They decide only where appearance is unsure, since a body on the floor may overlap a bed in the image.
    """
    weights, centres_x = np.ones((len(boxes), len(BODY_CLASSES))), (boxes[:, 0] + boxes[:, 2]) / 2
    is_within, is_below = np.zeros((2, len(boxes)), bool)
    for piece in (piece for piece in scene.furniture if is_a(piece.kind, "resting_place")):
        left, top, right, bottom = piece.upper_box
        is_aligned = (centres_x > left) & (centres_x < right)
        is_within |= is_aligned & (boxes[:, 3] > top) & (boxes[:, 3] < bottom)
        is_below |= is_aligned & (boxes[:, 3] > piece.box[3])
    weights[np.ix_(is_within, FLOOR_INDICES)] /= SUPPORT_ODDS
    weights[is_below & ~is_within, BODY_CLASSES.index("lying_raised")] /= SUPPORT_ODDS
    return weights


def weights_from_history(
    boxes: np.ndarray, standing: np.ndarray, times_s: np.ndarray, camera: Camera
) -> np.ndarray:
    """The top of the body, measured over the spot where the person last stood, tells what outlines cannot.

    From above, somebody lying towards the camera looks seated, but their top is where their feet were.
    And somebody whose top has not come down since still stands, however ragged their silhouette.
    """
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    top, feet = (slope_down(middle, boxes[:, side], camera) for side in (1, 3))
    feet = np.maximum(feet, LEAST_SLOPE)
    stood = last_true(standing > SURELY_STANDING)
    known = (stood >= 0) & (boxes[stood, 3] < 1 - EDGE)
    tall_m, over_spot_m = (camera.mount.height_m * (1 - top / slope) for slope in (feet, feet[stood]))
    settled = np.minimum(np.searchsorted(times_s, times_s[stood] + TOPPLING_S), np.arange(len(stood)))
    toppled = below(np.maximum(over_spot_m, over_spot_m[settled]), TOPPLED_M, TOPPLED_M / 8)
    still_up = above(np.minimum(tall_m, over_spot_m), STILL_UP_M, STILL_UP_M / 50)
    weights = np.ones((len(boxes), len(BODY_CLASSES)))
    weights[:, BODY_CLASSES.index("lying_on_floor")] = TOPPLED_FACTOR ** (toppled * known)
    weights[:, BODY_CLASSES.index("standing")] = STILL_UP_FACTOR ** (still_up * known)
    return weights
