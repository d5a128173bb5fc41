"""The changes that a verification makes to the list of tracks. Boxes are in working pixels."""

from dataclasses import dataclass

import numpy as np

from homebody.core.detection import box_ious
from homebody.detectors.objects import Objects
from homebody.people.colour.background import BackgroundModel
from homebody.people.colour.background_init import remove_person, segment_box
from homebody.people.colour.blob_track import BlobTrack, LastVerification, StaticMask
from homebody.people.colour.boxes import build_box_mask, expand_box, get_box_window
from homebody.people.colour.log_colour import SAME_COLOUR_DISTANCE, compute_colour_distance
from homebody.people.colour.track_update import set_track_state
from homebody.people.lifecycle import TrackState, log_transition


@dataclass(frozen=True)
class TrackEditorConfig:
    box_margin: float = 0.08
    min_miss_count: int = 2  # Consecutive verifications that find nobody, to end a track.
    min_foreground_fraction: float = 0.15  # Of a box, for its person to differ from the background.
    min_unknown_fraction: float = 0.3  # Of a person, for the whole mask to be static.
    min_part_fraction: float = 0.85  # Of a track, inside the box of another, to be part of that body.
    min_own_box_iou: float = 0.5


CONFIG = TrackEditorConfig()


@dataclass
class TrackEditor:
    """Starts, confirms, merges and ends `tracks`, in place, at `time_s`."""

    tracks: list[BlobTrack]
    background: BackgroundModel
    background_samples: list[np.ndarray]
    time_s: float

    def start_track(self, box: np.ndarray, score: float, source: str) -> BlobTrack:
        """Add a person at `box`, in place of the unverified blobs there. `source` is for the log."""
        track = BlobTrack(segment_box(self.background.current_image, box), self.time_s)
        self._separate_from_background(track, box)
        self.confirm_track(track, score, source)
        others = [other for other in self.tracks if other.is_person or _measure_inside(other, box) < 0.5]
        self.tracks[:] = [*others, track]
        return track

    def confirm_track(self, track: BlobTrack, score: float, source: str) -> None:
        if not track.is_person:
            log_transition(track.track_id, self.time_s, None, track.state, f"{source}, score {score:.2f}")
        track.confirm_person(score, self.background.current_image, self.time_s)

    def restore_track(self, track: BlobTrack, box: np.ndarray) -> None:
        """Make a held `track` visible at `box`, where background subtraction has lost it."""
        track.set_mask(segment_box(self.background.current_image, box), self.time_s)
        self._separate_from_background(track, box)
        track.static_mask = StaticMask.from_image(track.mask, track.box, self.background.current_image)
        set_track_state(track, TrackState.VISIBLE, self.time_s, "found at its position")

    def merge_parts(self, track: BlobTrack, people: Objects, index: int) -> None:
        """Merge into `track` the tracks that lie within box `index` of `people` and match no other box."""
        for other in list(self.tracks):
            other_ious = np.delete(box_ious(other.box[None], people.boxes)[0], index)
            is_part = _measure_inside(other, people.boxes[index]) > CONFIG.min_part_fraction
            is_part = is_part and not (other_ious > CONFIG.min_own_box_iou).any()
            if is_part and other is not track and other.state is TrackState.VISIBLE:
                set_track_state(other, TrackState.EXITED, self.time_s, f"part of track {track.track_id}")
                self.tracks.remove(other)
                track.set_mask(track.mask | other.mask, self.time_s)

    def reject_duplicate(self, track: BlobTrack, box: np.ndarray) -> bool:
        """Reject `track` and return True if `box`, the person found at it, belongs to an older track."""
        for other in self.tracks:
            if other.is_person and other.track_id < track.track_id:
                own_iou, other_iou = box_ious(box[None], np.array([track.box, other.box]))[0]
                if other_iou > max(own_iou, CONFIG.min_own_box_iou):
                    set_track_state(
                        track, TrackState.EXITED, self.time_s, f"duplicate of track {other.track_id}"
                    )
                    track.reject_person()
                    track.verification = LastVerification(self.time_s, track.box, miss_count=1)
                    return True
        return False

    def register_miss(self, track: BlobTrack, is_empty: bool, is_pet: bool) -> None:
        """Record that no person was found at `track`. Only evidence that it `is_empty` can end a person."""
        miss_count = track.miss_count + 1
        follows_other_object = not track.has_verified_colours and (is_pet or not track.is_down)
        # Somebody who sank behind furniture leaves an empty position too, at which no sample was taken.
        should_show = track.state is TrackState.VISIBLE or track.appearance.was_sampled_at(
            track.normalized_box
        )
        is_repeated = miss_count >= CONFIG.min_miss_count
        if track.is_person and is_empty and should_show and (is_repeated or follows_other_object):
            set_track_state(track, TrackState.EXITED, self.time_s, f"position empty, miss {miss_count}")
            track.reject_person()
        is_pet = (is_pet or track.is_pet) and not track.is_person
        track.verification = LastVerification(self.time_s, track.box, miss_count, is_pet)

    def _separate_from_background(self, track: BlobTrack, box: np.ndarray) -> None:
        """Remove the person of `track` from the background image, if it contains them."""
        image, background_image = self.background.current_image, self.background.background_image
        window = get_box_window(image.shape, box)
        distances = compute_colour_distance(image[window], background_image[window])
        if np.mean(distances > SAME_COLOUR_DISTANCE) <= CONFIG.min_foreground_fraction:
            unknown_mask = remove_person(background_image, box, track.mask, self.background_samples)
            is_mostly_unknown = unknown_mask.sum() > CONFIG.min_unknown_fraction * track.area
            static_mask = track.mask if is_mostly_unknown else unknown_mask
            track.static_mask = StaticMask.from_image(static_mask, track.box, image)


def _measure_inside(track: BlobTrack, box: np.ndarray) -> float:
    """Return the fraction of the mask of `track` that is inside `box`."""
    inside = build_box_mask(track.mask.shape, expand_box(box, CONFIG.box_margin))
    return np.count_nonzero(track.mask & inside) / track.area
