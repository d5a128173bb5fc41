"""A live camera of any kind as frames of a steady size and rate."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, takewhile

from homebody.core.frame import Frame
from homebody.sources.part import UnreadableError
from homebody.sources.source import Source, fit_within, same_proportions
from homebody.sources.streams.address import Address
from homebody.sources.streams.capture import Capture, Clip, Shape
from homebody.sources.streams.devices import realsense_captures, replay_captures, usb_captures
from homebody.sources.streams.network import network_captures
from homebody.sources.timing import Grid

_READERS: dict[str, Callable[[str], Iterator[Capture]]] = {
    "network": network_captures,
    "usb": usb_captures,
    "realsense": realsense_captures,
    "file": replay_captures,
}


class Feed:
    """A camera that comes back at another size keeps its first `shape`, unless its proportions changed."""

    def __init__(self, address: Address, rate_hz: float, colour_side: int, depth_side: int) -> None:
        self._address, self._rate_hz, self._sides = address, rate_hz, (colour_side, depth_side)
        self._indices = count()
        self._shape: Shape | None = None

    def frames(self) -> Iterator[tuple[Shape, Frame]]:
        """Of one connection, timed by `time.monotonic`. Raises `StreamError`; only a file comes to an end."""
        grid = Grid(self._rate_hz)
        for capture in _READERS[self._address.kind](self._address.target):
            if self._shape is None or not _alike(self._shape, capture.shape):
                self._shape = capture.shape
            if grid.wants(capture.time_s):
                with suppress(UnreadableError):
                    pictures = capture.read(fit_within(self._shape.size, self._sides[self._shape.has_depth]))
                    yield self._shape, Frame(capture.time_s, next(self._indices), *pictures)

    def film(self, duration_s: float) -> Source:
        """The next seconds, as a recording in memory."""
        frames = self.frames()
        shape, first = next(frames)
        later = takewhile(
            lambda each: each[0] is shape and each[1].time_s - first.time_s < duration_s, frames
        )
        return Source([Clip(shape, [first, *(frame for _, frame in later)])])


def _alike(first: Shape, other: Shape) -> bool:
    return first.has_depth == other.has_depth and same_proportions(first.size, other.size)
