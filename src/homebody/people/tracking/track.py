"""A path through the detections, from its first sighting until it has a person's number and beyond."""

import math
from collections import deque
from dataclasses import replace
from itertools import takewhile

from homebody.people.tracking.motion import UNKNOWN_SPEED
from homebody.people.tracking.release import Release
from homebody.people.tracking.sighting import Sighting
from homebody.people.tracking.summary import Summary

WINDOW_S = 1.0  # how much of a new path is seen before deciding whom it continues
HOLD_S = 10.0  # how far back a candidate's points are released once it is confirmed
LIKELY = 0.5
SUPPORT_S = 0.4  # of sure detections, to confirm a person
DISOWNED_S = 3.0  # a trace that scores low for this long is not a person
SUPPORT_FADE_S = 0.5  # so that false alarms that come now and then never add up


class Track:
    def __init__(self, first: Sighting) -> None:
        self.end = Summary(first)
        self.held = deque([first])  # sightings that have no person's number yet
        self.release: Release | None = None  # set once the track has a number
        self.trace = first.detection.trace
        self.began_s = self.ended_s = self.likely_s = first.moment.clock_s
        self.open = True  # whether a detection may extend it without waiting for the window
        self.placed = False  # whether the window has decided which path it continues
        self._support_s = _support_s(first)
        self._start: Summary | None = None

    @property
    def seen_s(self) -> float:
        return self.end.last.moment.clock_s

    @property
    def support(self) -> float:
        """The evidence that this is a person, where 1 confirms it."""
        return self._support_s / SUPPORT_S

    @property
    def confirmed(self) -> bool:
        """One detection is never enough, however long an instant lasts."""
        return self.support >= 1 and self.ended_s > self.began_s

    @property
    def disowned(self) -> bool:
        return self.trace is not None and self.ended_s - self.likely_s > DISOWNED_S

    @property
    def start(self) -> Summary:
        """The first window of held sightings, read backwards."""
        if self._start is None:
            until_s = self.held[0].moment.clock_s + WINDOW_S
            window = list(takewhile(lambda sighting: sighting.moment.clock_s <= until_s, self.held))
            self._start = Summary.of(reversed(window), UNKNOWN_SPEED)
        return self._start

    def precedes(self, later: Track) -> bool:
        """Whether this was last seen before `later` began, and its finder has stopped holding it in place."""
        return self.seen_s < later.held[0].moment.clock_s and self.ended_s < later.ended_s

    def add(self, sighting: Sighting) -> None:
        detection, moment = sighting.detection, sighting.moment
        self.end.add(sighting)
        if self.support < 1:
            missed_s = max(moment.clock_s - self.ended_s - moment.step_s, 0.0)
            self._support_s *= math.exp(-missed_s / SUPPORT_FADE_S)
        self.trace, self.ended_s = detection.trace, moment.clock_s
        if detection.score > LIKELY:
            self.likely_s = moment.clock_s
            self._support_s += _support_s(sighting)
        elif self.disowned:
            self._support_s = 0.0
        if self.release:
            self.release.add(moment, detection)
            return
        self._start = None
        self.held.append(sighting)
        while self.held[0].moment.clock_s < moment.clock_s - HOLD_S:
            self.held.popleft()

    def take_last_word(self) -> None:
        """At the end there is no time to wait for support, so a finder's last opinion stands."""
        if self.trace is not None and self.likely_s == self.ended_s >= self.began_s + SUPPORT_S:
            self._support_s = max(self._support_s, SUPPORT_S)

    def absorb(self, later: Track, fill: bool = True) -> None:
        """Go on as `later`, whose sightings replace any that only held this track in place."""
        while len(self.held) > 1 and self.held[-1].moment.instant >= later.held[0].moment.instant:
            self.held.pop()
        if self.release and not fill:
            self.release.mark_absence()
        for sighting in later.backdated():
            self.add(sighting)
        self.open = later.open

    def number(self, release: Release) -> None:
        self.release = release
        for sighting in self.backdated():
            release.add(sighting.moment, sighting.detection)
        self.held.clear()

    def backdated(self) -> deque[Sighting]:
        """The held sightings, each raised to the best score that came after it."""
        best = 0.0
        for sighting in reversed(self.held):
            if sighting.detection.score < best:
                sighting.detection = replace(sighting.detection, score=best)
            best = sighting.detection.score
        return self.held


def _support_s(sighting: Sighting) -> float:
    score = sighting.detection.score
    if score <= LIKELY:
        return 0.0
    # A finder that follows its own traces has already weighed the evidence over time.
    sureness = math.sqrt(2 * score - 1) if sighting.detection.trace is None else 1.0
    return sureness * (1 - sighting.echo) * sighting.moment.step_s
