"""Beds, seats and tables in a depth picture of the empty room, known by their level tops."""

from collections.abc import Iterator

import cv2
import numpy as np

from homebody.calibration.floor import oriented_points
from homebody.core.camera import Camera
from homebody.core.observations import Surface
from homebody.room.room import as_polygon

HEIGHTS_M = np.arange(0.3, 1.15, 0.02)  # anything lower may be somebody who lies on the floor throughout
FACING_UP = np.cos(np.radians(30))
THICKNESS_M = 0.11  # to either side of a top's height, which takes in bedclothes
MOST_LEVELS = 6
FARTHEST_M = 7.0
CELL_M, GAP_CELLS, NARROWEST_CELLS = 0.05, 5, 3
LEAST_POINTS = 10
SEAT_M, TABLE_M = 0.66, 0.83  # the highest of each
# The least length and breadth that show:
BED_M, SOFA_M, CHAIR_M, SMALLEST_M = (1.2, 0.75), (1.1, 0.38), (0.22, 0.13), (0.33, 0.24)
SOFA_SEAT_M = 0.55
NARROW_BED_M = (1.5, 0.5)  # cut off by the picture's edge
SOFA_BREADTH_M = 0.9
SEATS, PART_M = ("sofa", "chair"), 0.15
BACK_REACH_M, BACK_SHARE = 0.3, 0.15  # the second in points of the top
BACK_RISE_M, WALL_RISE_M, BACK_THICKNESS_M = (0.12, 0.45), (0.6, 0.93), 0.08


def find_surfaces(depth_mm: np.ndarray, camera: Camera) -> tuple[Surface, ...]:
    points, normals, _ = oriented_points(depth_mm, camera.intrinsics.resized(*depth_mm.shape[::-1]))
    near = points[:, 2] < FARTHEST_M
    room_m, upward = camera.mount.to_room(points[near]), normals[near] @ camera.mount.axes[2] > FACING_UP
    found: list[Surface] = []
    for top_m in _tops(room_m[upward]):
        surface = _describe(top_m, room_m)
        if surface and not any(_is_part(surface, other) for other in found):
            found.append(surface)
    return tuple(found)


def _is_part(surface: Surface, other: Surface) -> bool:
    """As a pillow is of a bed, or its back of a sofa."""
    middle_m, reach_m = np.mean(surface.corners_m, axis=0), BACK_REACH_M if other.kind in SEATS else PART_M
    return cv2.pointPolygonTest(np.array(other.corners_m, np.float32), middle_m.tolist(), True) > -reach_m


def _tops(level_m: np.ndarray) -> Iterator[np.ndarray]:
    """The points of each. The commonest height goes first, so that no top is cut in two."""
    level_m = level_m[(level_m[:, 2] > HEIGHTS_M[0]) & (level_m[:, 2] < HEIGHTS_M[-1])]
    for _ in range(MOST_LEVELS):
        offsets_m = np.abs(level_m[:, 2] - HEIGHTS_M[:, None])
        band = offsets_m[(THICKNESS_M - offsets_m).clip(0).sum(axis=1).argmax()] < THICKNESS_M
        if band.sum() < LEAST_POINTS:
            return
        labels = _pieces(level_m[band, :2])
        for label in np.flatnonzero(np.bincount(labels)[1:] >= LEAST_POINTS) + 1:
            yield level_m[band][labels == label]
        level_m = level_m[~band]


def _pieces(spots_m: np.ndarray) -> np.ndarray:
    """A number for each spot that is the same within a top as seen from above, and 0 on ledges and specks."""
    rows, columns = ((spots_m - spots_m.min(axis=0)) / CELL_M).astype(int).T + GAP_CELLS
    plan = np.zeros((rows.max() + GAP_CELLS + 1, columns.max() + GAP_CELLS + 1), np.uint8)
    plan[rows, columns] = 1
    for step, cells in ((cv2.MORPH_CLOSE, GAP_CELLS), (cv2.MORPH_OPEN, NARROWEST_CELLS)):
        cv2.morphologyEx(plan, step, np.ones((cells, cells), np.uint8), dst=plan)
    return cv2.connectedComponents(plan)[1][rows, columns]


def _describe(top_m: np.ndarray, room_m: np.ndarray) -> Surface | None:
    height_m, spots_m = float(np.median(top_m[:, 2])), top_m[:, :2].astype(np.float32)
    centre_m, sides_m, angle_deg = rectangle = cv2.minAreaRect(spots_m)
    size_m = np.sort(sides_m)[::-1]
    turn = cv2.getRotationMatrix2D((0, 0), angle_deg, 1)[:, :2]
    outside_m = (np.abs((room_m[:, :2] - centre_m) @ turn.T) - np.divide(sides_m, 2)).max(axis=1)
    has_back = _has_back(outside_m, room_m[:, 2] - height_m, len(top_m))
    kind = _kind(height_m, size_m, has_back)
    if (size_m < (CHAIR_M if kind == "chair" else SMALLEST_M)).any():
        return None
    return Surface(kind, as_polygon(cv2.boxPoints(rectangle), 3), round(height_m, 3))


def _has_back(outside_m: np.ndarray, rises_m: np.ndarray, top_points: int) -> bool:
    """Something rises beside the top, and ends there or stands clear of the wall above it."""
    low_m, high_m = (
        outside_m[(outside_m < BACK_REACH_M) & (rises_m > least_m) & (rises_m < most_m)]
        for least_m, most_m in (BACK_RISE_M, WALL_RISE_M)
    )
    if len(low_m) < BACK_SHARE * top_points:
        return False
    return len(high_m) < len(low_m) / 2 or bool(np.median(high_m) - np.median(low_m) > BACK_THICKNESS_M)


def _kind(height_m: float, size_m: np.ndarray, has_back: bool) -> str:
    """A worktop is only a `surface`: as a `counter`, every chest of drawers would be for making drinks."""
    if height_m > SEAT_M:
        return "table" if height_m < TABLE_M else "surface"
    if has_back and height_m < SOFA_SEAT_M and size_m[1] < SOFA_BREADTH_M:
        return "sofa" if (size_m > SOFA_M).all() else "chair" if size_m[0] < SOFA_M[0] else "surface"
    return "bed" if (size_m > BED_M).all() or (size_m > NARROW_BED_M).all() else "surface"
