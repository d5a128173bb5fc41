"""Frames as a fixed pinhole camera would have filmed them. Those of such a camera pass untouched."""

from array import array
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from homebody.calibration.camera_watch import UNMOVED, CameraWatch
from homebody.calibration.fingerprint import take_fingerprint
from homebody.calibration.landmarks import Edges
from homebody.calibration.margins import Margins
from homebody.calibration.registration import in_picture_units, units_to_pixels
from homebody.core.camera import Intrinsics
from homebody.core.distortion import Distortion
from homebody.core.frame import Frame
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.core.view import VIEW_COLUMNS, homographies, mapped_boxes, transformed, with_places_mapped
from homebody.room import CameraSettings
from homebody.sources.rig import Lens

SLIGHT, FARTHEST = 0.08, 0.75  # of the picture: the canvas grows for a view that strays between these
_SIDES = np.array([(0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)])


class Steadier:
    """Lays frames on a canvas: the reference view, widened to hold what the samples show of a pan.

    Finders work on the canvas, with `samples` and `intrinsics`. `finish` takes their results back to the
    reference view, which is the first sample's unless no other sample resembles that.
    """

    def __init__(self, samples: list[Frame], intrinsics: Intrinsics, distortion: Distortion | None) -> None:
        self.lens, self.distortion = intrinsics, distortion  # of the picture as filmed
        self._size = _picture(samples[0]).shape[1], _picture(samples[0]).shape[0]
        self._placed = _place_samples([self._straightened(frame) for frame in samples])
        self._corner, self._canvas_size = self._choose_canvas([view for _, view in self._placed])
        self._indices, self._views = array("q"), array("f")  # of the frames at which the view changed
        self._homography = self._view = UNMOVED
        self.samples = [self._steadied(frame, view) for frame, view in self._placed]
        pinhole = distortion.straightened if distortion else intrinsics
        lens = pinhole.resized(*self._size)
        left, top = self._corner.tolist()
        canvas = Intrinsics(*self._canvas_size, lens.fx, lens.fy, lens.cx - left, lens.cy - top)
        self.intrinsics = pinhole if self._canvas_size == self._size else canvas
        shown = self.reference_samples
        edges = Edges.common_to(shown)
        self._watch = CameraWatch(edges, shown[0])
        if distortion:  # a fingerprint is of the picture as filmed, on which zones are drawn
            unmoved = {frame.time_s for frame, view in self._placed if view is UNMOVED}
            shown = [frame for frame in samples if frame.time_s in unmoved]
        if shown[0].depth_mm is not None:  # or somebody who sat through most of it would pass for the room
            from homebody.people.depth import far_background

            edges = Edges.of(Frame(0.0, 0, depth_mm=far_background(shown)))
        elif distortion:
            edges = Edges.common_to(shown)
        self.fingerprint = take_fingerprint(edges)

    @cached_property
    def reference_samples(self) -> list[Frame]:
        """The samples, cut to the reference view."""
        (left, top), (width, height) = -self._corner, self._size
        window = np.s_[top : top + height, left : left + width]
        cut = [
            [None if each is None else each[window] for each in (s.colour, s.depth_mm)] for s in self.samples
        ]
        return [
            Frame(each.time_s, each.index, colour, depth_mm)
            for each, (colour, depth_mm) in zip(self.samples, cut, strict=True)
        ]

    @property
    def lost_since_s(self) -> float:
        return self._watch.lost_since_s or 0.0

    def update(self, frame: Frame) -> Frame | None:
        """None if the camera has moved, and it is not known where to."""
        frame = self._straightened(frame)
        self._watch.update(frame)
        if self._watch.lost_since_s is not None:
            return None
        if self._watch.homography is not self._homography:
            self._homography, self._view = self._watch.homography, _view_of(self._watch)
            self._indices.append(frame.index)
            self._views.extend(self._view.ravel()[: len(VIEW_COLUMNS)].tolist())
        return self._steadied(frame, self._view, learn=True)

    def to_canvas(self, xy: np.ndarray) -> np.ndarray:
        return (xy * self._size - self._corner) / self._canvas_size

    def from_canvas(self, xy: np.ndarray) -> np.ndarray:
        return (xy * self._canvas_size + self._corner) / self._size

    def finish(self, observations: Observations) -> Observations:
        """What was found on the canvas, in the reference view and with each instant's homography."""
        scene = replace(observations.scene, fingerprint=self.fingerprint, distortion=self.distortion)
        instants, people, finds = observations.instants, observations.people, observations.finds
        if self._canvas_size != self._size:
            people, finds = (with_places_mapped(table, self.from_canvas) for table in (people, finds))
            boxes = mapped_boxes(
                np.reshape([piece.box for piece in scene.furniture], (-1, 4)), self.from_canvas
            )
            pieces = zip(scene.furniture, boxes.tolist(), strict=True)
            scene = replace(scene, furniture=tuple(replace(piece, box=tuple(box)) for piece, box in pieces))
        if self._indices:
            views = np.vstack([UNMOVED.ravel()[:-1], np.reshape(self._views, (-1, len(VIEW_COLUMNS)))])
            own = views[np.searchsorted(self._indices, instants["frame"], "right")].astype(np.float32)
            instants = instants.assign(**dict(zip(VIEW_COLUMNS, own.T, strict=True)))
            middles = people[BOX_COLUMNS].to_numpy(float).reshape(-1, 2, 2).mean(axis=1)
            filmed = transformed(homographies(instants)[people["instant"].to_numpy()], middles)
            people = people.assign(seen=people["seen"] * (np.abs(filmed - 0.5) <= 0.5).all(axis=1))
        return replace(observations, scene=scene, instants=instants, people=people, finds=finds)

    def _choose_canvas(self, views: list[np.ndarray]) -> tuple[np.ndarray, tuple[int, int]]:
        """Its top left corner in the reference's pixels, and its size."""
        sides = np.concatenate([transformed(np.linalg.inv(view), _SIDES) for view in views])
        beyond = np.array([-sides.min(axis=0), sides.max(axis=0) - 1])
        before, after = np.rint(np.where(beyond > SLIGHT, beyond.clip(max=FARTHEST), 0) * self._size).astype(
            int
        )
        width, height = (before + after + self._size).tolist()
        return -before, (width, height)

    def _straightened(self, frame: Frame) -> Frame:
        if not self.distortion:
            return frame
        colour, depth_mm = (
            None if picture is None else cv2.remap(picture, self._bent, None, kind, borderMode=border)
            for picture, kind, border in _with_methods(frame)
        )
        return Frame(frame.time_s, frame.index, colour, depth_mm)

    @cached_property
    def _bent(self) -> np.ndarray:
        assert self.distortion
        lens = Lens(self.distortion.filmed, np.array(self.distortion.coefficients))
        return lens.locate(self.distortion.straightened.resized(*self._size), self._size, 1.0)

    def _steadied(self, frame: Frame, view: np.ndarray, learn: bool = False) -> Frame:
        """Where the camera does not see, the empty room is filled in."""
        if view is UNMOVED and self._canvas_size == self._size:
            return frame
        (colour, depth_mm), seen = self._warped(frame, view), self._seen(view)
        if depth_mm is not None:
            depth_mm = cv2.copyTo(depth_mm, seen, self._far_mm.copy())
        elif colour is not None:
            colour = self._margins.filled(colour, seen)
            if learn:
                self._margins.learn(colour, seen, frame.time_s)
        x, y, width, height = cv2.boundingRect(seen)
        region = np.array([x, y, x + width, y + height]) / np.tile(self._canvas_size, 2)
        return Frame(frame.time_s, frame.index, colour, depth_mm, tuple(region.tolist()))

    def _warped(self, frame: Frame, view: np.ndarray) -> list[np.ndarray | None]:
        matrix, size = self._from_canvas_pixels(view), self._canvas_size
        colour, depth_mm = (
            None
            if picture is None
            else cv2.warpPerspective(picture, matrix, size, None, kind | cv2.WARP_INVERSE_MAP, border)
            for picture, kind, border in _with_methods(frame)
        )
        return [colour, None if depth_mm is None else (depth_mm * self._depth_gains(view)).astype(np.uint16)]

    def _from_canvas_pixels(self, view: np.ndarray) -> np.ndarray:
        to_pixels, shift = units_to_pixels(self._size), np.eye(3)
        shift[:2, 2] = self._corner
        return to_pixels @ view @ np.linalg.inv(to_pixels) @ shift

    def _seen(self, view: np.ndarray) -> np.ndarray:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * np.subtract(self._size, 1)
        outline = np.rint(transformed(np.linalg.inv(self._from_canvas_pixels(view)), corners)).astype(
            np.int32
        )
        return cv2.fillConvexPoly(np.zeros(self._canvas_size[::-1], np.uint8), outline, 255)

    def _depth_gains(self, view: np.ndarray) -> np.ndarray:
        """Depth is measured along the camera's axis, which has turned."""
        matrix = self._from_canvas_pixels(view)
        across, down, offset = (matrix[2] / np.cbrt(np.linalg.det(matrix))).astype(np.float32)
        columns, rows = (np.arange(side, dtype=np.float32) for side in self._canvas_size)
        return 1 / (across * columns + down * rows[:, None] + offset).clip(0.5)

    @cached_property
    def _far_mm(self) -> np.ndarray:
        """Gaps would not do in place of this: beside a body they are taken for dark clothes."""
        depths_mm = (self._warped(frame, view)[1] for frame, view in self._placed)
        return np.max([each for each in depths_mm if each is not None], axis=0)

    @cached_property
    def _margins(self) -> Margins:
        pictures = ((self._warped(frame, view)[0], self._seen(view)) for frame, view in self._placed)
        return Margins([(rgb, seen) for rgb, seen in pictures if rgb is not None])


