"""Marked pictures, varied afresh each time that they are used, as sources of samples for boosting."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.search import SMALLEST_HEAD_PX, grids, near, propose
from homebody.detectors.stationary.view import (
    BODY,
    BODY_X,
    BODY_Y,
    SIZE,
    TURN,
    Pyramid,
    Samples,
    View,
    X,
    Y,
    make_poses,
)

LARGEST_HEAD_PX = 128  # a larger one looks no different, once scaled to a view
CONTEXT = 3.5  # head widths round a mark, which hold any view's patch
NEGATIVE_SIDE_PX = 480
NEGATIVE_SCALES = 0.7, 1.3
MISTAKES_PER_SCENE = 30
EMPTY_SHARE = 0.7  # of the scenes that give negatives: the detector will mostly look at such
# A pose this close to a mark is neither right nor wrong: in head widths, and as a ratio of sizes.
DOUBTFUL = 0.6, 2.2


@dataclass(frozen=True, slots=True)
class Jitter:
    """How far a positive's pose may stray from its mark."""

    shift: float  # head widths
    growth: float  # a ratio of sizes
    turn: float  # radians


@dataclass(frozen=True, slots=True)
class Example:
    grey: np.ndarray
    marks: np.ndarray  # poses; the body is NaN where it is not marked
    crowds: np.ndarray  # (n, 4) boxes that may hold more, unmarked

    @property
    def has_bodies(self) -> bool:
        return bool(np.isfinite(self.marks[:, BODY]).all())

    def cropped(self, left: int, top: int, right: int, bottom: int) -> Self:
        left, top = max(left, 0), max(top, 0)
        return self._moved(self.grey[top:bottom, left:right], np.ones(2), np.array([-left, -top]))

    def scaled(self, factor: float) -> Self:
        return self._moved(*resized(self.grey, factor), np.zeros(2))

    def mirrored(self) -> Self:
        return self._moved(cv2.flip(self.grey, 1), np.array([-1, 1]), np.array([self.grey.shape[1], 0]))

    def _moved(self, grey: np.ndarray, scale: np.ndarray, shift: np.ndarray) -> Self:
        marks = self.marks * [*scale, abs(scale).mean(), np.sign(scale.prod()), *np.sign(scale)]
        marks[:, :SIZE] += shift
        corners = np.sort(self.crowds.reshape(-1, 2, 2) * scale + shift, axis=1)
        return type(self)(grey, marks, corners.reshape(-1, 4))

    def is_wrong(self, poses: np.ndarray) -> np.ndarray:
        """Whether each pose is surely not of the thing sought."""
        centres = poses[:, None, :SIZE]
        crowded = np.all((centres >= self.crowds[:, :2]) & (centres <= self.crowds[:, 2:]), axis=2)
        return np.count_nonzero(np.hstack([near(poses, self.marks, *DOUBTFUL), crowded]), axis=1) == 0

    def close_ups(self) -> Iterator[Self]:
        """Each mark alone, with its surroundings."""
        for mark in self.marks:
            reach = CONTEXT * mark[SIZE] * np.array([-1, -1, 1, 1])
            box = (mark[[X, Y, X, Y]] + reach).astype(int)
            close_up = replace(self, marks=mark[None]).cropped(*box)
            yield close_up.scaled(LARGEST_HEAD_PX / mark[SIZE]) if mark[SIZE] > LARGEST_HEAD_PX else close_up


@dataclass(frozen=True, slots=True)
class Pictures:
    marked: list[Example] = field(default_factory=list)
    others: list[Example] = field(default_factory=list)  # in which only other things are marked
    empty: list[Example] = field(default_factory=list)

    @property
    def all(self) -> list[Example]:
        return self.marked + self.others + self.empty

    @property
    def searched(self) -> list[Example]:
        """Where false alarms are best counted: elsewhere a second thing may have gone unmarked."""
        return self.empty or self.all

    def close_ups(self) -> list[Example]:
        return [close_up for example in self.marked for close_up in example.close_ups()]

    def draw(self, rng: np.random.Generator) -> Example:
        among = self.empty if self.empty and rng.random() < EMPTY_SHARE else self.marked + self.others
        return among[rng.integers(len(among))]


