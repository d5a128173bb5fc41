"""Telling a frozen picture from a still room.

A live picture keeps renewing itself with the sensor's noise: at every frame if it is lightly compressed, and
at least at every keyframe if heavily. A frozen one that is then compressed is renewed once, by its first
keyframe, and after that only goes back and forth between the same few versions. A noiseless picture is never
renewed and proves nothing, so a stream must first have shown noise.
"""

import math
from collections import deque

import cv2
import numpy as np

from homebody.people.sensor_noise import SensorNoise

CHANGED_SHARE = 0.04  # of the pixels, by any amount: an encoder keeps touching fewer than this
MOVED_SHARE = 0.0005
VERSIONS = 4  # of the picture, remembered
SHORTEST_REST_S = 1.0
SETTLING_S = 3.0  # how long an encoder goes on refining a keyframe
BRIEF_WAIT_S = 5.0  # for a stream that is renewed at every frame
LONG_WAIT_S = 30.0  # longer than encoders' usual interval between keyframes
WAIT_MARGIN = 1.5  # over the longest interval at which this stream was seen to renew itself


class FreezeWatch:
    def __init__(self) -> None:
        self.since_s = 0.0  # when the picture last moved or proved itself live
        self._frozen = False
        self._noise = SensorNoise()
        self._previous = self._settled = np.empty(0)  # the last picture, and the last that showed movement
        self._versions: deque[np.ndarray] = deque(maxlen=VERSIONS)
        self._changed_s = 0.0
        self._renewed_s: float | None = None  # the one renewal since `since_s` that proves nothing
        self._last_rest = (0.0, 0.0)  # when a renewal last proved the picture live, and after how long
        self._longest_rest_s = 0.0
        self._wait_s: float | None = None

    def interrupt(self) -> None:
        """The view was lost for another reason, so the next picture starts afresh."""
        self._previous = np.empty(0)

    def update(self, time_s: float, picture: np.ndarray, moved: int) -> bool:
        """Whether this one-channel picture is frozen. A pixel that changes by over `moved` shows movement."""
        if picture.shape != self._previous.shape:
            self._note_change(time_s, picture, has_moved=True)
            self._noise.restart(time_s, picture)
        else:
            has_moved = share(cv2.absdiff(picture, self._settled) > moved) > MOVED_SHARE
            if has_moved or all(share(picture != old) > CHANGED_SHARE for old in self._versions):
                self._note_change(time_s, picture, has_moved)
            if not self._frozen:
                self._noise.watch(time_s, picture, self._previous, has_moved)
        self._previous = picture
        if not self._frozen and time_s - self._changed_s >= BRIEF_WAIT_S:
            self._wait_s = self._wait_s or self._choose_wait_s()
            self._frozen = time_s - self._changed_s >= self._wait_s
        return self._frozen

    def _note_change(self, time_s: float, picture: np.ndarray, has_moved: bool) -> None:
        rest_s, self._changed_s = time_s - self._changed_s, time_s
        if has_moved:
            self._settled = picture
            self._versions.clear()
        self._versions.append(picture)
        if not has_moved:
            if self._renewed_s is None and rest_s >= SHORTEST_REST_S:
                self._renewed_s = time_s
            if self._renewed_s is not None and time_s - self._renewed_s <= SETTLING_S:
                return
            if rest_s >= SHORTEST_REST_S:
                self._last_rest = (time_s, rest_s)
        if self._frozen:
            self._noise.forget_after(self.since_s)
        self.since_s, self._frozen, self._renewed_s, self._wait_s = time_s, False, None, None

    def _choose_wait_s(self) -> float:
        """How long the picture must stay the same, going by what the stream was like until it stopped."""
        ended_s, rest_s = self._last_rest
        if self.since_s - ended_s <= SETTLING_S:  # a keyframe ended that rest, not the end of a freeze
            self._longest_rest_s = max(self._longest_rest_s, rest_s)
        if not self._noise.was_noisy(self.since_s):
            return math.inf
        usual_s = BRIEF_WAIT_S if self._noise.was_restless(self.since_s) else LONG_WAIT_S
        return max(usual_s, WAIT_MARGIN * self._longest_rest_s)


def share(mask: np.ndarray) -> float:
    return np.count_nonzero(mask) / mask.size
