"""What the room's own picture can tell of the camera, kept so that calibrating needs no pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from homebody.core.detection import Box
from homebody.core.observations import Stage
from homebody.room.stages.api import SMALLEST_SIDE, fit_stage
from homebody.room.stages.edges import straight_edges

STAGE_SIDE = 320  # pixels: a stage is in picture units, so a picture may be squeezed for it


def empty_room(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of each pixel's middle values, which leaves out passers-by and most noise."""
    quarter = len(pictures) // 4
    return np.sort(pictures, axis=0)[quarter : len(pictures) - quarter].mean(axis=0, dtype=np.float32)


def room_edges(pictures: Sequence[np.ndarray]) -> tuple[Box, ...]:
    grey = empty_room([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in pictures])
    return tuple(map(tuple, straight_edges(grey).round(5).tolist()))


def room_stage(pictures: Sequence[np.ndarray]) -> Stage | None:
    """Without DINOv2, which is slower and gives no better camera."""
    height, width, _ = pictures[0].shape
    if min(width, height) < SMALLEST_SIDE:
        return None
    size = min(width, STAGE_SIDE), min(height, STAGE_SIDE)
    small = [cv2.resize(rgb, size, interpolation=cv2.INTER_AREA) for rgb in pictures]
    template = fit_stage(empty_room(small) / 255, dino=False)
    return Stage(template.stage, template.floor_edge, template.horizon)
