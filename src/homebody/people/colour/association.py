"""Matching of detected boxes to tracks, and correction of a track's mask by its box."""

from dataclasses import dataclass

import numpy as np

from homebody.core.detection import box_areas, box_ious
from homebody.detectors.objects import Objects
from homebody.people.colour.background import BackgroundModel
from homebody.people.colour.background_init import segment_box
from homebody.people.colour.blob_track import BlobTrack, StaticMask
from homebody.people.colour.boxes import build_box_mask, expand_box, get_box_window


@dataclass(frozen=True)
class AssociationConfig:
    # A track matches a box if it fills this fraction of the box, or has this fraction of its area inside.
    min_filled_fraction: float = 0.15
    min_inside_fraction: float = 0.6
    # A box is already tracked if people's boxes cover this fraction of it, or their masks fill this fraction.
    min_tracked_box_fraction: float = 0.6
    min_tracked_mask_fraction: float = 0.25
    box_margin: float = 0.08
    min_complete_fraction: float = 0.5  # Of a detected box, that the box of a complete silhouette covers.
    min_stationary_s: float = 0.3


CONFIG = AssociationConfig()


def match_boxes(tracks: list[BlobTrack], objects: Objects) -> dict[BlobTrack, int]:
    """Return the index in `objects` of each matched track's box. Matching is greedy, people first."""
    if not tracks or not len(objects):
        return {}
    windows = [get_box_window(tracks[0].mask.shape, box) for box in objects.boxes]
    inside_areas = np.array(
        [[np.count_nonzero(track.mask[window]) for window in windows] for track in tracks]
    )
    is_feasible = inside_areas > CONFIG.min_filled_fraction * box_areas(objects.boxes)
    is_feasible |= inside_areas > CONFIG.min_inside_fraction * np.array([[track.area] for track in tracks])
    affinities = box_ious(np.array([track.box for track in tracks]), objects.boxes) + objects.scores
    affinities = is_feasible * (affinities + np.array([[track.is_person] for track in tracks]))
    matches = {}
    while affinities.max() > 0:
        track_index, box_index = np.unravel_index(affinities.argmax(), affinities.shape)
        matches[tracks[track_index]] = int(box_index)
        affinities[track_index], affinities[:, box_index] = 0, 0
    return matches


def is_tracked(box: np.ndarray, tracks: list[BlobTrack]) -> bool:
    """Return whether `box` shows one of the people among `tracks`."""
    people = [track for track in tracks if track.is_person]
    if not people:
        return False
    shape = people[0].mask.shape
    window = get_box_window(shape, box)
    box_fraction = np.any([build_box_mask(shape, track.box)[window] for track in people], axis=0).mean()
    mask_fraction = np.any([track.mask[window] for track in people], axis=0).mean()
    return bool(
        box_fraction > CONFIG.min_tracked_box_fraction or mask_fraction > CONFIG.min_tracked_mask_fraction
    )


def correct_mask(
    track: BlobTrack, people: Objects, index: int, model: BackgroundModel, time_s: float
) -> None:
    """Fit the mask of `track` to box `index` of `people`.

    Pixels outside the box are dropped, and absorbed into the background unless they move or are another
    person's. A mask that fills too little of the box is completed by GrabCut.
    """
    box = people.boxes[index]
    regions = np.array(
        [build_box_mask(track.mask.shape, expand_box(other, CONFIG.box_margin, 2)) for other in people.boxes]
    )
    if not track.is_merged:
        is_stationary = model.motion_times_s < time_s - CONFIG.min_stationary_s
        model.absorb_pixels(track.mask & ~regions.any(axis=0) & is_stationary)
    if (mask := track.mask & regions[index]).any():
        track.set_mask(mask, time_s)
    if not track.is_merged and box_areas(track.box) < CONFIG.min_complete_fraction * box_areas(box):
        track.set_mask(track.mask | segment_box(model.current_image, box), time_s)
        track.static_mask = StaticMask.from_image(track.mask, track.box, model.current_image)
    track.unmerged_size, track.unmerged_area = box[2:] - box[:2], track.area
