"""A view as a few hundred points on its edges, each with a direction.

It holds no brightness, colour or depth, and not even which side of an edge is the darker, so no photograph
can be made from it.
"""

from typing import NamedTuple

import numpy as np

from homebody.calibration.landmarks import BLUR, Edges, Landmarks
from homebody.calibration.registration import FAINT, Fit, displacement, in_picture_units
from homebody.room.fingerprint import Fingerprint

MOST_KEPT = 600
STROKE = 0.025  # of the picture: how far each way from a landmark its edge is taken to run
STEEPNESS = 10.0
NOTICEABLE = 0.006  # of the picture


class Comparison(NamedTuple):
    homography: np.ndarray | None = None  # in picture units, if the camera has moved
    is_another_view: bool = False
    is_unknown: bool = False  # too little shows, or the sensors differ


def take_fingerprint(edges: Edges) -> str:
    marks = edges.landmarks()[:MOST_KEPT]
    return Fingerprint(edges.size, marks.points, np.arctan2(*marks.normals.T[::-1])).text()


def compare_views(earlier: str, later: str) -> Comparison:
    first, second = Fingerprint.parse(earlier), Fingerprint.parse(later)
    known, shown = _landmarks(first), _landmarks(second)
    if first.size != second.size or not len(shown):
        return Comparison(is_unknown=True)
    held = Fit(known, _drawn(shown, second.size), np.eye(3))
    fit = max(held.refined(), held.searched(), key=lambda each: each.support)
    if held.support >= max(FAINT, fit.support / 2) or not fit.is_credible:
        another = held.rules_out(shown)
        return Comparison(None, another, is_unknown=not another and held.support < FAINT)
    if displacement(fit.homography, np.eye(3), first.size) < NOTICEABLE * max(first.size):
        return Comparison()
    return Comparison(in_picture_units(fit.homography, first.size))


def _landmarks(fingerprint: Fingerprint) -> Landmarks:
    angles = fingerprint.angles_rad
    return Landmarks(fingerprint.points, np.column_stack([np.cos(angles), np.sin(angles)]))


def _drawn(marks: Landmarks, size: tuple[int, int]) -> Edges:
    """The slopes that a picture would have, if each landmark were a short straight edge."""
    reach = round(STROKE * max(size))
    steps = np.stack(np.meshgrid(*[np.arange(-reach, reach + 1)] * 2), axis=-1).reshape(-1, 2)
    pixels = np.rint(marks.points).astype(int)[:, None] + steps
    offsets = pixels - marks.points[:, None]
    across = (offsets @ marks.normals[..., None])[..., 0]
    steepness = STEEPNESS * np.exp(-0.5 * (across / BLUR) ** 2 - (offsets**2).sum(axis=-1) / reach**2)
    order = np.argsort(steepness, axis=None)  # where strokes meet, the steeper is written last
    x, y = pixels.clip(0, np.subtract(size, 1)).reshape(-1, 2)[order].T
    slopes = np.zeros((size[1], size[0], 2), np.float32)
    slopes[y, x] = (steepness[..., None] * marks.normals[:, None]).reshape(-1, 2)[order]
    return Edges(slopes)
