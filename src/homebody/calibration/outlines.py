"""Convex outlines in picture units, from which zones are made."""

import cv2
import numpy as np

from homebody.core.camera import Camera
from homebody.core.detection import Box

NEAREST_M = 0.2  # in front of the lens
TOLERANCE = 0.006  # picture units, by which an outline is simplified
_PICTURE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_ROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def box_outline(box: Box | np.ndarray) -> np.ndarray:
    return np.array(box, np.float32).clip(0, 1)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def outline_of(camera: Camera, spots_m: np.ndarray, margin_m: float, top_m: float = 0.0) -> np.ndarray:
    """What shows of the floor around some spots (n, 2), and of the space above it up to `top_m`."""
    around_m = (spots_m[:, None] + margin_m * _ROUND).reshape(-1, 2)
    room_m = np.vstack([np.insert(around_m, 2, height_m, axis=1) for height_m in (0, top_m)])
    points_m = camera.mount.to_camera(room_m)
    xy = camera.intrinsics.project(points_m[points_m[:, 2] > NEAREST_M]).astype(np.float32)
    shown = cv2.intersectConvexConvex(cv2.convexHull(xy), _PICTURE)[1] if len(xy) >= 3 else None
    if shown is None:
        return np.empty((0, 2), np.float32)
    return cv2.approxPolyDP(cv2.convexHull(shown), TOLERANCE, closed=True)[:, 0].clip(0, 1)


def area_of(outline: np.ndarray) -> float:
    return cv2.contourArea(outline.astype(np.float32)) if len(outline) >= 3 else 0.0


def shared_area(first: np.ndarray, second: np.ndarray) -> float:
    """Of their convex hulls."""
    if not (area_of(first) and area_of(second)):
        return 0.0
    first, second = (cv2.convexHull(each.astype(np.float32)) for each in (first, second))
    return cv2.intersectConvexConvex(first, second)[0]
