"""The empty room with its floor, horizon and zones drawn on, by which to check a room file."""

from collections.abc import Sequence

import cv2
import numpy as np

from homebody.calibration.result import horizon_y
from homebody.calibration.survey import empty_room
from homebody.core.camera import Camera
from homebody.core.frame import Frame
from homebody.people.depth import far_background
from homebody.report.false_colour import FalseColour
from homebody.report.pen import CHARCOAL, WHITE, Pen, rgb
from homebody.report.room_view import floor_lines
from homebody.room import Room
from homebody.sources.source import fit_within

SIDE = 960
GRID_STRENGTH = 0.55
FLOOR_M = 0.12  # with depth, the grid is hidden by whatever is higher
FARTHEST_PIXEL = 1e5


def draw_preview(samples: Sequence[Frame], camera: Camera, room: Room) -> np.ndarray:
    """RGB. The samples, the camera and the room are all of the recording's fixed view."""
    lens = camera.intrinsics
    size = fit_within((lens.width * SIDE, lens.height * SIDE), SIDE)
    picture, floor = _backdrop(samples, camera, size)
    grid = np.zeros(floor.shape, np.uint8)
    ends = (np.reshape(floor_lines(camera), (-1, 2, 2)) * size).clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
    cv2.polylines(grid, list(ends.astype(np.int32)), False, 255, 1, cv2.LINE_AA)
    picture += ((255 - picture) * (GRID_STRENGTH / 255 * grid * floor)[..., None]).astype(np.uint8)
    pen = Pen(size)
    if 0 < (level := horizon_y(camera)) < 1:
        _draw_horizon(picture, pen, level, camera.mount.roll_deg)
    for polygon in room.occlusions.values():
        pen.zone(picture, "occlusion", np.array(polygon), CHARCOAL)
    for name, zone in room.zones.items():
        pen.zone(picture, name, np.array(zone.polygon))
    return np.vstack([picture, _caption(pen, camera, size[0])])


def _backdrop(samples: Sequence[Frame], camera: Camera, size: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """The picture, and where in it the floor may be."""
    if samples[0].depth_mm is None:
        colour = empty_room([frame.colour for frame in samples if frame.colour is not None])
        return cv2.resize(colour.astype(np.uint8), size), np.ones(size[::-1], bool)
    depth_mm = far_background(samples)
    xy = (np.indices(depth_mm.shape)[::-1].transpose(1, 2, 0) + 0.5) / depth_mm.shape[::-1]
    floor = (camera.locate(xy, depth_mm / 1000)[..., 2] < FLOOR_M).astype(np.uint8)
    return cv2.resize(FalseColour().paint(depth_mm), size), cv2.resize(floor, size) > 0


def _draw_horizon(picture: np.ndarray, pen: Pen, level: float, roll_deg: float) -> None:
    height, width = picture.shape[:2]
    left, right = np.rint(level * height + np.tan(np.radians(roll_deg)) * width / 2 * np.array([-1, 1]))
    cv2.line(picture, (0, int(left)), (width, int(right)), rgb(WHITE), 1, cv2.LINE_AA)
    pen.labels(picture, [("horizon", CHARCOAL)], np.array([width, right]))


def _caption(pen: Pen, camera: Camera, width: int) -> np.ndarray:
    mount, strip = camera.mount, np.full((2 * pen.line_height, width, 3), rgb(CHARCOAL), np.uint8)
    lines = (
        f"Camera {mount.height_m:.2f} m high, pitch {mount.pitch_deg:z.0f}°, roll {mount.roll_deg:z.0f}°",
        "The floor is in squares of one metre",
    )
    pen.labels(strip, [(line, CHARCOAL) for line in lines], np.zeros(2))
    return strip
