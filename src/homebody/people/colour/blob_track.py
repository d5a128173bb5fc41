"""One tracked foreground mask, which may be a person. Positions and sizes are in working pixels."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from homebody.core.detection import box_ious
from homebody.people.appearance_sampling import AppearanceSchedule
from homebody.people.colour.boxes import build_box_mask
from homebody.people.colour.log_colour import (
    SAME_COLOUR_DISTANCE,
    compute_bin_indices,
    compute_histogram,
    select_pixels,
)
from homebody.people.colour.silhouette import compute_mask_box
from homebody.people.lifecycle import TrackState


@dataclass(frozen=True)
class BlobTrackConfig:
    unverified_score: float = 0.2
    velocity_time_s: float = 0.4
    histogram_time_s: float = 3.0
    standing_time_s: float = 4.0
    min_colour_similarity: float = 0.45
    edge_margin_px: int = 3
    min_upright_aspect: float = 1.25
    min_walking_aspect: float = 1.8
    min_walking_speed: float = 0.15  # Body heights per second.
    min_down_fraction: float = 0.4  # Of the standing height, by which the top has descended.
    min_descending_fraction: float = 0.3
    min_visible_fraction: float = 0.25  # Of the usual area, for a descent to be measured.
    # A static mask is whole above the first fraction of unchanged pixels, and expires below the second.
    static_whole_fraction: float = 0.7
    static_expiry_fraction: float = 0.35
    min_static_iou: float = 0.55


CONFIG = BlobTrackConfig()
_TRACK_IDS = count(1)


@dataclass(frozen=True, eq=False)
class LastVerification:
    """The last time that a network examined a track."""

    time_s: float
    box: np.ndarray
    miss_count: int = 0  # Consecutive.
    is_pet: bool = False


@dataclass(frozen=True, eq=False)
class StaticMask:
    """Pixels that count as foreground until they change, because the background behind them is unknown."""

    mask: np.ndarray
    brightness: np.ndarray
    body_box: np.ndarray

    @classmethod
    def from_image(cls, mask: np.ndarray, body_box: np.ndarray, image: np.ndarray) -> StaticMask:
        return cls(mask, image[..., 0][mask], body_box)

    def find_unchanged_pixels(self, image: np.ndarray) -> np.ndarray | None:
        """Return the part of the mask that is unchanged in `image`, or None if most of it has changed."""
        is_unchanged = np.abs(image[..., 0][self.mask] - self.brightness) < SAME_COLOUR_DISTANCE
        unchanged_count = np.count_nonzero(is_unchanged)
        if unchanged_count <= CONFIG.static_expiry_fraction * len(is_unchanged):
            return None
        if unchanged_count > CONFIG.static_whole_fraction * len(is_unchanged):
            return self.mask
        remainder = np.zeros_like(self.mask)
        remainder[self.mask] = is_unchanged
        return remainder


@dataclass(eq=False)
class BlobTrack:
    mask: np.ndarray
    start_s: float
    score: float = CONFIG.unverified_score  # The probability of being a person.
    state: TrackState = TrackState.VISIBLE
    track_id: int = field(default_factory=_TRACK_IDS.__next__)  # For the log.
    tracklet_id: int | None = None  # For the tracker; reset where the identity becomes ambiguous.
    verification: LastVerification | None = None
    appearance: AppearanceSchedule = field(default_factory=AppearanceSchedule)
    histogram: np.ndarray | None = None  # Of the pixels that moved recently.
    verified_histogram: np.ndarray | None = None  # From the last positive verification.
    has_verified_colours: bool = True
    was_descending: bool = False
    is_merged: bool = False  # It shares a connected component with another track.
    static_mask: StaticMask | None = None
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def __post_init__(self) -> None:
        self.box, self.area = compute_mask_box(self.mask), float(np.count_nonzero(self.mask))
        self.initial_box = self.box
        self.seen_s = self.start_s
        self.any_motion_s = self.start_s  # When some of it last moved.
        self.body_motion_s = -np.inf  # When most of it last moved.
        self.unmerged_size, self.unmerged_area = self.size, self.area
        self._standing_top, self._standing_height = self.box[1], self.size[1]

    @property
    def is_person(self) -> bool:
        return self.score > 0.5

    @property
    def is_pet(self) -> bool:
        return self.verification is not None and self.verification.is_pet

    @property
    def miss_count(self) -> int:
        return self.verification.miss_count if self.verification else 0

    @property
    def size(self) -> np.ndarray:
        return self.box[2:] - self.box[:2]

    @property
    def centre(self) -> np.ndarray:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def normalized_box(self) -> np.ndarray:
        return self.box / np.tile(self.mask.shape[::-1], 2)

    @property
    def body_length(self) -> float:
        """The approximate length of the body, in any posture."""
        return float(max(*self.size, self._standing_height))

    @property
    def displacement(self) -> float:
        """The distance that the whole box has moved since the track started; growth does not count."""
        shifts = (self.box - self.initial_box).reshape(2, 2)
        return float(np.hypot(*np.where(shifts[0] * shifts[1] > 0, np.abs(shifts).min(axis=0), 0)))

    @property
    def is_at_edge(self) -> bool:
        height, width = self.mask.shape
        return bool(min(*self.box[:2], width - self.box[2], height - self.box[3]) <= CONFIG.edge_margin_px)

    @property
    def reported_mask(self) -> np.ndarray:
        """The mask, or the whole box where the mask comes mostly from GrabCut and has no reliable outline."""
        if self.static_mask and len(self.static_mask.brightness) > CONFIG.static_whole_fraction * self.area:
            return build_box_mask(self.mask.shape, self.box)
        return self.mask

    @property
    def has_left_static_mask(self) -> bool:
        """Whether the box has moved off the static mask, whose pixels may match the room and never change."""
        if self.static_mask is None:
            return False
        return bool(box_ious(self.box[None], self.static_mask.body_box[None])[0, 0] < CONFIG.min_static_iou)

    @property
    def descent_fraction(self) -> float:
        """The descent of the top relative to the standing height. Occlusion of the legs does not count."""
        descent = min(self.box[1] - self._standing_top, self._standing_height - self.size[1])
        return float(descent / self._standing_height)

    @property
    def is_down(self) -> bool:
        """Whether the box is low or wide, as it is for a body that the object detector often misses."""
        is_wide = self.size[1] < CONFIG.min_upright_aspect * self.size[0]
        return bool(is_wide or self.descent_fraction > CONFIG.min_down_fraction)

    @property
    def is_walking(self) -> bool:
        """Whether the box is visible, tall and moving."""
        is_tall = self.size[1] > CONFIG.min_walking_aspect * self.size[0]
        is_moving = np.hypot(*self.velocity) > CONFIG.min_walking_speed * self.size[1]
        return bool(is_tall and is_moving and self.state is TrackState.VISIBLE)

    @property
    def was_on_floor(self) -> bool:
        """Whether the latest appearance sample shows a person on the floor at this box."""
        return self.appearance.was_on_floor(self.normalized_box)

    @property
    def is_held_on_floor(self) -> bool:
        """Whether only the appearance model, and no foreground, may make the track visible again."""
        return self.state is TrackState.HELD and self.was_on_floor

    def is_still_on_floor(self, rgb: np.ndarray) -> bool:
        """Return whether the body was sampled on the floor at this box, and is unchanged in `rgb`."""
        return self.appearance.was_sampled_at(self.normalized_box) and self.appearance.is_still_on_floor(rgb)

    def set_mask(self, mask: np.ndarray, time_s: float, elapsed_s: float = 0.0) -> None:
        """Move the track to `mask`. An `elapsed_s` of 0 marks a correction."""
        previous_centre = self.centre
        self.mask, self.box, self.area = mask, compute_mask_box(mask), float(np.count_nonzero(mask))
        self.seen_s = time_s
        if elapsed_s > 0:
            rate = _compute_rate(elapsed_s, CONFIG.velocity_time_s * (4 if self.is_merged else 1))
            self.velocity = self.velocity + rate * (
                (self.centre - previous_centre) / elapsed_s - self.velocity
            )
        rate = _compute_rate(elapsed_s, CONFIG.standing_time_s)
        if not self.is_merged:
            self.unmerged_size, self.unmerged_area = (
                self.size,
                max(self.area, self.unmerged_area * (1 - rate)),
            )
        if self.area > CONFIG.min_visible_fraction * self.unmerged_area:
            self.was_descending = self.descent_fraction > CONFIG.min_descending_fraction
        if not self.is_down:
            top, height = self.box[1], self.size[1]
            self._standing_top = min(top, self._standing_top + rate * (top - self._standing_top))
            self._standing_height = max(
                height, self._standing_height + rate * (height - self._standing_height)
            )

    def update_histogram(self, pixels: np.ndarray, elapsed_s: float) -> None:
        current = compute_histogram(pixels)
        previous = current if self.histogram is None else self.histogram
        self.histogram = previous + _compute_rate(elapsed_s, CONFIG.histogram_time_s) * (current - previous)

    def compute_similarity(self, pixels: np.ndarray) -> float:
        """Return the Bhattacharyya coefficient between `pixels` (n, 3) and the track's recent colours."""
        return _compute_similarity(self.histogram, pixels)

    def matches_verified_colours(self, pixels: np.ndarray) -> bool:
        return _compute_similarity(self.verified_histogram, pixels) > CONFIG.min_colour_similarity

    def confirm_person(self, score: float, image: np.ndarray, time_s: float) -> None:
        """Record that a network found a person here in `image`, with probability `score`."""
        self.score, self.verification = max(self.score, score), LastVerification(time_s, self.box)
        self.has_verified_colours = True
        if self.verified_histogram is None or not self.is_merged:
            self.histogram = self.verified_histogram = compute_histogram(select_pixels(image, self.mask))

    def reject_person(self) -> None:
        """Record that the track is not a person."""
        self.score, self.tracklet_id, self.verified_histogram, self.has_verified_colours = (
            0.0,
            None,
            None,
            True,
        )
        self.initial_box, self.static_mask, self.appearance = self.box, None, AppearanceSchedule()

    def compute_log_likelihood(self, xy: np.ndarray, pixels: np.ndarray, elapsed_s: float) -> np.ndarray:
        """Return the log likelihood that each of `pixels`, at the positions `xy`, belongs to this track."""
        spread = np.maximum(self.unmerged_size, 4) / 3.5
        offsets = (xy - self.centre - self.velocity * elapsed_s) / spread
        spatial = -0.5 * (offsets**2).sum(axis=1) - np.log(spread.prod())
        if self.histogram is None:
            return spatial
        return spatial + 0.7 * np.log(self.histogram[compute_bin_indices(pixels)])


def _compute_similarity(histogram: np.ndarray | None, pixels: np.ndarray) -> float:
    return 1.0 if histogram is None else float(np.sqrt(histogram * compute_histogram(pixels)).sum())


def _compute_rate(elapsed_s: float, time_constant_s: float) -> float:
    """Return the weight of a new value in an exponential moving average."""
    return float(1 - np.exp(-elapsed_s / time_constant_s))
