"""What a finder says about one possible person at one instant."""

from dataclasses import dataclass, field

import numpy as np

type Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in picture units; may reach outside the picture
type Point = tuple[float, float, float]  # x and y in picture units, then depth in metres (NaN without depth)


@dataclass(frozen=True, slots=True, eq=False)
class Silhouette:
    """Whole pictures, at the size that the finder works at. They give the pose, and are not stored."""

    mask: np.ndarray  # bool: the person's pixels
    depth_m: np.ndarray | None = None  # of everything in view, 0 for no reading


@dataclass(frozen=True, slots=True)
class Detection:
    box: Box
    score: float  # the probability that this is a person, on all the evidence so far
    head: Point  # the top of the body as seen
    hips: Point  # its centre of mass
    feet: Point  # its lowest point as seen, which is not the feet if those are hidden
    seen: float = 1.0  # 1 when measured now, 0 when only held where the person was lost
    trace: int | None = None  # shared by detections that the finder followed without a break or doubt
    histogram: np.ndarray | None = None  # from `people.appearance.describe`
    shape: dict[str, float] = field(default_factory=dict)  # the finder's own measures, stored as columns
    silhouette: Silhouette | None = field(default=None, compare=False)


def box_overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area that each of `first` (n, 4) shares with each of `second` (m, 4)."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.clip(high - low, 0, None).prod(axis=-1)


def box_areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def box_ious(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shared = box_overlaps(first, second)
    return shared / np.maximum(box_areas(first)[:, None] + box_areas(second)[None] - shared, 1e-12)


def compute_shape_change(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return how much the boxes `first` and `second` (..., 4) suggest different postures; 0 for equal boxes.

    The result is about a relative change of height. Width counts less, since arms change it, and sideways
    movement counts least.
    """
    first_size, second_size = (np.maximum(box[..., 2:] - box[..., :2], 1e-4) for box in (first, second))
    size_change = np.abs(np.log(first_size / second_size)) * (0.5, 1.0)
    shift = np.abs(first[..., :2] + first[..., 2:] - second[..., :2] - second[..., 2:]) / 2
    shift = shift * (0.25, 1.0) / np.maximum(first_size, second_size).max(axis=-1, keepdims=True)
    return np.maximum(size_change, shift).max(axis=-1)
