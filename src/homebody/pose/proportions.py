"""Keeping a body's proportions where there is no depth to hold them. Bodies are (k, len(Joint), 3)."""

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.skeleton import Joint

LEG_BONES = (
    (sk.HIPS, sk.KNEES, sk.LEG / 2),
    (sk.KNEES, sk.ANKLES, sk.LEG / 2),
    (sk.ANKLES, sk.TOES, sk.FOOT),
)
FORESHORTENING = 0.5  # the share of a hidden bone's slope away from the camera that is believed
INNER_BONES = np.array(
    [(Joint.PELVIS, Joint.NECK), (Joint.NECK, Joint.CROWN)]
    + [(Joint.NECK, Joint.LEFT_SHOULDER + side) for side in sk.SIDES]
    + [(Joint.LEFT_SHOULDER + side, Joint.LEFT_ELBOW + side) for side in sk.SIDES]
    + [(Joint.LEFT_HIP + side, Joint.LEFT_KNEE + side) for side in sk.SIDES]
)


def at_size_of(joints_m: np.ndarray, usual_m: np.ndarray) -> np.ndarray:
    """A body that grew to fit its outline is nearer, and no larger. Its picture stays the same."""

    def sizes_m(bodies_m: np.ndarray) -> np.ndarray:
        starts_m, ends_m = (bodies_m[:, ends] for ends in INNER_BONES.T)
        return np.linalg.norm(ends_m - starts_m, axis=-1).sum(axis=1)

    return joints_m * (sizes_m(usual_m) / sizes_m(joints_m))[:, None, None]


def with_whole_legs(joints_m: np.ndarray, hidden: np.ndarray, statures_m: np.ndarray) -> np.ndarray:
    """Hidden legs are looked up as a blend of many poses and views, which is too short."""
    whole_m = joints_m.copy()
    for upper, lower, length in LEG_BONES:
        bones_m = (joints_m[:, lower] - joints_m[:, upper]) * (1, 1, FORESHORTENING)
        lengths_m = np.maximum(np.linalg.norm(bones_m, axis=-1), length * statures_m[:, None])
        ends_m = whole_m[:, upper] + sk.unit(bones_m) * lengths_m[..., None]
        whole_m[:, lower] = np.where(hidden[:, lower, None], ends_m, joints_m[:, lower])
    return whole_m
