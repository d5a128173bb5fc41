"""When the object detector should verify a track, and when a track may be absorbed into the background."""

from dataclasses import dataclass

from homebody.core.detection import box_ious
from homebody.people.colour.blob_track import BlobTrack
from homebody.people.lifecycle import TrackState


@dataclass(frozen=True)
class SchedulingConfig:
    first_delay_s: float = 0.55  # By when most of an entering person is in view.
    min_large_fraction: float = 0.01  # Of the frame.
    min_displacement: float = 0.3  # Body lengths. Small things that stay in place are curtains and screens.
    min_unchanged_iou: float = 0.6
    retry_interval_s: float = 0.7
    merged_interval_s: float = 2.0
    moving_interval_s: float = 5.0
    routine_interval_s: float = 60.0
    absorb_verified_after_s: float = 1.5
    absorb_unverified_after_s: float = 10.0


CONFIG = SchedulingConfig()


def needs_immediate_verification(track: BlobTrack, time_s: float) -> bool:
    """Return whether `track` is new and large, lost on the floor, or upright with changed colours."""
    if track.is_held_on_floor:
        return compute_verification_priority(track, time_s) >= 1
    if track.verification is None:
        return time_s - track.start_s > CONFIG.first_delay_s and _is_large(track)
    is_suspect = track.is_person and not track.has_verified_colours and not track.is_down
    is_due = time_s - track.verification.time_s > CONFIG.retry_interval_s
    return is_suspect and is_due and track.state is TrackState.VISIBLE


def compute_verification_priority(track: BlobTrack, time_s: float) -> float:
    """Return the time since the last verification of `track`, relative to its interval: 1 or more is due."""
    verification = track.verification
    if not (track.is_person or _may_be_person(track)) or track.state is TrackState.OCCLUDED:
        return 0.0
    if verification is None:
        return (time_s - track.start_s) / CONFIG.first_delay_s
    waited_s = time_s - verification.time_s
    backoff_s = min(CONFIG.retry_interval_s * 2 ** min(track.miss_count, 10), CONFIG.routine_interval_s)
    if not track.is_person:
        interval_s = CONFIG.routine_interval_s if verification.is_pet else backoff_s / 2
        return waited_s / interval_s if track.any_motion_s > verification.time_s else 0.0
    if track.miss_count or track.state is TrackState.HELD:
        return waited_s / backoff_s
    if box_ious(track.box[None], verification.box[None])[0, 0] < CONFIG.min_unchanged_iou:
        return waited_s / (CONFIG.merged_interval_s if track.is_merged else CONFIG.moving_interval_s)
    return waited_s / CONFIG.routine_interval_s


def should_absorb(track: BlobTrack, time_s: float) -> bool:
    """Return whether `track` is an object at rest. One that may be a person first waits to be verified."""
    is_verified = track.verification is not None and track.verification.time_s >= track.any_motion_s
    may_wait = _may_be_person(track) and not is_verified
    delay_s = CONFIG.absorb_unverified_after_s if may_wait else CONFIG.absorb_verified_after_s
    return not track.is_person and time_s - track.any_motion_s > delay_s


def is_dynamic_background(track: BlobTrack, time_s: float) -> bool:
    """Return whether `track` is a small object that moves in place, such as a curtain."""
    is_candidate = track.is_person or _may_be_person(track)
    return not is_candidate and time_s - track.start_s > CONFIG.absorb_verified_after_s


def _may_be_person(track: BlobTrack) -> bool:
    return _is_large(track) or track.displacement > CONFIG.min_displacement * track.body_length


def _is_large(track: BlobTrack) -> bool:
    return bool(track.area > CONFIG.min_large_fraction * track.mask.size)
