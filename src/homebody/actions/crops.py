"""One person's pictures through one second, with everybody else painted out."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import cv2
import numpy as np

from homebody.actions.seconds import lens_of, second_of
from homebody.core.frame import Frame
from homebody.core.observations import BOX_COLUMNS, Observations, Scene
from homebody.core.view import to_source

Channel = Literal["depth", "colour"]

SIDE_PX = 112
BODY_MARGIN = 1.2  # since a hand may reach out of the box
UPPER_M, NEAREST_M = 1.1, 0.5
UPPER_WIDTHS, UPPER_HEIGHTS = 1.4, 0.65  # of the box, where no depth gives the metres
BELOW_HEAD = 0.33  # where the upper square's middle is, as a share of its side
LEAST_SIDE_PX = 8
DEPTH_REACH_M = 0.7  # before and behind the person; all else is background
BLANK = {"depth": 0, "colour": 128}
LONGEST_STEP_S = 1.5  # no movement is followed across a longer gap
_CORNERS = np.array([[0, 0], [1, 0], [0, 1]], np.float32)


def split_seconds(frames: Iterable[Frame]) -> Iterator[tuple[int, list[Frame]]]:
    """Each second's frames, led by the one before them so that no step is lost."""
    before: list[Frame] = []
    for second, group in groupby(frames, lambda frame: int(second_of(frame.time_s))):
        own = list(group)
        yield second, [frame for frame in before if own[0].time_s - frame.time_s <= LONGEST_STEP_S] + own
        before = own[-1:]


@dataclass(frozen=True, slots=True)
class Square:
    """In the fixed view, in the frames' pixels."""

    middle: np.ndarray
    side_px: float
    depth_m: float


def frame_person(row: Mapping[Hashable, float], scene: Scene, size: np.ndarray) -> dict[str, Square]:
    """For a row of `list_seconds`, the squares of two views, in frames of this width and height.

    The upper one hangs from the head, so it shows the hands large, and alike whether or not legs are hidden.
    """
    low, high = np.reshape([row[name] for name in BOX_COLUMNS], (2, 2)) * size
    sides, head = high - low, np.array([row["head_x"], row["head_y"]]) * size
    upper_px = UPPER_M * lens_of(scene).resized(*size).fy / max(row["head_depth_m"], NEAREST_M)
    if not np.isfinite(upper_px):
        upper_px = max(UPPER_WIDTHS * sides.min(), UPPER_HEIGHTS * sides.max())
    return {
        "body": Square((low + high) / 2, BODY_MARGIN * sides.max(), row["hips_depth_m"]),
        "upper": Square(head + np.array([0, BELOW_HEAD * upper_px]), upper_px, row["head_depth_m"]),
    }


def picture_of(frame: Frame, channel: Channel) -> np.ndarray:
    picture = frame.depth_mm if channel == "depth" else frame.colour
    assert picture is not None
    return picture


def cut_out(
    frames: Sequence[Frame], channel: Channel, observations: Observations, square: Square, boxes: np.ndarray
) -> np.ndarray:
    """Pictures of the first of `boxes`: RGB, or for depth grey.

    The square stands still in the fixed view, so the camera's own movement does not show in it.
    """
    size = np.array(picture_of(frames[0], channel).shape[1::-1])
    side_px = max(round(square.side_px), LEAST_SIDE_PX)
    origin, crops = np.rint(square.middle - side_px / 2), []
    depth_m = square.depth_m
    if channel == "depth" and not np.isfinite(depth_m):  # the user's detections have none
        depth_m = _depth_within(picture_of(frames[0], channel), boxes[0])
    for frame in frames:
        corners = to_source(observations, frame.time_s, (origin + _CORNERS * side_px) / size) * size
        between = cv2.INTER_NEAREST if channel == "depth" else cv2.INTER_LINEAR
        crop = _warp(picture_of(frame, channel), corners, side_px, between)
        crop = _relief(crop, depth_m) if channel == "depth" else crop
        smoothing = cv2.INTER_AREA if side_px > SIDE_PX else cv2.INTER_LINEAR
        crops.append(cv2.resize(crop, (SIDE_PX, SIDE_PX), interpolation=smoothing))
    stack = np.stack(crops)
    if len(boxes) > 1:
        stack[:, _others((boxes.reshape(-1, 2, 2) * size - origin) * SIDE_PX / side_px)] = BLANK[channel]
    return stack


def _warp(picture: np.ndarray, corners: np.ndarray, side_px: int, interpolation: int) -> np.ndarray:
    mapping = cv2.getAffineTransform(_CORNERS * side_px, corners.astype(np.float32))
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, mapping, (side_px, side_px), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _depth_within(depth_mm: np.ndarray, box: np.ndarray) -> float:
    """Of the nearer part of the box, since the rest is background."""
    x0, y0, x1, y1 = np.rint(box * np.tile(depth_mm.shape[::-1], 2)).astype(int)
    readings = (inside := depth_mm[y0:y1, x0:x1])[inside > 0]
    return float(np.quantile(readings, 0.25)) / 1000 if len(readings) else 0.0


def _relief(depth_mm: np.ndarray, depth_m: float) -> np.ndarray:
    """Nearer is brighter. The median calms the ragged outline, which would pass for movement."""
    nearness = (depth_m - depth_mm / np.float32(1000)) / (2 * DEPTH_REACH_M) + 0.5
    inside = (depth_mm > 0) & (nearness > 0)
    return cv2.medianBlur((inside * nearness.clip(0, 1) * 255).astype(np.uint8), 3)


def _others(corners: np.ndarray) -> np.ndarray:
    """The pixels of all boxes (n, 2, 2) but the first. Where boxes overlap, the nearer middle has them."""
    pixels = np.dstack(np.meshgrid(*[np.arange(SIDE_PX) + 0.5] * 2))
    middles, halves = corners.mean(axis=1), BODY_MARGIN * (corners[:, 1] - corners[:, 0]).clip(1) / 2
    offsets = np.abs(pixels - middles[:, None, None]) / halves[:, None, None]
    return np.where(offsets.max(axis=-1) <= 1, (offsets**2).sum(axis=-1), np.inf).argmin(axis=0) > 0
