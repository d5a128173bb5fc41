"""The pinhole camera and where it hangs.

Three sets of coordinates are used throughout:

- picture units: 0–1 from the top left corner, whatever the resolution;
- camera metres: x right, y down, z forward;
- room metres: x right, y forward along the floor, z up, from the floor beneath the camera.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, slots=True)
class Intrinsics:
    """Focal lengths and principal point in pixels of a `width` × `height` picture, as OpenCV gives them."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_field_of_view(cls, width: int, height: int, diagonal_deg: float = 70.0) -> Self:
        """A guess for a camera that states nothing. The default fits Kinect v1, Xtion and most webcams."""
        focal = float(np.hypot(width, height) / 2 / np.tan(np.radians(diagonal_deg) / 2))
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    def resized(self, width: int, height: int) -> Intrinsics:
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Intrinsics(width, height, self.fx * across, self.fy * down, cx, cy)

    def rays(self, xy: np.ndarray) -> np.ndarray:
        """Picture units (..., 2) to camera coordinates (..., 3) at a depth of one metre."""
        x = (xy[..., 0] * self.width - 0.5 - self.cx) / self.fx
        y = (xy[..., 1] * self.height - 0.5 - self.cy) / self.fy
        return np.stack([x, y, np.ones_like(x)], axis=-1)

    def project(self, points_m: np.ndarray) -> np.ndarray:
        """Camera metres (..., 3) to picture units (..., 2)."""
        x = (points_m[..., 0] / points_m[..., 2] * self.fx + self.cx + 0.5) / self.width
        y = (points_m[..., 1] / points_m[..., 2] * self.fy + self.cy + 0.5) / self.height
        return np.stack([x, y], axis=-1)


@dataclass(frozen=True, slots=True)
class Mount:
    """The camera's place above the floor, which is also the floor's plane as the camera sees it."""

    height_m: float
    pitch_deg: float  # down is positive
    roll_deg: float  # positive when upright things lean to the right in the picture

    @classmethod
    def from_plane(cls, up: np.ndarray, height_m: float) -> Self:
        """From the floor's upward unit normal in camera coordinates."""
        pitch, roll = np.degrees([np.arcsin(-up[2]), np.arctan2(up[0], -up[1])])
        return cls(float(height_m), float(pitch), float(roll))

    @property
    def axes(self) -> np.ndarray:
        """Rows are the room's x, y and z axes in camera coordinates."""
        angles = np.radians([self.pitch_deg, self.roll_deg])
        (sin_pitch, sin_roll), (cos_pitch, cos_roll) = np.sin(angles).tolist(), np.cos(angles).tolist()
        right = cos_roll, sin_roll, 0.0
        forward = sin_roll * sin_pitch, -cos_roll * sin_pitch, cos_pitch
        up = sin_roll * cos_pitch, -cos_roll * cos_pitch, -sin_pitch
        return np.array([right, forward, up])

    def to_room(self, points_m: np.ndarray) -> np.ndarray:
        return points_m @ self.axes.T + (0.0, 0.0, self.height_m)

    def to_camera(self, points_m: np.ndarray) -> np.ndarray:
        return (points_m - np.array([0.0, 0.0, self.height_m])) @ self.axes


@dataclass(frozen=True, slots=True)
class Camera:
    """Everything needed to go between the picture and the room."""

    intrinsics: Intrinsics
    mount: Mount

    def locate(self, xy: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        """Picture units (..., 2) with their depths (...) to room metres (..., 3)."""
        return self.mount.to_room(self.intrinsics.rays(xy) * depth_m[..., None])

    def locate_at_height(self, xy: np.ndarray, height_m: float = 0.0, far_m: float = 50.0) -> np.ndarray:
        """Where rays meet a level plane, in room metres. Rays that miss it end `far_m` away."""
        rise = self.intrinsics.rays(xy) @ self.mount.axes[2]
        with np.errstate(divide="ignore", invalid="ignore"):
            depth_m = (height_m - self.mount.height_m) / rise
        return self.locate(xy, np.where((depth_m > 0) & (depth_m < far_m), depth_m, far_m))

    def project(self, room_m: np.ndarray) -> np.ndarray:
        """Room metres (..., 3) to picture units (..., 2)."""
        return self.intrinsics.project(self.mount.to_camera(room_m))
