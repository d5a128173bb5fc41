"""Detection of people in colour frames: background subtraction, blob tracking and neural verification."""

from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from homebody.core.detection import Box, Detection, Silhouette, box_ious
from homebody.core.frame import Frame
from homebody.core.observations import Furniture, Stage
from homebody.core.token_bucket import TokenBucket
from homebody.detectors.appearance import AppearanceModel
from homebody.detectors.objects import Detector, Objects
from homebody.people import appearance_sampling
from homebody.people.appearance import describe
from homebody.people.appearance_sampling import Priority
from homebody.people.colour import scheduling
from homebody.people.colour.background import BackgroundModel
from homebody.people.colour.background_init import (
    remove_person,
    remove_transient_objects,
    select_matching_samples,
)
from homebody.people.colour.blob_track import BlobTrack, LastVerification, StaticMask
from homebody.people.colour.boxes import build_box_mask, expand_box
from homebody.people.colour.detector_runner import RateLimitedDetector
from homebody.people.colour.furniture import FurnitureMap
from homebody.people.colour.ghost_suppression import has_person_edges
from homebody.people.colour.log_colour import LogColourTransform, downscale_frame, select_pixels
from homebody.people.colour.pet_tracker import PetTracker, mark_pet_tracks
from homebody.people.colour.pixel_assignment import assign_foreground, split_clusters
from homebody.people.colour.silhouette import measure_silhouette
from homebody.people.colour.track_editor import TrackEditor
from homebody.people.colour.track_update import set_track_state, update_track
from homebody.people.colour.verification import TrackVerifier
from homebody.people.lifecycle import TrackState


@dataclass(frozen=True)
class ColourDetectorConfig:
    min_blob_fraction: float = 0.0008  # Of the frame.
    max_blob_gap_px: int = 5
    max_track_count: int = 40
    # A change of lighting: fractions of the frame that moved or are foreground, and an exposure ratio.
    max_motion_fraction: float = 0.4
    max_foreground_fraction: float = 0.65
    max_exposure_ratio: float = 2.0
    search_interval_s: float = 120.0
    # A frame is skipped if fewer pixels than this changed by this fraction of the bright level.
    min_changed_pixel_count: int = 12
    min_pixel_change: float = 0.06
    max_skipped_s: float = 1.0
    min_idle_s: float = 0.5
    min_reappearance_similarity: float = 0.6
    histogram_interval_s: float = 0.25


CONFIG = ColourDetectorConfig()


