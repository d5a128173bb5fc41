"""Any frame of a recording that has been analysed, found by seeking. For a player."""

from collections import deque
from collections.abc import Generator, Iterator
from functools import cache
from itertools import chain

import numpy as np

from homebody.sources.container import choose_tracks, open_container
from homebody.sources.indexed import nearest_indices
from homebody.sources.part import Part, Pictures, Shot, UnreadableError
from homebody.sources.source import Source
from homebody.sources.track import Track
from homebody.sources.video import VideoPart

SAME_FRAME_S = 0.002  # Matroska rounds its stamps to milliseconds
SEEK_EARLIER_S = (0.0, 2.0, 20.0)  # some containers land after the time that is asked for
PLAY_ON_S = 0.5  # a frame no farther ahead than this is reached sooner without seeking
HEADER_ERROR_S = 1.0


class Playback:
    """`times_s` are those of all the frames, from the analysis. A frame is known by its index among them.

    A seek is trusted only if it lands on one of those times. Otherwise frames are counted from the start.
    """

    def __init__(self, source: Source, times_s: np.ndarray, max_side: int) -> None:
        self.source, self.times_s, self._size = source, times_s, source.fit(max_side)
        self._own_times_s = cache(_own_times_s)  # which a stated frame rate has taken the place of
        self._firsts = [0]  # of the parts that have been reached
        # More than the headers state: the clock was reset on the way, so that a stamp may occur twice.
        self._seekable = times_s[-1] <= source.expected_duration_s + HEADER_ERROR_S * len(source.parts)
        self._shots: Generator[tuple[int, Shot]] | None = None
        self._next, self._counting = 0, False

    def index_at(self, time_s: float) -> int:
        return max(int(np.searchsorted(self.times_s, time_s, side="right")) - 1, 0)

    def read(self, index: int) -> Pictures | None:
        """None for a frame that is damaged, or no longer there."""
        far = self.times_s[index] > self.times_s[min(self._next, index)] + PLAY_ON_S
        if self._shots is None or index < self._next or (far and not self._counting):
            self.close()
            self._shots = self._play(index)
        for reached, shot in self._shots:
            self._next = reached + 1
            if reached >= index:
                try:
                    return shot.read(self._size)
                except UnreadableError:
                    return None
        self.close()
        return None

    def part_at(self, index: int) -> tuple[int, int]:
        """The number of the part that holds a frame, and the index of that part's first."""
        while len(self._firsts) < len(self.source.parts) and self._firsts[-1] <= index:
            part, first = self.source.parts[len(self._firsts) - 1], self._firsts[-1]
            last = deque(self._seek(part, first, len(self.times_s) - 1), maxlen=1)
            self._firsts.append(min(last[0][0] + 1 if last else first, len(self.times_s) - 1))
        number = int(np.searchsorted(self._firsts, index, side="right")) - 1
        return number, self._firsts[number]

    def close(self) -> None:
        if self._shots:
            self._shots.close()
        self._shots = None

    def _play(self, index: int) -> Generator[tuple[int, Shot]]:
        number, first = self.part_at(index)
        for part in self.source.parts[number:]:
            reached = first - 1
            for reached, shot in self._seek(part, first, max(index, first)):
                yield reached, shot
            first = reached + 1

    def _seek(self, part: Part, first: int, index: int) -> Iterator[tuple[int, Shot]]:
        """A part's frames with their indices, from this one or an earlier one, to the part's end."""
        stored_s = self.times_s[first:] - self.times_s[min(first, len(self.times_s) - 1)]
        own_s = self._own_times_s(part) if self.source.fps else stored_s
        index = min(index, first + len(own_s) - 1)
        wanted_s = min(own_s[index - first], part.expected_duration_s - part.step_s) if index > first else 0.0
        for earlier_s in SEEK_EARLIER_S if self._seekable and wanted_s > 0 else ():
            shots = part.shots_from(max(wanted_s - earlier_s, 0.0))
            if landed := next(shots, None):
                place = int(nearest_indices(own_s, np.array(landed.time_s)))
                if first + place <= index and abs(own_s[place] - landed.time_s) < SAME_FRAME_S:
                    self._counting = False
                    yield from enumerate(chain([landed], shots), first + place)
                    return
        self._counting = wanted_s > 0
        yield from enumerate(part.shots_from(0.0), first)


def _own_times_s(part: Part) -> np.ndarray:
    """Of every frame, with nothing decoded."""
    if not isinstance(part, VideoPart):
        return np.array([shot.time_s for shot in part.shots_from(0.0)])
    with open_container(part.path) as container:
        colour, depth = choose_tracks(part.path, container)
        index = next(n for n, stream in enumerate(container.streams.video) if stream is (depth or colour))
        pictures = Track(container, index, on_demand=True, threaded=False).pictures()
        stamps_s = np.sort([picture.stamp_s or 0.0 for picture in pictures])
    return stamps_s - stamps_s[0]
