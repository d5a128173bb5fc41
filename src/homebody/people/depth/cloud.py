"""Depth pixels as points in the room."""

# mypy: allow-untyped-decorators

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numba import njit

from homebody.core.camera import Camera, Intrinsics
from homebody.core.frame import Frame
from homebody.people.depth.background import MAX_RANGE_M, UNKNOWN_M

NEAREST_M = 0.01
MARGIN = 0.025  # picture units
SKETCH_POINTS = 64
MIN_PATCH = 7  # pixels
CEILING_M = 2.4  # nobody reaches higher
UNIFORM_SPAN = 12**0.5  # an evenly filled length, in standard deviations


@dataclass(frozen=True, eq=False)
class Cloud:
    """Some of a picture's pixels. Each stands for the area that it covers, so near and far compare."""

    pixels: np.ndarray  # indices into the flattened picture
    points_m: np.ndarray  # (3, n) room metres
    areas_m2: np.ndarray

    @staticmethod
    def join(clouds: Sequence[Cloud]) -> Cloud:
        return Cloud(
            np.concatenate([cloud.pixels for cloud in clouds]),
            np.concatenate([cloud.points_m for cloud in clouds], axis=1),
            np.concatenate([cloud.areas_m2 for cloud in clouds]),
        )

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, chosen: np.ndarray) -> Cloud:
        """The points that a mask chooses."""
        kept = chosen.nonzero()[0]
        return Cloud(self.pixels[kept], self.points_m.take(kept, axis=1), self.areas_m2[kept])

    @property
    def heights_m(self) -> np.ndarray:
        return self.points_m[2]

    @cached_property
    def area_m2(self) -> float:
        return float(self.areas_m2.sum())

    @cached_property
    def centre_m(self) -> np.ndarray:
        return self.points_m.dot(self.areas_m2) / self.area_m2

    @cached_property
    def covariance_m2(self) -> np.ndarray:
        return _scatter(self.points_m, self.areas_m2, self.centre_m) / self.area_m2

    @cached_property
    def top_m(self) -> float:
        return float(self.heights_m.max())

    @cached_property
    def spans_m(self) -> tuple[float, float]:
        """Length and breadth as seen from above."""
        (xx, xy, _), (_, yy, _), _ = self.covariance_m2.tolist()
        mean, half_gap = (xx + yy) / 2, (((xx - yy) / 2) ** 2 + xy**2) ** 0.5
        return UNIFORM_SPAN * (mean + half_gap) ** 0.5, UNIFORM_SPAN * max(mean - half_gap, 0.0) ** 0.5

    @cached_property
    def _spot_m(self) -> list[float]:
        return self.centre_m[:2].tolist()

    def apart_m(self, other: Cloud) -> float:
        """Between centres, along the floor."""
        return math.dist(self._spot_m, other._spot_m)

    def reach_m(self, spot_m: np.ndarray) -> np.ndarray:
        """Each point's distance along the floor from a spot."""
        return np.hypot(self.points_m[0] - spot_m[0], self.points_m[1] - spot_m[1])

    @cached_property
    def sketch_m(self) -> np.ndarray:
        """A few of the points, for comparing clouds cheaply."""
        return np.ascontiguousarray(self.points_m[:, :: len(self) // SKETCH_POINTS + 1])


@njit(cache=True, fastmath=True)
def gaps_m(points_m: np.ndarray, others_m: np.ndarray) -> np.ndarray:
    """The distance from each of `points_m` (3, n) to the nearest of `others_m` (3, m), which has some."""
    gaps = np.empty(points_m.shape[1], np.float32)
    for point in range(len(gaps)):
        x_m, y_m, z_m = points_m[0, point], points_m[1, point], points_m[2, point]
        least_m2 = np.float32(UNKNOWN_M**2)
        for other in range(others_m.shape[1]):
            across, along, up = others_m[0, other] - x_m, others_m[1, other] - y_m, others_m[2, other] - z_m
            least_m2 = min(least_m2, across * across + along * along + up * up)
        gaps[point] = math.sqrt(least_m2)
    return gaps


@njit(cache=True, fastmath=True)
def _scatter(points_m: np.ndarray, weights: np.ndarray, centre_m: np.ndarray) -> np.ndarray:
    scatter = np.empty((3, 3), np.float32)
    for first in range(3):
        for second in range(first + 1):
            ones, others, total = points_m[first], points_m[second], np.float32(0)
            for point in range(len(weights)):
                total += weights[point] * (ones[point] - centre_m[first]) * (others[point] - centre_m[second])
            scatter[first, second] = scatter[second, first] = total
    return scatter


def reduced_m(frame: Frame, lens: Intrinsics) -> np.ndarray:
    """The frame's depths at the lens's size, unmixed."""
    assert frame.depth_mm is not None
    reduced_mm = cv2.resize(frame.depth_mm, (lens.width, lens.height), interpolation=cv2.INTER_NEAREST_EXACT)
    return reduced_mm * np.float32(0.001)


class View:
    """A camera's geometry at the working size."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        lens = camera.intrinsics
        self.shape = lens.height, lens.width
        rows, columns = np.indices(self.shape).reshape(2, -1)
        rays = lens.rays(np.stack([(columns + 0.5) / lens.width, (rows + 0.5) / lens.height], axis=-1))
        self._axes = camera.mount.axes
        self._rays = (self._axes @ rays.T).astype(np.float32)
        self.pixel_area_m2 = 1 / (lens.fx * lens.fy)  # at one metre
        self.ranges = (
            np.hypot(*self._rays[:2]).clip(1e-3).reshape(self.shape)
        )  # along the floor, at one metre
        across, down = (columns + 0.5) / lens.width, (rows + 0.5) / lens.height
        self._margin = np.maximum(np.abs(across - 0.5), np.abs(down - 0.5)) > 0.5 - MARGIN

    def cloud(self, depth_m: np.ndarray, mask: np.ndarray) -> Cloud:
        """The masked readings that lie on a surface above the floor."""
        pixels = _patches(depth_m, mask)
        depths_m = depth_m.ravel()[pixels]
        points_m = self._rays.take(pixels, axis=1) * depths_m
        points_m[2] += self.camera.mount.height_m
        floor_m = 0.04 + 0.01 * depths_m  # the floor's own readings scatter this high
        kept = (points_m[2] > floor_m) & (points_m[2] < CEILING_M) & (depths_m < MAX_RANGE_M)
        return Cloud(pixels, points_m, depths_m**2 * self.pixel_area_m2)[kept]

    def mask(self, clouds: Sequence[Cloud]) -> np.ndarray:
        mask = np.zeros(self.shape, bool)
        for cloud in clouds:
            mask.ravel()[cloud.pixels] = True
        return mask

    def landmarks(self, room_m: np.ndarray) -> np.ndarray:
        """Room metres (..., 3) to picture units and depth."""
        points_m = (room_m - (0, 0, self.camera.mount.height_m)) @ self._axes
        points_m[..., 2] = np.maximum(points_m[..., 2], NEAREST_M)
        points_m[..., :2] = self.camera.intrinsics.project(points_m)
        return points_m

    def at_edge(self, pixels: np.ndarray) -> bool:
        """Whether any of the pixels is at the picture's edge, where sensors leave a blank margin."""
        return bool(self._margin[pixels].any())

    def clearance_m(self, depth_m: np.ndarray, spot_m: np.ndarray) -> float:
        """How far the camera sees past a spot in the room: negative if it is hidden, NaN if unknown."""
        x, y, spot_depth_m = self.landmarks(spot_m)
        if not (0 <= x < 1 and 0 <= y < 1):
            return np.nan
        row, column = int(y * self.shape[0]), int(x * self.shape[1])
        around_m = depth_m[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
        return float(around_m[around_m > 0].min() - spot_depth_m) if around_m.any() else np.nan


def _patches(depth_m: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The masked pixels that are part of a continuous surface. Readings smeared along an edge are not."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return np.empty(0, np.intp)
    near_m, inside = depth_m[y : y + height, x : x + width], mask[y : y + height, x : x + width]
    step_m = 0.02 + 0.025 * near_m
    # A grid of twice the size has room for the link between each pair of neighbours.
    links = np.zeros((2 * height - 1, 2 * width - 1), np.uint8)
    links[::2, ::2] = inside
    links[::2, 1::2] = (np.abs(near_m[:, 1:] - near_m[:, :-1]) < step_m[:, 1:]) & inside[:, 1:]
    links[1::2, ::2] = (np.abs(near_m[1:] - near_m[:-1]) < step_m[1:]) & inside[1:]
    rows, columns = np.divmod(np.flatnonzero(inside), width)
    labels = cv2.connectedComponents(links, connectivity=4)[1][::2, ::2][inside]
    return ((rows + y) * mask.shape[1] + columns + x)[np.bincount(labels)[labels] >= MIN_PATCH]
