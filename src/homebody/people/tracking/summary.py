"""What a path's sightings say together about one of its ends."""

import math
from collections.abc import Iterable

import numpy as np

from homebody.people.appearance import Look
from homebody.people.tracking.motion import USUAL_SPEED, Motion
from homebody.people.tracking.sighting import EDGE, Sighting

SIZE_MEMORY_S = 0.4
LOOK_MEMORY_S = 10.0
STATURE_MEMORY_S = 20.0
POOR_VIEW = 0.1  # the weight of colours from a box that is cut off, or shows some of another person
LEAVING_SPEED, WALKING_SPEED = 0.15, 0.35  # body sizes a second


class Summary:
    """Running averages, in which the sightings nearest the end count most.

    Comparing with this stands for linking to each sighting in turn, at the same cost for any frame rate.
    """

    def __init__(self, first: Sighting, speed: float = USUAL_SPEED) -> None:
        self.last = first
        self.motion = Motion.start(first.x, first.y, first.noise, speed)
        self.log_width, self.log_height = first.log_width, first.log_height
        self.place_m = first.place_m
        self.stature_m = first.length_m
        self.clear_view = False  # whether the colours were ever seen apart from other people's
        self._size_weight = 1.0
        self._histogram: np.ndarray | None = None
        self._look: Look | None = None
        self._look_clock_s = first.moment.clock_s
        self._add_colours(first)

    @classmethod
    def of(cls, sightings: Iterable[Sighting], speed: float) -> Summary:
        first, *rest = sightings
        summary = cls(first, speed)
        for sighting in rest:
            summary.add(sighting)
        return summary

    @property
    def size(self) -> float:
        return math.exp(max(self.log_width, self.log_height))

    @property
    def walking(self) -> bool:
        return math.hypot(self.motion.vx, self.motion.vy) > WALKING_SPEED * self.size

    @property
    def leaving(self) -> bool:
        """Whether the path runs out of the picture, as against merely touching its edge."""
        x0, y0, x1, y1 = self.last.detection.box
        vx, vy = self.motion.vx, self.motion.vy
        sides = ((x0, -vx), (y0, -vy), (1 - x1, vx), (1 - y1, vy))
        return any(room < EDGE and outward > LEAVING_SPEED * self.size for room, outward in sides)

    @property
    def look(self) -> Look | None:
        if self._look is None and self._histogram is not None:
            self._look = Look(self._histogram)
        return self._look

    def add(self, sighting: Sighting) -> None:
        """Take in the next sighting, which is the one before if the path is being read backwards."""
        if not sighting.detection.seen:
            return
        elapsed_s = abs(sighting.moment.clock_s - self.last.moment.clock_s)
        self.last = sighting
        self.motion = self.motion.corrected(sighting.x, sighting.y, sighting.noise, elapsed_s)
        self._size_weight = 1 + self._size_weight * math.exp(-elapsed_s / SIZE_MEMORY_S)
        self.log_width += (sighting.log_width - self.log_width) / self._size_weight
        self.log_height += (sighting.log_height - self.log_height) / self._size_weight
        self.place_m = sighting.place_m or self.place_m
        self._add_length(sighting)
        self._add_colours(sighting)

    def _add_length(self, sighting: Sighting) -> None:
        """Stature is near the top of the lengths seen, since every posture but one shortens the body."""
        if sighting.length_m is None:
            return
        stature_m = self.stature_m or sighting.length_m
        memory_s = SIZE_MEMORY_S if sighting.length_m > stature_m else STATURE_MEMORY_S
        share = 1 - math.exp(-sighting.moment.step_s / memory_s)
        self.stature_m = stature_m + share * (sighting.length_m - stature_m)

    def _add_colours(self, sighting: Sighting) -> None:
        histogram = sighting.detection.histogram
        if histogram is None:
            return
        elapsed_s = min(abs(sighting.moment.clock_s - self._look_clock_s), 1.0) or sighting.moment.step_s
        weight = max(elapsed_s, 1e-3) * (POOR_VIEW if sighting.crowded or sighting.at_edge else 1.0)
        kept = math.exp(-weight / LOOK_MEMORY_S)
        self._histogram = weight * histogram + (0 if self._histogram is None else kept * self._histogram)
        self.clear_view |= not sighting.crowded
        self._look, self._look_clock_s = None, sighting.moment.clock_s
