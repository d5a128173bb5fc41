"""Verification of tracks, and the search for people, with the object detector and the appearance model."""

from dataclasses import dataclass

import numpy as np

from homebody.core.detection import box_areas, box_overlaps
from homebody.core.frame import Frame
from homebody.detectors.appearance import AppearanceModel
from homebody.detectors.crops import is_within_region
from homebody.detectors.objects import Objects
from homebody.people.colour.association import correct_mask, is_tracked, match_boxes
from homebody.people.colour.blob_track import BlobTrack
from homebody.people.colour.box_appearance import classify_box
from homebody.people.colour.detector_runner import RateLimitedDetector
from homebody.people.colour.pet_tracker import PetTracker, select_pets
from homebody.people.colour.track_editor import TrackEditor
from homebody.people.lifecycle import TrackState


@dataclass(frozen=True)
class VerificationConfig:
    min_candidate_score: float = 0.3  # Of either network, for a box to be checked close up.
    min_neighbour_score: float = 0.6  # Of the localizer, for another person in the crop of a track.
    # Scores of the object detector.
    min_score_known_person: float = 0.7
    min_score_moving_blob: float = 0.9
    min_score_new_track: float = 0.97
    max_candidate_count: int = 4
    min_upright_aspect: float = 1.25
    max_upright_descent: float = 0.1  # Of the standing height.
    cut_tolerance: float = 0.02


CONFIG = VerificationConfig()
WHOLE_FRAME = np.array([0.0, 0.0, 1.0, 1.0])
ROTATIONS = (1, 3)  # Quarter turns. They stand in for the appearance model where that is missing.


