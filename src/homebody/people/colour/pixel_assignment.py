"""Assignment of a frame's foreground pixels to tracks."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.people.colour.background import BackgroundModel
from homebody.people.colour.blob_track import BlobTrack
from homebody.people.colour.boxes import expand_box, get_box_window
from homebody.people.colour.log_colour import select_pixels


@dataclass(frozen=True)
class AssignmentConfig:
    """Distances are in body lengths."""

    min_component_area_px: int = 10
    search_margin: float = 0.08
    search_margin_per_s: float = 0.7
    min_covered_fraction: float = 0.25  # Of a track's area, for it to share a component.
    # The largest gaps (x, y) within one body. A table may separate an upright body's head from its legs.
    max_gaps_down: tuple[float, float] = (0.16, 0.16)
    max_gaps_upright: tuple[float, float] = (0.16, 0.36)
    recent_motion_s: float = 1.0


CONFIG = AssignmentConfig()


def assign_foreground(
    foreground: np.ndarray, tracks: list[BlobTrack], model: BackgroundModel, time_s: float, elapsed_s: float
) -> tuple[dict[BlobTrack, np.ndarray], np.ndarray]:
    """Return the mask of each track that has pixels, and the unassigned foreground. Sets `is_merged`."""
    label_count, labels, stats, _ = cv2.connectedComponentsWithStats(foreground.view(np.uint8))
    labels = labels.astype(np.intp)
    is_large = stats[:, cv2.CC_STAT_AREA] >= CONFIG.min_component_area_px
    is_large[0] = False
    claims = _match_components(labels, label_count, tracks, elapsed_s) & is_large
    masks = {}
    for track, track_claims in zip(tracks, claims, strict=True):
        track.is_merged = bool((claims[:, track_claims].sum(axis=0) > 1).any())
        masks[track] = track_claims.take(labels)
    for label in np.flatnonzero(claims.sum(axis=0) > 1):
        claimants = [tracks[index] for index in np.flatnonzero(claims[:, label])]
        rows, columns = np.nonzero(labels == label)
        xy, pixels = np.column_stack([columns, rows]), model.current_image[rows, columns]
        winners = np.argmax(
            [track.compute_log_likelihood(xy, pixels, elapsed_s) for track in claimants], axis=0
        )
        for index, track in enumerate(claimants):
            masks[track][rows, columns] = winners == index
    unassigned, bodies = is_large.take(labels), {}
    for track, mask in masks.items():
        if np.count_nonzero(mask) >= CONFIG.min_component_area_px:
            bodies[track] = _select_main_cluster(track, mask, model, time_s)
            unassigned &= ~(mask if track.is_merged else bodies[track])
    return bodies, unassigned


def split_clusters(mask: np.ndarray, max_gaps_px: np.ndarray, min_area_px: float = 0.0) -> list[np.ndarray]:
    """Return the parts of `mask` that are more than `max_gaps_px` (x, y) apart, largest first."""
    kernel = np.ones(max_gaps_px[::-1].clip(1).astype(int), np.uint8)
    label_count, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), kernel))
    if label_count == 2:
        return [mask]
    areas = np.bincount(labels[mask], minlength=label_count)
    return [mask & (labels == label) for label in np.argsort(-areas) if areas[label] > min_area_px]


def _match_components(
    labels: np.ndarray, label_count: int, tracks: list[BlobTrack], elapsed_s: float
) -> np.ndarray:
    """Return a tracks × components matrix: all tracks that overlapped a component, or else the nearest."""
    if not tracks:
        return np.zeros((0, label_count), bool)
    overlaps, nearby_areas = np.zeros((2, len(tracks), label_count))
    margin = CONFIG.search_margin + CONFIG.search_margin_per_s * min(elapsed_s, 1.0)
    for index, track in enumerate(tracks):
        overlaps[index] = np.bincount(labels[track.mask], minlength=label_count)
        predicted_box = track.box + np.tile(track.velocity * elapsed_s, 2)
        window = get_box_window(labels.shape, expand_box(predicted_box, 0, track.body_length * margin))
        nearby_areas[index] = np.bincount(labels[window].ravel(), minlength=label_count)
    is_person = np.array([[track.is_person] for track in tracks])
    is_verified = is_person | np.array([[track.is_pet] for track in tracks])
    claims = is_verified & (
        overlaps > CONFIG.min_covered_fraction * np.array([[track.area] for track in tracks])
    )
    affinities = (overlaps + 0.1 * nearby_areas) * np.where(is_person, 1000, 1)
    unclaimed = np.flatnonzero(~claims.any(axis=0) & (affinities.max(axis=0) > 0))
    claims[affinities[:, unclaimed].argmax(axis=0), unclaimed] = True
    return claims


def _select_main_cluster(
    track: BlobTrack, mask: np.ndarray, model: BackgroundModel, time_s: float
) -> np.ndarray:
    """Return the cluster of `mask` that is large, moving and in the colours of `track`."""

    def score_cluster(cluster: np.ndarray) -> float:
        moving_fraction = float((model.motion_times_s[cluster] > time_s - CONFIG.recent_motion_s).mean())
        similarity = track.compute_similarity(select_pixels(model.current_image, cluster))
        return np.count_nonzero(cluster) * (0.3 + moving_fraction) * similarity**2

    max_gaps = CONFIG.max_gaps_down if track.is_down else CONFIG.max_gaps_upright
    clusters = split_clusters(mask, np.array(max_gaps) * track.body_length)
    return clusters[0] if len(clusters) == 1 else max(clusters, key=score_cluster)
