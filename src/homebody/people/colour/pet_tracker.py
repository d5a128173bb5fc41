"""Tracking of the cats and dogs that the object detector finds while it verifies people."""

from dataclasses import dataclass

import numpy as np

from homebody.core.detection import box_areas, box_ious, box_overlaps
from homebody.core.ontology import PET_KINDS
from homebody.detectors.objects import KINDS, Objects
from homebody.people.colour.association import match_boxes
from homebody.people.colour.blob_track import BlobTrack, LastVerification, StaticMask
from homebody.people.colour.boxes import build_box_mask, expand_box


@dataclass(frozen=True)
class PetConfig:
    min_score: float = 0.7
    min_same_pet_iou: float = 0.3
    min_same_as_person_iou: float = 0.5
    core_inset: float = 0.2  # Fraction of a box that may be background, on each side.
    max_miss_count: int = 2
    # A user's detector finds a pet's head, which is larger relative to the pet than to a person who holds it.
    min_head_score: float = 0.9
    min_head_fraction: float = 0.25
    min_head_overlap: float = 0.7


CONFIG = PetConfig()


@dataclass(eq=False)
class _PetTrack:
    class_id: int
    score: float
    box: np.ndarray
    blob_track: BlobTrack | None  # While it moves.
    static_mask: StaticMask | None = None  # While it rests, as part of the background.
    miss_count: int = 0

    def is_same_pet(self, other: _PetTrack) -> bool:
        shares_track = self.blob_track is not None and self.blob_track is other.blob_track
        return shares_track or bool(box_ious(self.box[None], other.box[None])[0, 0] > CONFIG.min_same_pet_iou)


class PetTracker:
    """Boxes are in working pixels."""

    def __init__(self) -> None:
        self._pets: list[_PetTrack] = []

    def add_detections(
        self, objects: Objects, region: np.ndarray, tracks: list[BlobTrack], image: np.ndarray
    ) -> None:
        """Update from all `objects` that the detector found in `region`."""
        for pet in self._pets:
            pet.miss_count += bool(
                (pet.box[:2] >= region[:2] - 1).all() and (pet.box[2:] <= region[2:] + 1).all()
            )
        pets = select_pets(objects)
        matches = match_boxes([track for track in tracks if not track.is_person], pets)
        tracks_by_index = {index: track for track, index in matches.items()}
        for index in reversed(range(len(pets))):  # The best score comes last, and replaces its duplicates.
            box, track = pets.boxes[index], tracks_by_index.get(index)
            core_mask = build_box_mask(image.shape, expand_box(box, -CONFIG.core_inset))
            static_mask = None if track else StaticMask.from_image(core_mask, box, image)
            pet = _PetTrack(int(pets.kinds[index]), float(pets.scores[index]), box, track, static_mask)
            self._pets = [*(other for other in self._pets if not other.is_same_pet(pet)), pet]
        self._pets = [pet for pet in self._pets if pet.miss_count < CONFIG.max_miss_count]

    def detach_track(self, track: BlobTrack, image: np.ndarray) -> None:
        """Keep the pet of `track`, which is about to be absorbed into the background."""
        for pet in self._pets:
            if pet.blob_track is track:
                pet.blob_track, pet.static_mask = None, StaticMask.from_image(track.mask, track.box, image)

    def follow_tracks(self, tracks: list[BlobTrack]) -> None:
        self._pets = [
            pet
            for pet in self._pets
            if pet.blob_track is None or (pet.blob_track in tracks and not pet.blob_track.is_person)
        ]
        for pet in self._pets:
            pet.box = pet.blob_track.box if pet.blob_track else pet.box

    def get_visible_pets(self, tracks: list[BlobTrack], image: np.ndarray) -> Objects:
        """Return the pets that move or whose pixels are unchanged, except any that coincide with a person."""
        person_boxes = np.array([track.box for track in tracks if track.is_person]).reshape(-1, 4)
        pets = [
            pet
            for pet in sorted(self._pets, key=lambda pet: -pet.score)
            if (pet.static_mask is None or pet.static_mask.find_unchanged_pixels(image) is not None)
            and not (box_ious(pet.box[None], person_boxes) > CONFIG.min_same_as_person_iou).any()
        ]
        boxes = np.array([pet.box for pet in pets]).reshape(-1, 4)
        return Objects(
            boxes, np.array([pet.score for pet in pets]), np.array([pet.class_id for pet in pets], int)
        )


def select_pets(objects: Objects) -> Objects:
    pets = objects.of_kind(*(kind for kind in KINDS if kind in PET_KINDS))
    return pets[pets.scores > CONFIG.min_score]


def mark_pet_tracks(
    tracks: list[BlobTrack], head_boxes: np.ndarray, scores: np.ndarray, time_s: float
) -> None:
    """Mark as pets the `tracks` that contain one of `head_boxes`, from a user's detector.

    That detector may never have been trained on people, so it counts only where the networks found nobody.
    """
    head_boxes = head_boxes[scores > CONFIG.min_head_score]
    head_areas = box_areas(head_boxes)
    for track in tracks:
        is_inside = box_overlaps(head_boxes, track.box[None])[:, 0] > CONFIG.min_head_overlap * head_areas
        is_large = np.sqrt(head_areas) > CONFIG.min_head_fraction * track.body_length
        if track.miss_count and not (track.is_person or track.is_pet) and (is_inside & is_large).any():
            track.reject_person()
            track.verification = LastVerification(time_s, track.box, miss_count=1, is_pet=True)
