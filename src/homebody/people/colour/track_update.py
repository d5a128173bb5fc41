"""The update of each track from its foreground pixels, or from their absence."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.core.detection import box_ious
from homebody.people.colour.background import BackgroundModel
from homebody.people.colour.blob_track import BlobTrack
from homebody.people.colour.ghost_suppression import find_background_pixels
from homebody.people.colour.log_colour import select_pixels
from homebody.people.colour.silhouette import compute_mask_box, fill_holes
from homebody.people.lifecycle import Absence, TrackState, decide_absent_state, log_transition


@dataclass(frozen=True)
class TrackUpdateConfig:
    recent_motion_s: float = 0.45
    stale_s: float = 0.65
    at_rest_s: float = 1.0
    # Fractions of a track's pixels that changed in this frame, and within `recent_motion_s`.
    min_any_motion_fraction: float = 0.03
    min_body_motion_fraction: float = 0.3
    # Fractions of a track's usual area, below which it counts as unseen.
    min_merged_area_fraction: float = 0.2
    min_moving_area_fraction: float = 0.1
    max_left_object_fraction: float = 0.4
    max_jump_s: float = 0.25
    min_jump_fraction: float = 0.55  # Of the height.
    min_floor_iou: float = 0.4
    min_ghost_fraction: float = 0.03
    motion_margin: float = 0.03  # Body lengths.


CONFIG = TrackUpdateConfig()


def update_track(
    track: BlobTrack, mask: np.ndarray | None, model: BackgroundModel, time_s: float, elapsed_s: float
) -> None:
    """Move `track` to `mask`, its assigned foreground, and set its state."""
    if mask is None or not _shows_track(track, mask, model) or _is_left_object(track, mask, model, time_s):
        set_track_state(track, _decide_state(track, time_s), time_s, "no foreground")
        return
    if _has_jumped_off_floor(track, mask, time_s):
        set_track_state(track, TrackState.HELD, time_s, "foreground left the position on the floor")
        return
    set_track_state(track, TrackState.VISIBLE, time_s, "foreground")
    motion_times_s = model.motion_times_s[mask]
    if np.mean(motion_times_s == time_s) > CONFIG.min_any_motion_fraction:
        track.any_motion_s = time_s
        if track.is_person and not track.is_merged:
            track.has_verified_colours = track.matches_verified_colours(
                select_pixels(model.current_image, mask)[::2]
            )
    if np.mean(motion_times_s > time_s - CONFIG.recent_motion_s) > CONFIG.min_body_motion_fraction:
        track.body_motion_s = time_s
        if track.has_verified_colours and not track.is_merged:
            moving_mask = mask & (model.motion_times_s > time_s - CONFIG.recent_motion_s)
            track.update_histogram(select_pixels(model.current_image, moving_mask), elapsed_s)
    if track.is_person and not track.is_merged and time_s - track.body_motion_s < CONFIG.recent_motion_s:
        mask = _remove_ghost(track, mask, model, time_s)
    track.set_mask(mask if track.is_merged else fill_holes(mask), time_s, elapsed_s)


def set_track_state(track: BlobTrack, state: TrackState, time_s: float, reason: str) -> None:
    if track.is_person:
        log_transition(track.track_id, time_s, track.state, state, reason)
    track.state = state


def _has_jumped_off_floor(track: BlobTrack, mask: np.ndarray, time_s: float) -> bool:
    """Return whether `mask` is far from where the body has lain. A change of lighting can look like that."""
    sample = track.appearance.sample
    if sample is None or time_s - sample.time_s < CONFIG.at_rest_s or not track.was_on_floor:
        return False
    box = compute_mask_box(mask) / np.tile(mask.shape[::-1], 2)
    return bool(box_ious(box[None], sample.box[None])[0, 0] < CONFIG.min_floor_iou)


def _shows_track(track: BlobTrack, mask: np.ndarray, model: BackgroundModel) -> bool:
    """Return whether `mask` is enough of the body, and not its shadow or something that passes over it."""
    area_fraction = np.count_nonzero(mask) / track.unmerged_area
    if track.is_merged and area_fraction < CONFIG.min_merged_area_fraction:
        return False
    if _was_moving(track) and area_fraction < CONFIG.min_moving_area_fraction:
        return False
    return track.state is TrackState.VISIBLE or track.matches_verified_colours(
        select_pixels(model.current_image, mask)
    )


def _is_left_object(track: BlobTrack, mask: np.ndarray, model: BackgroundModel, time_s: float) -> bool:
    """Return whether most of a moving body has gone, and `mask` is a dropped coat or an open door.

    Either `mask` did not move with the body, or the top vanished at the edge faster than anybody falls.
    """
    is_moving = track.seen_s - track.body_motion_s <= CONFIG.recent_motion_s
    if not is_moving or np.count_nonzero(mask) > CONFIG.max_left_object_fraction * track.unmerged_area:
        return False
    if track.is_at_edge and not track.is_down and time_s - track.seen_s < CONFIG.max_jump_s:
        return bool(compute_mask_box(mask)[1] - track.box[1] > CONFIG.min_jump_fraction * track.size[1])
    return bool(
        np.mean(model.motion_times_s[mask] > time_s - CONFIG.stale_s) < CONFIG.min_any_motion_fraction
    )


def _was_moving(track: BlobTrack) -> bool:
    return track.seen_s - track.body_motion_s < CONFIG.at_rest_s


def _decide_state(track: BlobTrack, time_s: float) -> TrackState:
    if not track.is_person:
        return TrackState.EXITED
    was_moving = _was_moving(track)
    was_down = (track.is_down and not was_moving) or (track.was_descending and not track.is_at_edge)
    absence = Absence(
        duration_s=time_s - track.seen_s,
        was_down=was_down or track.appearance.was_down(track.normalized_box),
        is_occluded=track.is_merged,
        may_have_left=was_moving or track.is_at_edge,
    )
    return decide_absent_state(absence)


def _remove_ghost(track: BlobTrack, mask: np.ndarray, model: BackgroundModel, time_s: float) -> np.ndarray:
    """Return `mask` without the pixels that stay behind a moving body and resemble the room; absorb those."""
    side = 2 * round(CONFIG.motion_margin * track.body_length) + 1
    is_recent = (model.motion_times_s > time_s - CONFIG.stale_s).view(np.uint8)
    ghost_mask = mask & (cv2.dilate(is_recent, np.ones((side, side), np.uint8)) == 0)
    if track.static_mask is not None:
        ghost_mask &= ~track.static_mask.mask
    if np.count_nonzero(ghost_mask) < CONFIG.min_ghost_fraction * track.area:
        return mask
    ghost_mask &= find_background_pixels(track, fill_holes(mask), model)
    if np.count_nonzero(ghost_mask) == np.count_nonzero(mask):
        return mask
    model.absorb_pixels(ghost_mask)
    return mask & ~ghost_mask
