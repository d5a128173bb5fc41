"""A camera with its error bars."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from homebody.core.camera import Camera, Mount

GOOD_SCALE_SD = 0.05
PROBE_M = 0.5  # half of the lengths by which the scale is tested


@dataclass(frozen=True, eq=False)
class Calibration:
    """Errors are standard deviations, and 0 for what the room file or the recording states."""

    camera: Camera
    # Of pitch and roll in radians, and of the logarithms of the focal length and the height.
    covariance: np.ndarray = field(default_factory=lambda: np.zeros((4, 4)))
    estimated: frozenset[str] = frozenset()  # the room file's keys: height_m, pitch_deg, roll_deg and fx
    stage: str | None = None
    scale_sd: float = 0.0  # relative, of a length along the floor where people were

    def sd(self, measure: Callable[[Camera], np.ndarray | float]) -> np.ndarray:
        """The error that the calibration leaves in anything that is measured with the camera."""
        variances, directions = np.linalg.eigh(self.covariance)
        steps = (directions * np.sqrt(variances.clip(0))).T
        changes = [np.subtract(measure(self._moved(step)), measure(self._moved(-step))) / 2 for step in steps]
        return np.sqrt(np.square(changes).sum(axis=0))

    def length_sd(self, xy: np.ndarray) -> np.ndarray:
        """The relative error of a short length on the floor at points (n, 2), over all its directions."""
        offsets_m = PROBE_M * np.array([[[1, 0, 0], [0, 1, 0]], [[-1, 0, 0], [0, -1, 0]]])
        marks = self.camera.project(self.camera.locate_at_height(xy)[:, None, None] + offsets_m)

        def log_lengths(camera: Camera) -> np.ndarray:
            ends_m = camera.locate_at_height(marks, far_m=float(np.finfo(np.float32).max))
            return np.log(np.linalg.norm(ends_m[:, 0] - ends_m[:, 1], axis=-1))

        return np.sqrt((self.sd(log_lengths) ** 2).mean(axis=-1))

    @property
    def pitch_sd_deg(self) -> float:
        return float(np.degrees(np.sqrt(self.covariance[0, 0])))

    @property
    def roll_sd_deg(self) -> float:
        return float(np.degrees(np.sqrt(self.covariance[1, 1])))

    @property
    def focal_sd_px(self) -> float:
        return float(np.sqrt(self.covariance[2, 2]) * self.camera.intrinsics.fx)

    @property
    def height_sd_m(self) -> float:
        return float(np.sqrt(self.covariance[3, 3]) * self.camera.mount.height_m)

    @property
    def horizon_y(self) -> float:
        """In picture units, at the middle of the width. It may lie outside the picture."""
        return horizon_y(self.camera)

    @property
    def horizon_sd(self) -> float:
        return float(self.sd(horizon_y))

    def _moved(self, step: np.ndarray) -> Camera:
        lens, mount = self.camera.intrinsics, self.camera.mount
        (pitch_deg, roll_deg), (zoom, rise) = np.degrees(step[:2]), np.exp(step[2:])
        return Camera(
            replace(lens, fx=lens.fx * zoom, fy=lens.fy * zoom),
            Mount(mount.height_m * rise, mount.pitch_deg + pitch_deg, mount.roll_deg + roll_deg),
        )


def horizon_y(camera: Camera) -> float:
    top, bottom = camera.intrinsics.rays(np.array([[0.5, 0.0], [0.5, 1.0]])) @ camera.mount.axes[2]
    return float(top / ((top - bottom) or 1e-9))
