"""What a neural detector finds in one picture."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from homebody.core.detection import box_areas, box_ious, box_overlaps

KINDS = ("person", "cat", "dog", "chair", "sofa", "bed", "table", "television", "sink", "fridge")
COCO_IDS = (1, 17, 18, 62, 63, 65, 67, 72, 81, 82)  # of KINDS, in COCO's own numbering to 90
COCO_INDICES = (0, 15, 16, 56, 57, 59, 60, 62, 71, 72)  # the same among the 80 classes in use

LEAST_SCORE = 0.2
SAME_OBJECT_IOU = 0.45
PART_OF_OBJECT_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Objects:
    """Parallel arrays, best score first."""

    boxes: np.ndarray  # (n, 4) x0, y0, x1, y1 in pixels
    scores: np.ndarray
    kinds: np.ndarray  # indices into KINDS

    @classmethod
    def from_scores(cls, boxes: np.ndarray, scores: np.ndarray) -> Self:
        """From a network's raw boxes (n, 4) and their scores for each kind (n, len(KINDS))."""
        rows, kinds = np.nonzero(scores >= LEAST_SCORE)
        return cls(boxes[rows], scores[rows, kinds], kinds).without_duplicates()

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.boxes[rows], self.scores[rows], self.kinds[rows])

    def of_kind(self, *kinds: str) -> Self:
        return self[np.isin(self.kinds, [KINDS.index(kind) for kind in kinds])]

    def scale_boxes(self, scale: np.ndarray) -> Self:
        """Return these objects with each box multiplied by `scale`."""
        return type(self)(self.boxes * scale, self.scores, self.kinds)

    def without_duplicates(self) -> Self:
        """Drop boxes that repeat a better one of their kind, hold it, or are a part of it."""
        ranked = self[np.argsort(-self.scores, kind="stable")]
        areas = box_areas(ranked.boxes)
        nested = box_overlaps(ranked.boxes, ranked.boxes) > PART_OF_OBJECT_SHARE * np.minimum.outer(
            areas, areas
        )
        repeats = (box_ious(ranked.boxes, ranked.boxes) > SAME_OBJECT_IOU) | nested
        repeats &= np.equal.outer(ranked.kinds, ranked.kinds)
        kept: list[int] = []
        for row in range(len(ranked)):
            if not repeats[row, kept].any():
                kept.append(row)
        return ranked[np.array(kept, dtype=int)]


class Detector(Protocol):
    def detect(self, rgb: np.ndarray, size: tuple[int, int]) -> Objects:
        """Look at the picture scaled to `size` (width, height; multiples of 32), where the network allows."""


def corners(centre_and_size: np.ndarray) -> np.ndarray:
    centre, size = centre_and_size[:, :2], centre_and_size[:, 2:]
    return np.hstack([centre - size / 2, centre + size / 2])
