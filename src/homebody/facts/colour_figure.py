"""What a silhouette says of a body, by a small network fitted to simulated people."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from homebody.core.body_classes import BODY_CLASSES
from homebody.core.camera import Camera
from homebody.core.observations import BOX_COLUMNS, GRID_NAMES
from homebody.networks.perceptron import run_perceptron

MODEL = "silhouette_posture.npz"
EDGE = 0.012  # a box that ends this near the picture's edge is cut off by it
LEAST_SLOPE = 0.03  # of a ray to the floor
TEMPERATURE = 1.6  # real people are more varied than those that the network met
CHUNK = 50_000  # rows


@dataclass(frozen=True)
class Reading:
    """Parallel arrays."""

    states: np.ndarray  # probabilities, in the order of BODY_CLASSES
    top_m: np.ndarray
    hips_m: np.ndarray
    hidden_below: np.ndarray  # how far beneath the box the floor under the body is, in heights of the box

    @classmethod
    def of(cls, rows: pd.DataFrame, camera: Camera) -> Self:
        parts = [describe(rows.iloc[first : first + CHUNK], camera) for first in range(0, len(rows), CHUNK)]
        odds = np.concatenate([run_perceptron(MODEL, "states", part) for part in parts], dtype=float)
        odds = np.exp((odds - odds.max(axis=1, keepdims=True)) / TEMPERATURE)
        sizes = np.concatenate([run_perceptron(MODEL, "sizes", part) for part in parts], dtype=float)
        return cls(odds / odds.sum(axis=1, keepdims=True), *sizes.T)

    def weighted(self, weights: np.ndarray) -> Self:
        odds = self.states * weights
        return replace(self, states=odds / odds.sum(axis=1, keepdims=True))

    def chance(self, *states: str) -> np.ndarray:
        return self.states[:, [BODY_CLASSES.index(state) for state in states]].sum(axis=1)


def describe(rows: pd.DataFrame, camera: Camera) -> np.ndarray:
    """The network's inputs: the shape, where it is cut off, and its size if it stood on the floor."""
    x0, y0, x1, y1 = rows[BOX_COLUMNS].to_numpy(float).T
    middle, camera_m = (x0 + x1) / 2, camera.mount.height_m
    top, hips, bottom = (slope_down(middle, y, camera) for y in (y0, rows["hips_y"].to_numpy(float), y1))
    distance_m = camera_m / np.maximum(bottom, LEAST_SLOPE)
    lens = camera.intrinsics
    width, height = (x1 - x0) * lens.width / lens.fx + 1e-3, (y1 - y0) * lens.height / lens.fy + 1e-3
    range_m = np.hypot(distance_m, camera_m)
    sizes = [
        np.log(height / width),
        np.log(width * range_m),
        np.log(height * range_m),
        np.log(height) / 2,
        (camera_m - distance_m * top).clip(-1, 3),
        (camera_m - distance_m * hips).clip(-1, 3),
        np.full(len(rows), np.log(min(camera_m, 4.0))),
        2 * np.arctan(top),
        2 * np.arctan(bottom),
    ]
    cuts = [(x0 < EDGE) | (x1 > 1 - EDGE), y0 < EDGE, y1 > 1 - EDGE]
    grid = rows.reindex(columns=GRID_NAMES, fill_value=1.0).to_numpy()  # a bare box is a full one
    return np.column_stack([*sizes, *cuts, grid - 0.5]).astype(np.float32)


def slope_down(x: np.ndarray, y: np.ndarray, camera: Camera) -> np.ndarray:
    """The fall of the ray through each point of the picture, in metres for each metre along the floor."""
    rays = camera.intrinsics.rays(np.column_stack([x, y])) @ camera.mount.axes.T
    return -rays[:, 2] / np.hypot(rays[:, 0], rays[:, 1])