@dataclass
class TrackVerifier:
    """Runs the networks on `frame`, and applies the results through `editor`. Boxes are in pixels."""

    detector: RateLimitedDetector
    appearance_model: AppearanceModel | None
    editor: TrackEditor
    pets: PetTracker
    frame: Frame

    def __post_init__(self) -> None:
        assert self.frame.colour is not None
        self._rgb, self._tracks, self._background = (
            self.frame.colour,
            self.editor.tracks,
            self.editor.background,
        )
        self._scale = np.tile(self._background.current_image.shape[1::-1], 2)

    def search_frame(self) -> Objects:
        """Start a track for each untracked person, moving or not. Return all objects, in normalized boxes."""
        objects = self.detector.detect_in_frame(self._rgb)
        self._update_pets(objects, WHOLE_FRAME)
        people = objects.of_kind("person").scale_boxes(self._scale)
        self._confirm_tracks(self._tracks, people)
        self._add_candidates(people)
        if self.appearance_model:
            people = self.appearance_model.encode_region(self._rgb, WHOLE_FRAME).people
            self._add_candidates(_select_low_boxes(people.scale_boxes(self._scale)))
        for rotation in () if self.appearance_model else ROTATIONS:
            if not any(track.is_person for track in self._tracks):
                people = self.detector.detect_in_frame(self._rgb, rotation).of_kind("person")
                self._add_candidates(people.scale_boxes(self._scale), rotation)
        return objects

    def search_box(self, box: np.ndarray) -> bool:
        """Start a track if an untracked person is at `box`. Return whether the position is clearly empty."""
        if self.appearance_model is None:
            return False
        result = classify_box(self.appearance_model, self._rgb, box, self._scale)
        if result.is_clearly_person and self._is_new_person(result.box):
            track = self.editor.start_track(result.box, result.person_probability, "appearance model")
            track.appearance.record_sample(self.frame, track.normalized_box, result.probabilities)
        return result.is_clearly_empty

    def verify_track(self, track: BlobTrack) -> None:
        """Decide whether `track` is a person, and start tracks for other people near it."""
        if self.appearance_model and track.is_person and (track.is_down or track.state is TrackState.HELD):
            self.sample_appearance(track)
            return
        people, pets = self._detect_near_box(track.box)
        is_pet, certain_people = track in match_boxes([track], pets), _select_certain(people)
        confirmed = self._confirm_tracks(self._tracks, certain_people if is_pet else people)
        self._add_candidates(certain_people)
        if track in confirmed or track not in self._tracks:
            return
        if self.appearance_model:
            self.sample_appearance(track, is_pet)
        else:
            self._verify_without_appearance(track, is_pet)

    def sample_appearance(self, track: BlobTrack, is_pet: bool = False) -> None:
        """Classify the body of `track`, and correct its mask by the localizer's box."""
        assert self.appearance_model
        result = classify_box(self.appearance_model, self._rgb, track.box, self._scale)
        if not track.is_person and not (result.is_clearly_person and self._is_new_person(result.box)):
            self.editor.register_miss(track, is_empty=False, is_pet=is_pet)
            return
        if result.person_probability <= 0.5:
            is_unchanged = track.appearance.shows_sampled_person(self._rgb, track.normalized_box)
            if track.state is TrackState.VISIBLE and result.is_exposed and not is_unchanged:
                track.appearance.record_sample(self.frame, track.normalized_box, result.probabilities)
            track.appearance.record_attempt(self.frame.time_s)
            self.editor.register_miss(track, result.is_clearly_empty and not is_unchanged, is_pet)
            return
        if self.editor.reject_duplicate(track, result.box):
            return
        is_held = track.state is not TrackState.VISIBLE
        if is_held:
            self.editor.restore_track(track, result.box)
        if (index := match_boxes([track], result.people).get(track)) is not None:
            if not _is_upright(result.people.boxes[index]):
                self.editor.merge_parts(track, result.people, index)
            if not is_held:
                correct_mask(track, result.people, index, self._background, self.frame.time_s)
        self.editor.confirm_track(track, result.person_probability, "appearance model")
        track.appearance.record_sample(self.frame, track.normalized_box, result.probabilities)
        self._add_candidates(
            _select_low_boxes(result.people[result.people.scores > CONFIG.min_neighbour_score])
        )

    def _verify_without_appearance(self, track: BlobTrack, is_pet: bool) -> None:
        """Handle a `track` that the object detector missed. It misses few upright people, but many others."""
        may_be_lying_person = track.is_down and not (track.is_person or track.is_pet or is_pet)
        for rotation in ROTATIONS if may_be_lying_person else ():
            if self._confirm_tracks([track], _select_certain(self._detect_near_box(track.box, rotation)[0])):
                return
        is_upright = not track.is_down and track.descent_fraction < CONFIG.max_upright_descent
        is_empty = (is_upright and track.state is TrackState.VISIBLE) or (
            is_pet and not track.has_verified_colours
        )
        self.editor.register_miss(track, is_empty, is_pet)

    def _add_candidates(self, people: Objects, rotation_quarters: int = 0) -> None:
        """Start tracks for those of `people` that are untracked, and certain or confirmed by a close crop."""
        people, check_count = people[people.scores > CONFIG.min_candidate_score], 0
        for box, score in zip(people.boxes, people.scores, strict=True):
            if not self._is_new_person(box):
                continue
            if score > CONFIG.min_score_new_track and _is_upright(box) and not rotation_quarters:
                self.editor.start_track(box, float(score), "object detector")
            elif (check_count := check_count + 1) > CONFIG.max_candidate_count:
                return
            elif self.appearance_model:
                self.search_box(box)
            else:
                close, _ = self._detect_near_box(box, rotation_quarters)
                close = close[box_overlaps(close.boxes, box[None])[:, 0] > 0.5 * box_areas(box)]
                if len(close) and min(score, close.scores[0]) > CONFIG.min_score_moving_blob:
                    self.editor.start_track(close.boxes[0], float(close.scores[0]), "object detector")

    def _confirm_tracks(self, tracks: list[BlobTrack], people: Objects) -> set[BlobTrack]:
        """Confirm and return the visible `tracks` that match one of the object detector's `people`.

        Only an upright box corrects a mask: the box of a lying person often holds only a part of them.
        """
        people, confirmed = people[people.scores > CONFIG.min_score_known_person], set()
        held_tracks = [track for track in self._tracks if track.is_held_on_floor]
        tracks = [track for track in tracks if track.state is TrackState.VISIBLE]
        tracks = [track for track in tracks if not track.is_still_on_floor(self._rgb)]
        for track, index in match_boxes(tracks, people).items():
            score, is_upright = float(people.scores[index]), _is_upright(people.boxes[index])
            if not (track.is_person or is_upright) and is_tracked(people.boxes[index], held_tracks):
                continue  # It is the held person, whom the appearance model will restore.
            is_doubtful = track.is_pet or (not is_upright and self.appearance_model is not None)
            is_sure = score > (CONFIG.min_score_new_track if is_doubtful else CONFIG.min_score_moving_blob)
            if is_sure and is_upright:
                correct_mask(track, people, index, self._background, self.frame.time_s)
            if is_sure or track.is_person:
                self.editor.confirm_track(track, score, "object detector")
                confirmed.add(track)
        return confirmed

    def _detect_near_box(self, box: np.ndarray, rotation_quarters: int = 0) -> tuple[Objects, Objects]:
        """Return the people whom the crop around `box` shows whole, and the pets."""
        objects, region = self.detector.detect_near_box(self._rgb, box / self._scale, rotation_quarters)
        if not rotation_quarters:
            self._update_pets(objects, region)
        people = objects.of_kind("person")
        people = people[is_within_region(people.boxes, region, CONFIG.cut_tolerance)]
        return people.scale_boxes(self._scale), select_pets(objects).scale_boxes(self._scale)

    def _update_pets(self, objects: Objects, region: np.ndarray) -> None:
        """Pass `objects` and the `region` that was searched, both normalized, to the pet tracker."""
        image = self._background.current_image
        self.pets.add_detections(objects.scale_boxes(self._scale), region * self._scale, self._tracks, image)

    def _is_new_person(self, box: np.ndarray) -> bool:
        """Return whether `box` is untracked, and mostly within the camera's present view."""
        region = np.array([self.frame.filmed_region]) * self._scale
        is_filmed = box_overlaps(box[None], region)[0, 0] > 0.5 * box_areas(box)
        return bool(is_filmed) and not is_tracked(box, self._tracks)


def _is_upright(box: np.ndarray) -> bool:
    return bool(box[3] - box[1] > CONFIG.min_upright_aspect * (box[2] - box[0]))


def _select_certain(people: Objects) -> Objects:
    return people[people.scores > CONFIG.min_score_new_track]


def _select_low_boxes(people: Objects) -> Objects:
    """Drop the localizer's upright boxes: the object detector finds such people, but no coats."""
    return people[np.array([not _is_upright(box) for box in people.boxes], bool)]
