"""The folded hierarchy: heads on a coarse grid, a closer look at the best, then each with its body."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.search import (
    body_scores,
    distinct,
    head_scores,
    near,
    propose,
    share_for,
    size_prior,
)
from homebody.detectors.stationary.view import Pyramid, nudged

FINALISTS = 10  # in a picture of the standard area
# A true head still scores well when its pose is a little off, and an accident of clutter does not.
# Each is a shift right and down in head widths, a growth and a turn.
NUDGES = np.array(
    [(0, 0, 1, turn) for turn in (0, -0.4, 0.4)]
    + [(0, 0, growth, 0) for growth in (0.885, 1.13)]
    + [(right, down, 1, 0) for right, down in ((-0.09, 0), (0.09, 0), (0, -0.09), (0, 0.09))]
)
BODY_WEIGHT = 0.3  # beside the head's score
# Poses are one if nearer than this many head widths, and within this ratio of sizes.
SAME_FINALIST, VOTERS, SAME_THING = (0.3, 1.5), (0.4, 1.9), (0.6, 2.5)


@dataclass(frozen=True, slots=True)
class Hierarchy:
    grid: Classifier
    head: Classifier
    body: Classifier | None  # None where too few bodies were marked

    def search(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One pose for each thing, best first, and its score."""
        pyramid = Pyramid(grey)
        poses = self.finalists(pyramid)
        around = nudged(poses, NUDGES)
        votes = head_scores(self.head, pyramid, around)
        scores = votes.reshape(-1, len(NUDGES)).mean(axis=1)
        if self.body:
            scores += BODY_WEIGHT * body_scores(self.body, pyramid, poses).max(axis=1)
        poses, scores = one_each(poses, scores + size_prior(poses))
        # The grid is coarse, so each find moves to the weighted mean of the poses tried near it.
        weights = near(around, poses, *VOTERS).T * np.exp(votes.astype(float))
        return weights @ around / weights.sum(axis=1, keepdims=True), scores

    def finalists(self, pyramid: Pyramid) -> np.ndarray:
        """The poses that pass the first two levels: the best few, and any more that look right."""
        poses = propose(self.grid, pyramid)
        scores = head_scores(self.head, pyramid, poses)
        ranked = distinct(poses, scores + size_prior(poses), *SAME_FINALIST, len(poses))
        return poses[ranked[(np.arange(len(ranked)) < share_for(pyramid, FINALISTS)) | (scores[ranked] > 0)]]

    def to_arrays(self) -> dict[str, np.ndarray]:
        body = self.body.to_arrays("body_") if self.body else {}
        return self.grid.to_arrays("grid_") | self.head.to_arrays("head_") | body

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Raises KeyError or ValueError unless they are what `to_arrays` gives."""
        grid, head = Classifier.from_arrays(arrays, "grid_"), Classifier.from_arrays(arrays, "head_")
        body = Classifier.from_arrays(arrays, "body_") if "body_view" in arrays else None
        if any(each.view.extra_channels for each in (grid, head, body or head)):
            raise ValueError("it reads more than a grey picture has")
        return cls(grid, head, body)


def one_each(poses: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = distinct(poses, scores, *SAME_THING, len(poses))
    return poses[kept], scores[kept]
