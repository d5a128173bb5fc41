"""What the room looks like without people: for each pixel, the farthest surface seen there."""

from collections.abc import Sequence

import cv2
import numpy as np

from homebody.core.frame import Frame

MAX_RANGE_M = 10.0
UNKNOWN_M = 100.0  # stands for a hole, so that every reading lies in front of it
MIN_READ_SHARE = 0.3  # a pixel read in fewer samples is a hole that something passed in front of
REVEAL_S = 0.25  # a farther surface is believed after this long
SETTLE_S = 15.0  # a nearer thing that is no person becomes part of the room after this long
SPECKS_FASTER = 10.0  # than whole things
FORGET_S = 20.0  # a surface that gives no reading for this long may have gone
AVERAGE_S = 5.0
LONGEST_STEP_S = 1.0  # a gap in the recording is no evidence that anything stayed put
NEIGHBOURS = np.ones((3, 3), np.uint8)


def tolerance_m(depth_m: np.ndarray) -> np.ndarray:
    """About four standard deviations of a reading. Triangulation's error grows with distance squared."""
    return 0.04 + 0.006 * np.minimum(depth_m, MAX_RANGE_M) ** 2


def widen(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), NEIGHBOURS, iterations=pixels).view(bool)


def far_background(samples: Sequence[Frame]) -> np.ndarray:
    """A depth picture in millimetres of the room behind whatever moved between the samples."""
    depths_m = np.stack([frame.depth_mm for frame in samples if frame.depth_mm is not None]) / np.float32(1e3)
    return np.rint(farthest_surface_m(depths_m) * 1000).astype(np.uint16)


def farthest_surface_m(depths_m: np.ndarray) -> np.ndarray:
    """From a stack of pictures, the mean of each pixel's farthest group of readings, or 0 for a hole."""
    ordered = np.sort(depths_m, axis=0)
    reads = (ordered > 0).sum(axis=0)
    # One far reading among many may be a stray, unless the pixels around it saw as far.
    seconded = ordered[-2] if len(ordered) > 4 else ordered[-1]
    far = np.maximum(seconded, cv2.morphologyEx(ordered[-1], cv2.MORPH_OPEN, NEIGHBOURS))
    group = (np.abs(ordered - far) < tolerance_m(far)) & (ordered > 0)
    members = group.sum(axis=0)
    mean = np.where(members > 0, (ordered * group).sum(axis=0) / np.maximum(members, 1), far)
    return np.where(reads >= MIN_READ_SHARE * len(ordered), mean, 0).astype(np.float32)


class Background:
    """Only what is nearer than the background is foreground, so whoever leaves uncovers no ghost."""

    def __init__(self, depth_m: np.ndarray) -> None:
        self.depth_m = np.where(depth_m > 0, depth_m, UNKNOWN_M).astype(np.float32)
        self._nearer_s, self._farther_s, self._unread_s = np.zeros((3, *depth_m.shape), np.float32)

    def foreground(self, depth_m: np.ndarray) -> np.ndarray:
        # Edges waver by a pixel, so a reading must be in front of its neighbours' background too.
        nearest_m = cv2.erode(self.depth_m, NEIGHBOURS)
        return (depth_m > 0) & (depth_m < nearest_m - tolerance_m(nearest_m))

    def learn(self, depth_m: np.ndarray, elapsed_s: float, people: np.ndarray, things: np.ndarray) -> None:
        """Take in one picture. The masks say where people are, and where other followed things are."""
        step_s = np.float32(min(elapsed_s, LONGEST_STEP_S))
        read = depth_m > 0
        change_m, allowed_m = depth_m - self.depth_m, tolerance_m(self.depth_m)
        farther = change_m > allowed_m
        nearer = read & (change_m < -allowed_m) & ~people
        unread = ~read & ~people

        self._farther_s = (self._farther_s + min(step_s, np.float32(REVEAL_S * 0.6))) * farther
        self._unread_s = (self._unread_s + step_s) * unread
        self._nearer_s *= nearer | unread
        self._nearer_s += nearer * np.where(things, step_s, step_s * np.float32(SPECKS_FASTER))

        same = (np.abs(change_m) <= allowed_m) & ~people
        self.depth_m += change_m * same * (step_s / AVERAGE_S)
        replaced = (self._farther_s > REVEAL_S) | (nearer & (self._nearer_s > SETTLE_S))
        np.copyto(self.depth_m, depth_m, where=replaced)
        self.depth_m[self._unread_s > FORGET_S] = UNKNOWN_M

    def uncover(self, mask: np.ndarray) -> None:
        """Take a body out of the background, guessing what is behind it from either side."""
        columns = np.arange(mask.shape[1])
        mask = widen(mask, 1)
        known = ~widen(mask, 1) & (self.depth_m < UNKNOWN_M)
        left = np.maximum.accumulate(np.where(known, columns, 0), axis=1)
        right = np.minimum.accumulate(np.where(known, columns, columns[-1])[:, ::-1], axis=1)[:, ::-1]
        beside_m = np.minimum(*(np.take_along_axis(self.depth_m, side, axis=1) for side in (left, right)))
        behind_m = np.maximum(beside_m, self.depth_m + 2 * tolerance_m(self.depth_m))
        self.depth_m[mask] = np.minimum(behind_m, UNKNOWN_M)[mask]
