"""Partial posture labels for COCO's people, derived from their keypoints and the furniture boxes."""

import numpy as np

from homebody.core.body_classes import BODY_CLASSES
from homebody.core.detection import box_areas, box_overlaps

SEAT_CATEGORIES, BED_CATEGORIES = (15, 62, 63, 65, 70), (63, 65)  # COCO's numbering.
SHOULDERS, HIPS, KNEES, ANKLES = [5, 6], [11, 12], [13, 14], [15, 16]


def infer_allowed_classes(
    keypoints: np.ndarray, box: np.ndarray, object_boxes: np.ndarray, categories: np.ndarray
) -> tuple[str, ...]:
    """Return the body classes that are consistent with `keypoints` (17, 3), in pixels with visibility."""
    points = np.where(keypoints[:, 2:] > 0, keypoints[:, :2], np.nan)
    overlaps = box_overlaps(box[None], object_boxes)[0] / box_areas(box)
    on_seat = overlaps[np.isin(categories, SEAT_CATEGORIES)].max(initial=0) > 0.3
    on_bed = overlaps[np.isin(categories, BED_CATEGORIES)].max(initial=0) > 0.5
    shoulder, hip = (_compute_midpoint(points[indices]) for indices in (SHOULDERS, HIPS))
    if np.isnan(shoulder + hip).any():
        return ("standing", "sitting", "bending", "lying_raised")
    torso_length, torso_deg = np.linalg.norm(hip - shoulder), _compute_tilt_deg(hip - shoulder)
    thighs, shins = points[KNEES] - points[HIPS], points[ANKLES] - points[KNEES]
    thighs, shins = thighs[~np.isnan(thighs[:, 0])], shins[~np.isnan(shins[:, 0])]
    thigh_drop = thighs[:, 1].max() / max(torso_length, 1) if len(thighs) else np.nan
    leg_drop = (_compute_midpoint(points[ANKLES]) - hip)[1] / max(torso_length, 1)
    if torso_deg > 55:
        if on_bed:
            return ("lying_raised",)
        return ("bending",) if leg_drop > 0.9 else ("bending", "lying_raised", "lying_on_floor")
    if on_bed and not thigh_drop > 0.55:
        return ("sitting",) if torso_deg < 25 else ("sitting", "lying_raised")
    if np.isnan(thigh_drop):
        return ("standing", "sitting") if torso_deg < 25 else ("standing", "sitting", "bending")
    if thigh_drop > 0.55 and not (len(shins) and shins[:, 1].max() < 0.3 * torso_length):
        if torso_deg > 40:
            return ("bending",)
        return ("standing",) if torso_deg < 22 else ("standing", "bending")
    if thigh_drop > 0.4:
        return ("standing", "sitting", "bending")
    if on_seat:
        return ("sitting",)
    if leg_drop > 0.7:
        return ("sitting", "bending")
    return tuple(
        name for name in BODY_CLASSES if name != "standing" and (torso_deg > 30 or "lying" not in name)
    )


def _compute_midpoint(points: np.ndarray) -> np.ndarray:
    visible = points[~np.isnan(points[:, 0])]
    return visible.mean(axis=0) if len(visible) else np.full(2, np.nan)


def _compute_tilt_deg(vector: np.ndarray) -> float:
    """Return the angle between `vector` and the image's downward direction."""
    return float(np.degrees(np.arctan2(abs(vector[0]), vector[1])))
