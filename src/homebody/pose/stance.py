"""What standing on the floor says of feet that cannot be seen."""

import numpy as np

from homebody.body.skeleton import Joint

FEET = slice(Joint.LEFT_ANKLE, None)
WEIGHTY = [Joint.PELVIS, Joint.WAIST, Joint.NECK, Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
OFF_THE_FLOOR_M = 0.4  # of the pelvis
BALANCED_SHARE, OUTSTRETCHED_M = 0.8, 0.3  # feet that are thought to be farther out bear no weight
PLANTED_S, STEP_M = 0.5, 0.15


def with_feet_planted(times_s: np.ndarray, joints_m: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Hidden feet go beneath the body's weight, and stay where they are while it does.

    `joints_m` (n, len(Joint), 3) are in room metres, and `hidden` (n, len(Joint)) are probabilities.
    """
    feet_m, shares, pelvis_m = joints_m[:, FEET], hidden[:, FEET, None], joints_m[:, Joint.PELVIS]
    off_m = (joints_m[:, WEIGHTY].mean(axis=1) - feet_m.mean(axis=1)) * (1, 1, 0)
    bearing = (pelvis_m[:, 2] > OFF_THE_FLOOR_M) * np.exp(-np.vecdot(off_m, off_m) / OUTSTRETCHED_M**2)
    feet_m = feet_m + shares * (BALANCED_SHARE * bearing[:, None] * off_m)[:, None]
    when_and_where = np.column_stack([times_s / PLANTED_S, pelvis_m[:, :2] / STEP_M])
    alike = np.exp(-0.5 * ((when_and_where[:, None] - when_and_where) ** 2).sum(axis=-1))
    steady_m = np.tensordot(alike / alike.sum(axis=1, keepdims=True), feet_m, axes=1)
    return np.concatenate([joints_m[:, : FEET.start], feet_m + shares * (steady_m - feet_m)], axis=1)
