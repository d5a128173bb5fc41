"""People in depth pictures: background subtraction, clusters, head and shoulders, history.

After section 3.1 of the BEHAVE paper.
"""

import math
from dataclasses import replace
from itertools import combinations, count

import cv2
import numpy as np

from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.detection import Box, Detection, Silhouette
from homebody.core.frame import Frame
from homebody.people.appearance import describe
from homebody.people.depth.background import MAX_RANGE_M, Background, farthest_surface_m, widen
from homebody.people.depth.blob import Blob
from homebody.people.depth.cloud import Cloud, View, gaps_m, reduced_m
from homebody.people.depth.clusters import cluster, split_by_heads
from homebody.people.depth.dark_clothes import fill_dark_bodies
from homebody.people.depth.evidence import Evidence
from homebody.people.depth.head_search import HeadSearch
from homebody.people.depth.heads import head_probability
from homebody.people.depth.matching import Matching
from homebody.people.depth.measure import measure
from homebody.people.depth.still import still_people
from homebody.people.depth.supports import Supports
from homebody.people.lifecycle import Absence, TrackState, decide_absent_state, log_transition

MIN_BARE_FLOOR_FRACTION = 0.9
WORKING_FOCAL_LENGTH = 145.0  # pixels: a head at 9 m is still three across
LEAST_BODY_M2 = 0.08
MAX_SIDE = 320  # the head detector works at this size
FIRST_LOOK_S = 0.1
SURVEY_S = 10.0  # between looks at where the furniture stands
LOST_S = 0.6  # a thing that is out of sight for longer must start a new trace
MIN_NEW_AREA_M2 = 0.04
LEAP_M = 1.5  # after a step this long, it may be somebody else
SHED_GAP_M = 0.6
APART_M = 0.9
GUARD_PIXELS = 3
LOWEST_CAMERA_M = 1.0  # where no floor shows


