"""Points on a room's edges, by which a view is known again.

Only where an edge lies and which way it runs are used. Those outlast a change of light, and plain rooms have
many more edges than corners.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from homebody.core.frame import Frame
from homebody.core.view import transformed

COLOUR_SIDE, DEPTH_SIDE = 320, 160  # the working sizes, in pixels: edges waver more in depth
BLUR = 1.2  # pixels
FAINTEST_LEVELS, FAINTEST_DEPTH = 1.0, 0.008  # slopes, a pixel: of grey, and of log depth
STEEPEST_FLOOR = 3.0  # in faintest edges: a floor's slant is taken away, and a step is left
NOISES = 4.0  # an edge is this many times steeper than the picture's plainer parts
SMALL_HOLE = np.ones((7, 7), np.uint8)
CELLS, BLOCKS = 32, 8  # along the picture: a cell gives one landmark, and blocks take turns to give theirs
STRAYS = 0.1  # of the landmarks, at each side
LEAST_SPAN = (0.42, 0.22)  # picture units, without the strays
MOST_SAMPLES = 5
MARGIN = 5  # pixels, where cameras leave borders of their own
SAME_DIRECTION = np.cos(np.radians(22))
_DIRECTIONS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(6) * np.pi / 6])


@dataclass(frozen=True)
class Landmarks:
    points: np.ndarray  # (n, 2) pixels at the working size
    normals: np.ndarray  # (n, 2) unit vectors across the edges, either way

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: np.ndarray | slice) -> Landmarks:
        return Landmarks(self.points[rows], self.normals[rows])

    def __add__(self, other: Landmarks) -> Landmarks:
        return Landmarks(np.vstack([self.points, other.points]), np.vstack([self.normals, other.normals]))

    def moved(self, homography: np.ndarray) -> Landmarks:
        points = transformed(homography, self.points)
        along = transformed(homography, self.points + self.normals[:, ::-1] * (-1, 1)) - points
        return Landmarks(points, along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None])

    def inside(self, size: tuple[int, int]) -> np.ndarray:
        return np.all((self.points >= MARGIN) & (self.points < np.subtract(size, MARGIN)), axis=1)

    def share(self, chosen: np.ndarray) -> float:
        """In the direction that the chosen pin down least: an edge that slides along itself looks unmoved."""
        return float((chosen @ self._grip / self._whole_grip).min())

    @cached_property
    def _grip(self) -> np.ndarray:
        return (self.normals @ _DIRECTIONS.T) ** 2

    @cached_property
    def _whole_grip(self) -> np.ndarray:
        return self._grip.sum(axis=0) + 1

    def blocks(self, size: tuple[int, int]) -> np.ndarray:
        """The number of the block that each is in."""
        return self.points // (max(size) / BLOCKS) @ (1, BLOCKS)

    def span(self, size: tuple[int, int]) -> bool:
        """Whether they reach across so much of the picture that they cannot all be on one person."""
        ordered, strays = np.sort(self.points, axis=0), int(STRAYS * len(self))
        return bool(((ordered[-1 - strays] - ordered[strays]) / size >= LEAST_SPAN).all())


@dataclass(frozen=True)
class Edges:
    slopes: np.ndarray  # height × width × (across, down), at the working size; 1 is the faintest edge

    @classmethod
    def of(cls, frame: Frame) -> Self:
        """Of the depth, where there is any."""
        if frame.depth_mm is not None:
            return cls(_depth_slopes(frame.depth_mm))
        assert frame.colour is not None
        grey = cv2.cvtColor(frame.colour, cv2.COLOR_RGB2GRAY)
        averaging = cv2.INTER_AREA if max(grey.shape) > COLOUR_SIDE else cv2.INTER_LINEAR
        slopes = _slopes(_resized(grey, COLOUR_SIDE, averaging).astype(np.float32))
        noise = float(np.median(np.abs(slopes[::8, ::8]).min(axis=-1)))
        return cls(slopes / np.float32(max(FAINTEST_LEVELS, NOISES * noise)))

    @classmethod
    def common_to(cls, samples: list[Frame]) -> Self:
        """What frames of one view share, which leaves out whoever moves."""
        every = [cls.of(frame).slopes for frame in samples[:: -(-len(samples) // MOST_SAMPLES)]]
        return cls(np.sort(every, axis=0)[len(every) // 2])

    @property
    def size(self) -> tuple[int, int]:
        return self.slopes.shape[1], self.slopes.shape[0]

    def offsets(self, marks: Landmarks, reach: int) -> np.ndarray:
        """How far along each normal a like edge lies, in pixels; NaN if none is within `reach`."""
        if not len(marks):
            return np.empty(0)
        steps = np.arange(-reach - 1, reach + 2)
        places = marks.points[:, None] + steps[:, None] * marks.normals[:, None]
        slopes = cv2.remap(self.slopes, places.astype(np.float32), None, cv2.INTER_LINEAR)
        across = np.abs(slopes @ marks.normals[..., None])[..., 0]
        before, here, after = across[:, :-2], across[:, 1:-1], across[:, 2:]
        steepest = np.hypot(slopes[:, 1:-1, 0], slopes[:, 1:-1, 1])
        peaks = (here > before) & (here >= after) & (here > np.maximum(0.5, SAME_DIRECTION * steepest))
        best = np.arange(len(marks)), (peaks * here / (1 + (2 * steps[1:-1] / reach) ** 2)).argmax(axis=1)
        bend = np.minimum(before[best] + after[best] - 2 * here[best], -1e-9)
        return np.where(peaks[best], best[1] - reach + (before[best] - after[best]) / (2 * bend), np.nan)

    @cached_property
    def orientations(self) -> np.ndarray:
        """Complex: each slope's square, whose angle is the same on the light and the dark side."""
        return np.ascontiguousarray(self.slopes).view(np.complex64)[..., 0] ** 2

    def landmarks(self) -> Landmarks:
        """One in each cell that has an edge, ordered so that the first few already span the picture."""
        steepness = np.abs(self.orientations)
        pairs = self.orientations.view(np.float32).reshape(self.slopes.shape)
        alike = cv2.magnitude(*cv2.split(cv2.blur(pairs, (9, 9)))) / (cv2.blur(steepness, (9, 9)) + 1)
        cell = max(self.size) // CELLS
        columns, rows = (side // cell for side in self.size)
        merit = (steepness * alike**2)[: rows * cell, : columns * cell]
        cells = merit.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows * columns, -1)
        chosen = np.argsort(-cells.max(axis=1), kind="stable")[: np.count_nonzero(cells.max(axis=1) > 1)]
        y, x = np.array(np.divmod(chosen, columns)) * cell + np.divmod(cells[chosen].argmax(axis=1), cell)
        slopes = self.slopes[y, x].astype(float)
        marks = Landmarks(np.column_stack([x, y]).astype(float), slopes / np.hypot(*slopes.T)[:, None])
        marks = Landmarks(marks.points + self.offsets(marks, 1)[:, None] * marks.normals, marks.normals)
        marks = marks[marks.inside(self.size)]
        blocks = marks.blocks(self.size)
        turns = np.tril(blocks[:, None] == blocks).sum(axis=1)
        return marks[np.argsort(turns, kind="stable")]


def _resized(picture: np.ndarray, side: int, interpolation: int) -> np.ndarray:
    size = [max(round(length * side / max(picture.shape)), side // BLOCKS) for length in picture.shape[::-1]]
    return cv2.resize(picture, size, interpolation=interpolation)


def _slopes(picture: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(picture, (7, 7), BLUR)
    return cv2.merge([cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)])


def _depth_slopes(depth_mm: np.ndarray) -> np.ndarray:
    """The shadow beside a near thing is filled from behind. The rim of a large hole is the sensor's own."""
    depth_mm = _resized(depth_mm, DEPTH_SIDE, cv2.INTER_NEAREST_EXACT)
    filled_mm = cv2.medianBlur(np.where(depth_mm, depth_mm, cv2.dilate(depth_mm, SMALL_HOLE)), 3)
    slopes = _slopes(cv2.log(filled_mm + np.float32(1))) / np.float32(FAINTEST_DEPTH)
    sound = (cv2.erode(filled_mm, SMALL_HOLE) > 0)[..., None]
    slant = cv2.blur((slopes * sound).clip(-STEEPEST_FLOOR, STEEPEST_FLOOR), (15, 15))
    return (slopes - slant) * sound
