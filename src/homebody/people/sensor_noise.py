"""Learning how a stream's pictures flicker where nothing moves."""

from collections import deque
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

LESSON_S = 1.0
LESSONS = 300
RECENT_LESSONS = 4
TILES_DOWN, TILES_ACROSS = 6, 8
NOISY_SHARE = 0.05  # of a typical tile's pixels, unlike what they were at the start of any recent lesson
STEADY_SHARE = 0.01  # of them, changed by most frames of a lesson
RESTLESS_SHARE = 0.2  # of them, changed by every frame
STILL_LESSONS = 3


class Lesson(NamedTuple):
    time_s: float
    noisy: bool
    steady: bool
    restless: bool
    still: bool


class SensorNoise:
    """Goes by the typical tile of the picture, which is background whoever moves through the others."""

    def __init__(self) -> None:
        self._lessons: deque[Lesson] = deque(maxlen=LESSONS)
        self._starts: deque[np.ndarray] = deque(maxlen=RECENT_LESSONS)
        self._start_s, self._still = 0.0, True
        self._changes: list[np.ndarray] = []

    def restart(self, time_s: float, picture: np.ndarray) -> None:
        self._starts.clear()
        self._begin(time_s, picture)

    def watch(self, time_s: float, picture: np.ndarray, previous: np.ndarray, has_moved: bool) -> None:
        self._changes.append(picture != previous)
        self._still &= not has_moved
        if time_s - self._start_s < LESSON_S:
            return
        novel = np.all([picture != start for start in self._starts], axis=0)
        noise, *changes = typical_shares([novel, *self._changes])
        steady, restless = median(changes) >= STEADY_SHARE, min(changes) >= RESTLESS_SHARE
        self._lessons.append(Lesson(time_s, noise >= NOISY_SHARE, steady, restless, self._still))
        self._begin(time_s, picture)

    def forget_after(self, time_s: float) -> None:
        while self._lessons and self._lessons[-1].time_s > time_s:
            self._lessons.pop()

    def was_noisy(self, until_s: float) -> bool:
        """Movement alone makes an encoder vary its keyframes, so noise must show between them or at rest."""
        lessons = self._until(until_s)
        noisy = [lesson for lesson in lessons if lesson.noisy]
        at_rest = sum(lesson.still for lesson in noisy) >= STILL_LESSONS
        return 2 * len(noisy) > len(lessons) and (at_rest or mostly([lesson.steady for lesson in noisy]))

    def was_restless(self, until_s: float) -> bool:
        return mostly([lesson.restless for lesson in self._until(until_s)])

    def _until(self, time_s: float) -> list[Lesson]:
        return [lesson for lesson in self._lessons if lesson.time_s <= time_s]

    def _begin(self, time_s: float, picture: np.ndarray) -> None:
        self._starts.append(picture)
        self._start_s, self._still, self._changes = time_s, True, []


def mostly(votes: list[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def typical_shares(masks: list[np.ndarray]) -> list[float]:
    """For each mask, the median over its tiles of the share that is set."""
    down, across = max(1, masks[0].shape[0] // TILES_DOWN), max(1, masks[0].shape[1] // TILES_ACROSS)
    corners = np.array([cv2.integral(mask.view(np.uint8))[::down, ::across] for mask in masks])
    counts = np.diff(np.diff(corners, axis=1), axis=2)
    return (np.median(counts, axis=(1, 2)) / (down * across)).tolist()
