"""Everybody's joints through a recording."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from homebody.core.camera import Intrinsics, Mount
from homebody.core.detection import Silhouette
from homebody.pose.fitting import Candidates, find_candidates
from homebody.pose.library import PoseLibrary
from homebody.pose.occlusion import OcclusionMap
from homebody.pose.proposals import Recalled
from homebody.pose.sequence import best_sequence
from homebody.pose.sight import take_sight

CHANGED_SHARE = 0.02  # of a silhouette, not counting the flicker along its edge
CHANGED_DEPTH_M, CHANGED_DEPTH_SHARE = 0.03, 0.015  # the second, of the distance
CONTEXT_S = 1.0  # before and after an instant, that bear on its pose
RECALL_S = 1.5  # after a longer gap, the last pose says nothing of the next
SPAN_S = 6.0  # of instants that are settled together
SHARED_ERROR_M = 0.5  # added to every joint, times the doubt that the silhouette is one person's
_FLICKER = np.ones((2, 2), np.uint8)


class PosePoint(NamedTuple):
    instant: int
    person: int
    joints: np.ndarray  # (len(Joint), 4): x and y in picture units, depth and expected error in metres


@dataclass(eq=False)
class _Person:
    silhouette: Silhouette | None = None  # the last that was looked up
    look: Candidates | None = None
    looked_s: float = -np.inf
    recalled: Recalled | None = None
    instants: list[int] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)
    looks: list[Candidates] = field(default_factory=list)
    settled: int = 0  # so many of those are kept only as context


class PoseEstimator:
    """Give `update` each person's silhouettes in order, and `flush` at the end. Poses come some 6 s late.

    `mount` is used with depth. `occlusions` are polygons in picture units. A pose stands for `least_step_s`
    before it is looked up again.
    """

    def __init__(
        self,
        intrinsics: Intrinsics,
        mount: Mount | None = None,
        occlusions: Iterable[np.typing.ArrayLike] = (),
        library: PoseLibrary | None = None,
        least_step_s: float = 0.0,
    ) -> None:
        self._least_step_s = least_step_s
        self._intrinsics, self._mount, self._drawn = intrinsics, mount, list(occlusions)
        self._library = library or PoseLibrary.load()
        self._people: dict[int, _Person] = {}
        self.occlusion_map: OcclusionMap | None = None  # from the first silhouette on, at its size
        self.lookups = 0

    def update(
        self, instant: int, time_s: float, person: int, silhouette: Silhouette, seen: float = 1.0
    ) -> list[PosePoint]:
        """`seen` is below 1 for a silhouette that may be partly somebody else's, or only a scrap."""
        gone = [n for n, each in self._people.items() if each.times_s and time_s - each.times_s[-1] > SPAN_S]
        points = [
            point for number in gone for point in self._settle(number, self._people.pop(number), np.inf)
        ]
        state = self._people.setdefault(person, _Person())
        due = time_s - state.looked_s >= self._least_step_s
        if state.silhouette is None or (due and _has_changed(state.silhouette, silhouette)):
            step_s = time_s - state.times_s[-1] if state.times_s else 0.0
            state.looked_s = time_s
            state.silhouette, state.look = silhouette, self._look(state, silhouette, seen, step_s)
        if state.look:
            state.instants.append(instant)
            state.times_s.append(time_s)
            state.looks.append(state.look)
            if time_s - state.times_s[state.settled] > SPAN_S:
                points += self._settle(person, state, time_s - CONTEXT_S)
        return points

    def latest(self) -> list[PosePoint]:
        """Each person's newest pose as it stands now. `update` gives it again, settled, later."""
        points = []
        for person, state in self._people.items():
            if state.looks:
                first = bisect_left(state.times_s, state.times_s[-1] - CONTEXT_S)
                joints = best_sequence(np.array(state.times_s[first:]), state.looks[first:], self._intrinsics)
                points.append(PosePoint(state.instants[-1], person, joints[-1]))
        return points

    def flush(self) -> list[PosePoint]:
        people, self._people = self._people, {}
        return [point for number, state in people.items() for point in self._settle(number, state, np.inf)]

    def _look(self, state: _Person, silhouette: Silhouette, seen: float, step_s: float) -> Candidates | None:
        mask, learns = silhouette.mask, silhouette.depth_m is None  # depth shows occluders for what they are
        lens = self._intrinsics.resized(mask.shape[1], mask.shape[0])
        known = self.occlusion_map = self.occlusion_map or OcclusionMap(lens, self._drawn)
        if learns:
            known.note_silhouette(mask)
        mount, unvisited = (None, known.unvisited) if learns else (self._mount, None)
        sight = take_sight(silhouette, lens, mount, known.hiding(mask), unvisited)
        if sight is None:
            return None
        self.lookups += 1
        look = find_candidates(sight, self._library, state.recalled if step_s < RECALL_S else None)
        best = look.costs.argmin()
        state.recalled = Recalled.of(look.joints_m[best], look.statures_m[best], sight)
        if learns and sight.doubted.any():
            known.note_body(look.joints_m[best], look.statures_m[best], step_s)
        return replace(look, errors_m=np.hypot(look.errors_m, SHARED_ERROR_M * (1 - seen)))

    def _settle(self, person: int, state: _Person, until_s: float) -> list[PosePoint]:
        if not state.looks:
            return []
        times_s = np.array(state.times_s)
        joints = best_sequence(times_s, state.looks, self._intrinsics)
        kept, stop = np.searchsorted(times_s, [until_s - CONTEXT_S, until_s]).tolist()
        points = [PosePoint(state.instants[row], person, joints[row]) for row in range(state.settled, stop)]
        del state.instants[:kept], state.times_s[:kept], state.looks[:kept]
        state.settled = stop - kept
        return points


def _has_changed(before: Silhouette, now: Silhouette) -> bool:
    if before is now:
        return False
    left, top, width, height = cv2.boundingRect((before.mask | now.mask).view(np.uint8))
    crop = np.s_[top : top + height + 1, left : left + width + 1]
    changed = before.mask[crop] ^ now.mask[crop]
    if before.depth_m is not None and now.depth_m is not None:
        tolerance_m = CHANGED_DEPTH_M + CHANGED_DEPTH_SHARE * now.depth_m[crop]
        changed |= now.mask[crop] & (np.abs(now.depth_m[crop] - before.depth_m[crop]) > tolerance_m)
    solid = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, _FLICKER)
    return bool(np.count_nonzero(solid) > CHANGED_SHARE * np.count_nonzero(now.mask))
