"""Where the camera points at each frame, against a reference view."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.calibration.frame_alignment import estimate_frame_shift
from homebody.calibration.landmarks import Edges, Landmarks
from homebody.calibration.registration import (
    FAINT,
    FAIR,
    FEWEST_LANDMARKS,
    ON_EDGE,
    OUTDONE,
    SURE,
    Fit,
    displacement,
)
from homebody.core.frame import Frame

MOST_LANDMARKS = 200
SWAY, FEWEST_BLOCKS = 3.0, 18  # a move of fewer pixels must show in so many blocks of the picture
UNMOVED = np.eye(3)
AT_REST, SETTLING_S = 0.4, 2.0  # pixels at the working size, for so long
AS_GOOD = 0.9  # of a new fit's support: with this much, the old one stands
RENEW_MOVING_S, RENEW_RESTING_S = 0.5, 10.0
MAX_PAN = 0.5  # of the longer side, up to which frame alignment may carry the view
SEARCH_EVERY_S = 1.0  # while the view is not recognised
STRANGE_S = 3.0  # another view for less time than this may be somebody who passes the lens
GLANCE_CHANGE, GLANCE_SHARE = 0.25, 0.45  # of an edge's contrast; of the edges, that must show less
FAINTEST_CONTRAST = 4  # grey levels or millimetres
SKETCH_SIZE = (32, 24)
SKETCH_CHANGE, SKETCH_SHARE = 0.04, 0.7  # of a value; of the picture, that must show less


@dataclass(frozen=True)
class _Glance:
    """The pixels on both sides of some edges. While enough of them keep their values, nothing has moved."""

    marks: Landmarks
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    allowed: np.ndarray

    @classmethod
    def at(cls, marks: Landmarks, size: tuple[int, int], picture: np.ndarray) -> _Glance:
        sides = marks.points + np.multiply.outer((-1, 1), marks.normals)
        columns, rows = ((sides + 0.5) * picture.shape[::-1] / size).astype(int).transpose(2, 0, 1)
        values = picture[rows, columns].astype(np.int32)
        contrast = np.abs(values[0] - values[1])
        kept = contrast >= FAINTEST_CONTRAST
        return cls(
            marks[kept], rows[:, kept], columns[:, kept], values[:, kept], GLANCE_CHANGE * contrast[kept]
        )

    def is_same(self, picture: np.ndarray) -> bool:
        change = np.abs(picture[self.rows, self.columns] - self.values).max(axis=0)
        return self.marks.share(change <= self.allowed) >= GLANCE_SHARE


class CameraWatch:
    """A camera at rest gets the benefit of the doubt: it has moved only if the room shows somewhere else.

    The reference's own landmarks are kept for ever, so that errors do not add up. Fresh ones join them once
    they have stayed put for a while, which carries the view through a pan or a change of light.
    """

    def __init__(self, reference: Edges, example: Frame) -> None:
        """`example` is a frame of the reference view."""
        self.homography = UNMOVED  # from the reference to the latest frame, in pixels at the working size
        self.recognised = True  # whether the latest frame confirmed it
        self.lost_since_s: float | None = None
        self.size = reference.size
        self._marks = self._original = reference.landmarks()[:MOST_LANDMARKS]
        self._on_trial = self._original[:0]
        self._in_depth = example.depth_mm is not None  # has fewer edges, but no light that takes them away
        self._glance: _Glance | None = None
        self._previous_picture = _one_channel(example)
        self._sketch = _sketch(_one_channel(example))  # of the last frame that was recognised
        self._rest = UNMOVED  # where the camera last paused
        self._moved_s = self._renewed_s = self._searched_s = -np.inf
        self._strange_s: float | None = None

    def update(self, frame: Frame) -> None:
        if len(self._original) < FEWEST_LANDMARKS:  # a bare room shows no movement
            return
        picture = _one_channel(frame)
        previous_picture, self._previous_picture = self._previous_picture, picture
        resting = frame.time_s - self._moved_s > SETTLING_S
        due = frame.time_s - self._renewed_s >= (RENEW_RESTING_S if resting else RENEW_MOVING_S)
        if resting and not due and self._glance and self._glance.is_same(picture):
            self._accept(self.homography, frame.time_s)
            return
        held = Fit(self._marks, Edges.of(frame), self.homography)
        fit = self._from_rest(held, frame.time_s) if resting else self._follow(held, frame.time_s)
        if fit is None:
            if resting or not self._follow_pan(previous_picture, picture, frame.time_s):
                self._doubt(held, picture, frame.time_s, resting)
            return
        self._accept(fit.homography, frame.time_s)
        self._glance = _Glance.at(fit.placed[fit.found], self.size, picture)
        self._sketch = _sketch(picture)
        if due:
            self._renew(fit, frame.time_s)

    def visit(self, sample: Frame) -> None:
        """In place of `update`, for frames that are far apart in time."""
        held = Fit(self._marks + self._on_trial, Edges.of(sample), self.homography)
        self.recognised = True
        fit = self._from_rest(held, sample.time_s)
        self.recognised = fit is not None
        if fit is not None and fit is not held:
            self.homography = fit.homography
            self._renew(fit, sample.time_s)

    def _from_rest(self, held: Fit, time_s: float) -> Fit | None:
        if held.support >= SURE:
            return held
        fit = self._nudged(held) if held.support >= FAINT else self._search(held, time_s)
        return held if fit and self._may_be_a_sway(fit, held) else fit

    def _nudged(self, held: Fit) -> Fit:
        """Either much of the room is hidden, or the camera has moved a hair."""
        close = held.refined((2, 2))
        return close if close.support >= max(SURE, 2 * held.support) and close.is_credible else held

    def _may_be_a_sway(self, fit: Fit, held: Fit) -> bool:
        """In a bare room, a slight or unclear move may rest on only a door and somebody standing."""
        blocks = np.unique(fit.placed[fit.found].blocks(self.size))
        slight = displacement(fit.homography, held.homography, self.size) < SWAY
        return len(blocks) < FEWEST_BLOCKS and (slight or fit.support < OUTDONE * held.support)

    def _follow(self, held: Fit, time_s: float) -> Fit | None:
        fit = held.refined()
        if held.support >= max(FAIR, AS_GOOD * fit.support):
            return held
        if fit.support < SURE:
            fit = max(fit, held.searched((0,)), key=lambda each: each.support)
        return fit if fit.is_credible else self._search(held, time_s)

    def _follow_pan(self, previous_picture: np.ndarray, picture: np.ndarray, time_s: float) -> bool:
        """Carry the view through a pan in which too few landmarks show. Return whether that succeeded."""
        if self._in_depth or self.lost_since_s is not None:
            return False
        motion = estimate_frame_shift(previous_picture, picture, self.size)
        if motion is None or displacement(motion @ self.homography, UNMOVED, self.size) > MAX_PAN * max(
            self.size
        ):
            return False
        self.homography, self._moved_s, self.recognised = motion @ self.homography, time_s, False
        return True

    def _search(self, held: Fit, time_s: float) -> Fit | None:
        if not self.recognised and time_s - self._searched_s < SEARCH_EVERY_S:
            return None
        self._searched_s = time_s
        fit = held.searched()
        if not fit.is_credible and self.homography is not UNMOVED:
            again = Fit(self._original, held.edges, UNMOVED).searched()
            fit = max(fit, again, key=lambda each: (each.is_credible, each.support))
        return fit if fit.is_credible or (self._in_depth and fit.outdoes(held)) else None

    def _accept(self, homography: np.ndarray, time_s: float) -> None:
        if homography is not self._rest and displacement(homography, self._rest, self.size) > AT_REST:
            self._rest, self._moved_s = homography, time_s
        elif time_s - self._moved_s > SETTLING_S:
            if self._rest is not UNMOVED and displacement(homography, UNMOVED, self.size) < ON_EDGE:
                self._rest = UNMOVED
            homography = self._rest
        self.homography, self.recognised = homography, True
        self.lost_since_s = self._strange_s = None

    def _doubt(self, held: Fit, picture: np.ndarray, time_s: float, resting: bool) -> None:
        self.recognised = False
        if self.lost_since_s is not None:
            return
        if not resting:
            self.lost_since_s = time_s
        elif self._searched_s == time_s:
            strange = Fit(self._original, held.edges, held.homography).rules_out(held.edges.landmarks())
            strange = strange and not self._looks_the_same(picture)
            self._strange_s = (time_s if self._strange_s is None else self._strange_s) if strange else None
            if self._strange_s is not None and time_s - self._strange_s >= STRANGE_S:
                self.lost_since_s = self._strange_s

    def _looks_the_same(self, picture: np.ndarray) -> bool:
        """In a bare room the landmarks are on people and doors, and go with them while the walls stay."""
        return bool(
            np.mean(np.abs(_sketch(picture) - self._sketch) <= SKETCH_CHANGE * self._sketch) > SKETCH_SHARE
        )

    def _renew(self, fit: Fit, time_s: float) -> None:
        back = np.linalg.inv(fit.homography)
        trial = Fit(self._on_trial, fit.edges, fit.homography)
        self._marks = self._original + trial.placed[trial.found].moved(back)
        self._on_trial, self._renewed_s = fit.edges.landmarks()[:MOST_LANDMARKS].moved(back), time_s


def _sketch(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, SKETCH_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)


def _one_channel(frame: Frame) -> np.ndarray:
    if frame.depth_mm is not None:
        return frame.depth_mm
    assert frame.colour is not None
    return frame.colour[..., 1]