class ColourPersonDetector:
    """Call `update` with each analysed frame, in order.

    `samples` are frames from across the recording, which show the background behind people who start in view.
    Without `appearance_model`, detections have no appearance columns.
    """

    def __init__(
        self,
        detector: Detector,
        samples: list[Frame],
        appearance_model: AppearanceModel | None = None,
        stage: Stage | None = None,
    ) -> None:
        self._furniture = FurnitureMap(stage, appearance_model)
        self._detector, self._appearance_model = RateLimitedDetector(detector), appearance_model
        sampling = appearance_sampling.CONFIG
        self._appearance_budget = TokenBucket(sampling.max_token_count, sampling.refill_interval_s)
        self._samples = [downscale_frame(frame.colour) for frame in samples if frame.colour is not None]
        self._tracklet_ids = count()
        self._tracks: list[BlobTrack] = []
        self._pets = PetTracker()
        self._detections: list[Detection] = []
        self._previous_rgb: np.ndarray | None = None  # Downscaled; of the last frame that was not skipped.
        self._time_s = self._searched_s = self._histogram_s = -np.inf

    @property
    def furniture(self) -> tuple[Furniture, ...]:
        return self._furniture.pieces

    def update(self, frame: Frame) -> list[Detection]:
        """Return the people and the unverified blobs in `frame`, including people who are held unseen."""
        assert frame.colour is not None
        time_s, rgb = frame.time_s, downscale_frame(frame.colour)
        if self._previous_rgb is None:
            self._time_s = time_s
            self._reset_background(rgb)
            self._search_frame(frame, is_initial=True)
            remove_transient_objects(self._background.background_image, self._background_samples)
        elif not frame.is_last and self._is_unchanged(rgb, self._previous_rgb, time_s):
            return self._detections
        elapsed_s, self._time_s, self._previous_rgb = time_s - self._time_s, time_s, rgb
        self._detector.budget.refill_tokens(elapsed_s)
        self._appearance_budget.refill_tokens(elapsed_s)
        previous_image = self._background.current_image
        foreground = self._background.segment_foreground(self._transform(rgb), time_s, elapsed_s)
        # A body that lies still keeps its mask, whatever the lighting does and whoever passes by.
        still_tracks = [track for track in self._tracks if track.is_still_on_floor(frame.colour)]
        if self._has_lighting_changed(foreground):
            self._restart_after_lighting_change(rgb, previous_image, still_tracks, time_s)
        else:
            self._update_tracks(foreground, still_tracks, time_s, elapsed_s)
        self._verify_tracks(frame)
        self._update_background(time_s, elapsed_s)
        self._pets.follow_tracks(self._tracks)
        detections = self._build_detections(frame.colour, time_s)
        self._detections = [replace(detection, histogram=None) for detection in detections]
        return detections

    def check_position(self, frame: Frame, box: Box) -> bool:
        """Return whether `box` is clearly empty in `frame`, the latest. A person there gets a track."""
        return self._create_verifier(frame).search_box(np.array(box) * self._scale)

    def pets(self) -> Objects:
        """Return the cats and dogs in the latest frame, with normalized boxes. It runs no network."""
        pets = self._pets.get_visible_pets(self._tracks, self._background.current_image)
        return pets.scale_boxes(1 / self._scale)

    def learn_of_pets(self, boxes: np.ndarray, scores: np.ndarray) -> None:
        """Take the normalized `boxes` of pets, or of their heads, from a user's detector."""
        mark_pet_tracks(self._tracks, boxes * self._scale, scores, self._time_s)

    @property
    def _scale(self) -> np.ndarray:
        return np.tile(self._background.current_image.shape[1::-1], 2)

    def _reset_background(self, rgb: np.ndarray) -> None:
        self._transform = LogColourTransform(rgb)
        self._background = BackgroundModel(self._transform(rgb))
        samples = map(self._transform, self._samples)
        self._background_samples = select_matching_samples(self._background.background_image, samples)

    def _is_unchanged(self, rgb: np.ndarray, previous_rgb: np.ndarray, time_s: float) -> bool:
        """Return whether the frame can be skipped: nothing moves, and `rgb` equals `previous_rgb`."""
        if time_s - self._time_s > CONFIG.max_skipped_s:
            return False
        if any(self._time_s - track.any_motion_s < CONFIG.min_idle_s for track in self._tracks):
            return False
        change = cv2.blur(cv2.cvtColor(cv2.absdiff(rgb, previous_rgb), cv2.COLOR_RGB2GRAY), (3, 3))
        changed_count = np.count_nonzero(change > CONFIG.min_pixel_change * self._transform.bright_level)
        return bool(changed_count < CONFIG.min_changed_pixel_count)

    def _has_lighting_changed(self, foreground: np.ndarray) -> bool:
        return bool(
            self._background.motion_fraction > CONFIG.max_motion_fraction
            or np.count_nonzero(foreground) > CONFIG.max_foreground_fraction * foreground.size
            or abs(self._background.log_exposure) > np.log(CONFIG.max_exposure_ratio)
        )

    def _restart_after_lighting_change(
        self, rgb: np.ndarray, previous_image: np.ndarray, still_tracks: list[BlobTrack], time_s: float
    ) -> None:
        """Start a new background, keep each person in position, and schedule a search of the frame."""
        empty_image = self._background.background_image
        self._reset_background(rgb)
        image = self._background.current_image
        self._tracks[:] = [track for track in self._tracks if track.is_person]
        for track in self._tracks:
            track.static_mask = None
            is_visible = track.state is TrackState.VISIBLE
            if track in still_tracks or (
                is_visible and has_person_edges(track.box, image, previous_image, empty_image)
            ):
                set_track_state(track, TrackState.VISIBLE, time_s, "same edges after the lighting changed")
                remove_person(
                    self._background.background_image, track.box, track.mask, self._background_samples
                )
                track.set_mask(track.mask, time_s)
                track.static_mask = StaticMask.from_image(track.mask, track.box, image)
                track.verification = LastVerification(time_s, track.box)
                track.has_verified_colours = track.matches_verified_colours(select_pixels(image, track.mask))
            else:
                set_track_state(track, TrackState.HELD, time_s, "lighting changed")
        self._searched_s = -np.inf

    def _update_tracks(
        self, foreground: np.ndarray, still_tracks: list[BlobTrack], time_s: float, elapsed_s: float
    ) -> None:
        moving_tracks = [
            track for track in self._tracks if not (track in still_tracks or track.is_held_on_floor)
        ]
        for track in still_tracks:
            foreground = foreground & ~build_box_mask(foreground.shape, expand_box(track.box, 0.05, 2))
            track.is_merged = False
            track.set_mask(track.mask, time_s, elapsed_s)
            set_track_state(track, TrackState.VISIBLE, time_s, "unchanged pixels")
        for track in moving_tracks:
            static_pixels = track.static_mask and track.static_mask.find_unchanged_pixels(
                self._background.current_image
            )
            if static_pixels is None or track.has_left_static_mask:
                track.static_mask = None
            else:
                foreground = foreground | static_pixels
        merged_tracks = [track for track in self._tracks if track.is_merged]
        masks, unassigned = assign_foreground(foreground, moving_tracks, self._background, time_s, elapsed_s)
        for track in merged_tracks:
            if not track.is_merged:
                track.tracklet_id = None  # The tracker decides who is who after people separate.
        for track in moving_tracks:
            update_track(track, masks.get(track), self._background, time_s, elapsed_s)
            if track.is_person and track.is_walking:
                self._furniture.record_step(
                    np.array([track.centre[0], track.box[3]]) / self._scale[:2], elapsed_s
                )
        self._tracks[:] = [track for track in self._tracks if track.state is not TrackState.EXITED]
        min_area_px = CONFIG.min_blob_fraction * unassigned.size
        if np.count_nonzero(unassigned) > min_area_px:
            clusters = split_clusters(unassigned, np.full(2, CONFIG.max_blob_gap_px), min_area_px)
            self._tracks += [
                BlobTrack(mask, time_s) for mask in clusters[: CONFIG.max_track_count - len(self._tracks)]
            ]

    def _verify_tracks(self, frame: Frame) -> None:
        """Run the most pressing verification that the rate limit allows, and each due appearance sample."""
        time_s, verifier = frame.time_s, self._create_verifier(frame)
        known_people = {track for track in self._tracks if track.is_person}
        urgent_tracks = [
            track for track in self._tracks if scheduling.needs_immediate_verification(track, time_s)
        ]
        priorities = {
            track: scheduling.compute_verification_priority(track, time_s) for track in self._tracks
        }
        has_token = self._detector.budget.has_token
        if has_token and time_s - self._searched_s > CONFIG.search_interval_s:
            self._search_frame(frame, is_initial=False)
        elif urgent_tracks:
            verifier.verify_track(max(urgent_tracks, key=lambda track: track.area))
        elif has_token and max(priorities.values(), default=0) >= 1:
            self._detector.budget.consume_token()
            verifier.verify_track(max(priorities, key=priorities.__getitem__))
        for track in list(self._tracks) if self._appearance_model else ():
            if track.is_person and track.state is TrackState.VISIBLE:
                priority = track.appearance.compute_priority(frame, track.normalized_box)
                if priority is Priority.URGENT or (
                    priority is Priority.DUE and self._appearance_budget.has_token
                ):
                    self._appearance_budget.consume_token()
                    verifier.sample_appearance(track)
        if any(track.state is TrackState.EXITED for track in known_people):
            self._searched_s = -np.inf  # The person may be elsewhere, as part of the background.
        for track in [track for track in self._tracks if track.is_person and track not in known_people]:
            self._end_reappeared_track(track, time_s)

    def _search_frame(self, frame: Frame, is_initial: bool) -> None:
        assert frame.colour is not None
        self._searched_s = frame.time_s
        objects = self._create_verifier(frame).search_frame()
        self._furniture.add_detections(objects, frame.colour, is_initial)

    def _end_reappeared_track(self, new_track: BlobTrack, time_s: float) -> None:
        """End the unseen track that has the colours of `new_track`, unless that person was on the floor."""
        pixels = select_pixels(self._background.current_image, new_track.mask)
        similarities = {
            track: track.compute_similarity(pixels)
            for track in self._tracks
            if track.state in (TrackState.HELD, TrackState.OCCLUDED)
            and (not track.was_on_floor or box_ious(track.box[None], new_track.box[None])[0, 0] > 0)
        }
        if max(similarities.values(), default=0) > CONFIG.min_reappearance_similarity:
            track = max(similarities, key=similarities.__getitem__)
            set_track_state(track, TrackState.EXITED, time_s, f"reappeared as track {new_track.track_id}")
            self._tracks.remove(track)

    def _update_background(self, time_s: float, elapsed_s: float) -> None:
        protected_mask = np.zeros(self._background.current_image.shape[:2], bool)
        for track in list(self._tracks):
            if scheduling.should_absorb(track, time_s):
                self._pets.detach_track(track, self._background.current_image)
                self._background.absorb_pixels(track.mask)
                self._tracks.remove(track)
            elif not scheduling.is_dynamic_background(track, time_s):
                protected_mask |= track.mask
        self._background.update_background(protected_mask, elapsed_s)

    def _build_detections(self, rgb: np.ndarray, time_s: float) -> list[Detection]:
        needs_histograms = time_s - self._histogram_s >= CONFIG.histogram_interval_s
        if needs_histograms:
            self._histogram_s = time_s
        detections = []
        for track in (track for track in self._tracks if track.score > 0):
            if track.tracklet_id is None:
                track.tracklet_id = next(self._tracklet_ids)
            silhouette, histogram = Silhouette(track.reported_mask), None
            detection = measure_silhouette(silhouette.mask, track.box, track.score)
            is_visible = track.state is TrackState.VISIBLE
            if is_visible and needs_histograms and not track.is_merged:
                mask = cv2.resize(
                    track.mask.view(np.uint8), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST
                )
                histogram = describe(rgb, detection.box, mask.view(bool))
            shape = detection.shape | (track.appearance.get_columns(time_s) if self._appearance_model else {})
            seen = 0.0 if not is_visible else 0.5 if track.is_merged else 1.0
            detections.append(
                replace(
                    detection,
                    seen=seen,
                    trace=track.tracklet_id,
                    histogram=histogram,
                    shape=shape,
                    silhouette=silhouette,
                )
            )
        return detections

    def _create_verifier(self, frame: Frame) -> TrackVerifier:
        editor = TrackEditor(self._tracks, self._background, self._background_samples, frame.time_s)
        return TrackVerifier(self._detector, self._appearance_model, editor, self._pets, frame)
