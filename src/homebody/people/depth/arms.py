"""What the arms are doing, read from the upper body's shape by a small network.

An arm is two or three pixels wide, and often behind the trunk. What gives it away is spread over the body:
an elbow, a gap at the hip, the set of the shoulders and head.
"""

# mypy: allow-untyped-decorators

import math

import numpy as np
from numba import njit

from homebody.core.ontology import GESTURES
from homebody.networks.perceptron import run_perceptron
from homebody.people.depth.cloud import Cloud

MODEL = "depth_arms.npz"
CELL_M, ROWS, COLUMNS = 0.075, 14, 12
TRUNK_BAND_M = 0.45  # below the top


def read_arms(cloud: Cloud, camera_height_m: float) -> dict[str, float]:
    """The probability of each gesture, from this one look."""
    odds = run_perceptron(MODEL, "arms", describe_shape(cloud, camera_height_m))
    return dict(zip(GESTURES, (0.5 + 0.5 * np.tanh(odds / 2)).tolist(), strict=True))


def describe_shape(cloud: Cloud, camera_height_m: float) -> np.ndarray:
    """The body as seen level from the camera's side, with its relief; its profile; and how it is viewed."""
    (front, relief, profile), distance_m = _grids(cloud.points_m, cloud.areas_m2, cloud.top_m)
    relief = relief / np.maximum(front, 1e-6) / (2 * CELL_M)
    view = 4 * (cloud.top_m - 1.5), distance_m / 2 - 2, 4 * math.atan2(camera_height_m - 1.2, distance_m) - 1
    return np.concatenate(
        [front.clip(max=1.5), relief.clip(-3, 3), np.sqrt(profile) / 2, view], dtype=np.float32
    )


@njit(cache=True)
def _grids(points_m: np.ndarray, areas_m2: np.ndarray, top_m: float) -> tuple[np.ndarray, float]:
    """Each cell's fill from the front, summed relief and fill in profile; and the trunk's distance."""
    x_m = y_m = trunk_m2 = 0.0
    for point in range(len(areas_m2)):
        if top_m - points_m[2, point] < TRUNK_BAND_M:
            x_m += areas_m2[point] * points_m[0, point]
            y_m += areas_m2[point] * points_m[1, point]
            trunk_m2 += areas_m2[point]
    x_m /= trunk_m2
    y_m /= trunk_m2
    distance_m = max(math.hypot(x_m, y_m), CELL_M)
    grids = np.zeros((3, ROWS * COLUMNS))
    for point in range(len(areas_m2)):
        row = int((top_m - points_m[2, point]) / CELL_M)
        if row < ROWS:
            across_m = (y_m * points_m[0, point] - x_m * points_m[1, point]) / distance_m
            away_m = (x_m * points_m[0, point] + y_m * points_m[1, point]) / distance_m - distance_m
            fill = areas_m2[point] / CELL_M**2
            grids[0, _cell(row, across_m)] += fill
            grids[1, _cell(row, across_m)] += fill * away_m
            grids[2, _cell(row, away_m)] += fill
    return grids, distance_m


@njit(cache=True)
def _cell(row: int, sideways_m: float) -> int:
    return row * COLUMNS + int(min(max(sideways_m / CELL_M + COLUMNS / 2, 0), COLUMNS - 1))
