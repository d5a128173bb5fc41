"""Heads on shoulders in one depth picture, by Fleuret and Geman's folded hierarchy of stationary features.

Depth gives each possible head its scale. One classifier looks at the head alone, a second tries each place
that the torso may have, and a third, much larger, judges the head with the best of those.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np

from homebody.core.camera import Camera
from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.view import Samples, View
from homebody.people.depth.cloud import Cloud, gaps_m
from homebody.people.depth.crowns import possible_heads_m, scatter_m
from homebody.people.depth.head_patches import HEAD_WIDTH_M, cut_patches, drop, upright_axes

MODEL = "depth_heads.npz"
# Where the torso's centre may be in the upright picture, in head widths to the right and down.
TORSOS = np.array(
    [(0, 1.6), (-0.6, 1.5), (0.6, 1.5), (0, 1.0), (-0.6, 0.9), (0.6, 0.9), (-1.2, 1), (1.2, 1), (0, 0.3)]
)
FAINTEST = 0.05  # the least probability that is reported
LIKELY_HEAD = 0.5
SAME_HEAD_M = 0.24
_LEVELS = "head", "torso", "whole"
ON_BODY_M = 0.14  # from a head's centre to the nearest of its readings


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    centre_m: np.ndarray  # room metres, on the side that faces the camera
    torso_m: np.ndarray  # one picture shows its lean to either side, but not towards the camera
    probability: float

    def moved(self, step_m: np.ndarray) -> Head:
        return Head(self.centre_m + step_m, self.torso_m + step_m, self.probability)


@dataclass(frozen=True, slots=True)
class HeadDetector:
    head: Classifier
    torso: Classifier
    whole: Classifier  # has the same view as `torso`
    calibration: np.ndarray  # to log odds: a weight for each level's score, and a constant

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        head, torso, whole = (Classifier.from_arrays(arrays, f"{level}_") for level in _LEVELS)
        return cls(head, torso, whole, arrays["calibration"])

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"calibration": self.calibration}
        for level in _LEVELS:
            arrays |= getattr(self, level).to_arrays(f"{level}_")
        return arrays

    def find(self, depth_m: np.ndarray, camera: Camera, searched: np.ndarray | None = None) -> list[Head]:
        """The likeliest first. `searched` masks the pixels where a head's top may be."""
        heads_m = possible_heads_m(depth_m, depth_m > 0 if searched is None else searched, camera)
        if not len(heads_m):
            return []
        rows, scores, torsos_m = self.score(depth_m, camera, heads_m)
        probabilities = 0.5 + 0.5 * np.tanh((scores @ self.calibration[:-1] + self.calibration[-1]) / 2)
        kept: list[int] = []
        heads_m = heads_m[rows]
        for index in np.argsort(-probabilities):
            if probabilities[index] > FAINTEST and not any(_same(heads_m[index], heads_m[k]) for k in kept):
                kept.append(index)
        centres_m, torsos_m = camera.mount.to_room(np.array([heads_m[kept], torsos_m[kept]]))
        return list(map(Head, centres_m, torsos_m, probabilities[kept].tolist(), strict=True))

    def score(
        self, depth_m: np.ndarray, camera: Camera, heads_m: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of `heads_m` that no level rejects, their scores at each level, and their best torsos."""
        axes, view = upright_axes(heads_m, camera), self.head.view
        alone = self.head.score(view.samples(*cut_patches(depth_m, camera, heads_m, axes, view)))
        rows, view = np.flatnonzero(alone > -np.inf), self.torso.view
        if not len(rows):
            return rows, np.empty((0, 3)), np.empty((0, 3))
        patches = cut_patches(depth_m, camera, heads_m[rows], axes[rows], view)
        samples, best, together = with_best_torsos(self.torso, *patches)
        scores = np.column_stack([alone[rows], together, self.whole.score(samples)])
        alive = scores.min(axis=1) > -np.inf
        rows, (aside_m, down_m) = rows[alive], HEAD_WIDTH_M * TORSOS[best[alive]].T[..., None]
        return rows, scores[alive], heads_m[rows] + aside_m * axes[rows, 0] - down_m * camera.mount.axes[2]


def with_torsos(
    view: View, relief: np.ndarray, planes: np.ndarray, torsos: np.ndarray | None = None
) -> Samples:
    """Each patch with its own torso (n, 2), or else with every one."""
    places = np.broadcast_to(TORSOS, (len(relief), *TORSOS.shape)) if torsos is None else torsos
    return view.samples(relief, planes, places - (0, drop(view)))


def with_best_torsos(
    torso: Classifier, relief: np.ndarray, planes: np.ndarray
) -> tuple[Samples, np.ndarray, np.ndarray]:
    """For each patch: its best sample, that one's row in `TORSOS`, and its score."""
    samples = with_torsos(torso.view, relief, planes)
    scores = torso.score(samples).reshape(len(relief), -1)
    best = scores.argmax(axis=1)
    return samples[np.arange(len(relief)) * len(TORSOS) + best], best, scores.max(axis=1)


@cache
def shipped_detector() -> HeadDetector:
    with files("homebody").joinpath("models", MODEL).open("rb") as file:
        return HeadDetector.from_arrays(dict(np.load(file)))


def heads_on(cloud: Cloud, heads: list[Head]) -> list[Head]:
    if not heads:
        return []
    gaps = gaps_m(np.array([head.centre_m for head in heads]).T.astype(np.float32, order="C"), cloud.points_m)
    return [head for head, gap_m in zip(heads, gaps.tolist(), strict=True) if gap_m < ON_BODY_M]


def head_probability(cloud: Cloud, heads: list[Head]) -> float:
    """That the cloud has a head on shoulders."""
    return max((head.probability for head in heads_on(cloud, heads)), default=0.0)


def offsets_m(points_m: np.ndarray, point_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far points (..., 3) are from another, across its line of sight and along it, in camera metres."""
    along_m = (points_m - point_m) @ point_m / np.sqrt(point_m @ point_m)
    return np.sqrt(np.abs(np.square(points_m - point_m).sum(axis=-1) - along_m**2)), np.abs(along_m)


def _same(first_m: np.ndarray, second_m: np.ndarray) -> bool:
    across_m, along_m = offsets_m(first_m, second_m)
    return bool(across_m < SAME_HEAD_M and along_m < SAME_HEAD_M + scatter_m(second_m[2]))
