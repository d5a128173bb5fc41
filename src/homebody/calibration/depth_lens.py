"""A depth camera's focal length, from the room: with any other, its walls lean against its floor."""

from dataclasses import replace

import numpy as np

from homebody.calibration.floor import fit_floor
from homebody.core.camera import Intrinsics

PATCHES = 10  # across the picture
LEAST_READ, ROUGHEST = 0.8, 0.012  # of a patch's pixels; of its depth, from a plane
LOG_ZOOMS = np.linspace(-0.8, 0.5, 131)
LEAN_SD = np.radians(2.0)
LEAST_WALLS = 5.0  # patches
BETTER = 2.5  # times as many upright patches as the typical lens gives
LEAST_CHANGE = 0.1  # of the log focal length; a sensor's own warping may amount to less
PEAKED = 1.3  # times as many as either end of the range gives


def fit_lens(depth_mm: np.ndarray, typical: Intrinsics) -> Intrinsics | None:
    """None unless the walls plainly speak against the typical lens. A level camera's seldom can."""
    sized = typical.resized(*depth_mm.shape[::-1])
    if not (mount := fit_floor(depth_mm, sized)):
        return None
    stretches = np.exp(np.outer(LOG_ZOOMS, (1, 1, 0)))[:, None]
    planes, floor = (
        each / np.linalg.norm(each, axis=-1, keepdims=True)
        for each in (_planes(depth_mm, sized) * stretches, mount.axes[2] * stretches)
    )
    upright = np.exp(-0.5 * (np.vecdot(planes, floor) / LEAN_SD) ** 2).sum(axis=1)
    log_zoom = LOG_ZOOMS[upright.argmax()]
    needed = max(LEAST_WALLS, BETTER * np.interp(0, LOG_ZOOMS, upright), upright[[0, -1]].max() * PEAKED)
    if abs(log_zoom) < LEAST_CHANGE or upright.max() < needed:
        return None
    zoom = float(np.exp(log_zoom))
    return replace(typical, fx=typical.fx * zoom, fy=typical.fy * zoom)


def _planes(depth_mm: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """The normals (n, 3) of the flat patches. On a plane, inverse depth is linear in the picture."""
    height, width = depth_mm.shape
    side, normals = max(width // PATCHES, 4), []
    rows, columns = np.mgrid[:height, :width]
    rays = lens.rays(np.stack([(columns + 0.5) / width, (rows + 0.5) / height], axis=-1))
    for top in range(0, height - side + 1, side):
        for left in range(0, width - side + 1, side):
            window = np.s_[top : top + side, left : left + side]
            if (read := depth_mm[window] > 0).mean() >= LEAST_READ:
                own, nearness = rays[window][read], 1 / depth_mm[window][read]
                normal = np.linalg.lstsq(own, nearness)[0]
                if np.std(own @ normal / nearness) < ROUGHEST:
                    normals.append(normal)
    return np.reshape(normals, (-1, 3))
