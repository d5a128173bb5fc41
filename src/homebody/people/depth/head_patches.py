"""What surrounds a possible head: upright, in metres, and with depths counted from the head's own.

That makes a feature stationary under the camera's lens, roll and distance. The pose places the torso.
"""

# mypy: allow-untyped-decorators

import math

import numpy as np
from numba import njit

from homebody.core.camera import Camera
from homebody.detectors.stationary.channels import CELL_PX
from homebody.detectors.stationary.view import View
from homebody.people.depth.background import MAX_RANGE_M
from homebody.people.depth.crowns import CROWN_HEIGHTS_M, HEAD_RADIUS_M, scatter_m

HEAD_WIDTH_M = 2 * HEAD_RADIUS_M
# The planes beside the relief. The last three are the same all over a patch.
AT_HEAD, AT_BODY, NEARER, UNREAD, OUTSIDE, HEIGHT, STEEPNESS, RANGE = range(8)
PLANES = 8
HEADROOM = 1.2  # head widths that windows reach above the head's centre; the rest is spent on the body
HEAD_SHELL_M, BODY_SHELL_M = 0.12, 0.3  # before and behind the head's depth
RELIEF_M = 0.6  # before and behind: the whole range of grey
STEEPEST_BODY = 1.2  # the greatest gain in depth down an upright body, for each metre across the picture


def drop(view: View) -> float:
    """How far a patch's middle is beneath the head's, in head widths."""
    return view.reach - HEADROOM


def upright_axes(heads_m: np.ndarray, camera: Camera) -> np.ndarray:
    """For heads (n, 3), unit vectors (n, 2, 3) square to the line of sight: rightwards and downwards."""
    sight = heads_m / np.linalg.norm(heads_m, axis=1, keepdims=True)
    up = camera.mount.axes[2]
    down = sight * (sight @ up)[:, None] - up
    down /= np.linalg.norm(down, axis=1, keepdims=True) + 1e-9
    right = down[:, (1, 2, 0)] * sight[:, (2, 0, 1)] - down[:, (2, 0, 1)] * sight[:, (1, 2, 0)]
    return np.stack([right, down], axis=1)


def cut_patches(
    depth_m: np.ndarray, camera: Camera, heads_m: np.ndarray, axes: np.ndarray, view: View
) -> tuple[np.ndarray, np.ndarray]:
    """The relief (n, side, side), bright where near, and the further planes (n, side, side, PLANES)."""
    side, lens, mount = 2 * view.radius_cells * CELL_PX, camera.intrinsics, camera.mount
    relief = np.zeros((len(heads_m), side, side), np.uint8)
    planes = np.zeros((*relief.shape, PLANES), np.uint8)
    steps_m, pinhole = axes * (HEAD_WIDTH_M / view.head_px), (lens.fx, lens.fy, lens.cx, lens.cy)
    head_row = (side - 1) / 2 - drop(view) * view.head_px
    _cut(depth_m, pinhole, mount.axes[2], mount.height_m, heads_m, steps_m, head_row, relief, planes)
    return relief, planes


@njit(cache=True, fastmath=True, error_model="numpy")
def _cut(
    depth_m: np.ndarray,
    lens: tuple[float, ...],
    up: np.ndarray,
    camera_height_m: float,
    heads_m: np.ndarray,
    steps_m: np.ndarray,
    head_row: float,
    relief: np.ndarray,
    planes: np.ndarray,
) -> None:
    fx, fy, cx, cy = lens
    count, side, _ = relief.shape
    for head in range(count):
        patch, (x, y, z) = planes[head], heads_m[head]
        (right_x, right_y, right_z), (down_x, down_y, down_z) = steps_m[head, 0], steps_m[head, 1]
        range_m, rise_m = math.sqrt(x * x + y * y + z * z), up[0] * x + up[1] * y + up[2] * z
        sine, slack_m = -rise_m / range_m, scatter_m(z) / 2
        slope = min(sine / math.sqrt(1.001 - sine * sine), STEEPEST_BODY)
        step_m = math.sqrt(down_x**2 + down_y**2 + down_z**2)
        height, steepness = _level((camera_height_m + rise_m) / CROWN_HEIGHTS_M[1]), _level((1 + sine) / 2)
        distance = _level(range_m / MAX_RANGE_M)
        for row in range(side):
            b = row - head_row
            leaning_m = slope * step_m * max(b, 0.0)
            for column in range(side):
                a = column - (side - 1) / 2
                patch[row, column, HEIGHT], patch[row, column, STEEPNESS] = height, steepness
                patch[row, column, RANGE] = distance
                inverse = 1 / max(z + a * right_z + b * down_z, 0.01)
                u = (x + a * right_x + b * down_x) * inverse * fx + cx + 0.5
                v = (y + a * right_y + b * down_y) * inverse * fy + cy + 0.5
                if not (0 <= u < depth_m.shape[1] and 0 <= v < depth_m.shape[0]):
                    patch[row, column, OUTSIDE] = 255
                    continue
                read_m = depth_m[np.uint32(v), np.uint32(u)]
                if read_m == 0:
                    patch[row, column, UNREAD] = 255
                else:
                    behind_m = (read_m * inverse - 1) * range_m
                    away_m = behind_m - leaning_m
                    patch[row, column, AT_HEAD] = 255 * (abs(behind_m) < HEAD_SHELL_M + slack_m)
                    patch[row, column, AT_BODY] = 255 * (abs(away_m) < BODY_SHELL_M + slack_m)
                    patch[row, column, NEARER] = 255 * (away_m < -BODY_SHELL_M - slack_m)
                    relief[head, row, column] = _level(0.5 - away_m / (2 * RELIEF_M))


@njit(cache=True)
def _level(share: float) -> np.uint8:
    return np.uint8(255 * min(max(share, 0.0), 1.0))
