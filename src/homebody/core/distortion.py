"""A lens that bends straight lines, and the pinhole picture that is made from it."""

from dataclasses import dataclass

import numpy as np

from homebody.core.camera import Intrinsics

INVERSION_STEPS = 50


@dataclass(frozen=True, slots=True)
class Distortion:
    """Points are (..., 2), in picture units."""

    filmed: Intrinsics
    straightened: Intrinsics
    coefficients: tuple[float, ...]  # in OpenCV's order: k1, k2, p1, p2, then perhaps k3 to k6

    def bend(self, xy: np.ndarray) -> np.ndarray:
        """From the straightened picture to the filmed one."""
        rays = self.straightened.rays(xy)
        gain, shift = self._terms(rays[..., :2])
        rays[..., :2] = rays[..., :2] * gain + shift
        return self.filmed.project(rays)

    def straighten(self, xy: np.ndarray) -> np.ndarray:
        rays = self.filmed.rays(xy)
        bent = rays[..., :2].copy()
        for _ in range(INVERSION_STEPS):
            gain, shift = self._terms(rays[..., :2])
            rays[..., :2] = (rays[..., :2] + (bent - shift) / gain.clip(0.2)) / 2
        return self.straightened.project(rays)

    def _terms(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The radial and the tangential part of Brown and Conrady's model."""
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.coefficients, 0.0, 0.0, 0.0, 0.0)[:8]
        x, y = points[..., 0], points[..., 1]
        r2 = x * x + y * y
        gain = np.polyval((k3, k2, k1, 1), r2) / np.polyval((k6, k5, k4, 1), r2)
        shift = 2 * p1 * x * y + p2 * (r2 + 2 * x * x), 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return gain[..., None], np.stack(shift, axis=-1)
