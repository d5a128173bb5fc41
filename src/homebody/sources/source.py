"""One recording, of one or more parts, as a stream of frames on one clock."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from homebody.core.errors import InputError
from homebody.core.frame import Frame
from homebody.sources.part import NO_FRAMES, Part, Size, UnreadableError
from homebody.sources.timing import Grid

SHAPE_TOLERANCE = 0.02  # of the aspect ratio, between parts
LAST_STEPS = 5  # the last frame lasts as long as these typically did


class Source:
    """Made by `open_source`. A full pass of `frames` sets `frame_times_s`, `duration_s` and `faults`."""

    def __init__(self, parts: Sequence[Part], fps: float | None = None) -> None:
        first = parts[0]
        for part in parts:
            if not part.timed and fps is None:
                raise InputError(part.path, "holds no timestamps; give its frame rate with --fps")
            check_joinable(first, part)
        self.parts, self.fps = parts, fps
        self.paths = tuple(part.path for part in parts)
        self.files = tuple(file for part in parts for file in part.files)
        self.width, self.height = first.size
        self.has_colour, self.has_depth = first.has_colour, first.has_depth
        self.intrinsics = first.intrinsics
        self.expected_duration_s = sum(self._span_s(part) for part in parts)
        self.frame_times_s = np.empty(0)
        self.duration_s = 0.0
        self.faults: list[str] = []

    def frames(self, rate_hz: float | None = None, max_side: int | None = None) -> Iterator[Frame]:
        """About `rate_hz` frames a second (by default all), shrunk if their longer side passes `max_side`."""
        size, grid = self.fit(max_side), Grid(rate_hz)
        times_s = array("d")
        faults: list[str] = []
        start_s = 0.0
        for part in self.parts:
            first, unreadable = len(times_s), 0
            found: list[str] = []
            for shot in part.shots(found):
                index = len(times_s)
                times_s.append(index / self.fps if self.fps else start_s + shot.time_s)
                if grid.wants(times_s[-1]):
                    try:
                        yield Frame(times_s[-1], index, *shot.read(size))
                    except UnreadableError:
                        unreadable += 1
                        grid.retry()
            if len(times_s) == first:
                raise InputError(part.path, NO_FRAMES)
            if unreadable:
                found.append(f"{unreadable} of its frames could not be read")
            faults += [f"{part.path.name}: {fault}" if len(self.parts) > 1 else fault for fault in found]
            steps_s = np.diff(times_s[first:][-LAST_STEPS - 1 :])
            last_step_s = float(np.median(steps_s)) if steps_s.size else part.step_s * self._pace(part)
            start_s = times_s[-1] + last_step_s
        self.frame_times_s, self.duration_s, self.faults = np.array(times_s), start_s, faults

    def sample(self, count: int, max_side: int | None = None, within_s: float | None = None) -> list[Frame]:
        """Up to `count` frames spread over the recording, or its first `within_s`, starting with the first.

        Depth comes without its colour. Indices, and times in later parts, are estimated from the headers.
        """
        size = self.fit(max_side)
        total_s = sum(self._span_s(part) for part in self.parts)
        wanted_s = np.linspace(0, min(total_s, within_s or total_s), count, endpoint=count > 1)
        frames: list[Frame] = []
        start_s, first = 0.0, 0
        for part in self.parts:
            span_s, pace = self._span_s(part), self._pace(part)
            inside_s = wanted_s[wanted_s <= start_s + span_s + 1e-9]
            wanted_s = wanted_s[inside_s.size :]
            own_s = np.minimum((inside_s - start_s) / pace, max(span_s / pace - part.step_s, 0))
            for shot in part.shots_near(own_s.tolist()) if own_s.size else ():
                index = first + round(shot.time_s / part.step_s)
                try:
                    frames.append(Frame(start_s + shot.time_s * pace, index, *shot.read(size)))
                except UnreadableError:
                    continue
            start_s, first = start_s + span_s, first + round(span_s / pace / part.step_s)
        return frames

    def _pace(self, part: Part) -> float:
        """Seconds of the recording for each second by the part's own clock."""
        return 1 / (self.fps * part.step_s) if self.fps else 1.0

    def _span_s(self, part: Part) -> float:
        return part.expected_duration_s * self._pace(part)

    def fit(self, max_side: int | None) -> Size:
        return fit_within((self.width, self.height), max_side)


def fit_within(size: Size, max_side: int | None) -> Size:
    scale = min(1.0, max_side / max(size)) if max_side else 1.0
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def same_proportions(first: Size, other: Size) -> bool:
    return abs((other[0] / other[1]) / (first[0] / first[1]) - 1) <= SHAPE_TOLERANCE


def check_joinable(first: Part, other: Part) -> None:
    if (other.has_colour, other.has_depth) != (first.has_colour, first.has_depth):
        raise InputError(other.path, f"cannot be joined to {first.path}: one has colour or depth and one not")
    if not same_proportions(first.size, other.size):
        raise InputError(other.path, f"cannot be joined to {first.path}: their pictures differ in shape")
