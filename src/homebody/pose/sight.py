"""A silhouette as a camera turned straight towards it would see it, at a standard size.

View coordinates are camera coordinates turned so that z passes through the silhouette's centre and, where the
floor is known, y points down. Slopes are x / z and y / z in them.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from homebody.core.camera import Intrinsics, Mount
from homebody.core.detection import Silhouette
from homebody.pose.cover import IN_FRONT_M, Cover
from homebody.pose.fragments import outlines, pixels_at

WINDOW = 96  # pixels a side
WINDOW_SDS = 3.0  # how far the window reaches from the silhouette's centre
ROUNDING = 0.25  # how much of each axis's variance is lent to the other, so that a raised arm stays in view
FRAGMENT_LENGTH, FRAGMENT_SPACING = 16.0, 2.0  # window pixels
MOST_PIECES = 5
SAMPLED_PIXELS = 600
LEAST_PIXELS = 30
DEEPEST_RELIEF_M = 1.0
BLANK_MARGIN = 0.025  # of a depth picture, in which sensors give no readings
_RIM = np.ones((7, 7), np.uint8)  # how far from the outline something nearer is looked for
_TOUCH = np.ones((5, 5), np.uint8)
_FAR_M = np.float32(1000)


@dataclass(frozen=True, eq=False)
class Sight:
    axes: np.ndarray  # rows are the view's axes in camera coordinates
    reach: np.ndarray  # the slopes of the window's right and bottom edges
    fill: np.ndarray  # (WINDOW, WINDOW), from 0 to 1
    relief_m: np.ndarray  # the same, times the depth beyond `range_m`
    fragments: np.ndarray  # all round the outline, in window pixels
    visible: np.ndarray  # for each fragment, whether its middle is the body's own edge and not an occluder's
    doubted: np.ndarray  # for each fragment, whether it borders on a place where nobody was ever seen
    range_m: float | None  # to the middle of the surface in view
    surface_m: np.ndarray  # (n, 3) some points of that surface, in view coordinates
    mount: Mount | None
    cover: Cover

    @property
    def size(self) -> float:
        """The silhouette's radius of gyration, as a slope."""
        return float(np.hypot(*self.reach)) / WINDOW_SDS

    @property
    def visibility(self) -> float:
        """The share of the outline that is the body's own: the paper's alpha."""
        return float(self.visible.mean())

    @property
    def roundness(self) -> float:
        """Its area in the window against that of a disc with the same perimeter. Limbs make it small."""
        return float(4 * np.pi * self.fill.sum() / (FRAGMENT_SPACING * len(self.fragments)) ** 2)

    @property
    def middles(self) -> np.ndarray:
        """Of the fragments (n, 2), from -1 to 1 across the window."""
        points = self.fragments[:, self.fragments.shape[1] // 2]
        return (np.column_stack([points.real, points.imag]) + 0.5) * (2 / WINDOW) - 1


def take_sight(
    silhouette: Silhouette,
    lens: Intrinsics,
    mount: Mount | None = None,
    hidden: np.ndarray | None = None,
    unvisited: np.ndarray | None = None,
) -> Sight | None:
    """None if there is too little to see. `lens` and the two maps have the mask's size."""
    left, top, width, height = cv2.boundingRect(silhouette.mask.view(np.uint8))
    pad = len(_RIM) // 2
    left, top, right, bottom = max(left - pad, 0), max(top - pad, 0), left + width + pad, top + height + pad
    crop = np.s_[top:bottom, left:right]
    mask = silhouette.mask[crop]
    inside = np.flatnonzero(mask)
    if len(inside) < LEAST_PIXELS:
        return None
    rows, columns = np.divmod(inside[:: len(inside) // SAMPLED_PIXELS + 1], mask.shape[1])
    to_rays = np.array(
        [[1 / lens.fx, 0, (left - lens.cx) / lens.fx], [0, 1 / lens.fy, (top - lens.cy) / lens.fy], [0, 0, 1]]
    )
    pixels = np.stack([columns, rows, np.ones(len(rows))])
    axes = _view_axes(to_rays @ pixels.mean(axis=1), mount)
    to_view = axes @ to_rays
    rays = to_view @ pixels
    variances = ((rays[:2] / rays[2]) ** 2).mean(axis=1)
    reach = WINDOW_SDS * np.sqrt((1 - ROUNDING) * variances + ROUNDING * variances[::-1])

    layers = np.zeros((*mask.shape, 4), np.float32)
    layers[..., 0] = mask
    border = _border(silhouette.mask.shape, silhouette.depth_m is not None)
    cover = Cover(silhouette, lens, border if hidden is None else border | hidden)
    blocked = cover.blocked[crop]
    range_m, surface_m = None, np.empty((0, 3))
    if silhouette.depth_m is not None:
        depth_m = silhouette.depth_m[crop]
        surface_m = (rays * depth_m[rows, columns]).T
        range_m = float(np.partition(surface_m[:, 2], len(rows) // 2)[len(rows) // 2])
        layers[..., 1] = mask * _relief_m(depth_m, to_view[2], range_m)
        blocked = blocked | _nearer(mask, depth_m)
    layers[..., 2] = _widened(blocked)
    if unvisited is not None:
        layers[..., 3] = _widened(unvisited[crop])
    window = cv2.warpPerspective(layers, _to_window(reach) @ to_view, (WINDOW, WINDOW))

    pieces = outlines(window[..., 0] > 0.5)[:MOST_PIECES]
    if not pieces:
        return None
    fragments = np.concatenate(
        [each.fragments(each.spaced(FRAGMENT_SPACING), FRAGMENT_LENGTH) for each in pieces]
    )
    covered, doubted = (pixels_at(window, fragments[:, fragments.shape[1] // 2])[:, 2:] > 0.5).T
    fill, relief_m = window[..., 0], window[..., 1]
    return Sight(axes, reach, fill, relief_m, fragments, ~covered, doubted, range_m, surface_m, mount, cover)


def _view_axes(towards: np.ndarray, mount: Mount | None) -> np.ndarray:
    forward = towards / np.sqrt(towards @ towards)
    down = np.array([0.0, 1.0, 0.0])
    if mount:
        down = 0.01 * down - mount.axes[2]  # straight beneath the camera, the picture's own down decides
    down = down - (down @ forward) * forward
    down /= np.sqrt(down @ down)
    right = down[[1, 2, 0]] * forward[[2, 0, 1]] - down[[2, 0, 1]] * forward[[1, 2, 0]]
    return np.array([right, down, forward])


def _to_window(reach: np.ndarray) -> np.ndarray:
    across, down = WINDOW / 2 / reach
    middle = (WINDOW - 1) / 2
    return np.array([[across, 0, middle], [0, down, middle], [0, 0, 1]])


def _relief_m(depth_m: np.ndarray, forward: np.ndarray, range_m: float) -> np.ndarray:
    height, width = depth_m.shape
    stretch = forward[0] * np.arange(width) + (forward[1] * np.arange(height) + forward[2])[:, None]
    return (depth_m * stretch - range_m).clip(-DEEPEST_RELIEF_M, DEEPEST_RELIEF_M)


def _nearer(mask: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
    """The pixels round the silhouette that are in front of the part of it beside them."""
    beside_m = cv2.erode(np.where(mask, depth_m, _FAR_M), _RIM)
    return (depth_m > 0) & (depth_m < beside_m - IN_FRONT_M) & (beside_m < _FAR_M)


def _widened(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _TOUCH)


@cache
def _border(shape: tuple[int, int], has_depth: bool) -> np.ndarray:
    rows, columns = (max(round(BLANK_MARGIN * side * has_depth), 1) for side in shape)
    border = np.ones(shape, bool)
    border[rows:-rows, columns:-columns] = False
    return border
