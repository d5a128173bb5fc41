"""When to run the appearance model on a track, and the latest result. Boxes are normalized."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from homebody.core.body_classes import APPEARANCE_CLASSES, APPEARANCE_COLUMNS, FLOOR_INDICES
from homebody.core.detection import box_ious, compute_shape_change
from homebody.core.frame import Frame


@dataclass(frozen=True)
class SamplingConfig:
    """Shape changes are as `compute_shape_change` gives them, and similarities are correlations."""

    max_token_count: float = 12.0
    refill_interval_s: float = 2.0
    min_settled_iou: float = 0.85
    min_same_position_iou: float = 0.3
    settle_s: float = 0.3
    first_sample_timeout_s: float = 3.0  # For a track that keeps moving.
    min_settled_change: float = 0.16
    min_moving_change: float = 0.4
    moving_interval_s: float = 0.8
    min_last_frame_change: float = 0.1
    min_walking_aspect: float = 1.8
    side_margin: float = 0.02  # A box at a side of the frame changes shape as its person walks out.
    max_down_aspect: float = 1.25
    max_changed_similarity: float = 0.7
    max_stirred_similarity: float = 0.95
    min_still_similarity: float = 0.88
    min_confidence: float = 0.85
    uncertain_interval_s: float = 1.5
    # Between samples of changed pixels in an unchanged box, which is certain only to show a standing person.
    changed_interval_s: float = 1.0
    changed_standing_interval_s: float = 15.0
    routine_interval_s: float = 60.0
    thumbnail_side_px: int = 20


CONFIG = SamplingConfig()


class Priority(IntEnum):
    NOT_DUE = 0
    DUE = 1  # Subject to the rate limit.
    URGENT = 2  # It decides whether somebody is on the floor.


@dataclass(frozen=True, eq=False)
class AppearanceSample:
    time_s: float
    box: np.ndarray
    probabilities: np.ndarray  # Of `APPEARANCE_CLASSES`.
    thumbnail: np.ndarray

    @property
    def is_standing(self) -> bool:
        return APPEARANCE_CLASSES[self.probabilities.argmax()] == "standing"

    @property
    def floor_probability(self) -> float:
        return float(self.probabilities[FLOOR_INDICES].sum())

    def compute_similarity(self, rgb: np.ndarray) -> float:
        """Return the correlation of the sampled pixels with those of `rgb`, which lighting changes little."""
        return float(self.thumbnail @ _compute_thumbnail(rgb, self.box))


class AppearanceSchedule:
    """The sampling state of one track."""

    def __init__(self) -> None:
        self.sample: AppearanceSample | None = None
        self._settled_box: np.ndarray | None = None
        self._settled_since_s = self._start_s = self._attempt_s = -np.inf
        self._repeat_count = 0  # Consecutive samples of one shape.

    def compute_priority(self, frame: Frame, box: np.ndarray) -> Priority:
        """Return whether the person in `box` should be sampled in `frame`. Call it for every frame."""
        assert frame.colour is not None
        time_s, sample = frame.time_s, self.sample
        is_settled = self._update_settling(box, time_s)
        width, height = (box[2:] - box[:2]) * frame.colour.shape[1::-1]
        concerns_floor = height < CONFIG.max_down_aspect * width or bool(
            sample and sample.floor_probability > 0.15
        )
        due = Priority.URGENT if concerns_floor else Priority.DUE
        change = float(compute_shape_change(box, sample.box)) if sample else np.inf
        waited_s = time_s - self._attempt_s
        if frame.is_last and change > CONFIG.min_last_frame_change:
            return Priority.URGENT
        if is_settled and change > CONFIG.min_settled_change and waited_s > CONFIG.settle_s:
            return due
        if sample is None:
            is_overdue = time_s - max(self._start_s, self._attempt_s) > CONFIG.first_sample_timeout_s
            return due if is_overdue else Priority.NOT_DUE
        is_at_side = box[0] < CONFIG.side_margin or box[2] > 1 - CONFIG.side_margin
        was_walking = sample.is_standing and (is_at_side or height > CONFIG.min_walking_aspect * width)
        if change > CONFIG.min_moving_change and waited_s > CONFIG.moving_interval_s and not was_walking:
            return due
        return Priority.DUE if self._is_stale(sample, frame.colour, waited_s) else Priority.NOT_DUE

    def record_sample(self, frame: Frame, box: np.ndarray, probabilities: np.ndarray) -> None:
        assert frame.colour is not None
        is_repeat = self.sample and compute_shape_change(box, self.sample.box) < CONFIG.min_settled_change
        self._repeat_count = self._repeat_count + 1 if is_repeat else 0
        self._attempt_s = frame.time_s
        self.sample = AppearanceSample(
            frame.time_s, box, probabilities, _compute_thumbnail(frame.colour, box)
        )

    def record_attempt(self, time_s: float) -> None:
        """Record a call to the model whose result was not kept, so that it is not repeated at once."""
        self._attempt_s = time_s

    def shows_sampled_person(self, rgb: np.ndarray, box: np.ndarray) -> bool:
        """Return whether the latest sample showed a person at `box`, and `rgb` has similar pixels there."""
        sample = self.sample
        if sample is None or sample.probabilities[-1] >= 0.5 or not self.was_sampled_at(box):
            return False
        return sample.compute_similarity(rgb) > CONFIG.max_changed_similarity

    def was_sampled_at(self, box: np.ndarray) -> bool:
        """Return whether the latest sample was taken at about `box`."""
        sample = self.sample
        return bool(sample and box_ious(box[None], sample.box[None])[0, 0] > CONFIG.min_same_position_iou)

    def was_on_floor(self, box: np.ndarray) -> bool:
        """Return whether the latest sample shows a person on the floor at about `box`."""
        return self.sample is not None and self.sample.floor_probability > 0.5 and self.was_sampled_at(box)

    def was_down(self, box: np.ndarray) -> bool:
        """Return whether the latest sample shows a person lying anywhere, or on the floor, at about `box`."""
        if self.sample is None or not self.was_sampled_at(box):
            return False
        lying_raised = self.sample.probabilities[APPEARANCE_CLASSES.index("lying_raised")]
        return bool(self.sample.floor_probability + lying_raised > 0.5)

    def is_still_on_floor(self, rgb: np.ndarray) -> bool:
        """Return whether the latest sample shows a person on the floor, and `rgb` is unchanged there."""
        sample = self.sample
        if sample is None or sample.floor_probability < 0.5:
            return False
        return sample.compute_similarity(rgb) > CONFIG.min_still_similarity

    def get_columns(self, time_s: float) -> dict[str, float]:
        """Return the values of `APPEARANCE_COLUMNS` at `time_s`."""
        if self.sample is None:
            return dict.fromkeys(APPEARANCE_COLUMNS, np.nan)
        values = [*self.sample.probabilities.tolist(), time_s - self.sample.time_s]
        return dict(zip(APPEARANCE_COLUMNS, values, strict=True))

    def _update_settling(self, box: np.ndarray, time_s: float) -> bool:
        """Return whether the box has kept its position and size for `settle_s`."""
        if self._settled_box is None:
            self._start_s = time_s
        if (
            self._settled_box is None
            or box_ious(box[None], self._settled_box[None])[0, 0] < CONFIG.min_settled_iou
        ):
            self._settled_box, self._settled_since_s = box, time_s
        return time_s - self._settled_since_s > CONFIG.settle_s - 0.01

    def _is_stale(self, sample: AppearanceSample, rgb: np.ndarray, waited_s: float) -> bool:
        """Return whether a sample of an unchanged shape should be repeated. Unchanged pixels never are."""
        changed_interval_s = (
            CONFIG.changed_standing_interval_s if sample.is_standing else CONFIG.changed_interval_s
        )
        is_uncertain = sample.probabilities.max() < CONFIG.min_confidence
        retry_interval_s = CONFIG.uncertain_interval_s * 2 ** min(self._repeat_count, 6)
        if waited_s > CONFIG.routine_interval_s or (is_uncertain and waited_s > retry_interval_s):
            return sample.compute_similarity(rgb) < CONFIG.max_stirred_similarity
        return (
            waited_s > changed_interval_s and sample.compute_similarity(rgb) < CONFIG.max_changed_similarity
        )


def _compute_thumbnail(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return the grey pixels of `box` as a vector with zero mean and unit length."""
    height, width = rgb.shape[:2]
    x0, y0, x1, y1 = (box * (width, height, width, height)).astype(int).clip(0, (width - 1, height - 1) * 2)
    grey = cv2.cvtColor(rgb[y0 : y1 + 1, x0 : x1 + 1], cv2.COLOR_RGB2GRAY)
    values = (
        cv2.resize(grey, (CONFIG.thumbnail_side_px,) * 2, interpolation=cv2.INTER_AREA).ravel().astype(float)
    )
    values -= values.mean()
    return values / (np.linalg.norm(values) + 1e-6)