def distortion_of(camera: CameraSettings, lens: Intrinsics) -> Distortion | None:
    """For a picture with this lens. The straightened picture keeps the whole width of the view."""
    if not camera.distortion or not any(camera.distortion):
        return None
    return Distortion(lens, Lens(lens, np.array(camera.distortion)).pinhole(), camera.distortion)


def _place_samples(samples: list[Frame]) -> list[tuple[Frame, np.ndarray]]:
    """From the reference on, each with its view. The opening may show only whoever set the camera up."""
    for first in range(min(2, len(samples) - 2)):
        watch, placed = CameraWatch(Edges.of(samples[first]), samples[first]), []
        for frame in samples[first:]:
            watch.visit(frame)
            placed.append((frame, _view_of(watch), watch.recognised))
        if sum(recognised for *_, recognised in placed) > 1:
            fixed = all(view is UNMOVED for _, view, _ in placed)
            return [(frame, view) for frame, view, recognised in placed if recognised or fixed]
    return [(frame, UNMOVED) for frame in samples]


def _view_of(watch: CameraWatch) -> np.ndarray:
    return UNMOVED if watch.homography is UNMOVED else in_picture_units(watch.homography, watch.size)


def _picture(frame: Frame) -> np.ndarray:
    return next(picture for picture in (frame.depth_mm, frame.colour) if picture is not None)


def _with_methods(frame: Frame) -> list[tuple[np.ndarray | None, int, int]]:
    """How to interpolate each picture and extend its border. Depth readings are never blended or invented."""
    return [
        (frame.colour, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE),
        (frame.depth_mm, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT),
    ]
