"""Recordings whose frames are all listed in advance and can be fetched in any order: bags and folders."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial

import numpy as np

from homebody.sources.part import MAX_COLOUR_LAG_S, Part, Pictures, Shot, Size
from homebody.sources.rig import Rig, combine
from homebody.sources.timing import Clock

type Fetch = Callable[[int, int, Size], np.ndarray]  # series (0 leads, 1 is depth's colour), frame, size


class IndexedPart(Part):
    """`stamps_s` has the rising times of the leading series, then those of its colour if it is depth."""

    def __init__(self, stamps_s: Sequence[np.ndarray], has_depth: bool, rig: Rig | None = None) -> None:
        self._stamps_s, self._rig = stamps_s, rig
        self.has_depth, self.has_colour = has_depth, not has_depth or len(stamps_s) > 1
        self.intrinsics = rig.intrinsics if rig else None
        clock = Clock(self.step_s)
        self._times_s = np.array([clock.tell(stamp_s) for stamp_s in stamps_s[0].tolist()])
        if self._times_s.size > 1:
            self.step_s = float(np.median(np.diff(self._times_s)))
        self.expected_duration_s = float(self._times_s[-1]) + self.step_s
        self._partners = nearest_indices(stamps_s[-1], stamps_s[0])

    @abstractmethod
    def _open(self) -> AbstractContextManager[Fetch]: ...

    def shots(self, faults: list[str]) -> Iterator[Shot]:
        return self._shots(range(self._times_s.size), with_colour=len(self._stamps_s) > 1)

    def shots_near(self, times_s: Sequence[float]) -> Iterator[Shot]:
        return self._shots(np.unique(nearest_indices(self._times_s, np.array(times_s))), with_colour=False)

    def shots_from(self, time_s: float) -> Iterator[Shot]:
        first = nearest_indices(self._times_s, np.array(time_s))
        return self._shots(range(first, self._times_s.size), with_colour=False)

    def _shots(self, indices: Iterable[int], with_colour: bool) -> Iterator[Shot]:
        with self._open() as fetch:
            for index in indices:
                yield Shot(float(self._times_s[index]), partial(self._read, fetch, index, with_colour))

    def _read(self, fetch: Fetch, index: int, with_colour: bool, size: Size) -> Pictures:
        if not self.has_depth:
            return fetch(0, index, size), None
        partner = self._partners[index]
        lag_s = abs(self._stamps_s[-1][partner] - self._stamps_s[0][index])
        colour = partial(fetch, 1, partner) if with_colour and lag_s <= MAX_COLOUR_LAG_S else None
        return combine(partial(fetch, 0, index), colour, self._rig, size)


def nearest_indices(times_s: np.ndarray, wanted_s: np.ndarray) -> np.ndarray:
    """Where in the rising `times_s` the nearest to each wanted time is."""
    return np.searchsorted((times_s[1:] + times_s[:-1]) / 2, wanted_s)
