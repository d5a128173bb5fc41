"""Collecting instants and track points, compactly, into the tables of `Observations`."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable

import numpy as np
import pandas as pd

from homebody.body.skeleton import Joint
from homebody.core.frame import Frame
from homebody.core.joints import JOINT_COLUMNS, JOINT_NAMES
from homebody.core.observations import PEOPLE_COLUMNS
from homebody.people.tracking import TrackPoint
from homebody.pose import PoseEstimator, PosePoint

KEY_COLUMNS = PEOPLE_COLUMNS[:2]
KEPT_JOINTS = [Joint[name.upper()] for name in JOINT_NAMES]


class _Rows:
    """Values for an instant and a person, in the order in which they came."""

    def __init__(self) -> None:
        self.keys, self.values = array("i"), array("f")

    def tables(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        keys = np.array(self.keys).reshape(-1, len(KEY_COLUMNS))
        return keys, np.frombuffer(self.values, np.float32).reshape(-1, width)

    def forget(self, before: int, width: int) -> None:
        keys, values = self.tables(width)
        kept = keys[:, 0] >= before
        self.keys, self.values = array("i", keys[kept].tobytes()), array("f", values[kept].tobytes())


class Recorder:
    """With `poses`, each point's silhouette is turned into joints."""

    def __init__(self, poses: PoseEstimator | None = None) -> None:
        self._poses, self._points, self._joints = poses, _Rows(), _Rows()
        self._times_s, self._frames = array("d"), array("q")
        self._blind: list[str] = []
        self._forgotten = 0  # instants
        self._shape_names: list[str] = []

    def add_instant(self, frame: Frame, blind: str, since_s: float) -> int:
        """Gives the instant's number. A new cause of blindness is dated back to `since_s`."""
        if blind and self._blind and self._blind[-1] != blind:
            first = bisect_left(self._times_s, since_s)
            self._blind[first:] = [blind] * (len(self._blind) - first)
        self._times_s.append(frame.time_s)
        self._frames.append(frame.index)
        self._blind.append(blind)
        return self._forgotten + len(self._blind) - 1

    def add_points(self, points: Iterable[TrackPoint]) -> None:
        for point in (point for point in points if point.instant >= self._forgotten):
            found, values = point.detection, self._points.values
            if not values:
                self._shape_names = list(found.shape)
            self._points.keys.extend((point.instant, point.person))
            values.extend((found.score, found.seen, *found.box, *found.head, *found.hips, *found.feet))
            values.extend([found.shape[name] for name in self._shape_names])
            if self._poses and found.silhouette and found.seen:
                moment = point.instant, self._times_s[point.instant - self._forgotten]
                self._add_poses(self._poses.update(*moment, point.person, found.silhouette, found.seen))

    def flush(self) -> None:
        if self._poses:
            self._add_poses(self._poses.flush())

    def forget(self, before_s: float) -> None:
        count = bisect_left(self._times_s, before_s)
        del self._times_s[:count], self._frames[:count], self._blind[:count]
        self._forgotten += count
        self._points.forget(self._forgotten, len(self._names))
        self._joints.forget(self._forgotten, len(JOINT_COLUMNS))

    def tables(
        self, from_s: float = 0.0, until_s: float = math.inf, joints: bool = True
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The instants, timed from `from_s`, and the people at those in which the room could be seen."""
        span = slice(bisect_left(self._times_s, from_s), bisect_left(self._times_s, until_s))
        times_s, blind = np.array(self._times_s[span]) - from_s, self._blind[span]
        instants = pd.DataFrame({"time_s": times_s, "frame": np.array(self._frames[span]), "blind": blind})
        first = self._forgotten + span.start
        sighted = first + np.flatnonzero(np.array(blind, object) == "")
        keys, values = self._points.tables(len(self._names))
        rows = np.flatnonzero(np.isin(keys[:, 0], sighted))
        rows = rows[np.lexsort(keys[rows].T)]
        parts = [
            pd.DataFrame(keys[rows] - np.array([first, 0], keys.dtype), columns=KEY_COLUMNS),
            pd.DataFrame(values[rows], columns=self._names, copy=False),
        ]
        if self._poses and joints:
            parts.append(pd.DataFrame(self._joints_of(keys[rows]), columns=JOINT_COLUMNS, copy=False))
        return instants, pd.concat(parts, axis=1)

    @property
    def _names(self) -> list[str]:
        return PEOPLE_COLUMNS[len(KEY_COLUMNS) :] + self._shape_names

    def _add_poses(self, points: Iterable[PosePoint]) -> None:
        for point in points:
            self._joints.keys.extend((point.instant, point.person))
            self._joints.values.frombytes(point.joints[KEPT_JOINTS].astype(np.float32).tobytes())

    def _joints_of(self, wanted: np.ndarray) -> np.ndarray:
        keys, values = self._joints.tables(len(JOINT_COLUMNS))
        asked, known = (each.view(np.int64).ravel() for each in (wanted, keys))  # two 32-bit keys as one
        _, rows, found = np.intersect1d(asked, known, return_indices=True)
        joints = np.full((len(wanted), len(JOINT_COLUMNS)), np.nan, np.float32)
        joints[rows] = values[found]
        return joints
