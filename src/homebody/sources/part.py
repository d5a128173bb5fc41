"""What every reader offers: one file or folder as timed shots whose pixels are read only on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from homebody.core.camera import Intrinsics
from homebody.core.errors import InputError

MAX_SIDE = 8192
MAX_PIXELS = 8192 * 4320
USUAL_STEP_S = 1 / 30  # for a lone frame whose file states no rate
MAX_COLOUR_LAG_S = 0.5  # depth with no colour frame this near in time goes without
NO_FRAMES = "has no frame that can be decoded"

type Size = tuple[int, int]  # width, height
type Pictures = tuple[np.ndarray | None, np.ndarray | None]  # colour and depth, as in `Frame`


class UnreadableError(Exception):
    """One frame is damaged; the next may be sound."""


class Shot(NamedTuple):
    time_s: float  # from the part's first frame
    read: Callable[[Size], Pictures]  # good until the next shot is taken


class Part(ABC):
    """One file or folder. Opening it checks it; no file stays open between passes."""

    path: Path
    files: tuple[Path, ...]
    size: Size  # upright, in square pixels
    has_colour: bool
    has_depth: bool
    intrinsics: Intrinsics | None = None
    timed: bool = True  # if not, times are counted in steps of `step_s` and mean nothing without `--fps`
    step_s: float = USUAL_STEP_S  # the stated time between frames
    expected_duration_s: float

    @abstractmethod
    def shots(self, faults: list[str]) -> Iterator[Shot]:
        """Every frame in order of time. Damage met on the way is added to `faults`."""

    @abstractmethod
    def shots_near(self, times_s: Sequence[float]) -> Iterator[Shot]:
        """At most one frame for each of these rising, evenly spaced times, as near as is cheap."""

    @abstractmethod
    def shots_from(self, time_s: float) -> Iterator[Shot]:
        """Every frame from wherever seeking to this time leads. Depth comes without its colour."""


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(path, f"its pictures are {width}×{height}, past the limit of 8K (8192×4320)")


def resize_colour(colour: np.ndarray, size: Size) -> np.ndarray:
    return colour if colour.shape[1::-1] == size else cv2.resize(colour, size, interpolation=cv2.INTER_AREA)


def resize_depth(depth_mm: np.ndarray, size: Size) -> np.ndarray:
    """Picks readings and never blends them, which would put surfaces between a person and the wall."""
    return cv2.resize(depth_mm, size, interpolation=cv2.INTER_NEAREST_EXACT)


def in_millimetres(readings: np.ndarray, unit_m: float) -> np.ndarray:
    depth_mm = np.rint(readings * np.float32(unit_m * 1000))
    return np.where(depth_mm <= np.iinfo(np.uint16).max, depth_mm, 0).astype(np.uint16)