def resized(grey: np.ndarray, factor: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new picture, and the exact factors along x and y."""
    old = np.array(grey.shape[::-1])
    new = np.maximum(np.rint(old * factor), 1).astype(int)
    method = cv2.INTER_AREA if (new < old).any() else cv2.INTER_CUBIC
    return cv2.resize(grey, new.tolist(), interpolation=method), new / old


def positive_samples(
    view: View, close_up: Example, jitter: Jitter, copies: int, rng: np.random.Generator
) -> Iterator[Samples]:
    """Both ways round, and at any size down to the smallest sought, so that sharpness is no clue."""
    size = close_up.marks[0, SIZE]
    for example in (close_up, close_up.mirrored()):
        example = example.scaled(min(1, SMALLEST_HEAD_PX / size) ** rng.random() ** 2)
        poses = np.repeat(example.marks, copies, axis=0)
        poses[:, :SIZE] += rng.uniform(-jitter.shift, jitter.shift, (copies, 2)) * poses[:, [SIZE]]
        poses[:, SIZE] *= jitter.growth ** rng.uniform(-1, 1, copies)
        turns = rng.triangular(-jitter.turn, 0, jitter.turn, copies)
        poses[:, TURN] += turns
        bodies = (poses[:, BODY_X] + 1j * poses[:, BODY_Y]) * np.exp(-1j * turns)
        poses[:, BODY] = np.column_stack([bodies.real, bodies.imag])
        yield view.samples(view.cut(Pyramid(_relit(example.grey, rng)), poses), bodies=poses[:, BODY])


def grid_negatives(view: View, example: Example, rng: np.random.Generator) -> Iterator[Samples]:
    example = _varied(example, rng)
    for samples, poses in grids(view, Pyramid(example.grey)):
        yield samples[example.is_wrong(poses)]


def wrong_patches(
    view: View, grid: Classifier | None, example: Example, rng: np.random.Generator
) -> list[np.ndarray]:
    """The first level's worst mistakes or, without it, any wrong poses: one batch, or none."""
    example = _varied(example, rng)
    pyramid = Pyramid(example.grey)
    if grid is None:
        y, x, octaves = (rng.random((MISTAKES_PER_SCENE, 3)) * (*example.grey.shape, 3)).T
        poses = make_poses(x, y, SMALLEST_HEAD_PX * 2**octaves)
    else:
        poses = propose(grid, pyramid)
    poses = poses[example.is_wrong(poses)][:MISTAKES_PER_SCENE]
    return [view.cut(pyramid, poses)] if len(poses) else []


def _varied(example: Example, rng: np.random.Generator) -> Example:
    top, left = (int(rng.integers(max(side - NEGATIVE_SIDE_PX, 0) + 1)) for side in example.grey.shape)
    example = example.cropped(left, top, left + NEGATIVE_SIDE_PX, top + NEGATIVE_SIDE_PX)
    example = example.scaled(rng.uniform(*NEGATIVE_SCALES))
    if rng.random() < 0.5:
        example = example.mirrored()
    is_empty = not len(example.marks) and not len(example.crowds)
    return replace(example, grey=_relit(_as_if_new(example.grey, rng) if is_empty else example.grey, rng))


def _as_if_new(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An empty scene stays empty however it is tilted, cut, stretched, turned or inverted."""
    height, width = grey.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.triangular(-30, 0, 30), 1)
    grey = cv2.warpAffine(grey, tilt, (width, height), borderMode=cv2.BORDER_REFLECT)
    top, bottom, left, right = (rng.random(4) * np.repeat(grey.shape, 2) / 4).astype(int)
    grey, _ = resized(grey[top : height - bottom, left : width - right], np.exp(rng.uniform(-0.25, 0.25, 2)))
    grey = np.rot90(grey, rng.choice(4, p=(1 / 2, 1 / 6, 1 / 6, 1 / 6)))
    return 255 - grey if rng.random() < 0.25 else grey


def _relit(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    gamma, contrast = np.exp(rng.uniform(-0.4, 0.4)), rng.uniform(0.6, 1)
    levels = np.linspace(0, 1, 256) ** gamma * contrast + rng.uniform(0, 1 - contrast) / 2
    return cv2.LUT(grey, np.rint(255 * levels).astype(np.uint8))
