"""The stored measures of a silhouette: its box, three points and a coarse occupancy grid."""

import cv2
import numpy as np

from homebody.core.detection import Detection, Point
from homebody.core.observations import GRID_COLUMNS, GRID_NAMES, GRID_ROWS

OUTLIER_FRACTION = 0.003  # Of a silhouette's mass, beyond each side of its box.
MIN_THICKNESS_FRACTION = 0.12  # Of the greatest thickness; thinner rows and columns have no mass.
END_BAND_FRACTION = 0.12  # Of the height: the bands whose centroids are the head and the feet.


def fill_holes(mask: np.ndarray) -> np.ndarray:
    """Return `mask` without the holes that appear where clothes match the background."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, 1, cv2.FILLED).view(bool)


def compute_mask_box(mask: np.ndarray) -> np.ndarray:
    """Return the pixel box around the mass of `mask`, ignoring specks and thin ends."""
    bounds = []
    for axis in (0, 1):
        thickness = cv2.reduce(mask.view(np.uint8), axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
        mass = (thickness - MIN_THICKNESS_FRACTION * thickness.max()).clip(0).cumsum()
        bounds.append(np.searchsorted(mass, mass[-1] * np.array([OUTLIER_FRACTION, 1 - OUTLIER_FRACTION])))
    return np.array([bounds[0][0], bounds[1][0], bounds[0][1] + 1, bounds[1][1] + 1], float)


def measure_silhouette(mask: np.ndarray, box: np.ndarray, score: float) -> Detection:
    """Return the detection, in normalized coordinates, of the silhouette `mask` within the pixel `box`."""
    height, width = mask.shape
    x0, y0, x1, y1 = box.astype(int).tolist()
    body = mask[y0:y1, x0:x1].astype(np.float32)
    band_height = max(round(END_BAND_FRACTION * len(body)), 1)

    def locate_part(part: np.ndarray, y: float) -> Point:
        return (x0 + _compute_centroid(part.sum(axis=0))) / width, y / height, np.nan

    grid = cv2.resize(body, (GRID_COLUMNS, GRID_ROWS), interpolation=cv2.INTER_AREA)
    return Detection(
        box=(x0 / width, y0 / height, x1 / width, y1 / height),
        score=score,
        head=locate_part(body[:band_height], y0),
        hips=locate_part(body, y0 + _compute_centroid(body.sum(axis=1))),
        feet=locate_part(body[-band_height:], y1),
        shape=dict(zip(GRID_NAMES, grid.ravel().tolist(), strict=True)),
    )


def _compute_centroid(weights: np.ndarray) -> float:
    weights = weights + 1e-6
    return float(weights @ np.arange(len(weights)) / weights.sum()) + 0.5
