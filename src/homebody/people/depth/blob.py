"""One thing followed from picture to picture, and what its vanishing means."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from homebody.core.detection import Detection
from homebody.people.depth.body_shapes import BUST_M2
from homebody.people.depth.cloud import Cloud, View
from homebody.people.depth.evidence import PET_TOP_M, Evidence
from homebody.people.lifecycle import TrackState, log_transition

MEMORY_S = 1.5
COAST_S = 0.5  # for how long a lost thing is expected to keep moving
TOP_SPEED_M_S = 2.0
STILL_M_S = 0.25
DOWN_TOP_M = 1.0  # lying, on a bed too
ALL_FOURS_TOP_M = 0.5
WHOLE_AREA_M2 = 0.25
PET_AREA_M2, TROT_M_S = 0.28, 0.7
LYING_TRUNK_M = 0.15
BODY_WIDTH_M, HEAD_M = 0.6, 0.3
STRIDE_M = 0.5  # a trailing foot is this far behind the body
SURE_HEAD, HEAD_MEMORY_S = 0.8, 2.0
CLEAR_M = 0.35  # seeing this far past a spot shows that nobody is there


@dataclass(eq=False)
class Blob:
    trace: int
    cloud: Cloud  # as last seen
    seen_s: float
    evidence: Evidence
    detection: Detection | None = None  # the latest
    sunk: bool = False  # it went down out of sight
    state: TrackState = TrackState.VISIBLE
    confusable: bool = False  # with another person, in the latest picture
    others: set[Blob] = field(default_factory=set)  # people known to be somebody else
    head_score: float = 0.0  # the latest probability that it shows a head on shoulders
    stayed: Cloud | None = None  # as it was when it last kept to one place
    _headed_s: float = -math.inf  # when it last showed a sure one
    _velocity_m_s: np.ndarray = field(default_factory=lambda: np.zeros(3, np.float32))
    _resting: Cloud | None = None
    _recent: deque[tuple[float, Cloud]] = field(default_factory=deque)

    @property
    def is_person(self) -> bool:
        return self.evidence.odds > 0

    @property
    def is_held(self) -> bool:
        """Whether it is out of sight and still in the room."""
        return self.state in (TrackState.HELD, TrackState.OCCLUDED)

    def set_state(self, state: TrackState, time_s: float, reason: str) -> None:
        if self.is_person:
            log_transition(self.trace, time_s, self.state, state, reason)
        self.state = state

    def is_other_than(self, other: Blob, time_s: float) -> bool:
        """People who have never been apart are two for as long as each shows a head now and then."""
        two_heads = other.is_person and time_s - min(self._headed_s, other._headed_s) < HEAD_MEMORY_S
        return two_heads or other in self.others

    def expected_m(self, time_s: float) -> np.ndarray:
        """Where a few of its points should be by now."""
        if self._resting:
            return self._resting.sketch_m
        coast_s = 0.0 if self.is_held else min(time_s - self.seen_s, COAST_S)
        return self.cloud.sketch_m + self._velocity_m_s[:, None] * np.float32(coast_s)

    def move(self, cloud: Cloud, time_s: float, entangled: bool) -> None:
        # The border with a helper would creep from picture to picture, so a lying body keeps its own place.
        lay_still = entangled and self.cloud.top_m < DOWN_TOP_M and not self._was_moving()
        self._resting = (self._resting or (self.cloud if lay_still else None)) if entangled else None
        if time_s > self.seen_s:
            taken_s = max(time_s - self.seen_s, cloud.apart_m(self.cloud) / TOP_SPEED_M_S)
            self._velocity_m_s[:2] += (cloud.centre_m - self.cloud.centre_m)[:2] / taken_s
            self._velocity_m_s /= 2
        self.cloud, self.seen_s, self.sunk = cloud, time_s, False
        self._recent.append((time_s, cloud))
        while self._recent[0][0] < time_s - MEMORY_S:
            self._recent.popleft()
        self.stayed = self.stayed if self._was_moving() else cloud

    def note_head(self, probability: float) -> None:
        self.head_score = probability
        if probability > SURE_HEAD:
            self._headed_s = self.seen_s

    def sank_from_sight(self, view: View, depth_m: np.ndarray) -> bool:
        """Whether a person who has just vanished went down, and did not walk or crawl out."""
        x_m, y_m, _ = self.cloud.centre_m + self._velocity_m_s * COAST_S / 2
        floor_clear = view.clearance_m(depth_m, np.array([x_m, y_m, LYING_TRUNK_M])) > CLEAR_M / 2
        if floor_clear and self.cloud.area_m2 > WHOLE_AREA_M2:
            return False
        aside_m = np.array([y_m, -x_m, 0]) * STRIDE_M / np.hypot(x_m, y_m)
        standing_threshold_m = self.evidence.standing_threshold_m
        necks_m = np.array([x_m, y_m, standing_threshold_m]) + np.outer((0, -1, 1), aside_m)
        if all(view.clearance_m(depth_m, neck_m) > 0 for neck_m in necks_m):
            return self.cloud.top_m < standing_threshold_m  # anybody upright near there would show
        tops_m = [cloud.top_m for _, cloud in self._recent]
        crawled = max(tops_m) < DOWN_TOP_M and np.median(tops_m) > ALL_FOURS_TOP_M and self._was_moving()
        return bool(np.median(tops_m) < DOWN_TOP_M and not crawled)

    def eclipsed(self, view: View, depth_m: np.ndarray, foreground: np.ndarray) -> bool:
        """Whether somebody stands between the camera and where this person was keeping still."""
        in_front = view.clearance_m(depth_m * foreground, self.cloud.centre_m) < -CLEAR_M
        return in_front and not self._was_moving()

    def emerged_as(self, other: Blob, cloud: Cloud) -> bool:
        """Whether a thing that appeared as this person vanished is their other side.

        When somebody passes in front, that side comes out before the first is quite covered.
        """
        if other.is_person or other.evidence.door_like or self.cloud.area_m2 > BUST_M2:
            return False
        top_m = np.median([seen.top_m for _, seen in self._recent])
        together = abs(other._recent[0][0] - self.seen_s) <= COAST_S
        return bool(
            together and cloud.apart_m(self.cloud) < BODY_WIDTH_M and abs(cloud.top_m - top_m) < HEAD_M
        )

    def trots(self) -> bool:
        """Smaller and faster than anybody who crawls: a dog that lay by somebody, and took their trace."""
        if any(each.top_m > PET_TOP_M or each.area_m2 > PET_AREA_M2 for _, each in self._recent):
            return False
        return self.cloud.apart_m(self._recent[0][1]) > TROT_M_S * MEMORY_S

    def _was_moving(self) -> bool:
        return self.cloud.apart_m(self._recent[0][1]) > STILL_M_S * MEMORY_S
