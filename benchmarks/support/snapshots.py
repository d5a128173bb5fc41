"""Scoring finds against the people of simulated depth pictures.

A find has an owner, which is a person's number, or 0 for nobody. The first find of somebody who is visible
is right; the first of somebody who is not is left out; every other is false.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from homebody.core.camera import Camera
from homebody.core.frame import Frame
from homebody.people.depth import DepthFinder
from homebody.people.depth.heads import offsets_m
from training.depth_snapshots import Person, Snapshot

WATCHED_S = np.arange(6) * 0.2
OWNED_SHARE = 1 / 3  # of a silhouette, which may take in a chair
FAR_M = 6.0
ACROSS_M, ALONG_M = 0.25, 0.5  # the line of sight, from a found head to the true one


@dataclass
class Tally:
    right: int = 0
    false: int = 0
    visible: int = 0
    far_right: int = 0
    far_visible: int = 0

    def add(self, people: Sequence[Person], owners: Sequence[int]) -> None:
        self.false += len(owners) - len(set(owners) - {0})
        for number, person in enumerate(people, start=1):
            far = person.visible and bool(np.hypot(*person.head_m[:2]) > FAR_M)
            self.visible += person.visible
            self.right += person.visible and number in owners
            self.far_visible += far
            self.far_right += far and number in owners

    def figures(self, prefix: str) -> dict[str, float]:
        return {
            f"{prefix}precision": self.right / max(self.right + self.false, 1),
            f"{prefix}recall": self.right / self.visible,
            f"{prefix}recall_beyond_6_m": self.far_right / max(self.far_visible, 1),
        }


def finder_owners(snapshot: Snapshot, seen_empty: bool) -> list[int]:
    """Whom the whole finder reports after a second in which nobody moves."""
    frames = [Frame(time_s, index, None, snapshot.read(index)) for index, time_s in enumerate(WATCHED_S)]
    empty = [
        Frame(0.0, index, None, snapshot.read(-1 - index, empty=True)) for index in range(3 * seen_empty)
    ]
    finder = DepthFinder(snapshot.camera.intrinsics, empty or frames, snapshot.camera.mount)
    *_, last = map(finder.update, frames)
    owners = []
    for mask in (found.silhouette.mask for found in last if found.score > 0.5 and found.silhouette):
        labels = cv2.resize(snapshot.labels, mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)[mask]
        shares = np.bincount(labels, minlength=2)[1:] / len(labels)
        owners.append(int(shares.argmax()) + 1 if shares.max() > OWNED_SHARE else 0)
    return owners


def head_owners(heads_m: Sequence[np.ndarray], camera: Camera, people: Sequence[Person]) -> list[int]:
    """Whose head each of the points, in room metres, is at."""
    owners = []
    true_m = camera.mount.to_camera(np.reshape([person.head_m for person in people], (-1, 3)))
    for head_m in heads_m:
        across_m, along_m = offsets_m(true_m, camera.mount.to_camera(head_m))
        near = (across_m < ACROSS_M) & (along_m < ALONG_M)
        owners.append(int(np.where(near, across_m + along_m, np.inf).argmin()) + 1 if near.any() else 0)
    return owners
