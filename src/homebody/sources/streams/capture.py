"""What every kind of live camera hands over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from homebody.core.camera import Intrinsics
from homebody.core.errors import HomebodyError
from homebody.core.frame import Frame
from homebody.sources.part import Part, Pictures, Shot, Size, resize_colour, resize_depth

CONNECT_S, SILENCE_S = 10.0, 5.0  # after which a camera is given up, to be tried again


class StreamError(HomebodyError):
    """A camera cannot be reached, or has stopped. The message holds nothing of its address."""


@dataclass(frozen=True, slots=True)
class Shape:
    size: Size
    has_depth: bool
    intrinsics: Intrinsics | None = None


class Capture(NamedTuple):
    time_s: float  # by `time.monotonic`
    shape: Shape
    read: Callable[[Size], Pictures]  # good until the next is taken


class Clip(Part):
    """Some frames of a stream, held in memory, as a part of a recording."""

    def __init__(self, shape: Shape, frames: Sequence[Frame]) -> None:
        self.path, self.files, self._frames = Path("stream"), (), frames
        self.size, self.has_depth, self.intrinsics = shape.size, shape.has_depth, shape.intrinsics
        self.has_colour = frames[0].colour is not None
        if len(frames) > 1:
            self.step_s = (frames[-1].time_s - frames[0].time_s) / (len(frames) - 1)
        self.expected_duration_s = self.step_s * len(frames)

    def shots(self, faults: list[str]) -> Iterator[Shot]:
        return (Shot(each.time_s - self._frames[0].time_s, partial(_resized, each)) for each in self._frames)

    def shots_near(self, times_s: Sequence[float]) -> Iterator[Shot]:
        wanted = {round(time_s / self.step_s) for time_s in times_s}
        return (shot for index, shot in enumerate(self.shots([])) if index in wanted)

    def shots_from(self, time_s: float) -> Iterator[Shot]:
        return (shot for shot in self.shots([]) if shot.time_s > time_s - self.step_s)


def _resized(frame: Frame, size: Size) -> Pictures:
    return (
        None if frame.colour is None else resize_colour(frame.colour, size),
        None if frame.depth_mm is None else resize_depth(frame.depth_mm, size),
    )