class DepthFinder:
    """Call `update` with each analysed frame, in order.

    `samples` are frames from across the recording, or a stream's first one. Without a `mount` the camera is
    taken to be level, with the floor at the lowest thing in view.
    """

    def __init__(self, intrinsics: Intrinsics, samples: list[Frame], mount: Mount | None = None) -> None:
        lens = _reduced(intrinsics, WORKING_FOCAL_LENGTH)
        depths_m = np.stack([reduced_m(frame, lens) for frame in samples])
        room_m = farthest_surface_m(depths_m)
        self._view = View(Camera(lens, mount or _level_mount(room_m, lens)))
        self._heads = HeadSearch(self._view, replace(self._view.camera, intrinsics=_reduced(intrinsics)))
        self._background = Background(room_m)
        still = still_people(
            self._view, room_m, depths_m, lambda index: self._heads.everywhere(samples[index])
        )
        self._background.uncover(still)
        self._supports, self._supports_age_s = self._survey(), 0.0
        self._blobs: list[Blob] = []
        self._traces = count(1)
        self._time_s: float | None = None

    def update(self, frame: Frame) -> list[Detection]:
        """Everything that may be a person, and the people who are held where they were last seen."""
        read_m, time_s = reduced_m(frame, self._view.camera.intrinsics), frame.time_s
        elapsed_s = FIRST_LOOK_S if self._time_s is None else time_s - self._time_s
        self._time_s = time_s
        depth_m, foreground = self._with_dark_bodies(read_m)
        things = cluster(self._view.cloud(depth_m, foreground))
        heads = self._heads.update(frame, things, self._blobs)
        pieces = [part for thing in things for part in split_by_heads(thing, self._heads.lasting)]
        matching = Matching(self._blobs, pieces, self._heads.lasting, time_s)

        new = {self._begin(piece, time_s): piece for piece in matching.new if piece.area_m2 > MIN_NEW_AREA_M2}
        found = matching.found | new
        for blob, piece in found.items():
            untangled = blob.confusable and blob not in matching.confusable
            if untangled or piece.apart_m(blob.cloud) > LEAP_M:
                blob.trace = next(self._traces)
            blob.confusable = blob in matching.confusable
            blob.move(piece, time_s, blob in matching.entangled)
            blob.set_state(TrackState.VISIBLE, time_s, "foreground")
            blob.note_head(head_probability(piece, heads))
            was_person = blob.is_person
            self._observe(blob, frame, read_m, depth_m, elapsed_s)
            if blob.is_person and not was_person:
                log_transition(blob.trace, time_s, None, blob.state, f"head score {blob.head_score:.2f}")
        for blob in [blob for blob in found if blob.is_person and blob.trots()]:
            _hand_back(blob, [other for other in found if other is not blob])
        missing = [blob for blob in self._blobs if blob not in found and blob not in matching.doubles]
        for blob in missing:
            self._miss(blob, depth_m, foreground, time_s)
        self._blobs = [*found, *(blob for blob in missing if blob.is_held or time_s - blob.seen_s < LOST_S)]

        present = [blob for blob in self._blobs if blob in found or blob.is_held]
        self._note_who_is_apart([blob for blob in present if blob.is_person])
        self._learn(read_m, elapsed_s)
        return [blob.detection for blob in present if blob.detection]

    def check_position(self, frame: Frame, box: Box) -> bool:
        """Return whether `frame` shows bare floor in the normalized `box`."""
        depth_m = reduced_m(frame, self._view.camera.intrinsics)
        has_reading = (depth_m > 0) & (depth_m < MAX_RANGE_M)
        is_floor = has_reading & ~self._view.mask([self._view.cloud(depth_m, has_reading)])
        x0, y0, x1, y1 = np.rint(np.clip(box, 0, 1) * np.tile(depth_m.shape[::-1], 2)).astype(int)
        window = is_floor[y0:y1, x0:x1]
        return bool(np.count_nonzero(window) > MIN_BARE_FLOOR_FRACTION * window.size)

    def _with_dark_bodies(self, depth_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picture with them filled in, and its foreground."""
        foreground = self._background.foreground(depth_m)
        filled_m = fill_dark_bodies(depth_m, foreground, self._background.depth_m, self._view)
        return filled_m, foreground if filled_m is depth_m else self._background.foreground(filled_m)

    def _survey(self) -> Supports:
        room_m = self._background.depth_m
        return Supports(self._view.cloud(room_m, room_m < MAX_RANGE_M))

    def _begin(self, piece: Cloud, time_s: float) -> Blob:
        people = (blob.cloud for blob in self._blobs if blob.is_person)
        shed = any(gaps_m(piece.sketch_m, body.sketch_m).min() < SHED_GAP_M for body in people)
        return Blob(next(self._traces), piece, time_s, Evidence(piece, shed))

    def _observe(
        self, blob: Blob, frame: Frame, read_m: np.ndarray, depth_m: np.ndarray, elapsed_s: float
    ) -> None:
        cloud = blob.cloud
        if blob.evidence.left_behind(cloud, frame.time_s, depth_m):
            blob.trace, blob.evidence = next(self._traces), Evidence(cloud, shed=True)
        blob.evidence.weigh(cloud, blob.head_score, self._view, elapsed_s)
        silhouette = Silhouette(self._view.mask([cloud]), depth_m)
        found = measure(blob, self._view, self._supports, depth_m)
        shape = found.shape | {"unread_share": float(np.mean(read_m.ravel()[cloud.pixels] == 0))}
        blob.detection = replace(found, shape=shape, silhouette=silhouette)
        if frame.colour is not None:
            mask = silhouette.mask.view(np.uint8)
            mask = cv2.resize(mask, frame.colour.shape[1::-1], interpolation=cv2.INTER_NEAREST).view(bool)
            histogram = describe(frame.colour, blob.detection.box, mask)
            blob.detection = replace(blob.detection, histogram=histogram)

    def _miss(self, blob: Blob, depth_m: np.ndarray, foreground: np.ndarray, time_s: float) -> None:
        """Decide whether somebody whom this picture does not show is still there."""
        if not (blob.is_person and blob.detection):
            return
        if blob.detection.seen > 0:
            blob.sunk = blob.sank_from_sight(self._view, depth_m)
            blob.detection = replace(blob.detection, seen=0.0, histogram=None)
        is_occluded = blob.eclipsed(self._view, depth_m, foreground)
        # Depth shows a still person directly, so one who is neither hidden nor down has left.
        absence = Absence(time_s - blob.seen_s, blob.sunk, is_occluded, may_have_left=not is_occluded)
        blob.set_state(decide_absent_state(absence), time_s, "no foreground")

    def _note_who_is_apart(self, people: list[Blob]) -> None:
        for first, second in combinations(people, 2):
            if first.cloud.apart_m(second.cloud) > APART_M:
                first.others.add(second)
                second.others.add(first)
        for blob in people:
            blob.others.intersection_update(self._blobs)

    def _learn(self, depth_m: np.ndarray, elapsed_s: float) -> None:
        people = widen(self._view.mask([blob.cloud for blob in self._blobs if blob.is_person]), GUARD_PIXELS)
        doubtful = [blob.cloud for blob in self._blobs if not blob.evidence.door_like]
        things = widen(self._view.mask(doubtful), GUARD_PIXELS)
        self._background.learn(depth_m, elapsed_s, people, things)
        self._supports_age_s += elapsed_s
        if self._supports_age_s > SURVEY_S:
            self._supports, self._supports_age_s = self._survey(), 0.0


def _reduced(lens: Intrinsics, focal_length: float = math.inf) -> Intrinsics:
    scale = min(1.0, focal_length / lens.fx, MAX_SIDE / max(lens.width, lens.height))
    return lens.resized(round(lens.width * scale), round(lens.height * scale))


def _level_mount(room_m: np.ndarray, lens: Intrinsics) -> Mount:
    drops_m = (np.arange(lens.height)[:, None] - lens.cy) / lens.fy * room_m
    return Mount(max(float(np.quantile(drops_m, 0.99)), LOWEST_CAMERA_M), 0.0, 0.0)


def _hand_back(dog: Blob, others: list[Blob]) -> None:
    """The person is whatever still lies where the dog set off. If nothing does, they are not given up."""
    if stayed := dog.stayed:
        large = (each for each in others if each.cloud.area_m2 > LEAST_BODY_M2)
        left = [each for each in large if gaps_m(each.cloud.sketch_m, stayed.sketch_m).min() < SHED_GAP_M]
        if left:
            max(left, key=lambda each: each.cloud.area_m2).evidence.odds = dog.evidence.odds
            dog.evidence.take_for_a_pet()
