"""Looking out for pets, and for whatever the room's own detectors find, while a recording is perceived."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import itemgetter
from pathlib import Path
from typing import Protocol, runtime_checkable

import cv2
import numpy as np
import pandas as pd

from homebody.core.frame import Frame
from homebody.core.observations import FIND_COLUMNS
from homebody.core.ontology import is_a
from homebody.detectors.objects import KINDS, Objects

LOOK_EVERY_S = 1.0
THUMBNAIL_SHRINK = 8  # so that the smallest head sought covers a few pixels, and noise averages out
CHANGED_LEVELS = 10
NOTHING = np.empty((0, 5))  # finds are rows of a score and a box in picture units


@runtime_checkable
class PetFinder(Protocol):
    def pets(self) -> Objects: ...

    def learn_of_pets(self, boxes: np.ndarray, scores: np.ndarray) -> None: ...


class Spotter:
    """`detectors` names a model for each kind. If `finder` knows of pets, it and they tell each other."""

    def __init__(self, detectors: Mapping[str, Path], finder: object) -> None:
        self._detectors = {}
        if detectors:
            from homebody.detectors.stationary.detector import StationaryDetector

            self._detectors = {kind: StationaryDetector.load(path) for kind, path in detectors.items()}
        self._finder = finder if isinstance(finder, PetFinder) else None
        self._looked_s = -np.inf
        self._thumbnail: np.ndarray | None = None  # of the last picture that was searched
        self._found: dict[str, np.ndarray] = {}
        self._looks: dict[str, list[tuple[float, np.ndarray]]] = {}  # only those that changed something

    def update(self, frame: Frame) -> None:
        """Call it after the finder has had the frame."""
        if frame.colour is None or frame.time_s - self._looked_s < LOOK_EVERY_S - 1e-6:
            return
        self._looked_s = frame.time_s
        if self._detectors:
            self._search(cv2.cvtColor(frame.colour, cv2.COLOR_RGB2GRAY))
        found = dict(self._found)
        if self._finder:
            for kind in (kind for kind in self._found if is_a(kind, "pet")):
                self._finder.learn_of_pets(found[kind][:, 1:], found[kind][:, 0])
            pets = self._finder.pets()
            for box, score, kind in zip(pets.boxes, pets.scores, pets.kinds, strict=True):
                found[KINDS[kind]] = np.vstack([found.get(KINDS[kind], NOTHING), [score, *box]])
        for kind in sorted(found.keys() | self._looks.keys()):
            self._log(frame.time_s, kind, found.get(kind, NOTHING))

    def table(self, from_s: float, until_s: float) -> pd.DataFrame:
        """For `Observations.finds`, timed from `from_s`. It begins with the looks that still held then."""
        rows = [
            (max(time_s - from_s, 0.0), kind, *row)
            for kind, looks in self._looks.items()
            for time_s, finds in looks[
                _latest(looks, from_s) : bisect_left(looks, until_s, key=itemgetter(0))
            ]
            for row in finds.tolist() or [[0.0, *[np.nan] * 4]]
        ]
        return pd.DataFrame(sorted(rows, key=itemgetter(0)), columns=FIND_COLUMNS)

    def forget(self, before_s: float) -> None:
        for looks in self._looks.values():
            del looks[: _latest(looks, before_s)]

    def _search(self, grey: np.ndarray) -> None:
        size = [max(side // THUMBNAIL_SHRINK, 1) for side in grey.shape[::-1]]
        thumbnail, before = cv2.resize(grey, size, interpolation=cv2.INTER_AREA), self._thumbnail
        comparable = before is not None and before.shape == thumbnail.shape
        if comparable and cv2.absdiff(thumbnail, np.asarray(before)).max() < CHANGED_LEVELS:
            return
        self._thumbnail = thumbnail
        for kind, detector in self._detectors.items():
            boxes, scores = detector.find(grey)
            self._found[kind] = np.column_stack([scores, boxes / np.tile(grey.shape[::-1], 2)])

    def _log(self, time_s: float, kind: str, finds: np.ndarray) -> None:
        looks = self._looks.setdefault(kind, [])
        if not looks or not np.array_equal(finds, looks[-1][1]):
            looks.append((time_s, finds))


def _latest(looks: list[tuple[float, np.ndarray]], time_s: float) -> int:
    return max(bisect_right(looks, time_s, key=itemgetter(0)) - 1, 0)
