"""Where a head could be: beneath each reading that has nothing at its own depth just above it."""

# mypy: allow-untyped-decorators

import math

import numpy as np
from numba import njit

from homebody.core.camera import Camera
from homebody.people.depth.background import MAX_RANGE_M

HEAD_RADIUS_M = 0.1
CROWN_HEIGHTS_M = 0.65, 2.2  # from sitting on the floor to standing
CLEAR_M = 0.09  # above and beside a crown
LEAST_FILLED = 0.25  # of a head's disc
LEAST_RADIUS_PIXELS = 1.5


def possible_heads_m(depth_m: np.ndarray, searched: np.ndarray, camera: Camera) -> np.ndarray:
    """Their centres (n, 3) in camera metres, for crowns within the mask `searched`."""
    lens, mount = camera.intrinsics, camera.mount
    return _search(depth_m, searched, (lens.fx, lens.fy, lens.cx, lens.cy), mount.axes[2], mount.height_m)


@njit(cache=True, inline="always")
def scatter_m(depth_m: float) -> float:
    """How far apart two readings of one surface may be."""
    return 0.003 * depth_m * depth_m


@njit(cache=True)
def _search(
    depth_m: np.ndarray, searched: np.ndarray, lens: tuple[float, ...], up: np.ndarray, camera_height_m: float
) -> np.ndarray:
    fx, fy, cx, cy = lens
    found = []
    for row in range(depth_m.shape[0]):
        for column in range(depth_m.shape[1]):
            z = depth_m[row, column]
            if not (searched[row, column] and 0 < z < MAX_RANGE_M):
                continue
            x, y = (column - cx) / fx, (row - cy) / fy
            height_m = camera_height_m + z * (up[0] * x + up[1] * y + up[2])
            if not CROWN_HEIGHTS_M[0] < height_m < CROWN_HEIGHTS_M[1]:
                continue
            up_x, up_y = up[0] - x * up[2], up[1] - y * up[2]
            clear = max(CLEAR_M * fx / z, LEAST_RADIUS_PIXELS)
            if _topped(depth_m, column, row, up_x, up_y, 1.5) or _topped(
                depth_m, column, row, up_x, up_y, clear
            ):
                continue
            radius = max(HEAD_RADIUS_M * fx / z, LEAST_RADIUS_PIXELS)
            length = math.hypot(up_x, up_y) + 1e-9
            u, v, z, filled = _centre(depth_m, column, row, up_x / length, up_y / length, radius)
            if filled > LEAST_FILLED:
                found.append(((u - cx) / fx * z, (v - cy) / fy * z, z))
    centres_m = np.empty((len(found), 3))
    for index, centre_m in enumerate(found):
        centres_m[index, 0], centres_m[index, 1], centres_m[index, 2] = centre_m
    return centres_m


@njit(cache=True, inline="always")
def _topped(depth_m: np.ndarray, column: int, row: int, up_x: float, up_y: float, radius: float) -> bool:
    """Whether a higher pixel within the radius is at the same depth. Of two level ones, the left wins."""
    z, reach = depth_m[row, column], int(radius)
    same_m = CLEAR_M / 2 + scatter_m(z)
    for v in range(max(-reach, -row), min(reach + 1, depth_m.shape[0] - row)):
        for u in range(max(-reach, -column), min(reach + 1, depth_m.shape[1] - column)):
            higher = u * (up_x - 1e-6) + v * up_y > 0 and u * u + v * v <= radius * radius
            if higher and abs(depth_m[row + v, column + u] - z) < same_m:
                return True
    return False


@njit(cache=True)
def _centre(
    depth_m: np.ndarray, column: int, row: int, up_x: float, up_y: float, radius: float
) -> tuple[float, float, float, float]:
    """The disc beneath a crown, slid sideways onto what is there: its place, depth and filled share."""
    x, y, z, count = column - up_x * radius, row - up_y * radius, float(depth_m[row, column]), 0
    for _ in range(2):
        aside, total_m, count, same_m = 0.0, 0.0, 0, 1.5 * HEAD_RADIUS_M + scatter_m(z)
        for v in range(max(int(y - radius), 0), min(int(y + radius) + 2, depth_m.shape[0])):
            for u in range(max(int(x - radius), 0), min(int(x + radius) + 2, depth_m.shape[1])):
                if (u - x) ** 2 + (v - y) ** 2 <= radius * radius and abs(depth_m[v, u] - z) < same_m:
                    aside += (v - y) * up_x - (u - x) * up_y
                    total_m += depth_m[v, u]
                    count += 1
        if count:
            x, y, z = x - up_y * aside / count, y + up_x * aside / count, total_m / count
    return x, y, z, count / (math.pi * radius * radius)
