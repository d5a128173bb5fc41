"""Handing out one person's points: once each, with short gaps filled and noisy boxes smoothed."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from homebody.core.detection import Detection, Point
from homebody.people.tracking.sighting import Moment

SMOOTHING_S = 0.2  # the deviation of the Gaussian window
REACH_S = 0.5  # where that window is cut off, and so how long a noisy box waits


@dataclass(frozen=True, slots=True)
class TrackPoint:
    instant: int
    person: int
    detection: Detection


class Release:
    """`moments` is the tracker's own list of recent instants, from which gaps are filled."""

    def __init__(self, person: int, moments: deque[Moment]) -> None:
        self.person = person
        self._moments = moments
        self._waiting: deque[tuple[Moment, Detection]] = deque()
        self._measured: deque[tuple[float, ...]] = deque()  # time and box, for smoothing
        self._last: tuple[Moment, Detection] | None = None
        self._absent = False

    def add(self, moment: Moment, detection: Detection) -> None:
        if self._last and moment.instant <= self._last[0].instant:
            return
        if self._last and not self._absent and moment.clock_s - self._last[0].clock_s > 1.001 * moment.step_s:
            self._fill(*self._last, moment, detection)
        self._last, self._absent = (moment, detection), False
        self._waiting.append(self._last)
        if detection.trace is None:
            self._measured.append((moment.clock_s, *detection.box))

    def mark_absence(self) -> None:
        """Leave the gap before the next detection unfilled."""
        self._absent = True

    def take(self, now_s: float) -> list[TrackPoint]:
        points = []
        while self._waiting:
            moment, detection = self._waiting[0]
            if detection.trace is None:  # a finder that follows blobs gives steady boxes
                if moment.clock_s > now_s - REACH_S:
                    break
                detection = self._smoothed(moment.clock_s, detection)
            self._waiting.popleft()
            points.append(TrackPoint(moment.instant, self.person, detection))
        return points

    def _fill(self, since: Moment, before: Detection, until: Moment, after: Detection) -> None:
        recent = list(takewhile(lambda moment: moment.instant > since.instant, reversed(self._moments)))
        for moment in reversed(recent):
            if moment.instant < until.instant:
                share = (moment.clock_s - since.clock_s) / (until.clock_s - since.clock_s)
                self._waiting.append((moment, _between(before, after, share)))

    def _smoothed(self, clock_s: float, detection: Detection) -> Detection:
        """The box on a straight line fitted to its neighbours in time, which does not lag as a mean would."""
        while self._measured and self._measured[0][0] < clock_s - REACH_S:
            self._measured.popleft()
        near = list(takewhile(lambda row: row[0] <= clock_s + REACH_S, self._measured))
        if len(near) < 3 or not detection.seen:
            return detection
        rows = np.array(near)
        offsets = rows[:, 0] - clock_s
        weights = np.exp(-0.5 / SMOOTHING_S**2 * offsets**2)
        moments = weights * offsets
        weights = weights * (moments @ offsets) - moments * moments.sum()
        x0, y0, x1, y1 = (weights @ rows[:, 1:] / weights.sum()).tolist()
        if x1 <= x0 or y1 <= y0:
            return detection
        left, top, right, bottom = detection.box

        def moved(point: Point) -> Point:
            across, down = (point[0] - left) / (right - left or 1), (point[1] - top) / (bottom - top or 1)
            return x0 + across * (x1 - x0), y0 + down * (y1 - y0), point[2]

        head, hips, feet = map(moved, (detection.head, detection.hips, detection.feet))
        return replace(detection, box=(x0, y0, x1, y1), head=head, hips=hips, feet=feet)


def _between(before: Detection, after: Detection, share: float) -> Detection:
    def mixed(name: str) -> tuple:
        pairs = zip(getattr(before, name), getattr(after, name), strict=True)
        return tuple(first + share * (second - first) for first, second in pairs)

    return replace(
        before if share < 0.5 else after,
        box=mixed("box"),
        head=mixed("head"),
        hips=mixed("hips"),
        feet=mixed("feet"),
        seen=0.0,
        histogram=None,
    )
