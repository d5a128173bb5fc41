"""Which time was observed, and which of it a person spent in the room."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from homebody.core.observations import Observations

NOTABLE_S = 2.0  # a shorter loss of the picture or of a person changes nothing
GAP_STEPS = 2.5  # a jump in time is a gap if it is this many times the steps on both sides of it
_NEIGHBOURS = 3


@dataclass(frozen=True)
class Timeline:
    """Some of a recording's instants, in unbroken stretches. Within one, each lasts until the next."""

    instants: np.ndarray
    times_s: np.ndarray
    ends_s: np.ndarray
    firsts: np.ndarray  # the index at which each stretch begins

    @cached_property
    def lasts(self) -> np.ndarray:
        return np.append(self.firsts[1:], len(self.instants))[: len(self.firsts)] - 1

    def spread(self, by_stretch: np.ndarray) -> np.ndarray:
        """A value for each stretch, repeated for its instants."""
        return np.repeat(by_stretch, self.lasts - self.firsts + 1)

    def part(self, span: slice) -> Timeline:
        later = self.firsts[(self.firsts > span.start) & (self.firsts < span.stop)] - span.start
        return Timeline(self.instants[span], self.times_s[span], self.ends_s[span], np.append(0, later))


@dataclass(frozen=True)
class Coverage:
    times_s: np.ndarray
    ends_s: np.ndarray
    sighted: np.ndarray  # whether each instant showed the room
    unobserved: pd.DataFrame  # start_s, end_s and cause

    @classmethod
    def from_observations(cls, observations: Observations) -> Self:
        times_s = observations.instants["time_s"].to_numpy(float)
        causes = observations.instants["blind"].fillna("")
        sighted = (causes == "").to_numpy(bool)
        duration_s = observations.scene.duration_s
        ends_s = _instant_ends(times_s, duration_s)
        starts_s, stops_s = np.append(0.0, ends_s[sighted]), np.append(times_s[sighted], duration_s)
        notable = (stops_s - starts_s >= NOTABLE_S) | (not sighted.any())
        unobserved = pd.DataFrame({"start_s": starts_s[notable], "end_s": stops_s[notable]})
        spans = np.searchsorted(times_s, unobserved.to_numpy())
        unobserved["cause"] = [causes.iloc[first] if first < stop else "no frames" for first, stop in spans]
        return cls(times_s, ends_s, sighted, unobserved)

    def interrupted(self, from_s: np.ndarray, to_s: np.ndarray) -> np.ndarray:
        """Whether any unobserved time begins between each pair of times."""
        starts_s = self.unobserved["start_s"].to_numpy()
        return np.searchsorted(starts_s, from_s) < np.searchsorted(starts_s, to_s)

    def watched_since(self, time_s: float) -> float:
        """When the observed time that leads up to this moment began."""
        ends_s = self.unobserved["end_s"].to_numpy()
        return float(ends_s[ends_s <= time_s].max(initial=0.0))

    def timeline(self, instants: np.ndarray, bridged_s: np.ndarray | float = NOTABLE_S) -> Timeline:
        """A new stretch begins after unobserved time, and after an absence longer than `bridged_s`."""
        times_s, own_ends_s = self.times_s[instants], self.ends_s[instants]
        broken = (times_s[1:] - own_ends_s[:-1] > bridged_s) | self.interrupted(times_s[:-1], times_s[1:])
        ends_s = np.append(np.where(broken, own_ends_s[:-1], times_s[1:]), own_ends_s[-1:])
        return Timeline(instants, times_s, ends_s, np.flatnonzero(np.append(len(instants) > 0, broken)))


def _instant_ends(times_s: np.ndarray, duration_s: float) -> np.ndarray:
    """An instant lasts until the next, or, before a gap, as long as its neighbours do."""
    ends_s = np.append(times_s[1:], max(duration_s, times_s[-1])) if len(times_s) else times_s
    steps_s = ends_s - times_s
    long = np.flatnonzero(steps_s > NOTABLE_S)
    if len(long) and len(steps_s) > 1:
        around_s = sliding_window_view(np.pad(steps_s, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)[
            long
        ]
        sides_s = np.median([around_s[:, :_NEIGHBOURS], around_s[:, -_NEIGHBOURS:]], axis=2)
        gaps = steps_s[long] > GAP_STEPS * sides_s.max(axis=0)
        ends_s[long[gaps]] = times_s[long[gaps]] + sides_s[0, gaps]
    return ends_s
