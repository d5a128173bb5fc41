"""A depth camera with its colour camera: one pinhole view with both pictures registered."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from homebody.core.camera import Intrinsics
from homebody.sources.part import Pictures, Size, UnreadableError

NEAR_M, FAR_M = 1.0, 4.0  # parallax is exact at these depths, and linear in inverse depth elsewhere
WIDEST_RAY = 2.0  # the tangent of the widest angle from the axis that a lens model is trusted to

type Show = Callable[[Size], np.ndarray]


@dataclass(frozen=True)
class Lens:
    intrinsics: Intrinsics
    distortion: np.ndarray  # in OpenCV's order: k1, k2, p1, p2, k3 and perhaps k4, k5, k6
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))  # from the depth camera's axes
    translation_m: np.ndarray = field(default_factory=lambda: np.zeros(3))

    def pinhole(self) -> Intrinsics:
        """The undistorted camera of the same size that keeps the whole width of the view."""
        edge = self.intrinsics.width / 2 / self.intrinsics.fx
        rays = np.linspace((0.0, 0.0, 1.0), (WIDEST_RAY, 0.0, 1.0), 200)
        bent = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), np.eye(3), self.distortion)[0][:, 0, 0]
        zoom = edge / float(np.interp(edge, bent, rays[:, 0])) if self.distortion.any() else 1.0
        return replace(self.intrinsics, fx=self.intrinsics.fx * zoom, fy=self.intrinsics.fy * zoom)

    def locate(self, view: Intrinsics, size: Size, depth_m: float) -> np.ndarray:
        """For each pixel of `view`, where this lens's picture of `size` shows the point at that depth."""
        homography = self.rotation + np.outer(self.translation_m, (0, 0, 1 / depth_m))
        own = camera_matrix(self.intrinsics.resized(*size))
        shape = (view.width, view.height)
        return cv2.initUndistortRectifyMap(
            own, self.distortion, np.linalg.inv(homography), camera_matrix(view), shape, cv2.CV_32FC2
        )[0]


class Rig:
    def __init__(self, depth: Lens, colour: Lens | None) -> None:
        self._depth, self._colour = depth, colour
        self.intrinsics = depth.pinhole()
        self._depth_maps: dict[Size, np.ndarray] = {}
        self._colour_maps: dict[Size, tuple[Size, np.ndarray, np.ndarray]] = {}

    def straighten(self, show: Show, size: Size) -> np.ndarray:
        """The depth picture as the pinhole camera would see it."""
        if not self._depth.distortion.any():
            return show(size)
        full = (self.intrinsics.width, self.intrinsics.height)
        if size not in self._depth_maps:
            self._depth_maps[size] = self._depth.locate(self.intrinsics.resized(*size), full, FAR_M)
        return cv2.remap(show(full), self._depth_maps[size], None, cv2.INTER_NEAREST)

    def register(self, show: Show, depth_mm: np.ndarray) -> np.ndarray:
        """The colour of each depth pixel, black outside the colour camera's view. Holes count as far."""
        size = (depth_mm.shape[1], depth_mm.shape[0])
        if size not in self._colour_maps:
            self._colour_maps[size] = self._map_colour(self.intrinsics.resized(*size))
        colour_size, far, parallax = self._colour_maps[size]
        nearness = 1000 / np.where(depth_mm, depth_mm, FAR_M * 1000).astype(np.float32) - 1 / FAR_M
        places = far + parallax * cv2.merge([nearness, nearness])
        return cv2.remap(show(colour_size), places, None, cv2.INTER_LINEAR)

    def _map_colour(self, view: Intrinsics) -> tuple[Size, np.ndarray, np.ndarray]:
        """Colour is first shrunk to the view's own detail, so that sampling it does not alias."""
        assert self._colour is not None
        own = self._colour.intrinsics
        scale = min(1.0, view.fx / own.fx)
        size = (max(1, round(own.width * scale)), max(1, round(own.height * scale)))
        near, far = (self._colour.locate(view, size, depth_m) for depth_m in (NEAR_M, FAR_M))
        return size, far, (near - far) / (1 / NEAR_M - 1 / FAR_M)


def combine(show_depth: Show, show_colour: Show | None, rig: Rig | None, size: Size) -> Pictures:
    """Without a rig the two are taken to be registered already. Damaged colour does not cost the depth."""
    depth_mm = rig.straighten(show_depth, size) if rig else show_depth(size)
    if show_colour:
        with suppress(UnreadableError):
            return rig.register(show_colour, depth_mm) if rig else show_colour(size), depth_mm
    return None, depth_mm


def camera_matrix(camera: Intrinsics) -> np.ndarray:
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
