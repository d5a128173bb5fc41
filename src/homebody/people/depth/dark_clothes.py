"""Bodies in dark clothes, which give a depth sensor no reading."""

import cv2
import numpy as np

from homebody.people.depth.background import NEIGHBOURS, UNKNOWN_M, widen
from homebody.people.depth.cloud import View

LEAST_PIXELS = 30
BODY_M2 = 0.1, 1.1
TOUCH_PIXELS, LEAST_TOUCHING = 2, 3
READ_SHARE = 0.7  # a hole beside more foreground than this share of its own area is only that one's shadow
NEAREST_SHARE = 0.3  # the quantile of the readings around a hole that gives its distance


def fill_dark_bodies(
    depth_m: np.ndarray, foreground: np.ndarray, room_m: np.ndarray, view: View
) -> np.ndarray:
    """The picture, with each new hole of a body's size stood upright beneath the head or hands that show."""
    holes = cv2.morphologyEx(
        ((depth_m == 0) & (room_m < UNKNOWN_M)).view(np.uint8), cv2.MORPH_OPEN, NEIGHBOURS
    )
    if cv2.countNonZero(holes) < LEAST_PIXELS or not foreground.any():
        return depth_m
    labels, parts = (
        np.asarray(cv2.connectedComponents(mask)[1], np.int32) for mask in (holes, foreground.view(np.uint8))
    )
    hole_pixels, part_pixels = np.bincount(labels[holes > 0]), np.bincount(parts[foreground])
    beside = np.unique(labels[widen(foreground, TOUCH_PIXELS) & (holes > 0)])
    for label in beside[hole_pixels[beside] >= LEAST_PIXELS].tolist():
        hole = labels == label
        touching = widen(hole, TOUCH_PIXELS) & foreground
        if np.count_nonzero(touching) < LEAST_TOUCHING:
            continue
        if part_pixels[np.unique(parts[touching])].sum() > READ_SHARE * hole_pixels[label]:
            continue
        upright_m = np.quantile((depth_m * view.ranges)[touching], NEAREST_SHARE) / view.ranges
        body = widen(hole, 1) & (depth_m == 0) & (upright_m < room_m)
        if BODY_M2[0] < np.square(upright_m[body]).sum() * view.pixel_area_m2 < BODY_M2[1]:
            depth_m = np.where(body, upright_m, depth_m).astype(np.float32)
    return depth_m
