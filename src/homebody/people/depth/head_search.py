"""Looking for heads where there is doubt, since the detector costs nearly as much as all the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from homebody.core.camera import Camera
from homebody.core.frame import Frame
from homebody.people.depth.background import widen
from homebody.people.depth.blob import Blob
from homebody.people.depth.body_shapes import BUST_M2
from homebody.people.depth.cloud import Cloud, View, reduced_m
from homebody.people.depth.crowns import CROWN_HEIGHTS_M
from homebody.people.depth.evidence import FIRST_ODDS
from homebody.people.depth.heads import LIKELY_HEAD, Head, heads_on, shipped_detector

CHECK_S = 0.45  # between looks at what is in no doubt
HEAD_M2 = 0.02  # the least that shows of a head and neck
STEP_M, GROWTH = 0.3, 1.4  # of one body, from a picture to the next
MARGIN_PIXELS = 2  # a crown is often a ragged reading just outside the foreground
FADING_S = 1.5
HEAD_STEP_M = 1.0  # between two looks, as of somebody who rises or falls


@dataclass(frozen=True)
class SmallHeadConfig:
    """A second search scale for static people, since the detector was fitted on taller people."""

    scale: float = 1.2  # Magnifies a person of 1.4 m to about 1.7 m.
    max_head_height_m: float = 1.05  # Seated on low furniture; higher heads are found without scaling.
    min_sample_fraction: float = 0.5  # Of the background samples, that must show the head there.


SMALL_HEAD_CONFIG = SmallHeadConfig()


class HeadSearch:
    """`camera` is that of the detector's pictures, which are finer than the view's.

    `lasting` holds the likely heads of the latest picture, and fading ones of the last second that are still
    on something. One poor look then does not merge two people who touch.
    """

    def __init__(self, view: View, camera: Camera) -> None:
        self._view, self._camera = view, camera
        self._checked_s = self._time_s = -math.inf
        self.lasting: list[Head] = []
        self._latest: list[Head] = []
        self._small_heads_by_sample: list[list[Head]] = []

    def everywhere(self, frame: Frame) -> list[Head]:
        """Return the heads in the background sample `frame`, and record its small heads for `update`.

        A low head may be listed once for each scale.
        """
        depth_m = reduced_m(frame, self._camera.intrinsics)
        small_heads = self._find_small_heads(depth_m)
        self._small_heads_by_sample.append([head for head in small_heads if head.probability > LIKELY_HEAD])
        return shipped_detector().find(depth_m, self._camera) + small_heads

    def update(self, frame: Frame, things: Sequence[Cloud], blobs: Sequence[Blob]) -> list[Head]:
        """The heads on the things. Between checks, one that is known and alone takes its head along."""
        continued, least_m2 = {}, HEAD_M2
        if frame.time_s - self._checked_s > CHECK_S:
            self._checked_s = frame.time_s
        else:
            continued, least_m2 = _continued(things, blobs), BUST_M2 / 2
        carried, doubtful = [], []
        for thing in things:
            if thing.area_m2 < least_m2 or thing.top_m < CROWN_HEIGHTS_M[0]:
                continue
            blob = continued.get(thing)
            if blob and (blob.is_person or not (blob.head_score or blob.evidence.odds > FIRST_ODDS)):
                step_m = thing.centre_m - blob.cloud.centre_m
                carried += [head.moved(step_m) for head in heads_on(blob.cloud, self._latest)]
            else:
                doubtful.append(thing)
        found = self._on(frame, doubtful, blobs) if doubtful else []
        self._latest = found + [
            old for old in carried if all(math.dist(old.centre_m, new.centre_m) > STEP_M for new in found)
        ]
        self._remember(things, math.exp((self._time_s - frame.time_s) / FADING_S))
        self._time_s = frame.time_s
        return self._latest

    def _remember(self, things: Sequence[Cloud], kept_share: float) -> None:
        heads = [head for head in self._latest if head.probability > LIKELY_HEAD]
        missed, unmatched = set(self.lasting), set(heads)
        pairs = [(math.dist(old.centre_m, new.centre_m), old, new) for old in self.lasting for new in heads]
        for apart_m, old, new in sorted(pairs, key=lambda pair: pair[0]):
            if apart_m < HEAD_STEP_M and old in missed and new in unmatched:
                missed.remove(old)
                unmatched.remove(new)
        faded = [
            replace(old, probability=kept_share * old.probability)
            for old in self.lasting
            if old in missed
            and kept_share * old.probability > LIKELY_HEAD
            and all(math.dist(old.centre_m[:2], new.centre_m[:2]) > STEP_M for new in heads)
        ]
        self.lasting = heads + (heads_on(Cloud.join(things), faded) if things and faded else [])

    def _on(self, frame: Frame, things: Sequence[Cloud], blobs: Sequence[Blob]) -> list[Head]:
        depth_m = reduced_m(frame, self._camera.intrinsics)
        searched = self._build_search_mask(things, depth_m.shape)
        heads = heads_on(Cloud.join(things), shipped_detector().find(depth_m, self._camera, searched))
        likely_heads = [head for head in heads if head.probability > LIKELY_HEAD]
        unidentified = [
            thing
            for thing in things
            if self._has_static_small_head(thing)
            and not heads_on(thing, likely_heads)
            and not any(blob.is_person and thing.apart_m(blob.cloud) < HEAD_STEP_M for blob in blobs)
        ]
        if unidentified:
            searched = self._build_search_mask(unidentified, depth_m.shape)
            heads += heads_on(Cloud.join(unidentified), self._find_small_heads(depth_m, searched))
        return heads

    def _has_static_small_head(self, cloud: Cloud) -> bool:
        """Return whether enough background samples had a small head on `cloud`."""
        hit_count = sum(bool(heads_on(cloud, heads)) for heads in self._small_heads_by_sample)
        return hit_count >= max(SMALL_HEAD_CONFIG.min_sample_fraction * len(self._small_heads_by_sample), 1)

    def _build_search_mask(self, clouds: Sequence[Cloud], shape: tuple[int, ...]) -> np.ndarray:
        """Return the dilated pixels of `clouds` as a mask of `shape`."""
        mask = widen(self._view.mask(clouds), MARGIN_PIXELS).view(np.uint8)
        return cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).view(bool)

    def _find_small_heads(self, depth_m: np.ndarray, searched: np.ndarray | None = None) -> list[Head]:
        """Return the low heads within the mask `searched`, found in a magnified copy of `depth_m`."""
        scale = SMALL_HEAD_CONFIG.scale
        mount = replace(self._camera.mount, height_m=self._camera.mount.height_m * scale)
        return [
            Head(head.centre_m / scale, head.torso_m / scale, head.probability)
            for head in shipped_detector().find(depth_m * scale, replace(self._camera, mount=mount), searched)
            if head.centre_m[2] / scale < SMALL_HEAD_CONFIG.max_head_height_m
        ]


def _continued(things: Sequence[Cloud], blobs: Sequence[Blob]) -> dict[Cloud, Blob]:
    """The things that plainly are one blob: in its place, no larger, and with nobody else in them."""
    nearest: dict[Cloud, list[Blob]] = {}
    for blob in blobs if things else ():
        nearest.setdefault(min(things, key=blob.cloud.apart_m), []).append(blob)
    continued = {}
    for thing, near in nearest.items():
        inside = [blob for blob in near if thing.apart_m(blob.cloud) < STEP_M + thing.spans_m[0] / 2]
        for blob in inside:
            same = thing.apart_m(blob.cloud) < STEP_M and thing.area_m2 < GROWTH * blob.cloud.area_m2
            if same and not any(other.is_person or other.head_score for other in inside if other is not blob):
                continued[thing] = blob
    return continued
